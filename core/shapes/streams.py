"""A drawn river: a line that only descends and joins the water where it ends, and the blocks of its bed."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..base.easing import ramp
from ..base.errors import KarstError
from ..base.polylines import resampled, smoothed
from ..base.units import HEIGHT_METRE, METRE
from ..field.edits.shape_stack import ShapeBlock
from ..field.evaluate import evaluate_heights
from ..field.ground import heights_at
from ..field.height.stage import HEIGHT
from ..field.program import Program
from ..field.snapshot import Field
from ..field.water.beds import bed_operations
from ..field.water.rivers import RIVER_BANK, RIVER_HALF, RIVER_LEVEL, Rivers
from ..settings.shapes import ShapeOptions
from ..water.nearest import nearest_rows
from ..water.profile import Course, river_table
from ..water.standing import water_levels
from .curves import as_block, flat_blocks
from .grading import HALF, SPACING, Z

_JOINING_REACH = 30.0  # metres beyond its end, and its width, within which a river looks for water
_INTO_WATER = 3  # points that it runs on for


def _to_nearest_water(field: Field, line: Array) -> Array:
    """Led on to the water near its end, if that is dry and there is any below it."""
    end = line[-1]
    radii = np.linspace(0, _JOINING_REACH + 2 * end[HALF], 16)
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    places = (end[:2] + radii[:, None, None] * np.column_stack([np.cos(turns), np.sin(turns)])).reshape(-1, 2)
    levels = water_levels(field, places)
    is_below = levels <= np.fmax(heights_at(field, end[:2]), levels[0]) + 1
    if is_below[0] or not is_below.any():
        return line
    heading = places[is_below.argmax()] - end[:2]
    mouth = end[:2] + heading * (1 + SPACING / np.linalg.norm(heading))
    mouth = mouth if np.isfinite(water_levels(field, mouth[None])[0]) else end[:2] + heading
    return smoothed(resampled(np.vstack([line, [*mouth, *end[2:]]]), SPACING), 1)


def stream_table(field: Field, line: Array, options: ShapeOptions) -> Array:
    """It runs from the higher end of a line, whichever way that was drawn."""
    ends = line[[0, -1]]
    first, last = (
        np.fmax(heights_at(field, ends[:, :2]), water_levels(field, ends[:, :2])) if options.drape else ends[:, Z]
    )
    line = _to_nearest_water(field, line[::-1] if last > first else line)
    joined = water_levels(field, line[:, :2])
    dry = np.flatnonzero(np.isnan(joined))
    if not len(dry):
        raise KarstError("it lies wholly in water; draw it from dry ground.")
    kept = slice(max(dry[0] - _INTO_WATER, 0), dry[-1] + 1 + _INTO_WATER)
    line, joined = line[kept], joined[kept]
    depths = options.depth * line[:, HALF] / (options.width / 2)
    course = Course(line[:, :2], line[:, HALF], depths, joined, np.inf if options.drape else line[:, Z])
    return river_table(field, course, np.random.default_rng(0))


def _with_beds(field: Field, rivers: Rivers, places: Array) -> Array:
    """The heights at (n, 2) places, with more beds cut into them."""
    table = field.columns_between(places.T).table
    return evaluate_heights(Program(field.scale, bed_operations(rivers)), table).table[HEIGHT] / HEIGHT_METRE


def stream_blocks(field: Field, rivers: Rivers, options: ShapeOptions, cell: float) -> Iterator[ShapeBlock]:
    """The ground as a network's bed would leave it."""
    rows = rivers.rows / METRE
    segments = np.stack([rows[rivers.segments], rows[rivers.segments + 1]], axis=1)
    reach = (segments[..., RIVER_HALF] + segments[..., RIVER_BANK]).max(axis=1) + 2 * cell
    for low, places, near in flat_blocks(segments, reach, cell):
        levels = _with_beds(field, rivers, places)
        nearest, distances = nearest_rows(places, near.reshape(-1, rows.shape[1]))
        outside = distances - nearest[:, RIVER_HALF]
        weights = ramp(outside, nearest[:, RIVER_BANK] + cell, nearest[:, RIVER_BANK] - cell)
        paint = ramp(levels - nearest[:, RIVER_LEVEL], 0.9, 0.3) * ramp(outside, 2.5, 1)
        yield from as_block(low, np.stack([levels, weights, paint]), options)
