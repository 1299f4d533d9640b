"""Mountains for the Stamp brush, shaped by the rivers that would drain them.

Where uplift and erosion balance, a river's slope is the uplift over a power of its catchment. Summing that slope
upstream gives heights, which give new rivers, and so on. Ridges are what is left between the valleys.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Array
from ...base.easing import smoothstep
from .noise import SIDE, blurred, chances, noise, square, warped

_NEIGHBOURS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_DISTANCES = np.hypot(*_NEIGHBOURS.T)
# For each size of grid. Coarse ones lay out the valleys that finer ones branch from.
_ROUNDS = {33: 24, 65: 10, 129: 5, SIDE: 2}
_CONCAVITY = 0.42
_HILLSIDE = 40  # cells of the finest grid that drain down a slope before it becomes a gully


def _receivers(heights: Array, is_outlet: Array, seed: int) -> tuple[Array, Array]:
    """The cell that each drains to, flat, and how far off it is. Chance keeps the rivers off the grid's axes."""
    side = len(heights)
    drops = np.array([heights - np.roll(heights, -step, (0, 1)) for step in _NEIGHBOURS])
    slopes = drops / _DISTANCES[:, None, None] * (0.35 + chances(seed, *drops.shape))
    way = slopes.argmax(axis=0).ravel()
    flows = ((slopes.max(axis=0) > 0) & ~is_outlet).ravel()
    return np.arange(side * side) + flows * (_NEIGHBOURS @ (side, 1))[way], flows * _DISTANCES[way]


def _balanced(heights: Array, uplift: Array, seed: int) -> Array:
    """The heights at which the rivers of `heights` would cut as fast as the ground rises."""
    side = len(heights)
    receivers, distances = _receivers(heights, uplift <= 0, seed)
    # Each round looks twice as far along the rivers as the last, so a few reach from every source to the rim.
    jumps = [receivers]
    while (side * 2) >> len(jumps):
        jumps.append(jumps[-1][jumps[-1]])
    areas = np.full(side * side, (SIDE / side) ** 2)
    for jump in jumps:
        areas = areas + np.bincount(jump, areas * (distances[jump] > 0), len(areas))
    rises = distances / side * uplift.ravel() / (areas + _HILLSIDE) ** _CONCAVITY
    for jump in jumps:
        rises = rises + rises[jump]
    return rises.reshape(side, side)


def _doubled(heights: Array) -> Array:
    finer = np.empty((2 * len(heights) - 1,) * 2)
    finer[::2, ::2] = heights
    finer[1::2, ::2] = (heights[:-1] + heights[1:]) / 2
    finer[::2, 1::2] = (heights[:, :-1] + heights[:, 1:]) / 2
    # The mean of all four corners could dam a river that runs along a diagonal.
    finer[1::2, 1::2] = np.minimum(heights[:-1, :-1] + heights[1:, 1:], heights[:-1, 1:] + heights[1:, :-1]) / 2
    return finer


def _slumped(heights: Array, slope: float) -> Array:
    """Cut back where it is steeper than `slope`, as it is where two basins meet at different heights."""
    for _ in range(4):
        for step, distance in zip(_NEIGHBOURS, _DISTANCES, strict=True):
            heights = np.minimum(heights, np.roll(heights, step, (0, 1)) + slope * distance * 2 / len(heights))
    return heights


def _eroded(seed: int, uplift_at: Callable[[Array, Array], Array], slope: float) -> Array:
    """From 0 to 1. The uplift must be 0 all around the border."""
    heights = 1 - np.hypot(*square(min(_ROUNDS)))  # a cone has no pit, and no round makes one
    for side, rounds in _ROUNDS.items():
        uplift = uplift_at(*square(side))
        if side > len(heights):
            heights = _doubled(heights)
        for step in range(rounds):
            balanced = _balanced(heights, uplift, seed * 1000 + side + step)
            heights = _slumped(0.6 * np.maximum(heights, 0) + 0.4 * balanced / balanced.max(), slope)
    heights = (heights + blurred(heights)) / 2
    return heights / heights.max()


def _dome(seed: int, x: Array, y: Array, width: float = 1.0) -> Array:
    """1 in the middle and 0 at a ragged outline."""
    u, v = warped(seed, x, y, 0.13, 2.2, 3)
    return np.clip(1 - np.hypot(u, v / width) / 0.92, 0, 1) * smoothstep(np.hypot(x, y), 0.97, 0.8)


def peak() -> Array:
    return _eroded(3, lambda x, y: _dome(3, x, y), 2.6)


def massif() -> Array:
    return _eroded(8, lambda x, y: smoothstep(_dome(8, x, y), 0, 0.45) * np.exp(0.45 * noise(9, x, y, 3, 2)), 3.6)


def mountain_range() -> Array:
    def uplift(x: Array, y: Array) -> Array:
        bent = y - 0.1 * np.sin(4 * x)
        return smoothstep(_dome(5, x, bent, 0.55), 0, 0.4) * smoothstep(np.hypot(x, y), 0.97, 0.8)

    return _eroded(5, uplift, 3.8)


def mesa() -> Array:
    heights = _eroded(12, lambda x, y: smoothstep(_dome(12, x, y), 0, 0.4), 3)
    heights = 0.6 * blurred(heights) + 0.4 * _dome(12, *square())
    beds = np.interp(heights, (0, 0.2, 0.215, 0.33, 0.36, 0.4, 1), (0, 0.28, 0.4, 0.6, 0.96, 0.98, 1))
    return beds * (1 + 0.02 * noise(13, *square(), 9))


def volcano() -> Array:
    x, y = square()
    distance = np.hypot(*warped(21, x, y, 0.022, 6))
    flanks = np.clip(1 - distance / 0.95, 0, 1) ** 1.7
    gullied = _eroded(21, lambda x, y: _dome(21, x, y), 2.6)
    outside = 0.78 * flanks + 0.22 * gullied
    bowl = 0.52 + 9 * distance**2 + 0.015 * noise(22, x, y, 14)
    return np.minimum(outside, bowl)
