"""Lines of points, as rows whose first two values are x and y."""

import math

import numpy as np

from .arrays import Array


def distances_along(line: Array) -> Array:
    """Over the map, from the first point to each."""
    steps = np.diff(line[:, :2], axis=0)
    return np.concatenate([[0], np.cumsum(np.hypot(steps[:, 0], steps[:, 1]))])


def resampled(line: Array, spacing: Array | float) -> Array:
    """Resample a line evenly, keeping its ends. `spacing` is one length, or one for each point."""
    along = distances_along(line)
    counted = np.cumsum(np.diff(along, prepend=0) / spacing)
    wanted = np.linspace(0, counted[-1], max(math.ceil(counted[-1]), 1) + 1)
    return np.column_stack([np.interp(wanted, counted, values) for values in line.T])


def smoothed(values: Array, spread: float) -> Array:
    """A Gaussian blur over `spread` points. It keeps the ends, and makes no step larger than the largest."""
    if values.ndim == 2:
        return np.column_stack([smoothed(each, spread) for each in values.T])
    reach = min(math.ceil(3 * spread), len(values) - 1)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    before, after = 2 * values[0] - values[reach:0:-1], 2 * values[-1] - values[-2 : -2 - reach : -1]
    return np.convolve(np.concatenate([before, values, after]), weights / weights.sum(), "valid")


def greatest_near(values: Array, reach: int) -> Array:
    """A maximum filter, over `reach` values to either side."""
    greatest = values.copy()
    for shift in range(1, reach + 1):
        np.maximum(greatest[shift:], values[:-shift], out=greatest[shift:])
        np.maximum(greatest[:-shift], values[shift:], out=greatest[:-shift])
    return greatest


def least_near(values: Array, reach: int) -> Array:
    return -greatest_near(-values, reach)


def segments_of(line: Array) -> Array:
    """(n - 1, 2, columns): the two ends of each."""
    return np.stack([line[:-1], line[1:]], axis=1)


def unit_circle(count: int) -> Array:
    """(count, 2): evenly spaced directions, anticlockwise from the east."""
    return np.exp(2j * np.pi * np.arange(count) / count).view(np.float64).reshape(count, 2)


def lefts_of(line: Array) -> Array:
    """(n, 2): unit vectors to the left of the way that it runs."""
    east, north = np.gradient(line[:, :2], axis=0).T
    return np.column_stack([-north, east]) / np.maximum(np.hypot(east, north), 1e-9)[:, None]


def beside(line: Array, offsets: Array) -> Array:
    """(n, k, 2): the places that lie (n, k) or (k,) metres to its left."""
    return line[:, None, :2] + lefts_of(line)[:, None] * offsets[..., None]


def simplified(line: Array, tolerance: float) -> Array:
    """The points that Douglas and Peucker's method keeps, to stay within `tolerance` over the map."""
    kept = {0, len(line) - 1}
    spans = [(0, len(line) - 1)]
    while spans:
        first, last = spans.pop()
        chord, offsets = line[last, :2] - line[first, :2], line[first : last + 1, :2] - line[first, :2]
        shares = np.clip(offsets @ chord / max(chord @ chord, 1e-12), 0, 1)
        errors = np.linalg.norm(offsets - shares[:, None] * chord, axis=1)
        if errors.max() > tolerance:
            middle = first + int(errors.argmax())
            kept.add(middle)
            spans += (first, middle), (middle, last)
    return line[sorted(kept)]
