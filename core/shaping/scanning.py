"""Rays through triangles: one along z at each whole x and y."""

import math

import numpy as np

from ..arrays import Array
from ..jit import inline, kernel

_SLACK = 1e-4  # a ray on a mesh's outline hits it, however its vertices were rounded


@inline
def _area(a: Array, b: Array, c: Array) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@inline
def _cut(points: Array, triangle: Array, x: int, slack: float) -> tuple[float, float, float, float]:
    """The y and z of both ends of a triangle's cut at x. Triangles that share an edge get the same numbers for it."""
    y0, z0, y1, z1 = np.inf, 0.0, -np.inf, 0.0
    for side in range(3):
        i, j = triangle[side], triangle[(side + 1) % 3]
        if points[i, 0] > points[j, 0]:
            i, j = j, i
        west, east = points[i, 0], points[j, 0]
        if west - slack <= x < east + slack and west < east:
            t = min(max((x - west) / (east - west), 0.0), 1.0)
            y, z = points[i, 1] + t * (points[j, 1] - points[i, 1]), points[i, 2] + t * (points[j, 2] - points[i, 2])
            if y < y0:
                y0, z0 = y, z
            if y > y1:
                y1, z1 = y, z
    return y0, z0, y1, z1


@kernel
def scan_tops(points: Array, triangles: Array, tops: Array) -> None:
    """Raise tops[x, y] to the highest hit."""
    for triangle in triangles:
        a, b, c = points[triangle[0]], points[triangle[1]], points[triangle[2]]
        if abs(_area(a, b, c)) < 1e-12:
            continue
        for x in range(math.ceil(min(a[0], b[0], c[0]) - _SLACK), math.floor(max(a[0], b[0], c[0]) + _SLACK) + 1):
            y0, z0, y1, z1 = _cut(points, triangle, x, 2 * _SLACK)
            rate = 1 / max(y1 - y0, 1e-12)
            for y in range(math.ceil(y0 - _SLACK), math.floor(y1 + _SLACK) + 1):
                tops[x, y] = max(tops[x, y], z0 + (z1 - z0) * min(max((y - y0) * rate, 0.0), 1.0))


@kernel
def scan_crossings(points: Array, triangles: Array, windings: Array, counts: Array) -> None:
    """At the first sample [x, y, z] past each hit, add the way that it faces to `windings`, and 1 to `counts`."""
    for triangle in triangles:
        a, b, c = points[triangle[0]], points[triangle[1]], points[triangle[2]]
        facing = 1 if _area(a, b, c) < 0 else -1
        for x in range(math.ceil(min(a[0], b[0], c[0])), math.ceil(max(a[0], b[0], c[0]))):
            y0, z0, y1, z1 = _cut(points, triangle, x, 0.0)
            for y in range(math.ceil(y0), math.ceil(y1)):
                z = math.ceil(z0 + (z1 - z0) * (y - y0) / (y1 - y0))
                windings[x, y, z] += facing
                counts[x, y, z] += 1
