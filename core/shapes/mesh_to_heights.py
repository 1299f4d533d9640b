"""A mesh seen from above, as a grid of heights with banks around it."""

import math

import numpy as np

from ..base.arrays import Array
from ..base.units import HEIGHT_METRE
from ..field.edits.shape_sampling import FULL, LEVEL, PAINT_PLANE, WEIGHT
from ..field.edits.shape_stack import ShapeBlock
from ..jit.decorators import inline, kernel, subroutine
from ..settings.shapes import ShapeOptions
from .geometry import Geometry
from .rasterise import scan_tops

_SMOOTHING_PASSES = 3


def projection_rim(options: ShapeOptions, cell: float) -> int:
    return math.ceil((options.apron + options.margin) / cell) + 4


@inline
def falling(t: float) -> float:
    """From 1 at t = 0 smoothly down to 0 at t = 1."""
    t = min(max(1 - t, 0.0), 1.0)
    return t * t * (3 - 2 * t)


@subroutine
def _spread(tops: Array, away: Array, offsets: Array, bare: Array, way: int) -> None:
    """One sweep in which each bare sample takes the nearest covered one that its neighbours know of."""
    ny = tops.shape[1]
    for index in range(len(bare)) if way > 0 else range(len(bare) - 1, -1, -1):
        x, y = bare[index] // ny, bare[index] % ny
        for i, j in (0, way), (way, 0), (way, 1), (way, -1):
            if away[x - i, y - j] < np.inf:
                u, v = offsets[x - i, y - j, 0] + i, offsets[x - i, y - j, 1] + j
                if u * u + v * v < away[x, y]:
                    away[x, y], tops[x, y] = u * u + v * v, tops[x - i, y - j]
                    offsets[x, y, 0], offsets[x, y, 1] = u, v


@subroutine
def _smooth(values: Array, away: Array, bare: Array) -> None:
    """Takes the ribs that a stepped outline leaves out of the banks."""
    nx, ny = values.shape
    for at in bare:
        x, y = at // ny, at % ny
        if away[x, y] > 1 and 1 < x < nx - 2 and 1 < y < ny - 2:
            values[x, y] = (values[x - 1, y] + values[x + 1, y] + values[x, y - 1] + values[x, y + 1]) / 4


@kernel
def _add_banks(tops: Array, away: Array, offsets: Array, bare: Array, apron: float, margin: float, grid: Array) -> None:
    """Extend `tops` over the `bare` samples, and give those their weight and cover."""
    ny = tops.shape[1]
    for way in 1, -1, 1:
        _spread(tops, away, offsets, bare, way)
    for at in bare:
        away[at // ny, at % ny] = math.sqrt(away[at // ny, at % ny])
    for _ in range(_SMOOTHING_PASSES):
        _smooth(tops, away, bare)
        _smooth(away, away, bare)
    for at in bare:
        x, y = at // ny, at % ny
        beyond = away[x, y] - apron
        grid[WEIGHT, x, y] = FULL * falling((beyond - 1) / margin)
        if len(grid) > PAINT_PLANE:
            grid[PAINT_PLANE, x, y] = FULL * falling(beyond / 2)


def project_mesh(mesh: Geometry, options: ShapeOptions, cell: float, low: Array, shape: Array) -> ShapeBlock | None:
    """None if it covers no sample."""
    points, triangles, starts = mesh
    assert triangles is not None
    sign = 1.0 if options.side == "top" else -1.0
    local = points * (1 / cell, 1 / cell, sign) - (*low, 0)
    if options.side == "base":  # each part's own, and where they overlap the lowest
        local[:, 2] = np.repeat(np.maximum.reduceat(local[:, 2], starts), np.diff(starts, append=len(points)))
    tops = np.full(shape, -np.inf, np.float32)
    grid = np.zeros((2 + (options.layer >= 0), *shape), np.int32)
    scan_tops(local, triangles, tops)
    is_bare = tops == -np.inf
    if is_bare.all():
        return None
    away = np.zeros(shape, np.float32)
    away[is_bare] = np.inf
    is_bare[[0, -1]] = is_bare[:, [0, -1]] = False  # the border stays out of it, and has no weight
    grid[WEIGHT:, 1:-1, 1:-1] = FULL
    offsets, margin = np.zeros((*shape, 2), np.int16), max(options.margin / cell, 0.5)
    _add_banks(tops, away, offsets, np.flatnonzero(is_bare), options.apron / cell, margin, grid)
    inner = tops[1:-1, 1:-1]
    inner *= sign * HEIGHT_METRE
    inner += options.offset * HEIGHT_METRE
    np.clip(inner, options.min_height * HEIGHT_METRE, options.max_height * HEIGHT_METRE, out=inner)
    np.rint(inner, out=grid[LEVEL, 1:-1, 1:-1], casting="unsafe")
    return ShapeBlock((int(low[0]), int(low[1]), 0), grid)
