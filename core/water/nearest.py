"""The nearest of some points to each of some others."""

import numpy as np

from ..base.arrays import Array
from ..jit.annotations import Doubles, Longs
from ..jit.decorators import entry_point


@entry_point
def _nearest(xs: Doubles, ys: Doubles, other_xs: Doubles, other_ys: Doubles, found: Longs) -> None:
    for i in range(len(xs)):
        least = np.inf
        for j in range(len(other_xs)):
            square = (xs[i] - other_xs[j]) ** 2 + (ys[i] - other_ys[j]) ** 2
            if square < least:
                least, found[i] = square, j


def nearest_rows(line: Array, others: Array) -> tuple[Array, Array]:
    """For each point of a line, the nearest row of the others over the map, and how far off that is."""
    found = np.zeros(len(line), np.int64)
    xs, ys = np.array(line[:, :2].T, np.float64, order="C")
    other_xs, other_ys = np.array(others[:, :2].T, np.float64, order="C")
    _nearest(xs, ys, other_xs, other_ys, found)
    return others[found], np.hypot(xs - other_xs[found], ys - other_ys[found])
