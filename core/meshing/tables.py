"""The Transvoxel case tables, derived from one rule.

Walking round a face of a cell, each run of solid corners is cut off by one segment. The segments
chain into loops, and each loop is triangulated. The contours equal those of Eric Lengyel's tables.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array

Edge = tuple[int, int]


class Cell(NamedTuple):
    corners: tuple[tuple[float, float, float], ...]
    faces: tuple[tuple[int, ...], ...]  # anticlockwise from outside
    bits: tuple[int, ...]  # the bit of the case that each corner follows

    @property
    def edges(self) -> list[Edge]:
        return sorted({edge for face in self.faces for edge in _sides(face)})


REGULAR = Cell(
    corners=tuple((i & 1, (i >> 1) & 1, i >> 2) for i in range(8)),
    faces=((0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)),
    bits=tuple(range(8)),
)

# Corners 0 to 8 are the fine face, row by row; 9 to 12 repeat its corners on the coarse face.
TRANSITION = Cell(
    corners=(*((i % 3 / 2, i // 3 / 2, 0) for i in range(9)), *((i & 1, i >> 1, 0.5) for i in range(4))),
    faces=(
        *((i, i + 3, i + 4, i + 1) for i in (0, 1, 3, 4)),
        (9, 10, 12, 11),
        (0, 1, 2, 10, 9),
        (2, 5, 8, 12, 10),
        (8, 7, 6, 11, 12),
        (6, 3, 0, 9, 11),
    ),
    bits=(*range(9), 0, 2, 6, 8),
)


def _sides(face: tuple[int, ...]) -> list[Edge]:
    return [(min(a, b), max(a, b)) for a, b in itertools.pairwise((*face, face[0]))]


def contour(cell: Cell, case: int) -> dict[Edge, Edge]:
    """For each crossed edge, the edge that its segment leads to."""
    segments = {}
    for face in cell.faces:
        solid = [(case >> cell.bits[corner]) & 1 for corner in face]
        sides = _sides(face)
        for start in range(len(face)):
            if solid[start] and not solid[start - 1]:
                end = start
                while solid[(end + 1) % len(face)]:
                    end += 1
                segments[sides[start - 1]] = sides[end % len(face)]
    return segments


@functools.cache
def _chord_costs(cell: Cell) -> dict[tuple[Edge, Edge], float]:
    """Short chords are best. One across a face could double a neighbouring cell's, so is worst."""
    middles = {edge: np.mean([cell.corners[end] for end in edge], axis=0).tolist() for edge in cell.edges}
    shared = {pair for face in cell.faces for pair in itertools.permutations(_sides(face), 2)}
    costs = {}
    for a, b in itertools.permutations(cell.edges, 2):
        # A chord in a transition's fine face would give level ground a triangle of no area.
        in_fine_face = cell is TRANSITION and max(*a, *b) < 9
        costs[a, b] = round(math.dist(middles[a], middles[b]) * 4096) + 1e9 * ((a, b) in shared) + 1e6 * in_fine_face
    return costs


@functools.cache
def _triangulate(cell: Cell, loop: tuple[Edge, ...]) -> tuple[float, tuple[Edge, ...]]:
    """The cheapest triangulation of the polygon, as its cost and three edges a triangle."""
    if len(loop) < 3:
        return 0, ()
    costs = _chord_costs(cell)
    options = []
    for apex in range(1, len(loop) - 1):
        cost = 0.0
        corners = (loop[0], loop[apex], loop[-1])
        for part in loop[: apex + 1], loop[apex:]:
            if len(part) > 2:
                part_cost, triangles = _triangulate(cell, part)
                cost, corners = cost + part_cost + costs[part[0], part[-1]], corners + triangles  # type: ignore[assignment]
        options.append((cost, corners))
    return min(options)


def triangles(cell: Cell, case: int) -> list[Edge]:
    """Three crossed edges for each triangle, anticlockwise seen from the air."""
    segments = contour(cell, case)
    corners: list[Edge] = []
    while segments:
        loop = [min(segments)]
        while (following := segments.pop(loop[-1])) != loop[0]:
            loop.append(following)
        corners += _triangulate(cell, tuple(loop))[1]
    return corners


@functools.cache
def case_table(cell: Cell) -> Array:
    """table[case] = the number of triangle corners, then each as an index into `cell.edges`."""
    numbers = {edge: number for number, edge in enumerate(cell.edges)}
    rows = [[numbers[edge] for edge in triangles(cell, case)] for case in range(2 << max(cell.bits))]
    width = max(map(len, rows))
    return np.array([[len(row), *row, *[0] * (width - len(row))] for row in rows], np.int8)


def _first_corner_and_axis(cell: Cell, edge: Edge) -> tuple[Array, int]:
    start, end = (np.array(cell.corners[corner]) for corner in edge)
    return start, int(np.argmax(end - start))


def regular_cases() -> Array:
    return case_table(REGULAR)


def regular_edges() -> Array:
    """[edge] = x, y and z of its first corner, and its axis."""
    edges = (_first_corner_and_axis(REGULAR, edge) for edge in REGULAR.edges)
    return np.array([(*start, axis) for start, axis in edges], np.int64)


def transition_cases() -> Array:
    return case_table(TRANSITION)


def transition_edges() -> Array:
    """[edge] = u and v of its first corner in half cells, 0 or 1 for along u or v, and whether it is coarse."""
    edges = (_first_corner_and_axis(TRANSITION, edge) for edge in TRANSITION.edges)
    return np.array([(2 * start[0], 2 * start[1], axis, start[2] > 0) for start, axis in edges], np.int64)
