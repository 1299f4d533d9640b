"""The vertex on a crossed edge. Regular and transition cells place it alike, so their seams agree."""

import numpy as np

from ..base.arrays import Array
from ..jit.decorators import inline

EDGE_STEPS = 256
_F = np.float32


@inline
def crossing(near: float, far: float) -> int:
    """Where the field is zero, in EDGE_STEPS. Kept off the corners, so that no two vertices meet."""
    a = np.float64(near)
    return min(max(int(a * EDGE_STEPS / (a - np.float64(far)) + 0.5), 1), EDGE_STEPS - 1)


@inline
def start_vertex(x: int, y: int, z: int, axis: int, position: Array) -> None:
    """Put it in the middle of its edge, which tells the edge."""
    position[0] = _F(2 * x + (axis == 0)) * _F(0.5)
    position[1] = _F(2 * y + (axis == 1)) * _F(0.5)
    position[2] = _F(2 * z + (axis == 2)) * _F(0.5)
