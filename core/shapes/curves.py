"""Blocks along a curve, and the strips that do not follow the ground.

A curve is given as segments[n, end] = x, y, z, radius and tilt. A positive tilt lifts the left side.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..base.progress import counted
from ..base.units import HEIGHT_METRE
from ..field.edits.shape_sampling import FULL, LEVEL, PAINT_PLANE, WEIGHT
from ..field.edits.shape_stack import ShapeBlock
from ..jit.decorators import inline, kernel
from ..settings.shapes import ShapeOptions
from .mesh_to_heights import falling

RADIUS, TILT = 3, 4
FLAT_BLOCK, SOLID_BLOCK = 48, 20  # cells along a block
STEEPEST_TILT = math.radians(75)
Places = dict[tuple[int, ...], list[int]]


def subdivided(segments: Array, longest: float) -> Array:
    counts = np.maximum(np.ceil(np.linalg.norm(segments[:, 1, :3] - segments[:, 0, :3], axis=1) / longest), 1)
    whole = np.repeat(np.arange(len(segments)), counts.astype(np.int64))
    shares = ((np.arange(len(whole)) - np.searchsorted(whole, whole))[:, None] + [0, 1]) / counts[whole, None]
    return segments[whole, :1] * (1 - shares[..., None]) + segments[whole, 1:] * shares[..., None]


def blocks_near(segments: Array, reach: Array, side: float, axes: int) -> Places:
    """For each block `side` metres wide, the segments that come within their `reach` of it."""
    lows = np.floor((segments[:, :, :axes].min(axis=1) - reach[:, None]) / side).astype(np.int64).tolist()
    highs = np.floor((segments[:, :, :axes].max(axis=1) + reach[:, None]) / side + 1).astype(np.int64).tolist()
    found: Places = {}
    for number, (low, high) in enumerate(zip(lows, highs, strict=True)):
        for place in itertools.product(*map(range, low, high)):
            found.setdefault(place, []).append(number)
    return found


@inline
def along_segment(segment: Array, column: int, t: float) -> float:
    return segment[0, column] + t * (segment[1, column] - segment[0, column])


@kernel
def _lay_ribbon(
    segments: Array, low: tuple[int, int, int], cell: float, sizes: tuple[float, ...], limits: Array, grid: Array
) -> None:
    half, depth, margin = sizes
    for i in range(grid.shape[1]):
        for j in range(grid.shape[2]):
            x, y = (low[0] + i) * cell, (low[1] + j) * cell
            nearest, level, total, shares = np.inf, 0.0, 0.0, 0.0
            for segment in segments:
                dx, dy = segment[1, 0] - segment[0, 0], segment[1, 1] - segment[0, 1]
                px = x - segment[0, 0]
                py = y - segment[0, 1]
                length = max(math.sqrt(dx * dx + dy * dy), 1e-9)
                t = min(max((px * dx + py * dy) / (length * length), 0.0), 1.0)
                away = math.sqrt((px - t * dx) ** 2 + (py - t * dy) ** 2)
                radius = along_segment(segment, RADIUS, t)
                outside = away - half * radius
                width = max(half * radius, 1e-6)
                if outside > margin + 3 * cell:
                    continue
                left = min(max((py * dx - px * dy) / length, -width - cell), width + cell)
                height = along_segment(segment, 2, t) + left * along_segment(segment, TILT, t)
                height -= depth * radius * max(1 - (away / width) ** 2, 0.0)
                if outside < nearest:
                    nearest, level = outside, height
                # Banks blend all the segments near, or those of a hairpin would meet in a wall.
                share = length * (margin + 3 * cell - outside) / max(outside - cell, 1e-4) ** 4
                total = total + share * height
                shares = shares + share
            if shares > 0:
                level = level if nearest <= cell else total / shares
                grid[LEVEL, i, j] = np.rint(min(max(level, limits[0]), limits[1]) * HEIGHT_METRE)
                grid[WEIGHT, i, j] = FULL * falling((nearest - cell) / max(margin, cell / 2))
                if len(grid) > PAINT_PLANE:
                    grid[PAINT_PLANE, i, j] = FULL * falling(nearest / (2 * cell) + 0.25)


def ribbon_blocks(segments: Array, places: Places, options: ShapeOptions, cell: float) -> list[ShapeBlock]:
    segments = segments.copy()
    segments[..., TILT] = np.tan(np.clip(segments[..., TILT], -STEEPEST_TILT, STEEPEST_TILT))
    sizes = options.width / 2, options.depth * (options.mode == "river"), options.margin
    limits = np.array([options.min_height, options.max_height])
    blocks = []
    for (x, y), near in counted(sorted(places.items())):
        low = x * FLAT_BLOCK, y * FLAT_BLOCK, 0
        grid = np.zeros((2 + (options.layer >= 0), FLAT_BLOCK + 1, FLAT_BLOCK + 1), np.int32)
        _lay_ribbon(segments[near], low, cell, sizes, limits, grid)
        if grid[WEIGHT].any():
            blocks.append(ShapeBlock(low, grid))
    return blocks


def as_block(low: tuple[int, int, int], planes: Array, options: ShapeOptions) -> Iterator[ShapeBlock]:
    """Of a level in metres, and a weight and paint as shares. Nothing if it has no effect."""
    grid = np.rint(planes * [[HEIGHT_METRE], [FULL], [FULL]]).astype(np.int32)[: 2 + (options.layer >= 0)]
    if grid[WEIGHT:].any():
        yield ShapeBlock(low, grid.reshape(-1, FLAT_BLOCK + 1, FLAT_BLOCK + 1))


def flat_blocks(segments: Array, reach: Array, cell: float) -> Iterator[tuple[tuple[int, int, int], Array, Array]]:
    """Each block that segments reach: its low corner, its (n, 2) places in the order [x, y], and those segments."""
    steps = np.arange(FLAT_BLOCK + 1)
    for (x, y), near in counted(sorted(blocks_near(segments, reach, FLAT_BLOCK * cell, 2).items())):
        low = x * FLAT_BLOCK, y * FLAT_BLOCK, 0
        places = np.dstack(np.broadcast_arrays(low[0] + steps[:, None], low[1] + steps)).reshape(-1, 2) * cell
        yield low, places, segments[near]
