"""The closed hollows that are kept for lakes. Incision drains every one, so the largest are then dug out again."""

import math

import numpy as np

from ..base.arrays import Array
from ..settings.drainage import Drainage
from .grids import blurred, ramp, refined
from .incision import Level
from .marching import filled
from .routing import at_nearest_stream

_SHALLOWEST = 0.02  # in slope lengths


def basin_depths(settings: Drainage, level: Level) -> tuple[Array, Array]:
    """From a coarse level: how far inside a kept basin each cell is, from 0 to 1, and how deep to dig there."""
    surface, _ = filled(level.uplift, level.outlets, 0.0)
    depths = (surface - level.uplift) * (level.inside > 0.99)
    cells = np.flatnonzero(depths > 0)
    # The cells of one hollow are filled to one height.
    _, hollows = np.unique(surface.flat[cells], return_inverse=True)
    volumes = np.bincount(hollows, depths.flat[cells])
    most_cells = max(int(math.pi / 4 * (settings.basin_size / level.cell) ** 2), 1)
    within, dug = np.zeros_like(depths), np.zeros_like(depths)
    for hollow in np.argsort(-volumes, kind="stable")[: settings.basins]:
        own = cells[hollows == hollow]
        deepest = depths.flat[own].max()
        if deepest < _SHALLOWEST * settings.slope_length:
            continue
        # A wide hollow has its lake around its deepest point.
        rows, columns = np.divmod(own, level.side)
        middle = blurred(depths, 2).flat[own].argmax()
        away = ((rows - rows[middle]) ** 2 + (columns - columns[middle]) ** 2) / most_cells
        scores = depths.flat[own] / deepest - 0.5 * away
        kept = np.argsort(-scores, kind="stable")[:most_cells]
        within.flat[own[kept]] = (scores[kept] - scores[kept[-1]]) / (np.ptp(scores[kept]) + 1e-6)
        dug.flat[own[kept]] = min(deepest, 0.025 * settings.basin_size)
    return within, dug


def with_basins(level: Level, heights: Array, within: Array, depths: Array) -> tuple[Array, Array]:
    """The heights with the basins dug, and where those lie. Their shores follow the valleys that they drown."""
    if not depths.any():
        return heights, np.zeros(heights.shape, bool)
    hollow = refined(within, level.side)
    depth = refined(depths, level.side)
    is_river = level.catchments > 8 * level.cell
    above_river = blurred(heights - at_nearest_stream(level.routes, is_river, heights), 2.0)
    dug = depth * ramp(hollow, 0.02, 1.0) * (1 - ramp(above_river / (depth + 1e-6), 0, 3))
    return heights - dug, dug > 0
