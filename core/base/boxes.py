"""Boxes, as arrays of the low corner and the high corner."""

import numpy as np

from .arrays import Array

Bounds = tuple[float, float, float, float]  # west, south, east and north


def box_of(points: Array) -> Array:
    """The box around the x and y of some rows. That of none meets nothing."""
    places = points[:, :2]
    return np.array([places.min(axis=0, initial=np.inf), places.max(axis=0, initial=-np.inf)])


def union(boxes: Array) -> Array:
    """The box around (n, 2, axes) boxes."""
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def padded(boxes: Array, margin: Array | float) -> Array:
    """Move the corners of (..., 2, axes) boxes apart, by a margin on every side. A point becomes a box."""
    return boxes + np.array([[-1], [1]]) * margin


def grown(box: Array, share: float, metres: float = 0.0) -> Array:
    """Widen a box on each side by a share of its longer side, plus some metres."""
    return padded(box, share * np.ptp(box, axis=0).max() + metres)


def meets(box: Array, other: Array) -> bool:
    ((x0, y0), (x1, y1)), ((u0, v0), (u1, v1)) = box.tolist(), other.tolist()
    return bool(x0 <= u1 and y0 <= v1 and u0 <= x1 and v0 <= y1)
