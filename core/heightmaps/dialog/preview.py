"""What an import would give, for its dialog. This module loads no kernel."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.errors import KarstError
from ..dataset import Dataset, at_most, opened_dataset
from ..geo.mosaic import Grid
from ..heightmap import Heightmap, check_shape
from ..options import Guess
from ..scaling import heights_of
from .choices import Choices
from .hillshade import hillshade

SIDE = 256  # pixels
_EXACT_SIDE = 2049  # the heights of a larger part are judged from fewer samples
_DIMMED, _OUTLINE = 0.45, (1.0, 0.62, 0.1)


class Preview(NamedTuple):
    name: str = ""
    shape: tuple[int, int] | None = None
    cell_size: tuple[float, float] = 1.0, 1.0
    has_scale: bool = False
    has_heights: bool = False
    heights: tuple[float, float] | None = None
    is_exact: bool = False
    void_share: float = 0.0
    guesses: tuple[Guess, ...] = ()
    picture: Array | None = None  # [SIDE, SIDE, RGBA], north row first
    problem: str = ""


def _nearest(count: int, wanted: int) -> Array:
    return ((np.arange(wanted) + 0.5) * count / wanted).astype(np.int64)


def _picture(data: Heightmap, is_inverted: bool, grid: Grid, part: Grid) -> Array:
    """Of the data on a grid, with a part of it marked."""
    east, north = data.cell_size or (1.0, 1.0)
    width, length = grid.columns * east, grid.rows * north
    rows, columns = (max(round(SIDE * side / max(width, length)), 2) for side in (length, width))
    # It is shaded at twice the size, which keeps small ridges from flickering.
    ys, xs = _nearest(grid.rows, min(2 * rows, grid.rows)), _nearest(grid.columns, min(2 * columns, grid.columns))
    heights = data.values[ys][:, xs].astype(np.float64) * (-1 if is_inverted else 1)
    shaded = hillshade(heights, (width / len(xs), length / len(ys)))
    shaded = shaded[_nearest(len(ys), 2 * rows)][:, _nearest(len(xs), 2 * columns)]
    shaded = shaded.reshape(rows, 2, columns, 2, 3).mean(axis=(1, 3))
    down, across = grid.cells_under(part)
    if len(down) < grid.rows - 1 or len(across) < grid.columns - 1:
        top, bottom = min(down.start * rows // grid.rows, rows - 1), -(-down.stop * rows // grid.rows)
        left, right = (
            min(across.start * columns // grid.columns, columns - 1),
            -(-across.stop * columns // grid.columns),
        )
        inside = shaded[top:bottom, left:right].copy()
        shaded *= _DIMMED
        shaded[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2] = _OUTLINE
        shaded[top:bottom, left:right] = inside
    picture = np.zeros((SIDE, SIDE, 4), np.float32)
    top, left = (SIDE - rows) // 2, (SIDE - columns) // 2
    picture[top : top + rows, left : left + columns] = np.dstack([shaded, np.ones((rows, columns))])
    return picture


class Previewer:
    """For one source. It keeps its view of the whole, which is slow to get from a huge file."""

    def __init__(self) -> None:
        self._whole: tuple[object, Heightmap] | None = None

    def previews(self, source: Any, choices: Choices, on_progress: Callable[[float], None]) -> Iterator[Preview]:
        """Each says more than the last. A refusal ends them, as their problem."""
        preview = Preview()
        try:
            with opened_dataset(source, choices.options) as dataset:
                for preview in self._of_dataset(dataset, choices, on_progress):
                    yield preview
        except KarstError as error:
            yield preview._replace(problem=str(error))

    def _of_dataset(
        self, dataset: Dataset, choices: Choices, on_progress: Callable[[float], None]
    ) -> Iterator[Preview]:
        part = choices.part_of(dataset)
        cell_size = dataset.cell_size(choices.size_for(dataset), part) or (1.0, 1.0)
        preview = Preview(dataset.name, (part.rows, part.columns), cell_size, dataset.has_scale)
        try:
            check_shape(dataset.name, part.rows, part.columns)
        except KarstError as error:
            preview = preview._replace(problem=str(error))
        yield preview
        is_exact = max(part.rows, part.columns) <= _EXACT_SIDE
        grid = part if is_exact else at_most(part, 2 * SIDE)
        data = choices.read(dataset, grid, on_progress)
        void_share = float(np.isnan(data.values).mean())
        if void_share == 1:
            raise KarstError(f"{dataset.name} holds nothing but voids here.")
        least, most = float(np.nanmin(data.values)), float(np.nanmax(data.values))
        low, high = heights_of(data, least, most, choices.range_for(data))
        preview = preview._replace(
            has_heights=data.is_in_metres(),
            heights=(min(low, high), max(low, high)),
            is_exact=is_exact,
            void_share=void_share,
            guesses=tuple(choices.guesses(dataset, data)),
            picture=_picture(data, high < low, grid, part),
        )
        yield preview
        whole = at_most(dataset.grid, 2 * SIDE)
        if choices.window is None:
            self._whole = (choices.options, data) if grid == whole else self._whole
            return
        if self._whole is None or self._whole[0] != choices.options:
            self._whole = choices.options, choices.read(dataset, whole, on_progress)
        yield preview._replace(picture=_picture(self._whole[1], high < low, whole, part))
