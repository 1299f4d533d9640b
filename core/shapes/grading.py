"""The heights along a road: near the ground, smooth, within a grade, and level with the roads that it meets."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Array
from ..base.polylines import distances_along, smoothed
from ..settings.shapes import ShapeOptions
from ..water.nearest import nearest_rows

Z, HALF = 2, 3  # columns of a road's line, after x and y
SPACING = 2.5  # metres between its points
_SLACK = 0.96  # of the grade, since the samples and the mesh are a little rougher than the line
_SMOOTHING, _ROUNDING = 14 / SPACING, 6 / SPACING  # of the ground, and of the changes of grade


def _highest_under(limits: Array, climbs: Array) -> Array:
    """The highest line under some limits. `climbs` is the most that it can have climbed by each point."""
    forwards = np.minimum.accumulate(limits - climbs) + climbs
    backwards = np.minimum.accumulate((limits + climbs)[::-1])[::-1] - climbs
    return np.minimum(forwards, backwards)


def road_surfaces(roads: Iterable[Array]) -> Array:
    """The rows of some roads, each with two more values: how its surface rises to the east and to the north."""
    parts = [np.zeros((0, HALF + 3))]
    for road in roads:
        steps = np.gradient(road[:, : Z + 1], axis=0)
        squares = np.maximum((steps[:, :2] ** 2).sum(axis=1), 1e-9)
        parts.append(np.column_stack([road, steps[:, :2] * (steps[:, Z] / squares)[:, None]]))
    return np.concatenate(parts)


def junctions(line: Array, surfaces: Array, verge: float) -> Array:
    """The height of the earlier road that each point lies on, or NaN."""
    if not len(surfaces):
        return np.full(len(line), np.nan)
    nearest, distances = nearest_rows(line, surfaces)
    heights = nearest[:, Z] + ((line[:, :2] - nearest[:, :2]) * nearest[:, -2:]).sum(axis=1)
    return np.where(distances <= nearest[:, HALF] + verge + line[:, HALF], heights, np.nan)


def graded(line: Array, pins: Array, options: ShapeOptions) -> Array:
    """Heights for a line whose own are the wanted ones. It keeps its ends, and passes through `pins` that are not NaN.

    It is steeper than the grade only between pins that demand it, or where the earthworks would be too deep.
    """
    wanted = line[:, Z]
    pins = pins.copy()
    pins[[0, -1]] = np.where(np.isnan(pins), wanted, pins)[[0, -1]]
    pinned = np.flatnonzero(np.isfinite(pins))
    along = distances_along(line)
    even = np.interp(along, along[pinned], pins[pinned])
    steps = np.maximum(np.diff(along) * options.grade / 100 * _SLACK, np.abs(np.diff(even)))
    climbs = np.concatenate([[0], np.cumsum(steps)])
    highest = _highest_under(np.nan_to_num(pins, nan=np.inf), climbs)
    lowest = -_highest_under(np.nan_to_num(-pins, nan=np.inf), climbs)
    ground = smoothed(wanted, _SMOOTHING)
    # Half way between all cutting and all filling, the deepest of either is least.
    heights = (_highest_under(ground, climbs) - _highest_under(-ground, climbs)) / 2
    heights = np.clip(np.clip(heights, lowest, highest), ground - options.deepest, ground + options.deepest)
    rounded = smoothed(heights, _ROUNDING)
    rounded = np.clip(rounded, np.minimum(lowest, heights), np.maximum(highest, heights))
    return np.where(np.isnan(pins), rounded, pins)
