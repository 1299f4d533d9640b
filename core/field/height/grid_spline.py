"""Reading a grid of integers between its samples, with its slope."""

import numpy as np

from ...base.units import ONE
from ...jit.annotations import IntRows, Ints
from ...jit.decorators import routine
from ...jit.int32 import clamp, int32_math, mul_q24
from ...jit.intrinsics import load32
from ...jit.memory import address_of, row_of, take

CELL_BITS = 16  # the fraction bits of a place in a grid
SPLINE_SCRATCH_ROWS = 9


@int32_math
def quadratic(before: int, here: int, after: int, t: int) -> int:
    """A quadratic B-spline: smooth, true to planes, and never outside its samples."""
    rest = ONE - t
    return here + mul_q24(mul_q24(rest, rest) >> 1, before - here) + mul_q24(mul_q24(t, t) >> 1, after - here)


@int32_math
def quadratic_slope(before: int, here: int, after: int, t: int) -> int:
    return mul_q24(ONE - t, here - before) + mul_q24(t, after - here)


@int32_math
def nearest_sample(place: int) -> tuple[int, int]:
    """The sample, and how far the place is through the cell around it."""
    rounded = place + (1 << (CELL_BITS - 1))
    return rounded >> CELL_BITS, (rounded << (24 - CELL_BITS)) & (ONE - 1)


@int32_math
def _interpolate(taps: IntRows, xs: Ints, ys: Ints, values: Ints, slopes_x: Ints, slopes_y: Ints) -> None:
    # Each row of three taps becomes its value and its slope. The loops are short so that they vectorise.
    for row in range(3):
        west, middle, east = row_of(taps, 3 * row), row_of(taps, 3 * row + 1), row_of(taps, 3 * row + 2)
        for i in range(len(values)):
            u = nearest_sample(xs[i])[1]
            west[i], east[i] = (
                quadratic(west[i], middle[i], east[i], u),
                quadratic_slope(west[i], middle[i], east[i], u),
            )
    first, second, third = row_of(taps, 0), row_of(taps, 3), row_of(taps, 6)
    for i in range(len(values)):
        v = nearest_sample(ys[i])[1]
        values[i] = quadratic(first[i], second[i], third[i], v)
        slopes_y[i] = quadratic_slope(first[i], second[i], third[i], v)
    first, second, third = row_of(taps, 2), row_of(taps, 5), row_of(taps, 8)
    for i in range(len(values)):
        slopes_x[i] = quadratic(first[i], second[i], third[i], nearest_sample(ys[i])[1])


@routine
def sample_grid(grid: IntRows, xs: Ints, ys: Ints, values: Ints, slopes_x: Ints, slopes_y: Ints, scratch: Ints) -> None:
    """The value of grid[y, x] at places, and its change over one cell along each axis. Its rim goes on for ever."""
    rows, columns = grid.shape
    address = address_of(grid)
    taps, _ = take(scratch, np.int32, (SPLINE_SCRATCH_ROWS, len(values)))
    for i in range(len(values)):
        x, y = nearest_sample(xs[i])[0], nearest_sample(ys[i])[0]
        for down in range(3):
            start = clamp(y + down - 1, 0, rows - 1) * columns
            for across in range(3):
                taps[3 * down + across, i] = load32(address, start + clamp(x + across - 1, 0, columns - 1))
    _interpolate(taps, xs, ys, values, slopes_x, slopes_y)
