"""From a chain of cells to a river's line: smooth, along the floor of its valley, and winding where that is flat."""

import numpy as np

from ..base.arrays import Array
from ..base.easing import ramp
from ..base.polylines import beside, distances_along, least_near, lefts_of, resampled, smoothed
from ..field.ground import heights_at
from ..field.snapshot import Field

WIDTH, DEPTH = 2, 3  # columns of a line, after x and y
_LEAST_WIDTH, _LEAST_DEPTH = 3.0, 0.6
_WAVELENGTH, _SWING = 11.0, 2.4  # of meanders, in widths
_SIDESTEPS = np.linspace(-0.9, 0.9, 7)  # in cells


def channel_sizes(square_km: Array, factor: float) -> Array:
    """(n, 2): the width and depth of the rivers of catchments, after Bieger et al. (2015)."""
    widths, depths = 2.70 * square_km**0.352 * factor, 0.30 * square_km**0.213 * factor
    return np.column_stack([np.maximum(widths, _LEAST_WIDTH), np.maximum(depths, _LEAST_DEPTH)])


def smooth_noise(rng: np.random.Generator, count: int, spread: float) -> Array:
    """From -1 to 1, changing over about `spread` points."""
    return np.tanh(smoothed(np.pad(rng.normal(size=count), 1), spread)[1:-1] * 2 * spread**0.5)


def spacing_of(line: Array, cell: float = 0.0) -> Array:
    return np.maximum(0.4 * line[:, WIDTH], max(cell / 6, 2.5))


def _free_of_ends(count: int, points: float) -> Array:
    turns = np.arange(count)
    return ramp(np.minimum(turns, turns[::-1]), 0, points)


def on_valley_floor(field: Field, line: Array, cell: float) -> Array:
    """The cells are coarser than the ground, so each point steps aside to the lowest of it."""
    line = smoothed(resampled(line, cell / 2), 1.5)
    ground = heights_at(field, beside(line, _SIDESTEPS * cell))
    weights = np.exp((ground.min(axis=1, keepdims=True) - ground) / (0.02 * cell))
    steps = (weights @ _SIDESTEPS) / weights.sum(axis=1) * cell * _free_of_ends(len(line), 2)
    line[:, :2] += lefts_of(line) * smoothed(steps, 1)[:, None]
    return smoothed(resampled(line, spacing_of(line, cell)), 2.5)


def winding(field: Field, line: Array, most: float, rng: np.random.Generator) -> Array:
    """With meanders, as far as there is room for them, and no more than `most` metres to either side."""
    along, widths = distances_along(line), line[:, WIDTH]

    def noise(spread: float) -> Array:
        return smooth_noise(rng, len(line), spread)

    phases = 2 * np.pi * np.cumsum(np.diff(along, prepend=0) / (_WAVELENGTH * widths) * np.exp(0.7 * noise(5)))
    swings = _SWING * field.landscape.rivers.wander * widths * (0.75 + 0.55 * noise(7))
    swings *= (np.sin(phases + 0.3 * np.sin(2 * phases)) + 0.9 * noise(11)) * _free_of_ends(len(line), 10)
    swings = np.clip(swings, -most, most)
    lefts = lefts_of(smoothed(line[:, :2], 8))
    shares = np.linspace(0, 1, 4)
    ground = heights_at(field, line[:, None, :2] + lefts[:, None] * (swings[:, None] * shares)[..., None])
    has_room = np.logical_and.accumulate(np.abs(ground - ground[:, :1]) < 0.6 + line[:, DEPTH, None], axis=1)
    room = least_near(shares[has_room.sum(axis=1) - 1], 2)
    slopes = -np.gradient(smoothed(ground[:, 0], 8)) / np.maximum(np.gradient(along), 1e-6)
    line = line.copy()
    line[:, :2] += lefts * (swings * smoothed(room * ramp(slopes, 0.05, 0.015), 4))[:, None]
    line[:, WIDTH] *= 1 + 0.18 * noise(3)
    return line
