"""Rocks for the Stamp brush. Each is made of blocks with flat faces, as jointed rock breaks."""

import numpy as np

from ...base.arrays import Array
from ...base.easing import smoothstep
from .noise import blurred, chances, noise, square, warped

_FACES = 6


def _block(seed: int, x: Array, y: Array, steepness: float) -> Array:
    """About 1 high and 1 in radius: the lowest of a tilted top, a ring of steep sides, and a ring of bevels."""
    turns, reaches, tilts = chances(seed, 3, 2 * _FACES)
    heights = 1 + 0.6 * (tilts[0] - 0.5) * x + 0.6 * (tilts[1] - 0.5) * y
    for face in range(2 * _FACES):
        turn = (face + 1.4 * turns[face]) * np.pi / _FACES + seed
        inside = 0.75 + 0.3 * reaches[face] - x * np.cos(turn) - y * np.sin(turn)
        plane = 0.5 + (0.5 + 0.5 * tilts[face]) * inside if face % 2 else steepness * inside
        heights = np.minimum(heights, plane)
    return np.maximum(heights, 0)


def _weathered(seed: int, rock: Array, apron: Array) -> Array:
    """With edges that voxels can hold, and standing on a heap of its own scree."""
    grain = noise(seed, *square(), 16, 3)
    return blurred(rock) * (1 + 0.025 * grain) + apron * (1 + 0.06 * grain)


def crag() -> Array:
    x, y = warped(61, *square(), 0.014, 9, 3)
    rock = np.zeros(x.shape)
    for number, (size, tall) in enumerate(chances(62, 34, 2)):
        away, turn = 0.115 * np.sqrt(number), 2.4 * number
        radius = (0.2 + 0.14 * size) * (1 - away)
        block = _block(600 + number, (x - away * np.cos(turn)) / radius, (y - 0.75 * away * np.sin(turn)) / radius, 2.4)
        rock = np.maximum(rock, block * (0.7 + 0.3 * tall) * (1 - away / 0.76))
    return _weathered(63, rock, 0.22 * smoothstep(np.hypot(x, y / 0.85), 0.95, 0))


def boulders() -> Array:
    x, y = warped(71, *square(), 0.008, 11, 3)
    rock = np.zeros(x.shape)
    for number, (shift, tall) in enumerate(chances(72, 22, 2)):
        radius = 0.27 / (1 + number) ** 0.5
        away, turn = 0.78 * ((number + 0.3) / 22) ** 0.3 * (0.8 + 0.2 * shift), 2.4 * number + shift
        block = _block(700 + number, (x - away * np.cos(turn)) / radius, (y - away * np.sin(turn)) / radius, 3)
        rock = np.maximum(rock, block * radius * (0.8 + 0.4 * tall))
    return _weathered(73, rock, 0.02 * smoothstep(np.hypot(x, y), 0.95, 0.2))


def ledges() -> Array:
    x, y = warped(81, *square(), 0.035, 4)
    across = (0.5 * x + 0.87 * y) * 3.1
    bed = np.floor(across)
    within = across - bed
    dip = np.minimum(within / 0.16, (1 - within) / 0.84)  # a scarp, and the long back of the bed behind it
    # Joints break each bed into blocks, which stand out by different amounts.
    joint = np.floor((0.87 * x - 0.5 * y) * 4.5 + 0.37 * bed)
    standing = 0.55 + 0.45 * chances(82, 16, 16)[bed.astype(np.int64) % 16, joint.astype(np.int64) % 16]
    mound = smoothstep(np.hypot(x, y), 0.92, 0.2)
    return _weathered(83, dip * standing * mound, 0.4 * mound)
