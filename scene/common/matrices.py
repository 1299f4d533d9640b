"""An object's matrix, in doubles."""

from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError


def is_plain(obj: Any) -> bool:
    """Whether nothing but its own location, rotation and scale place it."""
    return obj.parent is None and not obj.constraints and obj.animation_data is None and obj.rigid_body is None


def world_matrix(obj: Any) -> Array:
    """Up to date even before the depsgraph has seen a script's move, where that can be known."""
    return np.array(obj.matrix_basis if is_plain(obj) else obj.matrix_world, np.float64)


def inverse(name: str, matrix: Array) -> Array:
    if not np.isfinite(matrix).all() or abs(np.linalg.det(matrix)) < 1e-18:
        raise KarstError(f"{name} is scaled to nothing, so there is no ground to show.")
    return np.linalg.inv(matrix)


def transformed(matrix: Array, point: Any) -> Array:
    return matrix[:3, :3] @ np.asarray(point, np.float64) + matrix[:3, 3]
