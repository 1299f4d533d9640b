"""The closed hollows that are kept for lakes. Incision drains every one, so the largest are then dug out again."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.landscape import Landscape
from .grids import blurred, refined, smooth_ramp
from .incision import Level
from .marching import filled
from .routing import at_nearest_stream

_SHALLOWEST = 0.02  # in slope lengths


class Basins(NamedTuple):
    """On a coarse grid."""

    within: Array  # how far inside a kept basin each cell is, from 0 to 1
    depths: Array  # how deep that basin is to be dug


def _placed_hollows(land: Landscape, side: int) -> Array:
    """True at the middle of each basin and crater."""
    square = land.drainage
    marks = np.zeros((side, side), bool)
    for form in land.landforms_of_stage(after_drainage=False):
        x, y = np.rint((np.subtract(form.center, (square.center_x, square.center_y)) / square.size + 0.5) * (side - 1))
        if form.kind in ("basin", "crater") and 0 <= x < side and 0 <= y < side:
            marks[int(y), int(x)] = True
    return marks


def find_basins(land: Landscape, level: Level) -> Basins:
    """Those that the user has placed come first, and then the largest."""
    settings = land.drainage
    surface, _ = filled(level.uplift, level.outlets, np.zeros_like(level.uplift))
    depths = (surface - level.uplift) * (level.inside > 0.99)
    cells = np.flatnonzero(depths > 0)
    # The cells of one hollow are filled to one height.
    _, hollows = np.unique(surface.flat[cells], return_inverse=True)
    volumes = np.bincount(hollows, depths.flat[cells])
    is_placed = np.bincount(hollows, _placed_hollows(land, level.side).flat[cells]) > 0
    most_cells = max(int(math.pi / 4 * (settings.basin_size / level.cell) ** 2), 1)
    within, dug = np.zeros_like(depths), np.zeros_like(depths)
    for hollow in np.lexsort((-volumes, ~is_placed))[: settings.basins]:
        own = cells[hollows == hollow]
        deepest = depths.flat[own].max()
        if deepest < _SHALLOWEST * settings.slope_length:
            continue
        # A wide hollow has its lake around its deepest point.
        rows, columns = np.divmod(own, level.side)
        middle = blurred(depths, 2).flat[own].argmax()
        away = ((rows - rows[middle]) ** 2 + (columns - columns[middle]) ** 2) / most_cells
        scores = depths.flat[own] / deepest - 0.5 * away + 0.25 * level.grain.flat[own]
        kept = np.argsort(-scores, kind="stable")[:most_cells]
        within.flat[own[kept]] = (scores[kept] - scores[kept[-1]]) / (np.ptp(scores[kept]) + 1e-6)
        dug.flat[own[kept]] = min(deepest, 0.025 * settings.basin_size)
    return Basins(within, dug)


def digging(level: Level, heights: Array, basins: Basins) -> Array:
    """How deep to dig each cell. A basin's shores follow the valleys that it drowns."""
    if not basins.depths.any():
        return np.zeros_like(heights)
    within, depths = (refined(each, level.side) for each in basins)
    is_river = level.catchments > 8 * level.cell
    above_river = blurred(heights - at_nearest_stream(level.routes, is_river, heights), 2.0)
    return depths * smooth_ramp(within, 0.02, 0.8) * (1 - smooth_ramp(above_river / (depths + 1e-6), 0, 3))
