"""The height of the ground at places on the map."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.progress import counted
from ..base.units import HEIGHT_METRE
from .evaluate import evaluate_volume
from .height.stage import HEIGHT
from .program import Stage, operations_in
from .snapshot import Field

_BATCH = 4096
_TILE = 64
_RUNS = 4, 32, *[256] * 4  # samples up or down a column, in turn, until the surface is found


class MapGrid(NamedTuple):
    """Samples over the map, in rows from south to north."""

    x: float
    y: float
    cell: float
    nx: int
    ny: int

    @classmethod
    def over(cls, box: Array, cell: float) -> "MapGrid":
        """Its samples are at whole numbers of cells, so that grids of one cell agree."""
        (x0, y0), (x1, y1) = np.floor(box[0] / cell).tolist(), np.ceil(box[1] / cell).tolist()
        return cls(x0 * cell, y0 * cell, cell, int(x1 - x0) + 1, int(y1 - y0) + 1)

    def places(self, cells: Array) -> Array:
        """(n, 2), of samples that are numbered along the rows."""
        rows, columns = np.divmod(cells, self.nx)
        return np.column_stack([self.x + columns * self.cell, self.y + rows * self.cell])

    def nearest(self, places: Array) -> Array:
        x, y = np.rint((places[:, :2] - (self.x, self.y)) / self.cell).astype(np.int64).T
        return np.clip(y, 0, self.ny - 1) * self.nx + np.clip(x, 0, self.nx - 1)

    def rim(self) -> Array:
        is_rim = np.ones((self.ny, self.nx), bool)
        is_rim[1:-1, 1:-1] = False
        return is_rim


def heights_at(field: Field, places: Array) -> Array:
    """The heights without volume features, at (..., 2) places that are clamped to the world."""
    within = np.clip(places, -field.max_xy, field.max_xy)
    return field.heights(within[..., 0], within[..., 1])


def has_volume_features(field: Field) -> bool:
    """Whether the ground is anywhere more than its heights."""
    return bool(np.count_nonzero(operations_in(field.program.code)["stage"] == Stage.VOLUME) > 1)


def open_ground(field: Field, places: Array) -> Array:
    """The surface that the heights lead to: up through what was built on them, or down through what was dug.

    So a cave with a roof does not count, and nor does a bridge.
    """
    if not has_volume_features(field):
        return heights_at(field, places)
    flat = np.clip(places.reshape(-1, 2), -field.max_xy, field.max_xy)
    parts = [_open_ground(field, flat[start : start + _BATCH]) for start in range(0, len(flat), _BATCH)]
    return np.concatenate([np.zeros(0), *parts]).reshape(places.shape[:-1])


def _open_ground(field: Field, places: Array) -> Array:
    table = field.columns_between(places.T).table
    found = table[HEIGHT] / HEIGHT_METRE / field.voxel_size
    left: Array = np.arange(len(places))
    lows = highs = np.floor(found).astype(np.int64) - 1
    is_buried = np.ones(len(left), bool)
    for count in _RUNS:
        lows = np.where(is_buried, highs, lows - count + 1)
        highs = lows + count - 1
        samples = np.empty((len(left), count), np.int32)
        evaluate_volume(field.program, np.ascontiguousarray(table[:, left]), lows, 1, samples)
        is_floor = (samples[:, :-1] < 0) & (samples[:, 1:] >= 0)
        under = np.where(is_buried, is_floor.argmax(axis=1), count - 2 - is_floor[:, ::-1].argmax(axis=1))
        has_floor = is_floor.any(axis=1)
        below, above = (samples[has_floor, under[has_floor] + up].astype(np.float64) for up in (0, 1))
        found[left[has_floor]] = (lows + under)[has_floor] + below / (below - above)
        is_buried = samples[:, 0] < 0
        left, lows, highs, is_buried = (each[~has_floor] for each in (left, lows, highs, is_buried))
        if not len(left):
            break
    return found * field.voxel_size


def ground_on(field: Field, grid: MapGrid) -> Array:
    """The open ground, [y, x]. Square tiles let each landform and edit be skipped where it does not reach."""
    heights = np.empty((grid.ny, grid.nx))
    xs, ys = grid.x + np.arange(grid.nx) * grid.cell, grid.y + np.arange(grid.ny) * grid.cell
    for y in counted(range(0, grid.ny, _TILE)):
        for x in range(0, grid.nx, _TILE):
            places = np.dstack(np.broadcast_arrays(xs[x : x + _TILE], ys[y : y + _TILE, None]))
            heights[y : y + _TILE, x : x + _TILE] = open_ground(field, places)
    return heights
