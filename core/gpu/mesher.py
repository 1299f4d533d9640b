"""Building columns of chunks on the GPU, with the same results as `ChunkBuilder`."""

import numpy as np

from ..base.arrays import Array
from ..chunks.cpu_builder import Chunk, ChunkBuilder, with_surface
from ..chunks.leaves import REQUEST, Octree, list_leaves
from ..chunks.plan import choose_chunks
from ..field.height.stage import ROWS
from ..field.snapshot import Field
from ..settings.streaming import GpuSettings
from .buffers import Buffers
from .device import open_device
from .dispatch import Dispatch
from .resident_data import ResidentData

_HYBRID_SECONDS = 0.06
_SHARE = 12  # of the memory limit, at most, for each of the samples, the columns and the output


class GpuMesher:
    """For one thread at a time. After any failure it must be closed."""

    def __init__(self, use: GpuSettings) -> None:
        self.use = use
        self.device = open_device(use.software_gpu)
        self.last_seconds = 0.0
        self.buffers = Buffers(self.device, use.gpu_memory * 2**20)
        self.pool = ResidentData(self.buffers)
        self._words = min(use.gpu_memory * 2**20 // _SHARE, self.device.largest_buffer // 2) // 4
        self._field: Field | None = None

    def batch_size(self, use: GpuSettings, wanted: int | None) -> int:
        """How many columns to take at once. In a hybrid, a slow GPU must not sit on work that threads could do."""
        most = wanted or use.gpu_jobs
        fair = max(round(_HYBRID_SECONDS / max(self.device.column_seconds, 1e-6)), 4)
        return min(most, fair) if use.backend == "hybrid" else most

    def close(self) -> None:
        self.buffers.close()

    def chunks(self, builder: ChunkBuilder, tree: Octree, requests: Array) -> list[list[Chunk]]:
        """For each request, its chunks that have a surface."""
        if builder.field is not self._field:
            self.pool.hold(builder.field)
            self._field = builder.field
        waited = self.buffers.seconds
        side, fine = tree.cells + 3, 2 * tree.cells + 3
        step = self._at_once(ROWS * (side * side + 4 * 3 * fine + fine * fine))
        results = []
        for start in range(0, len(requests), step):
            results += self._some_chunks(builder, tree, requests[start : start + step])
        self.last_seconds = self.buffers.seconds - waited
        self.device.column_seconds = self.last_seconds / max(len(requests), 1)
        return results

    def _at_once(self, words_each: int) -> int:
        return max(min(self.use.gpu_jobs, self._words // words_each), 1)

    def _some_chunks(self, builder: ChunkBuilder, tree: Octree, requests: Array) -> list[list[Chunk]]:
        results: list[list[Chunk]] = [[] for _ in requests]
        tasks = list_leaves(tree, requests)
        if not len(tasks):
            return results
        dispatch = Dispatch(self.buffers, builder, len(requests))
        bounds = dispatch.find_bounds(tasks)
        with builder.scratch() as scratch:
            tasks = tasks[: choose_chunks(builder.field.program.code, tasks, bounds, scratch)]
        chunks = builder.chunks_for(tasks)
        missing = np.flatnonzero([not chunk.address for chunk in chunks])
        step = self._at_once((tree.cells + 3) ** 3)
        for start in range(0, len(missing), step):
            part = missing[start : start + step]
            unbuilt = [chunks[at] for at in part.tolist()]
            for packed, addresses in dispatch.build(tasks[part], self._words):
                builder.keep(unbuilt[: len(packed)], packed, addresses)
                del unbuilt[: len(packed)]
        for request, chunk in zip(tasks[:, REQUEST].tolist(), chunks, strict=True):
            results[request].append(chunk)
        return list(map(with_surface, results))
