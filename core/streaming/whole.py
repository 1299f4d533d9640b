"""Meshing a whole view or region in one call, for scripts and bakes."""

import functools
import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..arrays import Array
from ..errors import KarstError
from ..field.field import Field
from ..memory import require_memory
from ..meshing.chunk_mesh import ChunkMesh
from .builder import Caches, Chunk, ChunkBuilder
from .octree import Lattice, check_size, column_key, tree_for
from .view import View

_BYTES_PER_CELL = 100  # of ground seen from above, with slopes


def _meshes(build: Callable[[int], list[Chunk]], columns: Iterable[int], threads: int) -> list[ChunkMesh]:
    if threads <= 1:
        return [chunk.mesh for column in columns for chunk in build(column) if chunk.mesh]
    pool, waiting = ThreadPoolExecutor(threads, "karst-worker"), list(columns)
    try:
        runs = pool.map(lambda at: _meshes(build, waiting[at : at + 8], 1), range(0, len(waiting), 8))
        return [mesh for run in runs for mesh in run]
    finally:
        pool.shutdown(cancel_futures=True)


def mesh_view(field: Field, view: View, viewer: Array, threads: int, cull: bool = True) -> list[ChunkMesh]:
    """Nearest first."""
    lattice = Lattice.of(field.voxel_size, view)
    check_size(lattice, view)
    field.check_reach("The view", viewer, view.view_distance)
    tree = tree_for(lattice, view, viewer)
    columns = tree.columns(viewer, view.view_distance)
    columns = columns[np.argsort(lattice.distances(columns, viewer), kind="stable")]
    builder = ChunkBuilder(field, lattice.cells, Caches(samples=0, meshes=0), cull)
    return _meshes(functools.partial(builder.leaves, tree), columns.tolist(), threads)


def mesh_region(
    field: Field, low: Array, high: Array, lod: int, cells: int, threads: int, cull: bool = True
) -> list[ChunkMesh]:
    if (high <= low).any():
        raise KarstError(
            f"The region from {low.tolist()} to {high.tolist()} is empty; high must exceed low on every axis."
        )
    width = (cells << lod) * field.voxel_size
    field.check_reach("The region", np.array([low, high]))
    bottom, top = max(low[2], field.span[0]), min(high[2], field.span[1])
    ends = (low[0], high[0]), (low[1], high[1]), (bottom, top)
    xs, ys, zs = (range(math.floor(a / width), math.ceil(b / width)) for a, b in ends)
    what = f"A region of {high[0] - low[0]:,.0f} by {high[1] - low[1]:,.0f} m at LOD {lod}"
    require_memory(what, len(xs) * len(ys) * cells**2 * _BYTES_PER_CELL, "use a coarser LOD or a smaller region")
    builder, masks = ChunkBuilder(field, cells, Caches(samples=0, meshes=0), cull), dict.fromkeys(zs, 0)
    return _meshes(
        lambda column: builder.chunks(column, masks), (column_key(lod, x, y) for x in xs for y in ys), threads
    )
