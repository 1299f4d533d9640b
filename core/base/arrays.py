"""Array type names, and small functions of arrays."""

import itertools
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]
Colour = tuple[float, float, float]


def lowest_around(grid: Array, reach: int) -> Array:
    """The least value within `reach` cells along both axes."""
    for axis in 0, 1:
        padded = np.pad(grid, [(reach, reach) if each == axis else (0, 0) for each in (0, 1)], "edge")
        grid = sliding_window_view(padded, 2 * reach + 1, axis).min(axis=-1)
    return grid


def spans_of(numbers: Array) -> list[slice]:
    """The rows that share each number."""
    starts = np.flatnonzero(np.diff(numbers, prepend=-1)).tolist()
    return list(itertools.starmap(slice, itertools.pairwise([*starts, len(numbers)])))
