"""The ground as seen from straight above."""

from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.field.snapshot import Field
from ...core.field.topmost import tops_and_roofs

_BLOCK = 32


class Top(NamedTuple):
    heights: Array
    holes: Array  # where a heightfield would wall off a cave's mouth


def top_surface(field: Field, xs: Array, ys: Array) -> Top:
    """[row, column] for these y and x in metres."""
    heights, roofs = np.empty((2, len(ys), len(xs)), np.float32)
    for row in range(0, len(ys), _BLOCK):
        for column in range(0, len(xs), _BLOCK):
            block = slice(row, row + _BLOCK), slice(column, column + _BLOCK)
            grid = np.meshgrid(xs[block[1]], ys[block[0]])
            found = tops_and_roofs(field, np.stack([grid[0].ravel(), grid[1].ravel()]))
            heights[block], roofs[block] = (each.reshape(grid[0].shape) for each in found)
    holes = np.zeros(heights.shape, bool)
    for height, roof, hole in (heights, roofs, holes), (heights.T, roofs.T, holes.T):
        opens = (height[1:] < roof[:-1]) | (height[:-1] < roof[1:])
        hole[1:] |= opens
        hole[:-1] |= opens
    return Top(heights, holes)
