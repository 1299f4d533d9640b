"""Joining packed meshes, and adding all else that Blender and the shaders need, in one call."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.units import PALETTE_SIZE
from ..field.material.stage import BIOME_COUNT, CLIMATE_ROWS
from ..field.material.weights import share_out
from ..jit.annotations import Doubles, FloatRows, IntRows, Ints, Longs
from ..jit.decorators import allocating_entry_point, inline, routine, subroutine
from ..jit.intrinsics import count_bits, lowest_bit
from ..jit.memory import address_of, array_at, clear, copy, flat, keep_alive, row_of, span_of, take
from ..jit.records import write
from .packed_mesh import MeshViews, header_at, views_at

_F = np.float32
_U = np.uint32
_VERTEX_WORDS, _CORNER_WORDS = 17 + CLIMATE_ROWS, 6  # of the result, besides the shares
_PADDING = 256  # words, for the header and for `take` to align the arrays


class LayerStyle(NamedTuple):
    """Each biome's layer, and each layer's colour. With no colours, `build_chunks` does not join."""

    biome_layers: Longs
    swatches: FloatRows  # the colour of each layer


class JoinedHeader(NamedTuple):
    """Heads the words. After it come the origin and the radius, and the arrays at these bytes."""

    vertices: int
    corners: int
    edges: int
    lod: int
    layers: int  # a bit for each layer that has a row of shares
    present: int  # those of them that are not all 0
    positions_at: int
    places_at: int
    normals_at: int
    biomes_at: int
    colours_at: int
    climate_at: int
    shares_at: int
    corners_at: int
    corner_edges_at: int
    uvs_at: int
    edges_at: int


_HEADER_WORDS = len(JoinedHeader._fields)


class _Joined(NamedTuple):
    origin: Doubles  # and then the radius
    positions: FloatRows
    normals: FloatRows
    climate: FloatRows
    paint: FloatRows
    corners: Ints
    uvs: FloatRows


@subroutine
def _find_edges(corners: Ints, vertices: int, edges: IntRows, corner_edges: Ints, scratch: Ints) -> int:
    """List each edge once, chaining those that share their lower vertex. Returns how many there are."""
    first, scratch = take(scratch, np.int32, (vertices,))
    following, _ = take(scratch, np.int32, corners.shape)
    for i in range(vertices):
        first[i] = -1
    count = 0
    for triangle in range(len(corners) // 3):
        for side in range(3):
            a, b = corners[3 * triangle + side], corners[3 * triangle + (side + 1) % 3]
            low = _U(min(a, b))
            high = max(a, b)
            edge = first[low]
            while edge >= 0 and edges[_U(edge), 1] != high:
                edge = following[_U(edge)]
            if edge < 0:
                edge = np.int32(count)
                edges[count, 0] = low
                edges[count, 1] = high
                following[count] = first[low]
                first[low] = edge
                count += 1
            corner_edges[3 * triangle + side] = edge
    return count


@subroutine
def _append(mesh: MeshViews, sources: Longs, start: int, first_corner: int, joined: _Joined) -> None:
    """`sources` is the layer of each row of the joined paint."""
    count = len(mesh.positions)
    origin = mesh.origin
    shift = origin[0] - joined.origin[0], origin[1] - joined.origin[1], origin[2] - joined.origin[2]
    positions = span_of(joined.positions, start, count)
    for i in range(count):
        for axis in range(3):
            positions[i, axis] = mesh.positions[i, axis] + shift[axis]
    copy(mesh.normals, span_of(joined.normals, start, count))
    for row in range(CLIMATE_ROWS):
        copy(row_of(mesh.climate, row), span_of(row_of(joined.climate, row), start, count))
    for row in range(len(sources)):
        bit = 1 << sources[row]
        weights = span_of(row_of(joined.paint, row), start, count)
        if mesh.header.present & bit:
            copy(row_of(mesh.paint, count_bits(mesh.header.layers & (bit - 1))), weights)
        else:
            clear(weights)
    own = flat(mesh.triangles)
    corners = span_of(joined.corners, first_corner, len(own))
    uvs = span_of(joined.uvs, first_corner, len(own))
    east, north = origin[0], origin[1]
    for i in range(len(own)):
        vertex = _U(own[i])
        corners[i] = vertex + start
        uvs[i, 0] = mesh.positions[vertex, 0] + east
        uvs[i, 1] = mesh.positions[vertex, 1] + north


@subroutine
def _place(positions: FloatRows, origin: Doubles, places: FloatRows) -> float:
    """Returns the farthest that a position is from the origin, over the map."""
    farthest = _F(0)
    start = origin[0], origin[1], origin[2]
    for i in range(len(positions)):
        farthest = max(farthest, positions[i, 0] * positions[i, 0] + positions[i, 1] * positions[i, 1])
        for axis in range(3):
            places[i, axis] = positions[i, axis] + start[axis]
    return math.sqrt(farthest)


@subroutine
def _colour(shares: FloatRows, layers: int, present: int, swatches: FloatRows, colours: FloatRows) -> None:
    for i in range(len(colours)):
        colours[i, 0] = colours[i, 1] = colours[i, 2] = 0
        colours[i, 3] = 1
    for row in range(len(shares)):
        layer = lowest_bit(layers)
        layers &= layers - 1
        if (present >> layer) & 1:
            share = row_of(shares, row)
            red, green, blue = swatches[layer, 0], swatches[layer, 1], swatches[layer, 2]
            for i in range(len(colours)):
                colours[i, 0] += share[i] * red
                colours[i, 1] += share[i] * green
                colours[i, 2] += share[i] * blue


@inline
def _offset(array: Array, words: Ints) -> int:
    return address_of(array) - address_of(words)


@routine
def _fill(
    addresses: Longs,
    origin: Doubles,
    look: LayerStyle,
    sources: Longs,
    counts: tuple[int, int, int],
    words: Ints,
    scratch: Ints,
) -> None:
    vertices, count, layers = counts
    header, rest = take(words, np.int64, (_HEADER_WORDS + 4,))
    positions, rest = take(rest, np.float32, (vertices, 3))
    places, rest = take(rest, np.float32, (vertices, 3))
    normals, rest = take(rest, np.float32, (vertices, 3))
    biomes, rest = take(rest, np.float32, (vertices, BIOME_COUNT))
    colours, rest = take(rest, np.float32, (vertices, 4))
    climate, rest = take(rest, np.float32, (CLIMATE_ROWS, vertices))
    shares, rest = take(rest, np.float32, (count_bits(layers), vertices))
    corners, rest = take(rest, np.int32, (count,))
    corner_edges, rest = take(rest, np.int32, (count,))
    uvs, rest = take(rest, np.float32, (count, 2))
    edges, _ = take(rest, np.int32, (count, 2))  # last, since about half of it is never touched
    painted = span_of(sources, BIOME_COUNT, len(sources) - BIOME_COUNT)
    paint, scratch = take(scratch, np.float32, (len(painted), vertices))
    own_origin = array_at(address_of(header) + 8 * _HEADER_WORDS, np.float64, (4,))
    copy(origin, own_origin)
    joined = _Joined(own_origin, positions, normals, climate, paint, corners, uvs)
    start = first_corner = 0
    for number in range(len(addresses)):
        mesh = views_at(addresses[number])
        _append(mesh, painted, start, first_corner, joined)
        start += mesh.header.vertices
        first_corner += 3 * mesh.header.triangles
    own_origin[3] = _place(positions, origin, places)
    for i in range(vertices):
        for biome in range(BIOME_COUNT):
            biomes[i, biome] = climate[biome, i]
    present = share_out(climate, paint, sources, shares, scratch)
    _colour(shares, layers, present, look.swatches, colours)
    edge_count = _find_edges(corners, vertices, edges, corner_edges, scratch)
    described = JoinedHeader(
        vertices,
        count,
        edge_count,
        header_at(addresses[0]).lod,
        layers,
        present,
        _offset(positions, words),
        _offset(places, words),
        _offset(normals, words),
        _offset(biomes, words),
        _offset(colours, words),
        _offset(climate, words),
        _offset(shares, words),
        _offset(corners, words),
        _offset(corner_edges, words),
        _offset(uvs, words),
        _offset(edges, words),
    )
    write(header, 0, described)


@allocating_entry_point
def join_chunks(addresses: Longs, origin: Doubles, look: LayerStyle) -> Ints:
    """The packed meshes at these addresses as one, from an origin, or if that is empty from the middle mesh's.

    It is empty if they all are.
    """
    lists = np.empty(2 * (len(addresses) + BIOME_COUNT + PALETTE_SIZE) + _PADDING, np.int32)
    kept, rest = take(lists, np.int64, addresses.shape)
    sources, _ = take(rest, np.int64, (BIOME_COUNT + PALETTE_SIZE,))
    copy(look.biome_layers, sources)
    meshes = vertices = corners = painted = 0
    for number in range(len(addresses)):
        header = header_at(addresses[number])
        if header.triangles:
            kept[meshes] = addresses[number]
            meshes += 1
            vertices += header.vertices
            corners += 3 * header.triangles
            for layer in range(PALETTE_SIZE):
                if ((header.present & ~painted) >> layer) & 1:
                    sources[BIOME_COUNT + count_bits(painted)] = layer
                    painted |= 1 << layer
    if not meshes:
        return np.empty(0, np.int32)
    layers = painted
    for biome in range(BIOME_COUNT):
        layers |= 1 << sources[biome]
    words = np.empty((_VERTEX_WORDS + count_bits(layers)) * vertices + _CORNER_WORDS * corners + _PADDING, np.int32)
    scratch = np.empty((count_bits(painted) + 2) * vertices + corners + _PADDING, np.int32)
    start = origin if len(origin) else views_at(kept[meshes >> 1]).origin
    sources = span_of(sources, 0, BIOME_COUNT + count_bits(painted))
    _fill(span_of(kept, 0, meshes), start, look, sources, (vertices, corners, layers), words, scratch)
    keep_alive(lists)
    return words
