"""What the import dialog asks for. Its size and heights count only where the file has none, unless they override."""

from collections.abc import Callable
from typing import NamedTuple

from ...base.boxes import Bounds
from ..dataset import Dataset
from ..geo.mosaic import Grid
from ..heightmap import Heightmap
from ..options import Guess, ReadOptions
from ..scaling import guesses_of


class Choices(NamedTuple):
    options: ReadOptions
    size: float
    height_range: tuple[float, float]
    overrides: bool
    window: Bounds | None
    resolution: float | None

    def size_for(self, dataset: Dataset) -> float | None:
        return self.size if self.overrides or not dataset.has_scale else None

    def part_of(self, dataset: Dataset) -> Grid:
        return dataset.part(self.size_for(dataset), self.window, self.resolution)

    def read(self, dataset: Dataset, part: Grid, on_progress: Callable[[float], None] = lambda _: None) -> Heightmap:
        return dataset.read(part, self.size_for(dataset), on_progress)

    def range_for(self, data: Heightmap) -> tuple[float, float] | None:
        if self.options.height_scale is not None:
            return None
        return self.height_range if self.overrides or not data.is_in_metres() else None

    def guesses(self, dataset: Dataset, data: Heightmap) -> list[Guess]:
        height_range = self.range_for(data)
        guesses = guesses_of(data, height_range)
        if not (self.overrides or dataset.has_scale):
            guesses.append(Guess(f"The file gives no size, so it was made {self.size:,g} m across", "size"))
        if height_range and not self.overrides:
            guesses.append(Guess("The file gives shades, so they were spread from Low to High", "height_range"))
        return guesses
