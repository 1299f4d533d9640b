"""A copy of a coarse mesh for showing, with a vertex on each crest that its edges cut off."""

import math

import numpy as np

from ..field.program import scale_in
from ..jit.annotations import Doubles, FloatRows, IntRows, Ints, Longs
from ..jit.decorators import allocating_entry_point, inline, routine, subroutine
from ..jit.intrinsics import i64
from ..jit.memory import address_of, copy, keep_alive, row_of, span_of, take
from .crests import PARTS, Crests, along_edge, cell_at, edge_between, find_crests
from .joining import LayerStyle, join_chunks
from .packed_mesh import MeshViews, new_mesh, set_present, views_at

_SNAP_BITS = 13


@inline
def _between(values: FloatRows, row: int, crests: Crests, edge: int) -> float:
    start, end = values[row, crests.ends[edge, 0]], values[row, crests.ends[edge, 1]]
    return start + (end - start) * (crests.parts[edge] / PARTS)


@subroutine
def _extend_rows(source: FloatRows, crests: Crests, added: Ints, target: FloatRows) -> None:
    for row in range(len(source)):
        copy(row_of(source, row), span_of(row_of(target, row), 0, source.shape[1]))
        for edge in range(len(added)):
            if added[edge] >= 0:
                target[row, added[edge]] = _between(source, row, crests, edge)


@routine
def _write_vertices(mesh: MeshViews, crests: Crests, added: Ints, voxel_size: float, split: MeshViews) -> None:
    """`added` is the new vertex of each edge, or -1."""
    count = len(mesh.positions)
    copy(mesh.origin, split.origin)
    copy(mesh.positions, span_of(split.positions, 0, count))
    copy(mesh.normals, span_of(split.normals, 0, count))
    for vertex in range(count):
        split.positions[vertex, 2] += crests.lifts[0, vertex]
    for edge in range(len(added)):
        vertex, a, b = added[edge], crests.ends[edge, 0], crests.ends[edge, 1]
        if vertex < 0:
            continue
        # A power of two, so that the place is exact from the origin of either chunk that has it.
        grid = 2.0 ** (math.floor(math.log2(cell_at(mesh, crests, a, b, voxel_size))) - _SNAP_BITS)
        share, squares = crests.parts[edge] / PARTS, 0.0
        for axis in range(3):
            metres = crests.tops[0, edge] if axis == 2 else along_edge(mesh, crests, edge, crests.parts[edge], axis)
            split.positions[vertex, axis] = math.floor(metres / grid) * grid - mesh.origin[axis]
            split.normals[vertex, axis] = mesh.normals[a, axis] * (1 - share) + mesh.normals[b, axis] * share
            squares += split.normals[vertex, axis] ** 2
        for axis in range(3):
            split.normals[vertex, axis] /= math.sqrt(squares)
    _extend_rows(mesh.climate, crests, added, split.climate)
    _extend_rows(mesh.paint, crests, added, split.paint)


@inline
def _put(triangles: IntRows, count: int, a: int, b: int, c: int) -> int:
    triangles[count, 0], triangles[count, 1], triangles[count, 2] = a, b, c
    return count + 1


@inline
def _added_between(crests: Crests, added: Ints, a: int, b: int) -> int:
    edge = edge_between(crests, a, b)
    return added[edge] if edge >= 0 else -1


@routine
def _split_triangles(triangles: IntRows, crests: Crests, added: Ints, split: IntRows) -> int:
    """New vertices of one triangle are joined, so that an edge runs along the crest. Returns how many there are."""
    count = 0
    for triangle in range(len(triangles)):
        a, b, c = i64(triangles[triangle, 0]), i64(triangles[triangle, 1]), i64(triangles[triangle, 2])
        ab, bc = _added_between(crests, added, a, b), _added_between(crests, added, b, c)
        ca = _added_between(crests, added, c, a)
        if max(ab, bc, ca) < 0:
            count = _put(split, count, a, b, c)
            continue
        while ab < 0 or (ca >= 0 and bc < 0):  # turn it until the split sides come first
            a, b, c, ab, bc, ca = b, c, a, bc, ca, ab
        if bc < 0:
            count = _put(split, _put(split, count, a, ab, c), ab, b, c)
            continue
        count = _put(split, count, ab, b, bc)
        if ca < 0:
            count = _put(split, _put(split, count, a, ab, bc), a, bc, c)
        else:
            count = _put(split, _put(split, _put(split, count, a, ab, ca), bc, c, ca), ab, bc, ca)
    return count


@allocating_entry_point
def split_at_crests(code: Longs, address: int, scratch: Ints) -> Ints:
    """Copy the packed mesh at an address, adding a vertex on each crest."""
    mesh = views_at(address)
    vertices, most = mesh.header.vertices, 3 * mesh.header.triangles
    # Few of these words are ever touched.
    room = np.empty(4 * vertices + 11 * most + 256, np.int32)
    borders, rest = take(room, np.int64, (vertices,))
    tops, rest = take(rest, np.float64, (1, most))
    lifts, rest = take(rest, np.float32, (1, vertices))
    first, rest = take(rest, np.int32, (vertices,))
    following, rest = take(rest, np.int32, (most,))
    ends, rest = take(rest, np.int32, (most, 2))
    parts, rest = take(rest, np.int32, (most,))
    crests = Crests(borders, lifts, first, following, ends, parts, tops)
    bends = find_crests(code, mesh, crests, scratch)
    added, rest = take(rest, np.int32, (bends,))
    for edge in range(bends):
        added[edge] = vertices if parts[edge] else -1
        vertices += parts[edge] > 0
    triangles, _ = take(rest, np.int32, (4 * mesh.header.triangles, 3))
    count = _split_triangles(mesh.triangles, crests, added, triangles)
    words = new_mesh(vertices, count, mesh.header.lod, mesh.header.layers)
    set_present(address_of(words), mesh.header.present)
    split = views_at(address_of(words))
    copy(span_of(triangles, 0, count), split.triangles)
    _write_vertices(mesh, crests, added, scale_in(code).voxel_size, split)
    keep_alive(room)
    return words


@allocating_entry_point
def join_with_crests(code: Longs, addresses: Longs, origin: Doubles, look: LayerStyle, scratch: Ints) -> Ints:
    """As `join_chunks`, of the meshes split at their crests."""
    meshes = [split_at_crests(code, addresses[number], scratch) for number in range(len(addresses))]
    split = np.empty(len(meshes), np.int64)
    for number in range(len(meshes)):
        split[number] = address_of(meshes[number])
    words = join_chunks(split, origin, look)
    keep_alive(meshes)
    return words
