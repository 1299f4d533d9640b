"""Meshing a whole view or region in one call, for scripts and bakes."""

import functools
import math
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.memory import require_memory
from ..chunks.cpu_builder import Caches, Chunk, ChunkBuilder
from ..chunks.keys import column_key
from ..field.snapshot import Field
from ..meshing.chunk_mesh import ChunkMesh
from ..settings.streaming import GpuSettings, LodSettings
from .octree import OctreeGeometry, check_size, leaf_masks, tree_for

_BYTES_PER_CELL = 100  # of ground seen from above, with slopes
_CPU_SHARE = 4  # columns that a thread takes at a time
_GPU_LANES = 3  # so that one batch is read back while others are planned and worked on
# Beside a fast GPU, more threads than this only keep its lanes waiting for the GIL.
_HELPERS, _FAST_COLUMN_SECONDS = 2, 0.0005


class BlockingBuild:
    """Columns in order, which threads and the GPU take from the front of."""

    def __init__(self, builder: ChunkBuilder, columns: list[int], masks: Callable[[int], dict[int, int]]) -> None:
        self._builder = builder
        self._columns = columns
        self._masks = masks
        self._results: list[list[Chunk]] = [[] for _ in columns]
        self._next = 0
        self._lock = threading.Lock()
        self._gpu_is_fast = False

    def meshes(self, threads: int, backend: str) -> list[ChunkMesh]:
        """A GPU that was asked for and cannot be had is an error here."""
        takers = [functools.partial(self._on_cpu, number) for number in range(0 if backend == "gpu" else threads)]
        if backend != "cpu":
            takers = [functools.partial(self._on_gpu, backend)] * min(
                _GPU_LANES, 1 + len(self._columns) // GpuSettings.gpu_jobs
            ) + takers
        if len(takers) == 1:
            takers[0]()
        else:
            with ThreadPoolExecutor(len(takers), "karst-worker") as pool:
                try:
                    for finished in wait([pool.submit(taker) for taker in takers], return_when=FIRST_EXCEPTION).done:
                        finished.result()
                finally:
                    self._take(len(self._columns))
        return [chunk.mesh for chunks in self._results for chunk in chunks if chunk.mesh]

    def _take(self, count: int) -> range:
        with self._lock:
            start = self._next
            self._next = min(self._next + count, len(self._columns))
            return range(start, self._next)

    def _on_cpu(self, number: int) -> None:
        while (number < _HELPERS or not self._gpu_is_fast) and (taken := self._take(_CPU_SHARE)):
            for at in taken:
                self._results[at] = self._builder.chunks(self._columns[at], self._masks(self._columns[at]))

    def _on_gpu(self, backend: str) -> None:
        from ..gpu.mesher_pool import borrowed_mesher

        with borrowed_mesher() as mesher:
            while True:
                self._gpu_is_fast = mesher.device.column_seconds < _FAST_COLUMN_SECONDS
                if not (taken := self._take(mesher.batch_size(backend))):
                    return
                requests = [(self._columns[at], self._masks(self._columns[at])) for at in taken]
                self._results[taken.start : taken.stop] = mesher.chunks(self._builder, requests)


def mesh_view(field: Field, view: LodSettings, viewer: Array, threads: int, backend: str = "cpu") -> list[ChunkMesh]:
    """Nearest first."""
    geometry = OctreeGeometry.of(field.voxel_size, view)
    check_size(geometry, view)
    field.check_reach("The view", viewer, view.view_distance)
    tree = tree_for(geometry, view, viewer)
    columns = tree.columns(viewer, view.view_distance)
    columns = columns[np.argsort(geometry.distances(columns, viewer), kind="stable")]
    builder = ChunkBuilder(field, geometry.cells, Caches(samples=0, meshes=0))
    return BlockingBuild(builder, columns.tolist(), functools.partial(leaf_masks, field, tree)).meshes(threads, backend)


def mesh_region(
    field: Field, low: Array, high: Array, lod: int, cells: int, threads: int, backend: str = "cpu"
) -> list[ChunkMesh]:
    if (high <= low).any():
        raise KarstError(
            f"The region from {low.tolist()} to {high.tolist()} is empty; high must exceed low on every axis."
        )
    width = (cells << lod) * field.voxel_size
    field.check_reach("The region", np.array([low, high]))
    bottom, top = max(low[2], field.z_bounds[0]), min(high[2], field.z_bounds[1])
    ends = (low[0], high[0]), (low[1], high[1]), (bottom, top)
    xs, ys, zs = (range(math.floor(a / width), math.ceil(b / width)) for a, b in ends)
    what = f"A region of {high[0] - low[0]:,.0f} by {high[1] - low[1]:,.0f} m at LOD {lod}"
    require_memory(what, len(xs) * len(ys) * cells**2 * _BYTES_PER_CELL, "use a coarser LOD or a smaller region")
    builder = ChunkBuilder(field, cells, Caches(samples=0, meshes=0))
    masks = dict.fromkeys(zs, 0)
    return BlockingBuild(builder, [column_key(lod, x, y) for x in xs for y in ys], lambda _: masks).meshes(
        threads, backend
    )
