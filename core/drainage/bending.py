"""Drainage is solved on a bent copy of the map, since rivers would run straight, and along the grid's axes."""

import numpy as np

from ..base.arrays import Array
from ..base.hashing import mix_seed
from .grids import blurred, doubled, inside_of, refined, warped, white_noise

_SIDE = 257
_BENDS = {33: 0.016, 65: 0.011, 129: 0.004}  # for noise of so many samples, its size as a share of the square's
_INVERSE_STEPS = 5


class Bending:
    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(mix_seed(seed, 14))
        cells = np.float32(_SIDE - 1) * inside_of(_SIDE)
        self._back = [
            cells
            * sum(
                refined(blurred(white_noise(rng, side), 0.6) * np.float32(size), _SIDE) for side, size in _BENDS.items()
            )
            for _ in "xy"
        ]
        self._there = [-each for each in self._back]
        for _ in range(_INVERSE_STEPS):
            self._there = [-warped(each, *self._there) for each in self._back]

    def bent(self, grid: Array) -> Array:
        return warped(grid, *_on_grid(self._there, len(grid)))

    def straightened(self, *grids: Array) -> list[Array]:
        offsets = _on_grid(self._back, len(grids[0]))
        return [warped(grid, *offsets) for grid in grids]


def _on_grid(offsets: list[Array], side: int) -> list[Array]:
    stride = max((_SIDE - 1) // (side - 1), 1)
    offsets = [each[::stride, ::stride] * np.float32((side - 1) / (_SIDE - 1)) for each in offsets]
    while len(offsets[0]) < side:
        offsets = [blurred(doubled(each)) for each in offsets]
    return offsets
