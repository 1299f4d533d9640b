"""Meshing any array of samples, with the terrain's own kernel."""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.memory import require_memory
from ..jit.decorators import kernel
from .chunk_mesh import ChunkMesh
from .regular import EDGES, Shape, count_crossings, mesh_regular, pack_signs, sign_shape
from .volume_vertices import finish_vertices

_MAX_SIDE = 65_536  # float32 positions are exact up to here
_MAX_CORNERS_PER_CELL = 15


def _checked(values: ArrayLike) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise KarstError("The volume is ragged; give a 3-D array of numbers.") from None
    if array.dtype.kind not in "fiu":
        raise KarstError(f"The volume holds {array.dtype}; give numbers that are negative inside.")
    if array.ndim != 3 or min(array.shape) < 2 or max(array.shape) > _MAX_SIDE:
        raise KarstError(f"The volume has shape {array.shape}; give values[x, y, z] with 2 to {_MAX_SIDE:,} a side.")
    wanted = array.dtype if array.dtype in (np.float32, np.float64, np.int32) else np.dtype(np.float64)
    ready = wanted == array.dtype and array.flags.c_contiguous
    require_memory(f"A volume of shape {array.shape}", array.size * (1 if ready else wanted.itemsize))
    return np.ascontiguousarray(array, wanted)


@kernel
def _pack_signs(samples: Array, shape: Shape, signs: Array) -> tuple[int, int, bool]:
    finite = pack_signs(samples, shape, 0, signs)
    vertices, cells = count_crossings(signs, shape[2])
    return vertices, cells, finite


@kernel
def _mesh(shape: Shape, signs: Array, positions: Array, corners: Array) -> int:
    ids = np.empty(2 * shape[1] * shape[2] * 3, np.int32)
    return mesh_regular(signs, shape[2], ids, positions, corners, np.empty(EDGES, np.int64))[1]


def mesh_volume(values: ArrayLike) -> ChunkMesh:
    """The surface of values[x, y, z], negative inside, with one unit between samples."""
    array = _checked(values)
    samples = array.reshape(-1)
    shape = (array.shape[0], array.shape[1], array.shape[2])
    signs = np.empty(sign_shape(*shape), np.int64)
    vertices, cells, finite = _pack_signs(samples, shape, signs)
    if not finite:
        raise KarstError("The volume holds NaN or infinity; every sample must be finite.")
    require_memory(f"A surface of {vertices:,} vertices", vertices * 24 + cells * _MAX_CORNERS_PER_CELL * 4)
    if vertices >= 2**31:
        raise KarstError(f"The surface has {vertices:,} vertices, more than 32-bit triangles can name.")
    positions = np.empty((vertices, 3), np.float32)
    normals = np.empty((vertices, 3), np.float32)
    corners = np.empty(cells * _MAX_CORNERS_PER_CELL, np.int32)
    count = _mesh(shape, signs, positions, corners)
    finish_vertices(samples, shape, positions, normals)
    return ChunkMesh(np.zeros(3), positions, normals, corners[:count].reshape(-1, 3))
