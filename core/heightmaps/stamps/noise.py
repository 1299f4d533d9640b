"""The square that stamps are generated on, and noise over it."""

import numpy as np

from ...base.arrays import Array
from ...base.easing import smoothstep

SIDE = 257


def square(side: int = SIDE) -> tuple[Array, Array]:
    """x and y from -1 to 1, as [row, column] with the north row first."""
    along = np.linspace(-1, 1, side)
    x, y = np.meshgrid(along, along[::-1])
    return x, y


def chances(seed: int, *shape: int) -> Array:
    """From 0 to 1. The raw stream of a bit generator is the part that NumPy never changes."""
    return np.random.PCG64(seed).random_raw(shape) / 2.0**64


def noise(seed: int, x: Array, y: Array, frequency: float, octaves: int = 4) -> Array:
    """Fractal value noise, from about -1 to 1."""
    table = 2 * chances(seed, 64, 64) - 1
    total = np.zeros(x.shape)
    for octave in range(octaves):
        x, y = 0.8 * x - 0.6 * y + 0.37, 0.6 * x + 0.8 * y + 0.71  # turned, so that no two octaves share their axes
        u, v = x * frequency * 2**octave, y * frequency * 2**octave
        column, row = np.floor(u).astype(np.int64), np.floor(v).astype(np.int64)
        s, t = smoothstep(u - column, 0, 1), smoothstep(v - row, 0, 1)
        near, far = (
            table[each % 64, column % 64] * (1 - s) + table[each % 64, (column + 1) % 64] * s for each in (row, row + 1)
        )
        total += (near * (1 - t) + far * t) / 2**octave
    return total


def warped(seed: int, x: Array, y: Array, amount: float, frequency: float, octaves: int = 4) -> tuple[Array, Array]:
    return x + amount * noise(seed, x, y, frequency, octaves), y + amount * noise(seed + 1000, x, y, frequency, octaves)


def blurred(values: Array) -> Array:
    for _ in range(2):
        padded = np.pad(values, ((1, 1), (0, 0)), "edge")
        values = ((padded[:-2] + 2 * values + padded[2:]) / 4).T
    return values
