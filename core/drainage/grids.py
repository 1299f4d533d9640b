"""Filters on square grids of floats. Blender has no SciPy."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base.arrays import Array
from ..field.height.drained import EDGE_SHARE
from ..jit.annotations import FloatRows
from ..jit.decorators import entry_point


def doubled(grid: Array) -> Array:
    """With a sample between each two."""
    fine = np.empty((2 * grid.shape[0] - 1, 2 * grid.shape[1] - 1), np.float32)
    fine[::2, ::2] = grid
    fine[::2, 1::2] = (grid[:, :-1] + grid[:, 1:]) / 2
    fine[1::2] = (fine[:-1:2] + fine[2::2]) / 2
    return fine


def refined(grid: Array, side: int) -> Array:
    while len(grid) < side:
        grid = blurred(doubled(grid))
    return grid


@entry_point
def _warp(grid: FloatRows, east: FloatRows, north: FloatRows, result: FloatRows) -> None:
    last = len(grid) - 1
    for row in range(len(grid)):
        for column in range(len(grid)):
            x = min(max(column + east[row, column], 0.0), last)
            y = min(max(row + north[row, column], 0.0), last)
            i, j = min(int(x), last - 1), min(int(y), last - 1)
            below = grid[j, i] + (x - i) * (grid[j, i + 1] - grid[j, i])
            above = grid[j + 1, i] + (x - i) * (grid[j + 1, i + 1] - grid[j + 1, i])
            result[row, column] = below + (y - j) * (above - below)


def warped(grid: Array, east: Array, north: Array) -> Array:
    """Each sample is read from so many cells away."""
    result = np.empty_like(grid)
    _warp(grid, east, north, result)
    return result


def blurred(grid: Array, spread: float = 0.7) -> Array:
    """About a Gaussian blur, whose standard deviation is `spread` cells."""
    variance = spread * spread
    gap = 1
    # Taps ever farther apart make a wide blur in few passes.
    while variance > 1e-3:
        weight = min(variance / (2 * gap * gap), 0.25)
        padded = np.pad(grid, gap, "edge")
        rows = padded[gap:-gap] * np.float32(1 - 2 * weight) + (padded[: -2 * gap] + padded[2 * gap :]) * np.float32(
            weight
        )
        grid = rows[:, gap:-gap] * np.float32(1 - 2 * weight)
        grid += (rows[:, : -2 * gap] + rows[:, 2 * gap :]) * np.float32(weight)
        variance -= 2 * weight * gap * gap
        gap *= 2
    return grid


def lowest_around(grid: Array, reach: int) -> Array:
    for axis in 0, 1:
        padded = np.pad(grid, [(reach, reach) if each == axis else (0, 0) for each in (0, 1)], "edge")
        grid = sliding_window_view(padded, 2 * reach + 1, axis).min(axis=-1)
    return grid


def slopes_of(heights: Array, cell: float) -> Array:
    north, east = np.gradient(heights, np.float32(cell))
    return np.sqrt(north * north + east * east)


def ramp(values: Array, zero: float, one: float) -> Array:
    """A smooth step from 0 to 1."""
    share = np.clip((values - np.float32(zero)) / np.float32(one - zero), 0, 1)
    return share * share * (3 - 2 * share)


def inside_of(side: int) -> Array:
    """0 on a square's rim, and 1 beyond a band along it."""
    along = np.linspace(0, 1, side, dtype=np.float32)
    band = ramp(np.minimum(along, 1 - along), 0, 1.5 * EDGE_SHARE)
    return np.outer(band, band)


def white_noise(dice: np.random.Generator, side: int) -> Array:
    """From -1 to 1."""
    return dice.random((side, side), np.float32) * 2 - 1
