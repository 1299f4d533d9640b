"""The vertex on a crossed edge. Regular and transition cells place it alike, so their seams agree."""

import math
from typing import Any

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
def _rise(samples: Array, at: int, step: int) -> Any:
    return _F(samples[np.uint64(at + step)] - samples[np.uint64(at - step)])


@inline
def slope(samples: Array, at: int, step: int, place: int, count: int) -> float:
    """Twice the derivative along one axis; one-sided where the samples end."""
    before = step if place > 0 else 0
    after = step if place < count - 1 else 0
    rise = _F(samples[np.uint64(at + after)] - samples[np.uint64(at - before)])
    return rise if before == after else rise + rise  # type: ignore[return-value]


@inline
def write_normal(
    samples: Array, shape: tuple[int, int, int], x: int, y: int, z: int, axis: int, t: int, normal: Array
) -> None:
    """The field's gradient, blended between the ends of the edge from (x, y, z) along `axis`."""
    nx, ny, nz = shape
    i, j, k = int(axis == 0), int(axis == 1), int(axis == 2)
    near = (x * ny + y) * nz + z
    far = near + (i * ny + j) * nz + k
    there = _F(t) * _F(1 / EDGE_STEPS)
    here = _F(1) - there
    if min(x, y, z) > 0 and x < nx - 2 and y < ny - 2 and z < nz - 2:
        a = here * _rise(samples, near, ny * nz) + there * _rise(samples, far, ny * nz)
        b = here * _rise(samples, near, nz) + there * _rise(samples, far, nz)
        c = here * _rise(samples, near, 1) + there * _rise(samples, far, 1)
    else:
        a = here * slope(samples, near, ny * nz, x, nx) + there * slope(samples, far, ny * nz, x + i, nx)
        b = here * slope(samples, near, nz, y, ny) + there * slope(samples, far, nz, y + j, ny)
        c = here * slope(samples, near, 1, z, nz) + there * slope(samples, far, 1, z + k, nz)
    square = a * a + b * b + c * c
    if _F(1e-30) < square < _F(1e30):
        gain = _F(1) / np.sqrt(square)
        normal[0], normal[1], normal[2] = a * gain, b * gain, c * gain
        return
    length = math.sqrt(np.float64(a) ** 2 + np.float64(b) ** 2 + np.float64(c) ** 2)
    if 0 < length < np.inf:
        normal[0], normal[1], normal[2] = a / length, b / length, c / length
    else:
        outward = 1 if samples[near] < 0 else -1
        normal[0], normal[1], normal[2] = i * outward, j * outward, k * outward
