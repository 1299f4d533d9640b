"""Building columns of chunks on the GPU, with the same results as `ChunkBuilder`."""

from collections.abc import Sequence

import numpy as np

from ..base.units import MAX_HEIGHT_VOXELS
from ..chunks.cpu_builder import Chunk, ChunkBuilder, Request
from ..chunks.extract import OWN
from ..chunks.plan import Grid, grid_of, tasks_of
from ..field.edits.surface_tiles import ADD, FADE
from ..field.height.stage import ROWS
from ..field.snapshot import Field
from ..meshing.transition_mask import FACE_BITS
from ..settings.streaming import GpuSettings
from .buffers import Buffers
from .device import gpu_failures, open_device
from .dispatch import Boxes, Placed
from .resident_edits import ResidentEdits
from .shader_source import DispatchHeader, world_buffer

_HYBRID_SECONDS = 0.06
_SHARE = 12  # of the memory limit, at most, for each of the samples, the columns and the output


class GpuMesher:
    """For one thread at a time. After any failure it must be closed."""

    def __init__(self, use: GpuSettings) -> None:
        self.use = use
        self.device = open_device(use.software_gpu)
        self._words = min(use.gpu_memory * 2**20 // _SHARE, self.device.largest_buffer // 2) // 4
        self.last_seconds = 0.0
        self._field: Field | None = None
        with gpu_failures(self.device):
            self.buffers = Buffers(self.device, use.gpu_memory * 2**20)
        self.pool = ResidentEdits(self.buffers)

    def batch_size(self, backend: str) -> int:
        """How many columns to take at once. In a hybrid, a slow GPU must not sit on work that threads could do."""
        fair = max(round(_HYBRID_SECONDS / max(self.device.column_seconds, 1e-6)), 4)
        return min(self.use.gpu_jobs, fair) if backend == "hybrid" else self.use.gpu_jobs

    def close(self) -> None:
        self.buffers.close()

    def chunks(self, builder: ChunkBuilder, requests: Sequence[Request]) -> list[list[Chunk]]:
        """For each request, its chunks that have a surface."""
        with gpu_failures(self.device):
            if builder.field is not self._field:
                self.buffers.replace("world", world_buffer(builder.field, *self.pool.hold(builder.field.edits)))
                self._field = builder.field
            results = list[list[Chunk]]()
            waited = self.buffers.seconds
            while len(results) < len(requests):
                results += self._some_chunks(builder, requests[len(results) :])
            self.last_seconds = self.buffers.seconds - waited
            self.device.column_seconds = self.last_seconds / max(len(requests), 1)
            return results

    def _some_chunks(self, builder: ChunkBuilder, requests: Sequence[Request]) -> list[list[Chunk]]:
        """Those of as many requests as there is room for the columns of."""
        tables: dict[Grid, int] = {}
        placings: dict[int, dict[int, tuple[Grid, int]]] = {}
        words = taken = 0
        for column, masks in requests:
            finer = 0
            taken = taken + 1
            for mask in masks.values():
                finer |= mask
            for face in (OWN, *(face for face, bit in enumerate(FACE_BITS) if finer & bit)) if masks else ():
                if (grid := grid_of(column, builder.cells, face)) not in tables:
                    tables[grid], words = words, words + ROWS * grid.nx * grid.ny
                placings.setdefault(column, {})[face] = grid, tables[grid]
            if words > self._words or taken == self.use.gpu_jobs:
                break
        self.buffers.reserve("columns", words)
        bounds = self._evaluate_heights(builder, tables)
        field, cells = builder.field, builder.cells
        tasks = [
            tasks_of(field, cells, column, masks, lambda column, face: bounds[placings[column][face][0]])
            for column, masks in requests[:taken]
        ]
        chunks = {task.cache_key: builder.caches.chunks.get(task.cache_key) for each in tasks for task in each}
        placed = [
            Placed(task, placings[column])
            for (column, _), each in zip(requests, tasks, strict=False)
            for task in each
            if not chunks[task.cache_key]
        ]
        step = max(min(self.use.gpu_jobs, self._words // (cells + 3) ** 3), 1)
        for start in range(0, len(placed), step):
            part = placed[start : start + step]
            for (task, _), mesh in zip(part, Boxes(self.buffers, builder, part).meshes(self._words), strict=True):
                chunks[task.cache_key] = builder.keep(task, mesh)
        return [[chunk for task in each if (chunk := chunks[task.cache_key]) and chunk.mesh] for each in tasks]

    def _evaluate_heights(self, builder: ChunkBuilder, tables: dict[Grid, int]) -> dict[Grid, tuple[int, int]]:
        """Fill in the tables of columns, and find their bounds. Heightmaps and shapes have no twin, so are uploaded."""
        field = builder.field
        bounds = {}
        own = {}
        for grid, table in tables.items():
            if field.landscape.elevation or (field.edits.shapes and field.has_projected_shapes(*grid.corners)):
                columns = builder.columns(grid)
                self.buffers.write("columns", table, columns.table)
                bounds[grid] = columns.low, columns.high
            else:
                hashes = field.tile_hashes(*grid.corners) if field.edits.tiles else None
                sheets = [] if hashes is None else np.flatnonzero(hashes[:, [ADD, FADE]].any(axis=1)).tolist()
                own[grid] = *grid, table, sum(1 << sheet for sheet in sheets)
        if own:
            self.buffers.replace("batch", np.append(DispatchHeader(), list(own.values())).astype(np.int32))
            threads = max(grid.nx * grid.ny for grid in own)
            with self.buffers.run([("survey", threads, len(own))], "totals", 2 * len(own)) as totals:
                ends = (totals.reshape(-1, 2) - 2 * MAX_HEIGHT_VOXELS).tolist()
            bounds |= {grid: field.widened(-low, high) for grid, (low, high) in zip(own, ends, strict=True)}
        return bounds
