"""A chunk's mesh in one array of words, so that a kernel can make it and Python can keep it."""

import struct
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..field.material.stage import CLIMATE_ROWS
from ..field.material.weights import layers_of
from ..jit.annotations import Doubles, FloatRows, IntRows, Ints
from ..jit.decorators import allocating_entry_point, inline
from ..jit.intrinsics import count_bits
from ..jit.memory import address_of, array_at
from ..jit.records import read, write
from ..meshing.chunk_mesh import ChunkMesh


class MeshHeader(NamedTuple):
    """Heads the words. After it come the origin, and the arrays at these bytes."""

    vertices: int
    triangles: int
    lod: int
    layers: int  # a bit for each layer that has a row of paint
    present: int  # those of them that are not all 0
    positions_at: int
    normals_at: int
    triangles_at: int
    climate_at: int
    paint_at: int


class MeshViews(NamedTuple):
    header: MeshHeader
    origin: Doubles
    positions: FloatRows
    normals: FloatRows
    triangles: IntRows
    climate: FloatRows
    paint: FloatRows


_HEADER = struct.Struct(f"{len(MeshHeader._fields)}q")
_HEADER_WORDS = len(MeshHeader._fields)
_ORIGIN_AT = _HEADER.size
_PRESENT = MeshHeader._fields.index("present")


@allocating_entry_point
def new_mesh(vertices: int, triangles: int, lod: int, layers: int) -> Ints:
    """Allocate a packed mesh, and fill in only its header."""
    positions = _ORIGIN_AT + 3 * 8
    normals = positions + 12 * vertices
    corners = normals + 12 * vertices
    climate = corners + 12 * triangles
    paint = climate + 4 * CLIMATE_ROWS * vertices
    words = np.empty((paint >> 2) + count_bits(layers) * vertices, np.int32)
    header = MeshHeader(vertices, triangles, lod, layers, layers, positions, normals, corners, climate, paint)
    write(array_at(address_of(words), np.int64, (_HEADER_WORDS,)), 0, header)
    return words


@inline
def header_at(address: int) -> MeshHeader:
    return read(MeshHeader, array_at(address, np.int64, (_HEADER_WORDS,)), 0)


@inline
def views_at(address: int) -> MeshViews:
    header = header_at(address)
    vertices = header.vertices
    return MeshViews(
        header,
        array_at(address + _ORIGIN_AT, np.float64, (3,)),
        array_at(address + header.positions_at, np.float32, (vertices, 3)),
        array_at(address + header.normals_at, np.float32, (vertices, 3)),
        array_at(address + header.triangles_at, np.int32, (header.triangles, 3)),
        array_at(address + header.climate_at, np.float32, (CLIMATE_ROWS, vertices)),
        array_at(address + header.paint_at, np.float32, (count_bits(header.layers), vertices)),
    )


@inline
def set_present(address: int, present: int) -> None:
    array_at(address, np.int64, (_HEADER_WORDS,))[_PRESENT] = present


def is_empty(words: Array) -> bool:
    return words.nbytes == _ORIGIN_AT + 3 * 8


def unpack_mesh(words: Array) -> ChunkMesh:
    """Its arrays are views of the words."""
    header = MeshHeader._make(_HEADER.unpack_from(words.data))
    vertices = header.vertices
    paint = {}
    if header.present:
        rows: Array = np.ndarray((header.layers.bit_count(), vertices), np.float32, words, header.paint_at)
        paint = layers_of(header.layers, header.present, rows)
    return ChunkMesh(
        np.ndarray(3, np.float64, words, _ORIGIN_AT),
        np.ndarray((vertices, 3), np.float32, words, header.positions_at),
        np.ndarray((vertices, 3), np.float32, words, header.normals_at),
        np.ndarray((header.triangles, 3), np.int32, words, header.triangles_at),
        header.lod,
        np.ndarray((CLIMATE_ROWS, vertices), np.float32, words, header.climate_at),
        paint,
    )


def pack_mesh(mesh: ChunkMesh) -> Array:
    words = new_mesh(len(mesh.positions), len(mesh.triangles), mesh.lod, sum(1 << layer for layer in mesh._paint))
    packed = unpack_mesh(words)
    for name in "origin", "positions", "normals", "triangles", "_climate":
        getattr(packed, name)[:] = getattr(mesh, name)
    for layer, weights in mesh._paint.items():
        packed._paint[layer][:] = weights
    return words
