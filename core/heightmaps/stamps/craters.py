"""Craters for the Stamp brush."""

import numpy as np

from ...base.arrays import Array
from ...base.easing import smoothstep
from .noise import chances, noise, square, warped


def _rays(seed: int, x: Array, y: Array, frequency: float) -> Array:
    """Noise that is drawn out away from the middle."""
    stretch = (np.hypot(x, y) + 1e-6) ** -0.85
    return noise(seed, x * stretch, y * stretch, frequency, 3)


def _bowl(distance: Array, rim: float) -> Array:
    """A depth of 1, with its rim at a distance of 1. What was thrown out thins with the cube of the distance."""
    return np.where(distance < 1, (1 + rim) * distance**2.4 - 1, rim / np.maximum(distance, 1) ** 3)


def crater() -> Array:
    x, y = square()
    distance = np.hypot(*warped(31, x, y, 0.022, 5)) / 0.48
    near_rim = np.exp(-np.abs(distance - 1) * 1.6) * smoothstep(distance, 0.2, 0.7)
    return _bowl(distance, 0.55) + 0.11 * _rays(32, x, y, 6) * near_rim + 0.025 * noise(33, x, y, 14)


def basin() -> Array:
    x, y = square()
    distance = np.hypot(*warped(41, x, y, 0.035, 5)) / 0.64
    slumped = distance + 0.05 * noise(42, x, y, 7) * smoothstep(distance, 1, 0.85)
    walls = np.interp(slumped, (0.55, 0.64, 0.71, 0.78, 0.85, 1), (-1, -0.62, -0.6, -0.2, -0.16, 0.65))
    ground = np.where(distance < 1, walls, 0.65 / np.maximum(distance, 1) ** 4)
    summit = np.clip(1 - distance / 0.3, 0, 1) ** 1.2 * (1.5 - 0.7 * np.abs(noise(43, x, y, 9)))
    rubble = 0.12 * _rays(44, x, y, 8) * np.exp(-np.abs(distance - 1.1) * 4)
    return ground + summit + rubble + 0.03 * noise(45, x, y, 14)


def crater_field() -> Array:
    x, y = warped(51, *square(), 0.008, 12, 3)
    heights = np.zeros(x.shape)
    for number, reach in enumerate(chances(52, 26)):
        radius = 0.3 / (1 + number) ** 0.62
        turn = 2.4 * number  # the golden angle spreads them evenly
        away = (0.85 - 1.3 * radius) * np.sqrt(0.15 + 0.85 * reach)
        distance = np.hypot(x - away * np.cos(turn), y - away * np.sin(turn)) / radius
        heights *= 1 - 0.4 * smoothstep(distance, 1.1, 0.6)  # a later crater wears down what it falls on
        heights += radius * _bowl(distance, 0.45)
    return heights + 0.006 * noise(53, x, y, 12)
