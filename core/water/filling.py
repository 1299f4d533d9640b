"""Filling a hollow to a level, and keeping a lake's shore in step with the ground."""

import dataclasses
import math

import numpy as np

from ..base.arrays import Array
from ..base.boxes import grown, padded
from ..base.hashing import key_of
from ..field.caves.network import NO_CAVES
from ..field.edits.shape_stack import Shapes
from ..field.ground import MapGrid, ground_on, open_ground
from ..field.snapshot import Field
from ..field.water.lakes import OUTSIDE, SHORE, WET, LakeMask
from ..field.water.waters import NO_WATERS
from .flooding import flood

SHALLOWEST = 0.2  # metres
_MOST_CELLS = 384  # along a side of the grid that a lake is filled on
_SHORE_METRES = 5.0
_DEEPEST_BED = 8.0


def clearance(cell: float) -> float:
    """How far water stays below a brim, whose lowest point may lie between two samples."""
    return 0.02 + 0.02 * cell


def filled(field: Field, box: Array, seeds: Array, level: float) -> LakeMask | None:
    """The lake around some places, at a level or as high as it can stand without leaving the (2, 2) box."""
    bare = without_beds(field)
    cell = power_of_two(max(np.ptp(box, axis=0).max() / _MOST_CELLS, min(field.voxel_size, 1)))
    grid = MapGrid.over(padded(box, 2 * cell), cell)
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
    """Fill a lake again after edits. It never rises, and falls if its rim has been cut."""
    rows, columns = np.nonzero(lake.mask == WET)
    seeds = np.column_stack([columns, rows]) * lake.cell + lake.corner
    near = filled(field, lake.box, seeds, lake.level + 1e-6)
    if near and near.level > lake.level - clearance(near.cell):
        return dataclasses.replace(near, level=lake.level)
    # Water that leaves the box may only have found more room.
    wide = filled(field, grown(lake.box, 1), seeds, lake.level)
    has_spread = wide and ((wide.box[0] < lake.box[0] - wide.cell) | (wide.box[1] > lake.box[1] + wide.cell)).any()
    return wide if has_spread else near


def power_of_two(least: float) -> float:
    return 2.0 ** math.ceil(math.log2(least))


def without_beds(field: Field) -> Field:
    """The field without river beds or caves. A bed that leaves a lake cuts its rim, but must not drain it."""
    shapes = field.edits.shapes.list
    if any(shape.rivers for shape in shapes):
        field = field.with_edits(field.edits.with_shapes(Shapes(*(shape for shape in shapes if not shape.rivers))))
    return field.with_waters(NO_WATERS).with_caves(NO_CAVES)


def edits_key(field: Field, box: Array) -> str:
    """Equal where the edits and shapes in a (2, 2) box are."""
    (x0, y0), (x1, y1) = (box / field.voxel_size).astype(np.int64).tolist()
    reach = round(field.max_z / field.voxel_size)
    return key_of(field.content_hash(field.hashes((x0, y0, -reach), (x1, y1, reach))))
