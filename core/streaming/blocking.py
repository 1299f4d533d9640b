"""Meshing a whole view or region in one call, for scripts and bakes."""

import functools
import math
import warnings

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.memory import require_memory
from ..chunks.cpu_builder import Caches, Chunk, ChunkBuilder, with_surface
from ..chunks.keys import column_key, column_place
from ..chunks.leaves import Octree
from ..field.snapshot import Field
from ..meshing.chunk_mesh import ChunkMesh
from ..settings.streaming import GpuSettings, LodSettings
from .gpu_worker import GpuWorker
from .group_build import GroupBuild
from .octree import NO_KEYS, OctreeGeometry, tree_for
from .view_limits import check_size
from .workers import Job, Workers

_BYTES_PER_CELL = 100  # of ground seen from above, with slopes
_JOB_COLUMNS = 6
_GPU_LANES = 8
_GPU_CHUNKS = 512
_GPU_RESIDENT_BYTES = 1 << 29
_LEAST_GPU_COLUMNS = 64  # for each lane
_CALLER = 4  # frames up from `build_all`, past `World`
_HEIGHT_MEGABYTES = 1  # for each thread: a job's tables, from its planning to its building


def _built(group_build: GroupBuild) -> list[Chunk]:
    chunks = group_build.plan()
    group_build.builder.build(chunks)
    chunks = with_surface(chunks)
    for chunk in chunks:
        _ = chunk.mesh  # unpacked here, while other jobs are in kernels or on the GPU
    return chunks


def _gpu_worker(workers: Workers, backend: str, field: Field, columns: int, threads: int) -> GpuWorker:
    """Its lanes take a view in one batch each, since every batch waits three times for the GPU's process."""
    from ..gpu.device import open_device
    from ..gpu.resident_data import resident_bytes

    open_device(software=True)  # a GPU that was asked for and cannot be had is an error here
    copies = _GPU_RESIDENT_BYTES // max(resident_bytes(field), 1)  # each lane has its own
    lanes = max(min(_GPU_LANES, threads, copies, columns // _LEAST_GPU_COLUMNS), 1)
    use = GpuSettings(backend, _GPU_CHUNKS, software_gpu=True)
    return GpuWorker(workers, use, lanes, min(columns // lanes + 1, _GPU_CHUNKS // 2))


def build_all(
    field: Field, tree: Octree, requests: Array, threads: int, backend: str, cull: bool = True
) -> list[Chunk]:
    """In the order of the requests. A GPU that fails on the way gives a warning, and the CPU carries on."""
    heights = max(threads, 2) * _HEIGHT_MEGABYTES * math.ceil((tree.cells / 32) ** 2)
    builder = ChunkBuilder(field, Caches(tree.cells, heights, samples=0, meshes=0), cull)
    _ = field.program  # here, where an interrupt can reach a first compile
    groups = [
        GroupBuild(builder, tree, requests[at : at + _JOB_COLUMNS]) for at in range(0, len(requests), _JOB_COLUMNS)
    ]
    jobs = [Job(functools.partial(_built, group), 0, group_build=group) for group in groups]
    helpers = max(min(threads, len(jobs)) - 1, 0)  # this thread is one of them
    workers = Workers()
    workers.submit_all(dict(enumerate(jobs)))
    gpu_worker = None
    try:
        if backend != "cpu":
            gpu_worker = _gpu_worker(workers, backend, field, len(requests), threads)
        chunks = []
        for job in jobs:
            if not workers.is_gpu_only:
                workers.resize(helpers)
            workers.help_until(job)
            if job.error:
                raise job.error
            chunks += job.result or []
    finally:
        for job in jobs:
            job.cancelled = True
        workers.resize(0)
        if gpu_worker:
            gpu_worker.stop()
            gpu_worker.join()
    if gpu_worker and gpu_worker.error:
        if not isinstance(gpu_worker.error, KarstError):
            raise gpu_worker.error
        warnings.warn(gpu_worker.notice, stacklevel=_CALLER)
    return chunks


def mesh_view(
    field: Field, view: LodSettings, viewer: Array, threads: int, backend: str = "cpu", cull: bool = True
) -> list[ChunkMesh]:
    """Nearest first."""
    geometry = OctreeGeometry.of(field.voxel_size, view)
    check_size(geometry, view)
    field.check_reach("The view", viewer, view.view_distance)
    tree = tree_for(geometry, view, viewer)
    columns = tree.columns(viewer, view.view_distance)
    # They are built finest first, as the keys sort, because planning a column asks for the bounds of its children.
    ends = np.floor(np.divide.outer(field.z_bounds, geometry.width(column_place(columns)[0]))).astype(np.int64)
    chunks = build_all(field, tree.for_kernels, np.column_stack([columns, *ends]), threads, backend, cull)
    x, y, levels = (
        np.array([(chunk.task.x, chunk.task.y, chunk.task.level) for chunk in chunks], np.int64).reshape(-1, 3).T
    )
    sizes = geometry.cells << levels
    distances = geometry.distances(column_key(levels, x // sizes, y // sizes), viewer)
    return [chunks[at].mesh for at in np.argsort(distances, kind="stable").tolist()]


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
    columns = column_key(lod, np.array(xs, np.int64)[:, None], np.array(ys, np.int64)).ravel()
    requests = np.column_stack(np.broadcast_arrays(columns, zs.start, zs.stop - 1))
    return [chunk.mesh for chunk in build_all(field, Octree(NO_KEYS, lod, cells), requests, threads, backend)]
