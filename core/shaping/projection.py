"""A mesh seen from above, as a grid of heights with banks around it."""

import math

import numpy as np

from ..arrays import Array
from ..errors import KarstError
from ..field.shape_grids import COVER, FULL, LEVEL, WEIGHT
from ..field.shapes import Piece
from ..field.units import HEIGHT_METRE
from ..jit import inline, kernel, step
from .options import ShapeOptions
from .scanning import scan_tops

_SMOOTHING_PASSES = 3


def projection_rim(options: ShapeOptions, cell: float) -> int:
    return math.ceil(options.margin / cell) + 4


@inline
def falling(t: float) -> float:
    """From 1 at t = 0 smoothly down to 0 at t = 1."""
    t = min(max(1 - t, 0.0), 1.0)
    return t * t * (3 - 2 * t)


@step
def _spread(tops: Array, away: Array, offsets: Array, direction: int) -> None:
    """One sweep in which each bare sample takes the nearest covered one that its neighbours know of."""
    nx, ny = tops.shape
    for x in range(1, nx - 1) if direction > 0 else range(nx - 2, 0, -1):
        for along in 1, -1:
            for y in range(1, ny - 1) if along > 0 else range(ny - 2, 0, -1):
                for i, j in (0, along), (direction, 0), (direction, along):
                    if away[x, y] == 0:
                        break
                    if away[x - i, y - j] < np.inf:
                        u, v = offsets[x - i, y - j, 0] + i, offsets[x - i, y - j, 1] + j
                        if u * u + v * v < away[x, y]:
                            away[x, y], tops[x, y] = u * u + v * v, tops[x - i, y - j]
                            offsets[x, y, 0], offsets[x, y, 1] = u, v


@step
def _smooth(values: Array, away: Array) -> None:
    """Takes the ribs that a stepped outline leaves out of the banks."""
    for x in range(2, values.shape[0] - 2):
        for y in range(2, values.shape[1] - 2):
            if away[x, y] > 1:
                values[x, y] = (values[x - 1, y] + values[x + 1, y] + values[x, y - 1] + values[x, y + 1]) / 4


@kernel
def _add_banks(tops: Array, sign: float, offset: float, limits: tuple[float, float], margin: float, grid: Array) -> int:
    """Fill the grid's planes from `tops`, which are -inf where bare. Returns how many are not."""
    away, offsets = np.empty(tops.shape, np.float32), np.zeros((*tops.shape, 2), np.int16)
    covered = 0
    for x in range(tops.shape[0]):
        for y in range(tops.shape[1]):
            away[x, y] = 0 if tops[x, y] > -np.inf else np.inf
            covered += away[x, y] == 0
    _spread(tops, away, offsets, 1)
    _spread(tops, away, offsets, -1)
    for x in range(tops.shape[0]):
        for y in range(tops.shape[1]):
            away[x, y] = math.sqrt(away[x, y])
    for _ in range(_SMOOTHING_PASSES):
        _smooth(tops, away)
        _smooth(away, away)
    for x in range(1, tops.shape[0] - 1 if covered else 0):
        for y in range(1, tops.shape[1] - 1):
            grid[LEVEL, x, y] = np.rint(min(max(sign * tops[x, y] + offset, limits[0]), limits[1]) * HEIGHT_METRE)
            grid[WEIGHT, x, y] = FULL * falling((away[x, y] - 1) / margin) if away[x, y] else FULL
            if len(grid) > COVER:
                grid[COVER, x, y] = FULL * falling(away[x, y] / 2)
    return covered


def project_mesh(
    points: Array, triangles: Array, options: ShapeOptions, cell: float, low: Array, shape: Array
) -> Piece:
    sign = -1.0 if options.side == "underside" else 1.0
    local = points * (1 / cell, 1 / cell, sign) - (*low, 0)
    if options.side == "base":
        local[:, 2] = points[triangles, 2].min()
    tops, grid = np.full(shape, -np.inf, np.float32), np.zeros((2 + (options.layer >= 0), *shape), np.int32)
    scan_tops(local, triangles, tops)
    limits = options.min_height, options.max_height
    if not _add_banks(tops, sign, options.offset, limits, max(options.margin / cell, 0.5), grid):
        raise KarstError(f"seen from above it has no area, or too little for samples {cell:g} m apart.")
    return Piece((int(low[0]), int(low[1]), 0), grid)
