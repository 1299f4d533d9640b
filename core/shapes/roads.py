"""A graded road as blocks: its surface and verges, and banks that run out at an angle until they meet the ground."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..base.arrays import Array
from ..base.polylines import beside, distances_along, greatest_near, segments_of, smoothed
from ..base.units import METRE
from ..field.edits.shape_sampling import LEVEL, PAINT_PLANE, WEIGHT
from ..field.edits.shape_stack import ShapeBlock
from ..field.ground import heights_at
from ..field.snapshot import Field
from ..jit.decorators import kernel
from ..settings.shapes import ShapeOptions
from ..water.nearest import nearest_rows
from ..water.standing import water_levels
from .curves import FLAT_BLOCK, TILT, along_segment, as_block, flat_blocks
from .grading import HALF, Z, graded, junctions
from .mesh_to_heights import falling

REACH = 5  # a further column of a road's line
WIDEST_BANK = 60.0
_PROBES = np.array([3, 6, 10, 15, 21, 28, 36, 46.0])  # metres beyond the verge at which a bank may meet the ground
_ABOVE_WATER = 0.8
_WALL = 3.0  # the slope between two stretches whose banks have no room
_ROUNDING = 1.5  # metres of height over which a bank blends into the ground
_STEEP_SLACK = 1.03
_BANK_FADE = 4.0  # metres over which a bank gives way to an earlier road


def road_line(field: Field, line: Array, options: ShapeOptions, earlier: Array) -> Array:
    """Rows of x, y, z, half the width, the slope across, and how far the banks reach beyond the verge."""
    line = line.copy()
    if options.drape:
        ground = heights_at(field, line[:, :2]) + options.offset
        line[:, Z] = np.fmax(ground, water_levels(field, line[:, :2]) + _ABOVE_WATER)
    heights = graded(line, junctions(line, earlier, options.verge), options)
    line[:, Z] = np.clip(heights, options.min_height, options.max_height)
    cut, fill = _bank_slopes(options)
    offsets = (line[:, HALF, None] + options.verge + _PROBES)[:, None] * np.array([[1], [-1]])
    above = (
        heights_at(field, beside(line, offsets.reshape(len(line), -1))).reshape(offsets.shape) - line[:, Z, None, None]
    )
    is_in_bank = ((above > (_PROBES - 3) * cut) | (above < (3 - _PROBES) * fill)).any(axis=1)
    reaches = 1.3 * np.where(is_in_bank, np.append(_PROBES[1:], WIDEST_BANK), _PROBES[1]).max(axis=1)
    return np.column_stack([line, smoothed(greatest_near(np.minimum(reaches, WIDEST_BANK), 4), 2)])


def _bank_slopes(options: ShapeOptions) -> tuple[float, float]:
    return math.tan(math.radians(options.cut_angle)), math.tan(math.radians(options.fill_angle))


@kernel
def _lay_road(segments: Array, places: Array, ground: Array, sizes: tuple[float, ...], planes: Array) -> None:
    """planes[plane, n] is the level in metres, and the weight and the paint as shares."""
    verge, cut, fill, cell = sizes
    for i in range(len(ground)):
        nearest, level, weight = np.inf, 0.0, 0.0
        floor, ceiling = -np.inf, np.inf
        for segment in segments:
            dx, dy = segment[1, 0] - segment[0, 0], segment[1, 1] - segment[0, 1]
            px, py = places[i, 0] - segment[0, 0], places[i, 1] - segment[0, 1]
            square = max(dx * dx + dy * dy, 1e-12)
            t = min(max((px * dx + py * dy) / square, 0.0), 1.0)
            half = along_segment(segment, HALF, t)
            outside = math.sqrt((px - t * dx) ** 2 + (py - t * dy) ** 2) - half
            bank = max(outside - verge, 0.0)
            reach = along_segment(segment, REACH, t)
            if bank >= reach:
                continue
            left = min(max((py * dx - px * dy) / math.sqrt(square), -half), half)
            height = along_segment(segment, Z, t) + left * along_segment(segment, TILT, t)
            if outside < nearest:
                nearest, level = outside, height
            # A bank that has not met the ground by the end of its reach steepens until it does.
            bank += 2 * reach * max(4 * bank / reach - 3, 0.0) ** 2
            floor, ceiling = max(floor, height - bank * fill), min(ceiling, height + bank * cut)
            weight = max(weight, min((reach - outside + verge) / (2 * cell), 1.0))
        if weight > 0:
            shaped = (floor + ceiling) / 2 if floor > ceiling else min(max(ground[i], floor), ceiling)
            wall = _WALL * max(nearest - verge, 0.0)
            clear = min(ground[i] - floor, ceiling - ground[i])
            planes[LEVEL, i] = min(max(shaped, level - wall), level + wall)
            planes[WEIGHT, i] = weight * max(falling(clear / _ROUNDING), falling((nearest - verge) / (2 * cell) - 0.5))
            planes[PAINT_PLANE, i] = falling((nearest + cell / 2) / (cell + verge))


def road_blocks(
    field: Field, lines: Sequence[Array], options: ShapeOptions, cell: float, earlier: Array
) -> Iterator[ShapeBlock]:
    """It leaves the surface of the `earlier` roads as it is."""
    segments = np.concatenate([segments_of(line) for line in lines])
    reach = (segments[..., HALF] + segments[..., REACH]).max(axis=1) + options.verge + 2 * cell
    sizes = options.verge, *_bank_slopes(options), cell
    for low, places, near in flat_blocks(segments, reach, cell):
        ground = heights_at(field, places)
        planes = np.stack([ground, np.zeros_like(ground), np.zeros_like(ground)])
        _lay_road(near, places, ground, sizes, planes)
        gaps = np.abs(earlier[:, :2] - places.mean(axis=0)).max(axis=1) - earlier[:, HALF]
        if len(others := earlier[gaps < FLAT_BLOCK * cell + 2 * options.verge + 4]):
            nearest, distances = nearest_rows(places, others)
            # Its own surface takes over within the other's verge, before that one's bank begins.
            fade = max(options.verge - cell, cell / 2) + _BANK_FADE * (1 - planes[PAINT_PLANE])
            planes[WEIGHT] *= np.clip((distances - nearest[:, HALF]) / fade, 0, 1)
        yield from as_block(low, planes, options)


def as_stored(line: Array) -> Array:
    """What a shape keeps of a road's line, rounded as a file rounds it."""
    return np.rint(line[:, : HALF + 1] * METRE) / METRE


def steep_segments(field: Field, line: Array, grade: float) -> Array:
    """(n, 2, 3): the segments of a road's line where the finished ground is steeper than a grade in percent."""
    points = np.column_stack([line[:, :2], heights_at(field, line[:, :2])])
    along = distances_along(line)
    turns = np.arange(len(line) - 1)
    before, after = np.maximum(turns - 1, 0), np.minimum(turns + 2, len(line) - 1)
    rises = np.abs(points[after, Z] - points[before, Z])
    steep = np.flatnonzero(rises > (along[after] - along[before]) * grade / 100 * _STEEP_SLACK)
    return np.stack([points[steep], points[steep + 1]], axis=1)
