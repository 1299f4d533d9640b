"""A lake as a quadtree of squares, which are small along its shore and near the viewer."""

import math
import weakref
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..field.ground import open_ground
from ..field.snapshot import Field
from ..field.water.lakes import LakeMask
from ..settings.streaming import LodSettings
from .sheets import Sheet

_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_SHORE_DETAIL, _OPEN_DETAIL = 12, 4  # a square is split within so many of its widths, times the view's detail
_FINEST = 3  # halvings of a mask's cell
_DRIFT = 0.12  # metres a second
_SHORE_DEPTH = 4.0
_sums: weakref.WeakKeyDictionary[LakeMask, Array] = weakref.WeakKeyDictionary()


def _covered(lake: LakeMask, lows: Array, size: int) -> Array:
    """The share of each square that water may lie in. Places are in the finest squares."""
    if (sums := _sums.get(lake)) is None:
        sums = _sums[lake] = np.pad(lake.cells.cumsum(axis=0, dtype=np.int32).cumsum(axis=1), ((1, 0), (1, 0)))
    side = max(size >> _FINEST, 1)
    (x0, y0), (x1, y1) = (np.clip((lows >> _FINEST) + reach, 0, lake.cells.shape[::-1]).T for reach in (0, side))
    return (sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]) / (side * side)


def _squares(field: Field, lake: LakeMask, viewer: Array, view: LodSettings) -> Iterator[Array]:
    """(n, 4, 2): the corners of those of each size."""
    unit = lake.cell / (1 << _FINEST)
    size = 1 << (max(lake.cells.shape).bit_length() + _FINEST)
    lows = np.zeros((1, 2), np.int64)
    while len(lows):
        width = size * unit
        middles = (lows + size / 2) * unit + lake.corner
        away = np.maximum(np.abs(middles - viewer[:2]) - width / 2, 0)
        away = np.hypot(away[:, 0], away[:, 1])
        shares = _covered(lake, lows, size)
        is_kept = (shares > 0) & (away < view.view_distance)
        widths_off = np.hypot(away, viewer[2] - lake.level) / width / view.split_factor
        # A square whose neighbours reach the shore may have some of it too.
        is_open = _covered(lake, lows - size, 3 * size) == 1
        if size < 1 << _FINEST:
            is_open[is_kept] = open_ground(field, middles[is_kept]) < lake.level - _SHORE_DEPTH
        is_split = widths_off < np.where(is_open, _OPEN_DETAIL, _SHORE_DETAIL)
        is_split = (is_split & (size > 1) & (width > field.voxel_size)) | (shares < 1)
        yield lows[is_kept & ~is_split, None] + _CORNERS * size
        size >>= 1
        lows = (lows[is_kept & is_split, None] + _CORNERS * size).reshape(-1, 2)


def lake_sheet(field: Field, lake: LakeMask, viewer: Array, view: LodSettings) -> Sheet:
    return _sheet_of(field, lake, np.concatenate(list(_squares(field, lake, viewer, view))))


def lake_sheet_in(field: Field, lake: LakeMask, box: Array) -> Sheet:
    """Over a (2, 2) box, for a viewer who may be anywhere: squares of about two voxels, or of the mask's cells."""
    unit = lake.cell / (1 << _FINEST)
    size = 1 << min(max(round(math.log2(2 * field.voxel_size / unit)), 0), _FINEST)
    ends = (np.clip(box, *lake.box) - lake.corner) / (unit * size)
    (x0, y0), (x1, y1) = np.floor(ends[0]).astype(np.int64), np.ceil(ends[1]).astype(np.int64)
    lows = np.mgrid[x0:x1, y0:y1].reshape(2, -1).T * size
    return _sheet_of(field, lake, lows[_covered(lake, lows, size) > 0, None] + _CORNERS * size)


def _sheet_of(field: Field, lake: LakeMask, corners: Array) -> Sheet:
    keys, quads = np.unique(corners[..., 0] << 32 | corners[..., 1], return_inverse=True)
    lattice = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
    places = lattice * (lake.cell / (1 << _FINEST)) + lake.corner
    ground = open_ground(field, places)
    is_edge = np.min([_covered(lake, lattice - corner, 1) for corner in _CORNERS], axis=0) == 0
    # Where a river leaves, or the rim is too thin for the mask, the edge runs down to the ground.
    heights = np.where(is_edge, np.minimum(ground, lake.level), lake.level)
    looks = np.column_stack([lake.level - ground, ~is_edge, np.zeros(len(keys))])
    flows = np.column_stack([places * 0.6, np.full(len(keys), _DRIFT)])
    return Sheet(np.column_stack([places, heights]), quads.reshape(-1, 4), looks, flows)
