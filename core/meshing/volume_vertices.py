"""The positions and normals of `mesh_volume`'s vertices.

They are done a block at a time: first the scattered reads, and then the arithmetic, in a loop that vectorises.
"""

import math
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..jit.decorators import inline, kernel, subroutine
from ..jit.intrinsics import prefetch
from ..jit.memory import address_of, flat, row_of, span_of
from .regular import Shape
from .vertices import EDGE_STEPS, crossing

_F, _U = np.float32, np.uint64
_BLOCK = 256
_LOOK_AHEAD = 32  # vertices


@inline
def _edge_of(position: Array) -> tuple[int, int, int, int, int, int]:
    """The x, y and z of a started vertex's first corner, and the step along each to its second."""
    x, y, z = int(position[0] + position[0]), int(position[1] + position[1]), int(position[2] + position[2])
    return x >> 1, y >> 1, z >> 1, x & 1, y & 1, z & 1


@inline
def _slide(position: Array, t: int) -> None:
    """Move a started vertex from the middle of its edge to a `crossing`."""
    along = _F(t) * _F(1 / EDGE_STEPS)
    for axis in range(3):
        corner = np.floor(position[axis])
        position[axis] = corner + (along if corner != position[axis] else _F(0))


@inline
def _rise(samples: Array, at: int, step: int) -> Any:
    return _F(samples[_U(at + step)] - samples[_U(at - step)])


@inline
def _slope(samples: Array, at: int, step: int, place: int, count: int) -> Any:
    """Twice the derivative along one axis; one-sided where the samples end."""
    before = step if place > 0 else 0
    after = step if place < count - 1 else 0
    rise = _F(samples[_U(at + after)] - samples[_U(at - before)])
    return rise if before == after else rise + rise


@inline
def _prefetch_ahead(samples: Array, shape: Shape, position: Array) -> None:
    """A vertex reads two planes on, which no vertex before it has. A large volume has left the cache by then."""
    x, y, z, _, _, _ = _edge_of(position)
    prefetch(address_of(samples) + (((x + 2) * shape[1] + y) * shape[2] + z) * samples.itemsize)


@inline
def _read_edge(samples: Array, shape: Shape, position: Array, vertex: int, ends: Array, slopes: Array) -> None:
    """The samples at both ends of an edge, and the gradient at each."""
    nx, ny, nz = shape
    x, y, z, i, j, k = _edge_of(position)
    near = (x * ny + y) * nz + z
    far = near + (i * ny + j) * nz + k
    ends[vertex] = samples[_U(near)]
    ends[_BLOCK + vertex] = samples[_U(far)]
    if (_U(x - 1) < _U(nx - 2 - i)) & (_U(y - 1) < _U(ny - 2 - j)) & (_U(z - 1) < _U(nz - 2 - k)):
        for axis in range(3):
            step = (ny * nz, nz, 1)[axis]
            slopes[axis * _BLOCK + vertex] = _rise(samples, near, step)
            slopes[(3 + axis) * _BLOCK + vertex] = _rise(samples, far, step)
    else:
        for axis in range(3):
            step, place, end = ((ny * nz, x, x + i), (nz, y, y + j), (1, z, z + k))[axis]
            slopes[axis * _BLOCK + vertex] = _slope(samples, near, step, place, shape[axis])
            slopes[(3 + axis) * _BLOCK + vertex] = _slope(samples, far, step, end, shape[axis])


@inline
def _gradient(slopes: Array, vertex: int, t: int) -> tuple[Any, Any, Any]:
    there = _F(t) * _F(1 / EDGE_STEPS)
    here = _F(1) - there
    return (
        here * slopes[vertex] + there * slopes[3 * _BLOCK + vertex],
        here * slopes[_BLOCK + vertex] + there * slopes[4 * _BLOCK + vertex],
        here * slopes[2 * _BLOCK + vertex] + there * slopes[5 * _BLOCK + vertex],
    )


@inline
def _fits_float32(square: Any) -> Any:
    return (square > _F(1e-30)) & (square < _F(1e30))


@subroutine
def _write_normals(ends: Array, slopes: Array, crossings: Array, normals: Array) -> bool:
    """False if any gradient was too small or too large to normalise in float32."""
    all_fit = True
    for vertex in range(len(normals) // 3):
        crossings[vertex] = t = crossing(ends[vertex], ends[_BLOCK + vertex])
        a, b, c = _gradient(slopes, vertex, t)
        square = a * a + b * b + c * c
        gain = _F(1) / np.sqrt(square)
        normals[3 * vertex] = a * gain
        normals[3 * vertex + 1] = b * gain
        normals[3 * vertex + 2] = c * gain
        all_fit &= _fits_float32(square)
    return all_fit


@subroutine
def _mend_normals(ends: Array, slopes: Array, crossings: Array, positions: Array, normals: Array) -> None:
    """In float64. Where there is no gradient, the normal runs along the edge."""
    for vertex in range(len(normals)):
        a, b, c = _gradient(slopes, vertex, crossings[vertex])
        if _fits_float32(a * a + b * b + c * c):
            continue
        normal = row_of(normals, vertex)
        length = math.sqrt(np.float64(a) ** 2 + np.float64(b) ** 2 + np.float64(c) ** 2)
        if 0 < length < np.inf:
            normal[0], normal[1], normal[2] = a / length, b / length, c / length
        else:
            _, _, _, i, j, k = _edge_of(row_of(positions, vertex))
            outward = 1 if ends[vertex] < 0 else -1
            normal[0], normal[1], normal[2] = i * outward, j * outward, k * outward


@kernel
def finish_vertices(samples: Array, shape: Shape, positions: Array, normals: Array) -> None:
    """Move started vertices to the surface, and give each the field's gradient, blended along its edge."""
    ends = np.empty(2 * _BLOCK, samples.dtype)
    slopes = np.empty(6 * _BLOCK, np.float32)
    crossings = np.empty(_BLOCK, np.int32)
    total = len(positions)
    for start in range(0, total, _BLOCK):
        count = min(_BLOCK, total - start)
        places = span_of(positions, start, count)
        own_normals = span_of(normals, start, count)
        for vertex in range(count):
            _prefetch_ahead(samples, shape, row_of(positions, min(start + vertex + _LOOK_AHEAD, total - 1)))
            _read_edge(samples, shape, row_of(places, vertex), vertex, ends, slopes)
        if not _write_normals(ends, slopes, crossings, flat(own_normals)):
            _mend_normals(ends, slopes, crossings, places, own_normals)
        coordinates = flat(places)
        for vertex in range(count):
            _slide(span_of(coordinates, 3 * vertex, 3), crossings[vertex])
