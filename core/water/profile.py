"""From a river's line on the map to its table: a surface that only falls, and the bed and banks that hold it."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.easing import ramp
from ..base.polylines import beside, distances_along, greatest_near, lefts_of, smoothed
from ..base.units import METRE, ONE
from ..field.ground import heights_at
from ..field.snapshot import Field
from ..field.water import rivers
from ..field.water.beds import BANK_SLOPE, FREEBOARD, MARGIN, STEEPENING, WIDEST_BANK
from .courses import smooth_noise

_SUNK = 0.3  # metres that the water lies below its lower bank
_ACROSS = np.linspace(-1, 1, 5)
_RAPIDS = 0.05, 0.2  # the slopes over which an even fall becomes pools and steps
_STEP_HEIGHT = 2.5
_SQUEEZE = 0.5  # of the width, at most
_MOST_RAISED = 3.0  # metres
_LEAST_BANK = 4.5
_ENDING_POINTS = 8  # over which a river begins or ends on dry land


class Course(NamedTuple):
    """One value for each point, from the source to the mouth."""

    places: Array
    halves: Array
    depths: Array
    joined: Array  # the level of the other water that the point lies in, or NaN. Only that at the two ends counts
    ceilings: Array | float = np.inf  # how high the ground can be beside the river that it joins
    floors: Array | float = -np.inf  # the level of any lake whose shore the point lies on


def _leading(flags: Array) -> int:
    """How many are true before the first that is not."""
    return int(np.argmin(np.append(flags, False)))


def _stepped(levels: Array, along: Array, rng: np.random.Generator) -> Array:
    """A steep river cuts pools, and falls from each to the next."""
    slopes = -smoothed(np.gradient(levels, along), 2)
    falls = -np.diff(levels, prepend=levels[0]) * rng.uniform(0.3, 1.7, len(levels))
    pools = np.floor(np.cumsum(np.minimum(falls / _STEP_HEIGHT, 0.4)))
    of_pool = levels[np.searchsorted(pools, pools, "right") - 1]
    return levels - np.minimum(levels - of_pool, _STEP_HEIGHT) * 0.85 * ramp(slopes, *_RAPIDS)


def _levels(course: Course, ground: Array, along: Array, rng: np.random.Generator) -> Array:
    is_joined = np.isfinite(course.joined)
    in_source, in_mouth = _leading(is_joined), _leading(is_joined[::-1])
    levels = ground[:, ::2].min(axis=1) - _SUNK
    held = 0
    if in_source:  # it keeps its lake's level until it is over the rim
        source = course.joined[0]
        held = in_source + _leading(ground[in_source:, 2] >= source - _SUNK)
        levels[:held] = source
    levels = smoothed(np.minimum.accumulate(levels), 1)
    levels = np.minimum(_stepped(levels, along, rng), course.ceilings)
    if held:
        levels[:held] = source
    if in_mouth:
        levels[-in_mouth:] = course.joined[-in_mouth]
    levels = np.minimum.accumulate(levels)
    # A bed that was cut below a lake on its way would open the lake's rim.
    floors = np.where(course.floors - levels < _MOST_RAISED, course.floors, -np.inf)
    levels = np.maximum(levels, np.maximum.accumulate(floors[::-1])[::-1])
    return np.maximum(levels, course.joined[-in_mouth]) if in_mouth else levels


def _bank_width(heights: Array) -> Array:
    """How far from the water a bank reaches those heights."""
    slope, steepening = BANK_SLOPE / ONE, STEEPENING * METRE / ONE
    return (np.sqrt(slope**2 + 4 * steepening * heights.clip(0)) - slope) / (2 * steepening)


def river_table(field: Field, course: Course, rng: np.random.Generator) -> Array:
    """In metres and shares, on the ground of a field that lacks this river's bed."""
    along = distances_along(course.places) + np.arange(len(course.places)) * 1e-6
    is_joined = np.isfinite(course.joined)
    in_source, in_mouth = _leading(is_joined), _leading(is_joined[::-1])
    turns = np.arange(len(along), dtype=np.float64)
    from_source, from_mouth = turns - (in_source - 1), turns[::-1] - (in_mouth - 1)
    to_dry_end = np.minimum(np.inf if in_source else turns, np.inf if in_mouth else turns[::-1]) + 0 * turns
    tapering = 0.35 + 0.65 * ramp(to_dry_end, 0, _ENDING_POINTS)
    halves, depths = course.halves * tapering, course.depths * tapering
    offsets = (halves + MARGIN / METRE)[:, None] * _ACROSS
    ground = heights_at(field, beside(course.places, offsets))
    levels = _levels(course, ground, along, rng)
    slopes = -smoothed(np.gradient(levels, along), 4)
    # Rapids squeeze through a part of their bed, now on one side and now on the other.
    squeezes = halves * ramp(slopes, *_RAPIDS) * _SQUEEZE * ramp(smooth_noise(rng, len(along), 1.3), -0.9, 0.9)
    squeezes *= ramp(np.minimum(from_source, from_mouth), 2, 5)
    sidesteps = squeezes * smooth_noise(rng, len(along), 2)
    halves = halves - squeezes
    shares = np.abs(offsets - sidesteps[:, None]) / halves[:, None]
    rises = np.where(shares < 1, depths[:, None] * (shares**2 - 1), (shares - 1) * halves[:, None] * BANK_SLOPE / ONE)
    above_water = greatest_near(ground.max(axis=1) - levels, 2)
    below_bank = greatest_near(levels + FREEBOARD / METRE - ground[:, [0, -1]].min(axis=1), 2).clip(0)
    # No bank is raised across the water that it leaves or joins.
    is_between = (from_source > 0) & (from_mouth > 0)
    table = np.zeros((len(along), rivers.COLUMNS))
    table[:, :2] = course.places + lefts_of(course.places) * sidesteps[:, None]
    table[:, rivers.RIVER_LEVEL] = levels
    table[:, rivers.RIVER_HALF] = halves
    table[:, rivers.RIVER_DEPTH] = depths
    banks = _LEAST_BANK + 0.3 * halves + np.maximum(1.8 * _bank_width(above_water), 2.2 * below_bank * is_between)
    table[:, rivers.RIVER_BANK] = np.minimum(smoothed(banks, 1.5), WIDEST_BANK / METRE)
    table[:, rivers.RIVER_CUT] = greatest_near((ground - levels[:, None] - rises).max(axis=1), 2).clip(0) + 1
    table[:, rivers.RIVER_FILL] = (below_bank + 1) * is_between
    table[:, rivers.RIVER_GRAVEL] = ramp(slopes + 0.002 * smooth_noise(rng, len(along), 4), -0.001, 0.003)
    table[:, rivers.RIVER_SHOWN] = np.minimum(ramp(from_source, -1, 0.5), ramp(from_mouth, -1, 0.5))
    table[:, rivers.RIVER_SHOWN] *= ramp(to_dry_end, 0, 1)
    table[[0, -1], rivers.RIVER_SHOWN] = 0
    lengths = table[:, rivers.RIVER_HALF : rivers.RIVER_FILL + 1]
    np.minimum(lengths, rivers.WIDEST_REACH / METRE, out=lengths)
    return table
