"""Filters on square grids of floats. Blender has no SciPy."""

import numpy as np

from ..base.arrays import Array
from ..field.height.drained import EDGE_SHARE
from ..jit.annotations import FloatRows, Floats
from ..jit.decorators import entry_point
from ..jit.memory import flat, row_of, span_of

_F = np.float32
_U = np.uint32
_DIAGONAL = np.sqrt(_F(2))


def doubled(grid: Array) -> Array:
    """With a sample between each two."""
    fine = np.empty((2 * grid.shape[0] - 1, 2 * grid.shape[1] - 1), np.float32)
    fine[::2, ::2] = grid
    np.add(grid[:, :-1], grid[:, 1:], out=fine[::2, 1::2])
    fine[::2, 1::2] *= 0.5
    np.add(fine[:-1:2], fine[2::2], out=fine[1::2])
    fine[1::2] *= 0.5
    return fine


def refined(grid: Array, side: int) -> Array:
    while len(grid) < side:
        grid = blurred(doubled(grid))
    return grid


@entry_point
def _warp(grid: FloatRows, east: FloatRows, north: FloatRows, result: FloatRows) -> None:
    side, samples = _U(len(grid)), flat(grid)
    last = _F(side - 1)
    for row in range(len(grid)):
        for column in range(len(grid)):
            x = min(max(_F(column) + east[row, column], _F(0)), last)
            y = min(max(_F(row) + north[row, column], _F(0)), last)
            i, j = min(np.floor(x), last - _F(1)), min(np.floor(y), last - _F(1))
            at = _U(np.int32(j) * side + np.int32(i))
            below = samples[at] + (x - i) * (samples[at + _U(1)] - samples[at])
            above = samples[at + side] + (x - i) * (samples[at + side + _U(1)] - samples[at + side])
            result[row, column] = below + (y - j) * (above - below)


def warped(grid: Array, east: Array, north: Array) -> Array:
    """Each sample is read from so many cells away."""
    result = np.empty_like(grid)
    _warp(grid, east, north, result)
    return result


@entry_point
def _blur(grid: FloatRows, gap: int, weight: float, padded: Floats, result: FloatRows) -> None:
    """With three taps along each axis."""
    last, width = len(grid) - 1, grid.shape[1]
    outer, inner = _F(weight), _F(1 - 2 * weight)
    west, middle, east = span_of(padded, 0, width), span_of(padded, gap, width), span_of(padded, 2 * gap, width)
    for row in range(len(grid)):
        south, here, north = row_of(grid, max(row - gap, 0)), row_of(grid, row), row_of(grid, min(row + gap, last))
        for i in range(width):
            middle[i] = here[i] * inner + (south[i] + north[i]) * outer
        for i in range(gap):
            padded[i], padded[gap + width + i] = middle[0], middle[width - 1]
        target = row_of(result, row)
        for i in range(width):
            target[i] = middle[i] * inner + (west[i] + east[i]) * outer


def blurred(grid: Array, spread: float = 0.7) -> Array:
    """About a Gaussian blur, whose standard deviation is `spread` cells."""
    variance = spread * spread
    gap = 1
    # Taps ever farther apart make a wide blur in few passes.
    while variance > 1e-3:
        weight = min(variance / (2 * gap * gap), 0.25)
        result = np.empty_like(grid)
        _blur(grid, gap, weight, np.empty(grid.shape[1] + 2 * gap, np.float32), result)
        grid = result
        variance -= 2 * weight * gap * gap
        gap *= 2
    return grid


@entry_point
def _spread(losses: FloatRows, values: FloatRows) -> None:
    """A chamfer distance transform: one sweep north-east, and one back."""
    last = len(values) - 1
    for way in 1, -1:
        for down in range(1, last):
            row = down if way > 0 else last - down
            here, behind, loss = row_of(values, row), row_of(values, row - way), row_of(losses, row)
            for along in range(1, last):
                i = _U(along if way > 0 else last - along)
                diagonal = max(behind[_U(i - 1)], behind[_U(i + 1)]) - _DIAGONAL * loss[i]
                here[i] = max(here[i], diagonal, behind[i] - loss[i], here[_U(i - way)] - loss[i])


def spread_out(values: Array, losses: Array) -> Array:
    """Raise each value but the rim's to those around it, less a loss for each cell of the way."""
    spread = values.copy()
    _spread(losses, spread)
    return spread


def slopes_of(heights: Array, cell: float) -> Array:
    north, east = np.gradient(heights, np.float32(cell))
    return np.sqrt(north * north + east * east)


def smooth_ramp(values: Array, zero: float, one: float) -> Array:
    """A smoothstep in float32, whose rounding the drained ground depends on."""
    share = values - _F(zero)
    share *= _F(1 / (one - zero))
    np.clip(share, 0, 1, out=share)
    return (3 - 2 * share) * share * share


def inside_of(side: int) -> Array:
    """0 on a square's rim, and 1 beyond a band along it."""
    along = np.linspace(0, 1, side, dtype=np.float32)
    band = smooth_ramp(np.minimum(along, 1 - along), 0, 1.5 * EDGE_SHARE)
    return np.outer(band, band)


def white_noise(rng: np.random.Generator, side: int) -> Array:
    """From -1 to 1."""
    return rng.random((side, side), np.float32) * 2 - 1
