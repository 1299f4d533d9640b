"""Cutting and welding finished meshes."""

import numpy as np

from ..base.arrays import Array
from .chunk_mesh import ChunkMesh


def with_triangles(mesh: ChunkMesh, triangles: Array) -> ChunkMesh:
    """The mesh with these triangles, and only the vertices that they use."""
    used = np.zeros(len(mesh.positions), bool)
    used[triangles] = True
    numbers = np.cumsum(used, dtype=np.int32) - 1
    kept = np.flatnonzero(used)
    paint = {layer: cover[kept] for layer, cover in mesh._paint.items()}
    climate = mesh._climate.take(kept, axis=1)
    return ChunkMesh(
        mesh.origin,
        mesh.positions.take(kept, axis=0),
        mesh.normals.take(kept, axis=0),
        numbers.take(triangles),
        mesh.lod,
        climate,
        paint,
    )


def welded(positions: Array, triangles: Array, among: Array) -> Array:
    """Triangles in which vertices at exactly the same position are one. Only those `among` these are looked at."""
    becomes = np.arange(len(positions), dtype=np.int32)
    order = among[np.lexsort(positions[among].T)]
    first = np.ones(len(order), bool)
    first[1:] = (np.diff(positions[order], axis=0) != 0).any(axis=1)
    becomes[order] = order[first][np.cumsum(first, dtype=np.int64) - 1]
    return becomes.take(triangles)
