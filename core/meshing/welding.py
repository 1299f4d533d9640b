"""Cutting and welding finished meshes."""

import numpy as np

from ..arrays import Array
from .chunk_mesh import ChunkMesh


def with_triangles(mesh: ChunkMesh, triangles: Array) -> ChunkMesh:
    """The mesh with these triangles, and only the vertices that they use."""
    used = np.zeros(len(mesh.positions), bool)
    used[triangles] = True
    numbers, kept = np.cumsum(used, dtype=np.int32) - 1, np.flatnonzero(used)
    paint = {layer: cover[kept] for layer, cover in mesh._paint.items()}
    climate = mesh._climate.take(kept, axis=1)
    return ChunkMesh(
        mesh.origin, mesh.positions[kept], mesh.normals[kept], numbers[triangles], mesh.lod, climate, paint
    )


def welded(positions: Array, triangles: Array) -> Array:
    """Triangles in which vertices at exactly the same position are one."""
    order = np.lexsort(positions.T)
    first = np.concatenate([[True], (np.diff(positions[order], axis=0) != 0).any(axis=1)])
    becomes = np.empty(len(positions), np.int32)
    becomes[order] = order[first][np.cumsum(first) - 1]
    return becomes[triangles]
