"""A mesh as a grid of signed distances.

Rays along the three axes vote on what is inside. One that enters more often than it leaves has
gone through a hole, and has no say; overlapping parts only deepen the count.
"""

import itertools
import math

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..field.edits.shape_sampling import CELL, FAR
from ..field.edits.shape_stack import ShapeBlock
from ..jit.decorators import inline, kernel, subroutine
from .rasterise import Vector, corners_of, scan_crossings

_MOST_LEAKS = 0.4  # a box without a bottom leaks a third of its rays, and a dome half


def solid_rim(blend: float, size: float, cell: float) -> int:
    """Samples round the surface that hold a distance: enough for the blend, and for the LODs that show it."""
    return min(math.ceil(blend / cell + min(max(size / cell / 8, 4), 12)), FAR // CELL - 1)


@kernel
def _vote(windings: Array, counts: Array, votes: Array, reach: tuple[int, int, int]) -> tuple[int, int]:
    """Returns how many rays hit the mesh, and how many of those leaked. `reach` is the strides of flat `votes`."""
    hits = leaks = 0
    for x in range(windings.shape[0]):
        for y in range(windings.shape[1]):
            turns = windings[x, y]
            crossings = counts[x, y]
            balance = 0
            total = 0
            for z in range(len(turns)):
                balance = balance + turns[z]
                total = total + crossings[z]
            hits = hits + (total > 0)
            leaks = leaks + (total & 1)
            winding = parity = 0
            for z in range(0 if total & 1 else len(turns)):
                winding = winding + turns[z]
                parity = (parity + crossings[z]) & 1
                # Where some faces are flipped, only the number of crossings can be trusted.
                vote = 2 * parity - 1 if balance else (3 if winding else -2)
                votes[x * reach[0] + y * reach[1] + z * reach[2]] += vote
    return hits, leaks


def _inside(points: Array, triangles: Array, shape: tuple[int, ...]) -> Array:
    votes = np.zeros(shape, np.int8)
    hits = 0
    leaks = 0
    for axes in (0, 1, 2), (1, 2, 0), (2, 0, 1):
        windings, counts = np.zeros((2, *(shape[axis] for axis in axes)), np.int8)
        scan_crossings(np.ascontiguousarray(points[:, axes]), triangles, windings, counts)
        x, y, z = (votes.strides[axis] for axis in axes)
        found = _vote(windings, counts, votes.reshape(-1), (x, y, z))
        hits, leaks = hits + found[0], leaks + found[1]
    inside = votes > 0
    # Where two rays or all three had no say, the samples around decide.
    doubtful = np.flatnonzero(np.abs(votes) < 4)
    around = np.array(list(itertools.product((-1, 0, 1), repeat=3))) @ votes.strides
    inside.flat[doubtful] = sum(votes.take(doubtful + offset, mode="clip").astype(np.int16) for offset in around) > 0
    if leaks > _MOST_LEAKS * hits or not inside.any():
        raise KarstError("it has no inside, being open, flat or thinner than a sample; try the Project mode.")
    return inside


@inline
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def _to_side(offset: Vector, side: Vector) -> float:
    t = min(max(_dot(offset, side) / max(_dot(side, side), 1e-30), 0.0), 1.0)
    rest = _minus(offset, (t * side[0], t * side[1], t * side[2]))
    return _dot(rest, rest)


@subroutine
def _to_triangle(corners: tuple[Vector, Vector, Vector], place: Vector) -> float:
    """The squared distance."""
    a, b, c = corners
    ab, bc, ca = _minus(b, a), _minus(c, b), _minus(a, c)
    pa = _minus(place, a)
    pb = _minus(place, b)
    pc = _minus(place, c)
    normal = _cross(ab, bc)
    if min(_dot(_cross(ab, pa), normal), _dot(_cross(bc, pb), normal), _dot(_cross(ca, pc), normal)) > 0:
        return _dot(normal, pa) ** 2 / _dot(normal, normal)
    return min(_to_side(pa, ab), _to_side(pb, bc), _to_side(pc, ca))


@subroutine
def _seed(points: Array, triangles: Array, skin: Array, squares: Array, owners: Array, reach: Array) -> None:
    """Find the nearest triangle of each sample that has a neighbour across the surface."""
    for number in range(len(triangles)):
        a, b, c = corners_of(points, triangles, number)
        normal = _cross(_minus(b, a), _minus(c, b))
        w = 0 if abs(normal[0]) > max(abs(normal[1]), abs(normal[2])) else 1 + (abs(normal[2]) >= abs(normal[1]))
        u, v = (w + 1) % 3, (w + 2) % 3
        if normal[w] == 0:
            continue
        low, high = math.floor(min(a[w], b[w], c[w])) - 1, math.ceil(max(a[w], b[w], c[w])) + 1
        for i in range(math.floor(min(a[u], b[u], c[u])), math.ceil(max(a[u], b[u], c[u])) + 1):
            for j in range(math.floor(min(a[v], b[v], c[v])), math.ceil(max(a[v], b[v], c[v])) + 1):
                plane = a[w] - (normal[u] * (i - a[u]) + normal[v] * (j - a[v])) / normal[w]
                for k in range(max(low, math.floor(plane) - 1), min(high, math.ceil(plane) + 1) + 1):
                    at = i * reach[u] + j * reach[v] + k * reach[w]
                    if skin[at]:
                        x, y, z = ((k, i, j), (j, k, i), (i, j, k))[w]
                        square = _to_triangle((a, b, c), (float(x), float(y), float(z)))
                        if square < squares[at]:
                            squares[at], owners[at] = square, number


@kernel
def _measure(points: Array, triangles: Array, inside: Array, skin: Array, rim: int, grid: Array) -> None:
    """Seeds only lie on the outer skin, so faces that are buried in another part leave no trace."""
    nx, ny, nz = grid.shape
    reach = np.array([ny * nz, nz, 1])
    squares = np.full(grid.size, rim * rim, np.float32)
    owners = np.full(grid.size, -1, np.int32)
    _seed(points, triangles, skin, squares, owners, reach)
    for way in 1, -1, 1, -1:
        for x in range(1, nx) if way > 0 else range(nx - 2, -1, -1):
            for y in range(1, ny) if way > 0 else range(ny - 2, -1, -1):
                for z in range(1, nz) if way > 0 else range(nz - 2, -1, -1):
                    at = (x * ny + y) * nz + z
                    for axis in range(3):
                        owner = owners[at - way * reach[axis]]
                        if owner >= 0 and owner != owners[at]:
                            square = _to_triangle(corners_of(points, triangles, owner), (float(x), float(y), float(z)))
                            if square < squares[at]:
                                squares[at], owners[at] = square, owner
    flat = grid.reshape(-1)
    for at in range(len(flat)):
        # Across a hole there is no triangle near, and the surface goes half way.
        size = int((min(math.sqrt(squares[at]), 1.0) if skin[at] else math.sqrt(squares[at])) * CELL + 0.5)
        flat[at] = -max(size, 1) if inside[at] else (max(size, 1) if owners[at] >= 0 or skin[at] else FAR)


def solid_of(points: Array, triangles: Array, cell: float, rim: int, low: Array, shape: Array) -> ShapeBlock:
    local = points / cell - low
    grid = np.empty(shape, np.int16)
    inside = _inside(local, triangles, grid.shape)
    skin = np.zeros(shape, bool)
    for axis in range(3):
        values, marks = np.moveaxis(inside, axis, 0), np.moveaxis(skin, axis, 0)
        crossed = values[1:] != values[:-1]
        marks[1:] |= crossed
        marks[:-1] |= crossed
    _measure(local, triangles, inside.reshape(-1), skin.reshape(-1), rim, grid)
    return ShapeBlock((int(low[0]), int(low[1]), int(low[2])), grid)
