"""Checks on the coordinates that scripts pass in."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array
from .errors import KarstError, brief


def _as_rows(name: str, points: ArrayLike, width: int) -> Array:
    form = "(x, y, z)" if width == 3 else "(x, y)"
    try:
        array = np.asarray(points, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise KarstError(f"{name} must be numbers, as {form} or rows of them.") from None
    if array.shape in ((width,), (0,)):
        array = array.reshape(-1, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise KarstError(f"{name} has shape {array.shape}; give {form} or rows of them.")
    if not np.isfinite(array).all():
        raise KarstError(f"{name} holds NaN or infinity; coordinates must be finite.")
    return array


def as_points(name: str, points: ArrayLike) -> Array:
    """(n, 3) finite float64 coordinates. One point may be given bare."""
    return _as_rows(name, points, 3)


def as_map_points(name: str, points: ArrayLike) -> Array:
    """(n, 2) coordinates, as points at z = 0. One point may be given bare."""
    return np.pad(_as_rows(name, points, 2), ((0, 0), (0, 1)))


def as_point(name: str, point: ArrayLike) -> Array:
    points = as_points(name, point)
    if len(points) != 1:
        raise KarstError(f"{name} must be one (x, y, z) point, not {len(points)}.")
    return points.reshape(3)


def as_map_point(name: str, point: Any) -> Array:
    """(x, y). A z is ignored."""
    try:
        x, y, *rest = point
    except (TypeError, ValueError):
        raise KarstError(f"{name} is {brief(point)}; give (x, y).") from None
    return as_point(name, [x, y, *(rest or [0])])[:2]


def as_direction(name: str, vector: ArrayLike) -> Array:
    direction = as_point(name, vector)
    largest = np.abs(direction).max()
    if largest == 0:
        raise KarstError(f"{name} is (0, 0, 0), which points nowhere.")
    scaled: Array = direction / largest
    return scaled / float(np.linalg.norm(scaled))
