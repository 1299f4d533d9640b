"""Rays through triangles: one along z at each whole x and y."""

import math

import numpy as np

from ..base.arrays import Array
from ..jit.decorators import inline, kernel

Vector = tuple[float, float, float]
_SLACK = 1e-4  # a ray on a mesh's outline hits it, however its vertices were rounded


@inline
def corners_of(points: Array, triangles: Array, number: int) -> tuple[Vector, Vector, Vector]:
    i = np.uint32(triangles[number, 0])
    j = np.uint32(triangles[number, 1])
    k = np.uint32(triangles[number, 2])
    return (
        (points[i, 0], points[i, 1], points[i, 2]),
        (points[j, 0], points[j, 1], points[j, 2]),
        (points[k, 0], points[k, 1], points[k, 2]),
    )


@inline
def _area(a: Vector, b: Vector, c: Vector) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@inline
def _west_first(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector, Vector]:
    a, b = (a, b) if a[0] <= b[0] else (b, a)
    b, c = (b, c) if b[0] <= c[0] else (c, b)
    return (a, b, c) if a[0] <= b[0] else (b, a, c)


@inline
def _on_edge(west: Vector, east: Vector, x: float) -> tuple[float, float]:
    t = (x - west[0]) / (east[0] - west[0])
    return west[1] + t * (east[1] - west[1]), west[2] + t * (east[2] - west[2])


@inline
def _cut(a: Vector, b: Vector, c: Vector, x: float) -> tuple[tuple[float, float], tuple[float, float]]:
    """The y and z of both ends of a triangle's cut at x. Triangles that share an edge get the same numbers for it."""
    one = _on_edge(a, c, x)
    other = _on_edge(a, b, x) if x < b[0] or b[0] == c[0] else _on_edge(b, c, x)
    return (one, other) if one[0] <= other[0] else (other, one)


@kernel
def scan_tops(points: Array, triangles: Array, tops: Array) -> None:
    """Raise tops[x, y] to the highest hit."""
    for number in range(len(triangles)):
        a, b, c = _west_first(*corners_of(points, triangles, number))
        for x in range(math.ceil(a[0] - _SLACK), math.floor(c[0] + _SLACK) + 1 if abs(_area(a, b, c)) > 1e-12 else 0):
            (y0, z0), (y1, z1) = _cut(a, b, c, min(max(x, a[0]), c[0]))
            rate = (z1 - z0) / max(y1 - y0, 1e-12)
            row = tops[np.uint32(x)]
            for y in range(math.ceil(y0 - _SLACK), math.floor(y1 + _SLACK) + 1):
                row[np.uint32(y)] = max(row[np.uint32(y)], z0 + rate * (min(max(y, y0), y1) - y0))


@kernel
def scan_crossings(points: Array, triangles: Array, windings: Array, counts: Array) -> None:
    """At the first sample [x, y, z] past each hit, add the way that it faces to `windings`, and 1 to `counts`."""
    for number in range(len(triangles)):
        corners = corners_of(points, triangles, number)
        facing = 1 if _area(*corners) < 0 else -1
        a, b, c = _west_first(*corners)
        for x in range(math.ceil(a[0]), math.ceil(c[0])):
            (y0, z0), (y1, z1) = _cut(a, b, c, x)
            for y in range(math.ceil(y0), math.ceil(y1)):
                z = math.ceil(z0 + (z1 - z0) * (y - y0) / (y1 - y0))
                windings[x, y, z] += facing
                counts[x, y, z] += 1
