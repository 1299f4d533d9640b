"""Where level lines meet walls, which upright lines would mostly miss."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.hashing import mix_seed
from ..base.units import METRE, VOXEL
from ..field.height.stage import SURFACE_Z
from ..field.snapshot import Field
from ..field.topmost import surface_span
from ..sparse.block_index import Box
from .pattern import Found, layout_of, points_in

STEEPEST_FLOOR = 0.5  # the z of a normal, at 60 degrees
BLOCK = 32  # voxels
_TALLEST = 256
_LEAST_FACING = 0.6  # that of a wall at 60 degrees, which faces between two axes
_GENTLE = 1.2  # a rise of less along both axes is no wall


class Walls(NamedTuple):
    found: Found
    zs: Array
    normals: Array


def _blocks(field: Field, box: Box) -> Iterator[tuple[tuple[int, int, int], Array]]:
    """The first lattice point and the samples of each block that may hold a wall."""
    width = BLOCK * field.voxel_size * METRE
    spans = (range(int(low // width), int(high // width) + 1) for low, high in ((box.x0, box.x1), (box.y0, box.y1)))
    for i, j in itertools.product(*spans):
        x, y = i * BLOCK, j * BLOCK
        columns = field.grid_columns(x, y, 1, (BLOCK + 1, BLOCK + 1))
        heights = columns.table[SURFACE_Z].reshape(BLOCK + 1, BLOCK + 1) / VOXEL
        low, high = surface_span(field, columns)
        is_plain = high - low <= np.ptp(heights) + 3
        if is_plain and max(np.abs(np.diff(heights, axis=axis)).max() for axis in (0, 1)) < _GENTLE:
            continue
        low = max(low, int(box.z0 / METRE // field.voxel_size))
        high = min(high, int(box.z1 / METRE // field.voxel_size)) + 1
        for z in range(low, high, _TALLEST):
            yield (x, y, z), field.sample_grid((x, y, z), (BLOCK + 1, BLOCK + 1, min(_TALLEST, high - z) + 1))


def _along(axis: int, seed: int, density: float, size: float, corner: tuple[int, int, int], samples: Array) -> Walls:
    """The walls that face more along an axis than across it. `size` is that of a voxel, in position units."""
    if axis:
        corner, samples = (corner[1], corner[0], corner[2]), samples.swapaxes(0, 1)
    low = np.ceil(np.multiply(corner, size)).astype(np.int64).tolist()
    high = (np.ceil((np.add(corner, samples.shape) - 1) * size).astype(np.int64) - 1).tolist()
    layout = layout_of(mix_seed(seed, axis), density / _LEAST_FACING)
    lines = points_in(layout, Box(low[1], low[2], 0, high[1], high[2], 0))
    j, v = np.divmod(lines.xs / size, 1)
    k, w = np.divmod(lines.ys / size, 1)
    j, k = j.astype(np.int64) - corner[1], k.astype(np.int64) - corner[2]
    a, b, c, d = (samples[:, j + across, k + up].astype(np.float64) for across in (0, 1) for up in (0, 1))
    values = (a + (b - a) * w) * (1 - v) + (c + (d - c) * w) * v
    i, line = np.nonzero((values[:-1] < 0) != (values[1:] < 0))
    rise = values[i + 1, line] - values[i, line]
    t = -values[i, line] / rise
    a, b, c, d = (each[i, line] * (1 - t) + each[i + 1, line] * t for each in (a, b, c, d))
    v, w = v[line], w[line]
    normals = np.column_stack([rise, (c - a) * (1 - w) + (d - b) * w, (b - a) * (1 - v) + (d - c) * v])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    facing, across, upward = np.abs(normals.T)
    # A wall that the lines meet at a slant has more room for each of them.
    thresholds = np.where((facing >= across) & (upward <= STEEPEST_FLOOR), lines.thresholds[line] * facing, np.inf)
    places = [np.rint((corner[0] + i + t) * size).astype(np.int32), lines.xs[line]]
    found = Found(places[axis], places[1 - axis], thresholds, lines.random_bits[line])
    return Walls(found, lines.ys[line], normals[:, [axis, 1 - axis, 2]])


def walls_in(field: Field, seed: int, density: float, box: Box) -> Iterator[Walls]:
    """Points on the walls in and around a box of positions, for a rule of at most some density."""
    for corner, samples in _blocks(field, box):
        if samples.min() < 0 <= samples.max():
            for axis in 0, 1:
                yield _along(axis, seed, density, field.voxel_size * METRE, corner, samples)
