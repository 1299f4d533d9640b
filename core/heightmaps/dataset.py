"""The chosen files as one grid of heights, of which any part can be read."""

import contextlib
import math
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.checks import Spec, checked
from ..base.errors import KarstError
from ..base.files import os_errors_as_karst, scratch_folder
from .decoding import Decoder
from .elevation import Georeference
from .formats.collecting import Collector
from .formats.opening import raster_of
from .geo.crs import FOOT, WGS_84, map_unit, metres_per_unit
from .geo.mosaic import Grid, blocks_of, joined_grid
from .geo.tiles import laid_out
from .heightmap import Heightmap, cell_size_for, check_shape
from .options import Guess, ReadOptions, as_box
from .raster import Raster
from .voids import float_type

_LARGEST_CELL_IN_DEGREES = 0.01
_GLANCE_SIDE = 256
_HIGHEST_METRES = 9000
_RESOLUTION = Spec("", "", 1e-6, 1e7, "m")


@contextlib.contextmanager
def opened_rasters(source: Any, options: ReadOptions) -> Iterator[tuple[list[Raster], list[Path]]]:
    """With the paths that name them. The source is a raster, a path or a list of paths."""
    if isinstance(source, Raster):
        yield [source], [Path("raster")]
        return
    is_list = isinstance(source, Sequence) and not isinstance(source, str | bytes | os.PathLike)
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        files = Collector(scratch).files(source if is_list else [source])
        rasters = [raster_of(file, options, scratch) for file in files]
        with os_errors_as_karst("read", files[0].home):
            yield rasters, [file.home for file in files]


@contextlib.contextmanager
def opened_dataset(source: Any, options: ReadOptions) -> Iterator["Dataset"]:
    with opened_rasters(source, options) as (rasters, paths):
        yield Dataset(rasters, paths, options)


def title_of(rasters: Sequence[Raster]) -> str:
    first = min(raster.name for raster in rasters)
    return first if len(rasters) == 1 else f"{first} and {len(rasters) - 1:,} more"


class Dataset:
    def __init__(self, rasters: Sequence[Raster], paths: Sequence[Path], options: ReadOptions) -> None:
        self.name = title_of(rasters)
        self._tiles = [Decoder(raster, options) for raster in rasters]
        self._grids, self.has_scale, self._guesses = laid_out(self._tiles, paths, options)
        self.grid = joined_grid(self._grids)
        self._units = options.map_units
        if self._units == "auto" and self.has_scale and self.grid.crs is None:
            self._units = self._likely_units()
            self._guesses.append(Guess(f"The map was taken to be in {self._units}", "map_units"))
        self._are_alike = len({(tile.to_metres, tile.stored_type) for tile in self._tiles}) == 1
        if not self._are_alike and (shaded := next((tile for tile in self._tiles if not tile.to_metres), None)):
            raise KarstError(f"{shaded.raster.name} has other samples than the tiles beside it; save them all alike.")

    def _likely_units(self) -> str:
        """Guess degrees or metres for a grid with no CRS. One at the origin is in metres, since (0°, 0°) is sea."""
        west, south, east, north = self.grid.bounds(None)
        cell = self.grid.cell_on(None)[1]
        is_on_earth = max(-west, east) <= 360.5 and max(-south, north) <= 90.5
        # By a corner, or by its middle.
        is_at_origin = all(
            min(abs(low), abs(high), abs(low + high)) <= cell for low, high in ((west, east), (south, north))
        )
        return "degrees" if cell < _LARGEST_CELL_IN_DEGREES and is_on_earth and not is_at_origin else "metres"

    @property
    def _crs(self) -> str | None:
        return WGS_84 if self._units == "degrees" else self.grid.crs if self._units == "auto" else None

    def cell_size(self, size: Any = None, part: Grid | None = None) -> tuple[float, float] | None:
        """In metres, in the middle of a part. `size` is that of the whole, in place of its own."""
        whole, part = self.grid, part or self.grid
        across, down = part.cell_on(part.crs)
        if size is not None:
            east, north = cell_size_for(whole.rows, whole.columns, self.cell_size(), size)
            return east * across / whole.transform.a, north * down / -whole.transform.e
        if not self.has_scale:
            return None
        east = north = FOOT if self._units == "feet" else 1.0
        if self._crs:
            east, north = metres_per_unit(self.name, self._crs, *part.transform @ (part.columns / 2, part.rows / 2))
        return across * east, down * north

    def part(self, size: Any = None, window: Any = None, resolution: float | None = None) -> Grid:
        """The window is in metres from the middle of the whole. Data without a scale has a metre to a sample."""
        whole = self.grid
        check_shape(self.name, whole.rows, whole.columns, is_limited=False)
        east, north = self.cell_size(size) or (1.0, 1.0)
        rows, columns = range(whole.rows), range(whole.columns)
        if window is not None:
            left, bottom, right, top = as_box("window", window)
            rows, columns = (
                _within(whole.rows, -top / north, -bottom / north),
                _within(whole.columns, left / east, right / east),
            )
            if min(len(rows), len(columns)) < 2:
                raise KarstError(
                    f"The window holds less than 2 by 2 samples of {self.name}, which reaches "
                    f"{east * (whole.columns - 1) / 2:,.0f} m east and west of its middle, and "
                    f"{north * (whole.rows - 1) / 2:,.0f} m north and south."
                )
        part = whole.part(rows.start, columns.start, len(rows), len(columns))
        if resolution is None:
            return part
        resolution = checked("resolution", resolution, 0.0, _RESOLUTION)
        return coarser(part, round(resolution / north), round(resolution / east))

    def read(self, part: Grid, size: Any = None, on_progress: Callable[[float], None] = lambda _: None) -> Heightmap:
        check_shape(self.name, part.rows, part.columns)
        values = self._values(part, on_progress)

        def greatest() -> float:
            """Of the whole, so that a part is read as the whole would be."""
            whole = values if part == self.grid else self._values(at_most(self.grid, _GLANCE_SIDE), on_progress)
            return float(np.fmax.reduce(whole, None))

        if any(tile.alpha is not None for tile in self._tiles) and np.isnan(values).all() and math.isnan(greatest()):
            for tile in self._tiles:  # some programs leave the alpha that they do not use at 0
                tile.alpha = None
            values = self._values(part, on_progress)
        first = self._tiles[0]
        to_metres = first.to_metres if self._are_alike else (1.0, 0.0)
        is_picture = self._are_alike and first.raster.is_picture and first.stored_type.kind == "u"
        if is_picture and first.unit is None and to_metres and greatest() > _HIGHEST_METRES:
            to_metres = None
        return Heightmap(
            values,
            self.cell_size(size, part),
            self.name,
            first.stored_type.name if self._are_alike else values.dtype.name,
            to_metres,
            is_picture,
            self._all_guesses(holds_heights=to_metres is not None),
            self._georeference(part),
        )

    def _all_guesses(self, holds_heights: bool) -> tuple[Guess, ...]:
        guesses = [*self._guesses, *(guess for tile in self._tiles for guess in tile.guesses)]
        if holds_heights and any(tile.unit is None for tile in self._tiles):
            is_in_feet = self._crs is not None and abs((map_unit(self._crs) or 1) - FOOT) < 1e-3
            doubt = ", though the map is in feet" if is_in_feet else ""
            guesses.append(Guess(f"The heights were taken to be metres{doubt}", "height_scale"))
        return tuple(dict.fromkeys(guesses))

    def _georeference(self, part: Grid) -> Georeference | None:
        if not self.has_scale and part == self.grid:
            return None
        bounds, whole = (grid.bounds(grid.crs, inset=0.5) for grid in (part, self.grid))
        return Georeference(self._crs or self.grid.crs, bounds, whole, self.has_scale)

    def _values(self, part: Grid, on_progress: Callable[[float], None]) -> Array:
        kinds = [float_type(tile.stored_type) for tile in self._tiles]
        values = np.full((part.rows, part.columns), np.nan, np.result_type(*set(kinds)))
        # Where tiles overlap, the finer wins.
        placed = sorted(
            zip(self._grids, self._tiles, strict=True), key=lambda each: -math.prod(each[0].cell_on(part.crs))
        )
        done = 0
        for grid, tile in (each for each in placed if all(part.cells_under(each[0]))):
            with tile.reading() as read:
                for place, block in blocks_of(grid, read, part):
                    if tile.to_metres and not self._are_alike:
                        block = block * tile.to_metres[0] + tile.to_metres[1]
                    np.copyto(values[place], block, where=True if len(placed) == 1 else ~np.isnan(block))
                    done += block.size
                    on_progress(min(done / values.size, 1))
        return values


def _within(count: int, low: float, high: float) -> range:
    """The samples that cover a span, which is in cells from the middle."""
    middle = (count - 1) / 2
    first, last = (min(max(middle + each, -1), count) for each in (low, high))
    return range(max(math.floor(first + 1e-6), 0), min(math.ceil(last - 1e-6) + 1, count))


def at_most(grid: Grid, side: int) -> Grid:
    step = math.ceil(max(grid.rows, grid.columns) / side)
    return coarser(grid, step, step)


def coarser(grid: Grid, down: int, across: int) -> Grid:
    """Each sample is the mean of so many. Those that are left over are shared between the two sides."""
    down, across = (max(min(step, count // 2), 1) for step, count in ((down, grid.rows), (across, grid.columns)))
    (rows, top), (columns, left) = divmod(grid.rows, down), divmod(grid.columns, across)
    return grid.part(top // 2, left // 2, rows, columns, down, across)
