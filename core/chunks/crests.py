"""Finding the crests that pass between the columns of a coarse mesh.

A ridge stands at its full height only where it passes over a column, and each edge that spans it cuts it off. That
gives a skyline saw teeth. So the ground is sampled along the edges that bend outwards, for where it stands above them.

All that happens to an edge on a chunk's border follows from that edge alone. The chunk beyond it then does the same,
whatever its LOD, and seams stay closed.
"""

import math
from typing import NamedTuple

import numpy as np

from ..base.units import METRE, VOXEL
from ..field.height.stage import POS_X, POS_Y, ROWS, SURFACE_Z, X, Y, run_heights
from ..field.program import scale_in
from ..field.scale import Scale
from ..field.volume.stage import Volume, run_volume
from ..jit.annotations import DoubleRows, FloatRows, IntRows, Ints, Longs
from ..jit.decorators import inline, routine, subroutine
from ..jit.memory import clear, span_of, take
from .packed_mesh import MeshViews

PARTS = 4  # that an edge is sampled in
BATCH = 400  # edges
_U = np.uint32
_LEAST_BEND = 0.34  # radians between the normals at the ends of an edge that is a cell long
_LEAST_UP = 0.45  # of one of those normals. Heights say little of a cliff
_SHORTEST = 0.3  # in cells, over the map
_SHORTEST_BORDER = 1.5  # in voxels: longer than any border of the finest chunks, which are left as they are
_LEAST_RISE, _MOST_RISE = 0.08, 2.5  # in cells
_DEPTHS = 0.25, 0.75  # the shares of a rise at which it must be solid
_HASH_MULTIPLIER = 0x5851F42D4C957F2D


class Crests(NamedTuple):
    borders: Longs  # for each vertex: not 0 if it is on the chunk's border
    lifts: FloatRows  # one row: how far each vertex goes up
    first: Ints  # for each vertex, an edge of which it is the lower numbered end, or -1
    following: Ints  # for each edge, the next such
    ends: IntRows  # of each edge that bends, the western first
    parts: Ints  # at which its crest is, or 0 if it has none
    tops: DoubleRows  # one row: the height of that crest


@inline
def edge_between(crests: Crests, a: int, b: int) -> int:
    """Its number among those that bend, or -1."""
    edge = crests.first[_U(min(a, b))]
    while edge >= 0 and max(crests.ends[edge, 0], crests.ends[edge, 1]) != max(a, b):
        edge = crests.following[edge]
    return edge


@inline
def along_edge(mesh: MeshViews, crests: Crests, edge: int, part: int, axis: int) -> float:
    """In metres from the terrain's origin."""
    start = mesh.origin[axis] + mesh.positions[crests.ends[edge, 0], axis]
    end = mesh.origin[axis] + mesh.positions[crests.ends[edge, 1], axis]
    return start + (end - start) * (part / PARTS)


@inline
def _offset(values: FloatRows, a: int, b: int) -> tuple[float, float, float]:
    x, y, z = values[_U(a), 0], values[_U(a), 1], values[_U(a), 2]
    return np.float64(values[_U(b), 0] - x), np.float64(values[_U(b), 1] - y), np.float64(values[_U(b), 2] - z)


@subroutine
def cell_at(mesh: MeshViews, crests: Crests, a: int, b: int, voxel_size: float) -> float:
    """In metres. On a border, where two LODs may meet, the edge's own length stands for it."""
    if crests.borders[a] and crests.borders[b]:
        x, y, z = _offset(mesh.positions, a, b)
        return math.sqrt(x * x + y * y + z * z)
    return voxel_size * (1 << mesh.header.lod)


@inline
def _vertex_hash(vertex: np.int64) -> np.int64:
    return ((vertex * vertex + vertex) * _HASH_MULTIPLIER) >> 20


@subroutine
def _find_borders(triangles: IntRows, borders: Longs) -> None:
    """Set borders[v] to a value other than 0 where v is on the mesh's border.

    Each triangle adds a hash of v's next corner and subtracts that of the one before. Around a closed fan, they cancel.
    """
    clear(borders)
    for triangle in range(len(triangles)):
        a, b, c = np.int64(triangles[triangle, 0]), np.int64(triangles[triangle, 1]), np.int64(triangles[triangle, 2])
        u, v, w = _vertex_hash(a), _vertex_hash(b), _vertex_hash(c)
        borders[_U(a)] += v - w
        borders[_U(b)] += w - u
        borders[_U(c)] += u - v


@inline
def _bends(mesh: MeshViews, crests: Crests, a: int, b: int, voxel_size: float) -> bool:
    x, y, z = _offset(mesh.positions, a, b)
    u, v, w = _offset(mesh.normals, a, b)
    bend, across = x * u + y * v + z * w, x * x + y * y
    is_border = crests.borders[_U(a)] != 0 and crests.borders[_U(b)] != 0
    cell = math.sqrt(across + z * z) if is_border else voxel_size * (1 << mesh.header.lod)
    if bend * cell <= _LEAST_BEND * (across + z * z):
        return False
    ups = mesh.normals[a, 2], mesh.normals[b, 2]
    shortest = max(_SHORTEST * cell, _SHORTEST_BORDER * voxel_size if is_border else 0.0)
    return across > shortest * shortest and min(ups) > 0 and max(ups) > _LEAST_UP


@routine
def _list_bends(mesh: MeshViews, crests: Crests, voxel_size: float) -> int:
    _find_borders(mesh.triangles, crests.borders)
    for vertex in range(len(crests.first)):
        crests.first[vertex] = -1
    count = 0
    for triangle in range(len(mesh.triangles)):
        for side in range(3):
            a, b = mesh.triangles[triangle, side], mesh.triangles[triangle, (side + 1) % 3]
            if a > b and not crests.borders[_U(a)]:
                continue  # another triangle has it the other way round
            if _bends(mesh, crests, a, b, voxel_size) and edge_between(crests, a, b) < 0:
                x, y, _ = _offset(mesh.positions, a, b)
                crests.ends[count, 0], crests.ends[count, 1] = (a, b) if x > 0 or (x == 0 and y > 0) else (b, a)
                crests.following[count] = crests.first[min(a, b)]
                crests.first[min(a, b)] = count
                count += 1
    return count


@inline
def _height(scale: Scale, columns: IntRows, column: int) -> float:
    return (columns[SURFACE_Z, column] + scale.offset) * (scale.voxel_size / VOXEL)


@routine
def _list_rises(mesh: MeshViews, crests: Crests, scale: Scale, first: int, columns: IntRows, rises: Ints) -> int:
    """The columns at which an edge would be split, or one of its ends lifted."""
    count = 0
    for at in range(columns.shape[1] // (PARTS + 1)):
        edge, column = first + at, at * (PARTS + 1)
        cell = cell_at(mesh, crests, crests.ends[edge, 0], crests.ends[edge, 1], scale.voxel_size)
        start, end = _height(scale, columns, column), _height(scale, columns, column + PARTS)
        before, crest, bulge = count, 0, _LEAST_RISE * cell
        is_near = True
        for part in range(PARTS + 1):
            height = _height(scale, columns, column + part)
            rise = height - along_edge(mesh, crests, edge, part, 2)
            is_near &= abs(rise) < _MOST_RISE * cell
            if part % PARTS == 0 and rise > _LEAST_RISE * cell and not crests.borders[crests.ends[edge, part // PARTS]]:
                rises[count] = column + part
                count += 1
            above_chord = height - start - (end - start) * (part / PARTS)
            if above_chord > bulge and rise > 0:
                crest, bulge = part, above_chord
        rises[count] = column + crest
        count = count + (crest > 0) if is_near else before
    return count


@routine
def _take_solid_rises(
    code: Longs, mesh: MeshViews, crests: Crests, first: int, columns: IntRows, rises: Ints, scratch: Ints
) -> None:
    """Heights know nothing of caves, or of what has been dug, so the volume has the last word."""
    scale, count = scale_in(code), len(rises)
    chosen, scratch = take(scratch, np.int32, (ROWS, count))
    bottoms, scratch = take(scratch, np.int32, (count,))
    samples, scratch = take(scratch, np.int32, (count, 1))
    airs, scratch = take(scratch, np.int32, (count,))
    clear(airs)
    for row in range(ROWS):
        for at in range(count):
            chosen[row, at] = columns[row, rises[at]]
    for depth in range(len(_DEPTHS)):
        for at in range(count):
            edge, part = first + rises[at] // (PARTS + 1), rises[at] % (PARTS + 1)
            top = _height(scale, chosen, at)
            z = top + _DEPTHS[depth] * (along_edge(mesh, crests, edge, part, 2) - top)
            bottoms[at] = math.floor(z / scale.voxel_size)
        run_volume(code, Volume(chosen, bottoms, 1, samples), scratch)
        for at in range(count):
            airs[at] += samples[at, 0] >= 0
    for at in range(count):
        if not airs[at]:
            edge, part = first + rises[at] // (PARTS + 1), rises[at] % (PARTS + 1)
            top = _height(scale, chosen, at)
            if part % PARTS:
                crests.parts[edge], crests.tops[0, edge] = part, top
            else:
                crests.lifts[0, crests.ends[edge, part // PARTS]] = top - along_edge(mesh, crests, edge, part, 2)


@routine
def find_crests(code: Longs, mesh: MeshViews, crests: Crests, scratch: Ints) -> int:
    """Fill in the crests. Returns the number of edges that bend."""
    scale = scale_in(code)
    count = _list_bends(mesh, crests, scale.voxel_size)
    clear(crests.lifts)
    for first in range(0, count, BATCH):
        edges = min(BATCH, count - first)
        columns, rest = take(scratch, np.int32, (ROWS, edges * (PARTS + 1)))
        rises, rest = take(rest, np.int32, (3 * edges,))
        clear(columns)
        for column in range(columns.shape[1]):
            edge, part = first + column // (PARTS + 1), column % (PARTS + 1)
            crests.parts[edge] = 0
            x, y = along_edge(mesh, crests, edge, part, 0), along_edge(mesh, crests, edge, part, 1)
            columns[X, column] = math.floor(x / scale.voxel_size + 0.5)
            columns[Y, column] = math.floor(y / scale.voxel_size + 0.5)
            columns[POS_X, column], columns[POS_Y, column] = math.floor(x * METRE), math.floor(y * METRE)
        run_heights(code, columns, rest)
        found = _list_rises(mesh, crests, scale, first, columns, rises)
        if found:
            _take_solid_rises(code, mesh, crests, first, columns, span_of(rises, 0, found), rest)
    return count
