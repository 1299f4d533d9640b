"""Mending elevation data: filling voids, and taking the steps out of 8-bit sources."""

import numpy as np

from ..base.arrays import Array
from ..base.progress import counted, part
from ..jit.decorators import kernel

_SWEEPS = 24


@kernel
def _halve(values: Array, half: Array) -> None:
    for row in range(half.shape[0]):
        for column in range(half.shape[1]):
            total, count = 0.0, 0
            for y in range(2 * row, min(2 * row + 2, values.shape[0])):
                for x in range(2 * column, min(2 * column + 2, values.shape[1])):
                    if not np.isnan(values[y, x]):
                        total = total + values[y, x]
                        count = count + 1
            half[row, column] = total / count if count else np.nan


@kernel
def _relax(values: Array, voids: Array, half: Array, sweep: int) -> None:
    rows, columns = values.shape
    for y in range(rows):
        above, below = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(columns):
            if voids[y, x] and sweep == 0:
                values[y, x] = half[y >> 1, x >> 1]
            elif voids[y, x]:
                beside = values[y, max(x - 1, 0)] + values[y, min(x + 1, columns - 1)]
                values[y, x] = (values[above, x] + values[below, x] + beside) / 4


def fill_voids(values: Array) -> None:
    """Stretch a membrane over each NaN hole, coarse to fine. At least one value must be known."""
    voids = np.isnan(values)
    if voids.any():
        half = np.empty(((values.shape[0] + 1) // 2, (values.shape[1] + 1) // 2), values.dtype)
        _halve(values, half)
        with part(0, 0.25):
            fill_voids(half)
        for sweep in counted(range(_SWEEPS), 0.25):
            _relax(values, voids, half, sweep)


@kernel
def _box_blur(source: Array, radius: int, target: Array) -> None:
    """Blur along rows and transpose. The window narrows at the ends, which keeps slopes straight."""
    count = source.shape[1]
    sums = np.zeros(count + 1)
    for row in range(len(source)):
        for i in range(count):
            sums[i + 1] = sums[i] + source[row, i]
        for i in range(count):
            reach = min(radius, i, count - 1 - i)
            target[i, row] = (sums[i + reach + 1] - sums[i - reach]) / (2 * reach + 1)


def destepped(values: Array) -> Array:
    """A smooth surface that stays within half a step of every value."""
    smooth = values.copy()
    turned = np.empty(values.shape[::-1], values.dtype)
    for radius in counted((16, 8, 4, 2, 2, 1, 1)):
        _box_blur(smooth, radius, turned)
        _box_blur(turned, radius, smooth)
        smooth -= values
        np.clip(smooth, -0.5, 0.5, out=smooth)
        smooth += values
    return smooth
