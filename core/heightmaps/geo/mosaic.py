"""Laying rasters on one grid, some rows at a time, so that no more of them is read than the grid needs."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from affine import Affine

from ...base.arrays import Array
from ...base.boxes import Bounds
from ...base.errors import KarstError
from ..raster import Window
from .crs import LOCAL_METRES
from .rasterio_env import gdal_errors, rasterio_environment

_SAMPLES_AT_ONCE = 1 << 22
_LONGEST_SIDE = 1 << 30
_MOST_SKIPPED = 12  # samples for each that is kept
_ALIGNED = 0.02  # of a cell: world files and headers round their numbers
_AVERAGED_FROM = 1.5  # source samples to a cell


class Grid(NamedTuple):
    transform: Affine  # from the corners of samples to the map
    rows: int
    columns: int
    crs: str | None = None

    def part(self, row: int, column: int, rows: int, columns: int, down: int = 1, across: int = 1) -> "Grid":
        """Each of its cells is `down` by `across` of these."""
        transform = self.transform @ Affine.translation(column, row) @ Affine.scale(across, down)
        return Grid(transform, rows, columns, self.crs)

    def bounds(self, crs: str | None, inset: float = 0.0) -> Bounds:
        """On a map. An inset of half a cell gives the bounds of the samples themselves."""
        box = _moved(self.transform, (inset, inset, self.columns - inset, self.rows - inset))
        if not self.differs_from(crs):
            return box
        with rasterio_environment() as rasterio, gdal_errors("The files' coordinate systems cannot be joined"):
            west, south, east, north = rasterio.warp.transform_bounds(self.crs, crs, *box)
        return west, south, east, north

    def differs_from(self, crs: str | None) -> bool:
        """A map that names no place on a planet is taken to be like any other."""
        if self.crs == crs or {self.crs, crs} & {None, LOCAL_METRES}:
            return False
        with rasterio_environment() as rasterio:
            ours, theirs = rasterio.CRS.from_wkt(self.crs), rasterio.CRS.from_wkt(crs)
            return ours != theirs and all(each.is_geographic or each.is_projected for each in (ours, theirs))

    def cells_under(self, other: "Grid", margin: int = 0) -> tuple[range, range]:
        """Its rows and columns that another grid touches."""
        box = other.bounds(self.crs)
        if not all(map(math.isfinite, box)):
            return range(0), range(0)
        left, top, right, bottom = _moved(~self.transform, box)
        rows, columns = (
            range(max(math.floor(low + _ALIGNED) - margin, 0), min(math.ceil(high - _ALIGNED) + margin, count))
            for low, high, count in ((top, bottom, self.rows), (left, right, self.columns))
        )
        return rows, columns

    def cell_on(self, crs: str | None) -> tuple[float, float]:
        """About how wide and long a cell is, on a map."""
        middle = self.part(self.rows // 2, self.columns // 2, 1, 1)
        if self.differs_from(crs):
            west, south, east, north = middle.bounds(crs)
            return east - west, north - south
        return math.hypot(self.transform.a, self.transform.d), math.hypot(self.transform.b, self.transform.e)


def _moved(transform: Affine, box: Bounds) -> Bounds:
    xs, ys = zip(*(transform @ (x, y) for x in box[::2] for y in box[1::2]), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def joined_grid(grids: Sequence[Grid]) -> Grid:
    """North up, with the finest of their cells, over all their samples."""
    crs = next((grid.crs for grid in grids if grid.crs), None)
    cells = [grid.cell_on(crs) for grid in grids]
    across, down = map(min, zip(*cells, strict=True))
    boxes = np.array([grid.bounds(crs, inset=0.5) for grid in grids])
    spans = (boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0)).tolist()
    if not (spans[0] < _LONGEST_SIDE * across and spans[1] < _LONGEST_SIDE * down):
        raise KarstError(f"The data spans over {_LONGEST_SIDE:,} of its cells; its georeferencing must be wrong.")
    # The finest lies on the grid as it is, and so do all that line up with it.
    west, _, _, north = boxes[np.argmin(np.prod(cells, axis=1))]
    west -= math.floor((west - boxes[:, 0].min()) / across + _ALIGNED) * across
    north += math.floor((boxes[:, 3].max() - north) / down + _ALIGNED) * down
    columns = math.floor((boxes[:, 2].max() - west) / across + _ALIGNED) + 1
    rows = math.floor((north - boxes[:, 1].min()) / down + _ALIGNED) + 1
    return Grid(Affine(across, 0, float(west) - across / 2, 0, -down, float(north) + down / 2), rows, columns, crs)


def _directions(source: Grid, target: Grid) -> tuple[int, int] | None:
    """Whether rows and columns run the same way or the other, if the two grids have the same samples."""
    if source.differs_from(target.crs):
        return None
    onto = ~target.transform @ source.transform
    whole = Affine(math.copysign(1, onto.a), 0, round(onto.c), 0, math.copysign(1, onto.e), round(onto.f))
    corners = (0, 0), (source.columns, 0), (0, source.rows)
    if any(math.dist(onto @ corner, whole @ corner) >= _ALIGNED for corner in corners):
        return None
    return int(whole.e), int(whole.a)


def blocks_of(
    source: Grid, read: Callable[[Window], Array], target: Grid
) -> Iterator[tuple[tuple[slice, slice], Array]]:
    """The places in the target that a source covers, and its values there. These may have bands before their rows."""
    rows, columns = target.cells_under(source)
    if not (rows and columns):
        return
    directions = _directions(source, target)
    ratios = np.divide(target.cell_on(target.crs), source.cell_on(target.crs))
    # A few samples along each side stand for a much larger cell. An odd stride has a middle.
    stride = (max(int(min(ratios.min() / 2, source.rows, source.columns)), 1) - 1) | 1
    # The samples that a stride skips are decoded too, and a block must be quick, so that reading can be stopped.
    samples_per_cell = max(ratios.prod() / min(stride**2, _MOST_SKIPPED), 1)
    step = max(int(_SAMPLES_AT_ONCE / (len(columns) * samples_per_cell)), 1)
    starts = rows[::step]
    # A PNG and the like can only be read forwards.
    for start in starts if source.transform.e < 0 else reversed(starts):
        block = target.part(start, columns.start, min(step, rows.stop - start), len(columns))
        down, across = source.cells_under(block, margin=0 if directions else stride)
        window = Window(down.start, across.start, len(down) // stride, len(across) // stride, stride)
        if not (window.rows and window.columns):
            continue
        values = read(window)
        if directions:
            values = values[..., :: directions[0], :: directions[1]]
        else:
            values = _warped(values, source.part(*window[:4], stride, stride), block, ratios.max() > _AVERAGED_FROM)
        yield (slice(start, start + block.rows), slice(columns.start, columns.stop)), values


def _warped(values: Array, source: Grid, target: Grid, is_averaged: bool) -> Array:
    warped = np.full((*values.shape[:-2], target.rows, target.columns), np.nan, values.dtype)
    systems = (source.crs, target.crs) if source.differs_from(target.crs) else (LOCAL_METRES, LOCAL_METRES)
    # rasterio moves a grid of unit cells at the origin, taking it for one without a place.
    away = Affine.translation(1e3, 1e3) if systems[0] == LOCAL_METRES else Affine.identity()
    with rasterio_environment() as rasterio, gdal_errors("The data cannot be resampled"):
        rasterio.warp.reproject(
            np.ascontiguousarray(values),
            warped,
            src_transform=away @ source.transform,
            src_crs=systems[0],
            src_nodata=np.nan,
            dst_transform=away @ target.transform,
            dst_crs=systems[1],
            dst_nodata=np.nan,
            resampling=rasterio.enums.Resampling["average" if is_averaged else "bilinear"],
            XSCALE=1,
            YSCALE=1,
        )
    return warped
