"""Filling a hollow to a level, and keeping a lake's shore in step with the ground."""

import dataclasses
import math

import numpy as np

from ..base.arrays import Array
from ..field.snapshot import Field
from ..field.water.lakes import OUTSIDE, SHORE, WET, LakeMask
from .flooding import flood
from .ground import MapGrid, edits_key, ground_on, open_ground, power_of_two, without_beds

SHALLOWEST = 0.2  # metres
_MOST_CELLS = 384  # along a side of the grid that a lake is filled on
_SHORE_METRES = 5.0
_DEEPEST_BED = 8.0


def grown(box: Array, share: float, metres: float = 0.0) -> Array:
    return box + np.array([[-1], [1]]) * (share * np.ptp(box, axis=0).max() + metres)


def clearance(cell: float) -> float:
    """How far water stays below a brim, whose lowest point may lie between two samples."""
    return 0.02 + 0.02 * cell


def filled(field: Field, box: Array, seeds: Array, level: float) -> LakeMask | None:
    """The lake around some places, at a level or as high as it can stand without leaving the (2, 2) box."""
    bare = without_beds(field)
    cell = power_of_two(max(np.ptp(box, axis=0).max() / _MOST_CELLS, min(field.voxel_size, 1)))
    grid = MapGrid.over(grown(box, 0, 2 * cell), cell)
    heights = ground_on(bare, grid)
    from_rim = flood(heights, np.flatnonzero(grid.rim()))
    brims = np.empty(heights.size)
    brims[from_rim.order] = from_rim.levels
    starts = grid.nearest(seeds)
    deepest = starts[(np.minimum(brims[starts], level) - heights.flat[starts]).argmax()]
    level = min(level, float(brims[deepest]) - clearance(cell))
    land = field.landscape
    if level - heights.flat[deepest] < SHALLOWEST or (land.water and level <= land.sea_level):
        return None
    wet = flood(heights, starts[brims[starts] > level], level).order
    lowest = wet[heights.flat[wet].argmin()]
    x, y = grid.places(np.array([lowest]))[0].tolist()
    mask = _mask_of(_with_beds(field, grid, heights, wet, level), heights >= level, math.ceil(_SHORE_METRES / cell))
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    # A border of OUTSIDE lets the shore's gravel fade out.
    mask = np.pad(mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], 1)
    corner = grid.x + (int(columns[0]) - 1) * cell, grid.y + (int(rows[0]) - 1) * cell
    lake = LakeMask(level, (x, y, float(heights.flat[lowest])), corner, cell, mask, land.ground_key, "")
    return dataclasses.replace(lake, edits_key=edits_key(field, lake.box))


def _with_beds(field: Field, grid: MapGrid, heights: Array, wet: Array, level: float) -> Array:
    """True at the wet cells, and up the beds that are cut into the shore, but not beyond the rim."""
    is_open = np.zeros(heights.shape, bool)
    is_open.flat[wet] = True
    if without_beds(field) is not field:
        low = np.flatnonzero((heights >= level) & (heights < level + _DEEPEST_BED))
        is_open.flat[low] = open_ground(field, grid.places(low)) < level
        wet = flood(~is_open, wet, 0.5).order
    is_wet = np.zeros(heights.shape, bool)
    is_wet.flat[wet] = True
    return is_wet


def _mask_of(is_wet: Array, is_high: Array, shore_cells: int) -> Array:
    reached = is_wet
    for _ in range(max(shore_cells, 2)):
        padded = np.pad(reached, 1)
        padded = padded[:-2] | padded[1:-1] | padded[2:]
        reached = is_wet | ((padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]) & is_high)
    return np.where(is_wet, WET, np.where(reached, SHORE, OUTSIDE)).astype(np.int8)


def refilled(field: Field, lake: LakeMask) -> LakeMask | None:
    """After edits. It never rises, and falls if its rim has been cut."""
    rows, columns = np.nonzero(lake.mask == WET)
    seeds = np.column_stack([columns, rows]) * lake.cell + lake.corner
    near = filled(field, lake.box, seeds, lake.level + 1e-6)
    if near and near.level > lake.level - clearance(near.cell):
        return dataclasses.replace(near, level=lake.level)
    # Water that leaves the box may only have found more room.
    wide = filled(field, grown(lake.box, 1), seeds, lake.level)
    has_spread = wide and ((wide.box[0] < lake.box[0] - wide.cell) | (wide.box[1] > lake.box[1] + wide.cell)).any()
    return wide if has_spread else near
