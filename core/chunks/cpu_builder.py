"""Building the chunks of a column on the CPU, and remembering what can be used again."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.lru import Lru
from ..field.edits.edits import BARE
from ..field.height.stage import SOIL_TOP
from ..field.material.biomes import weigh_biomes
from ..field.material.paint import paint_at, read_erosion
from ..field.snapshot import NO_EDITS, EditHashes, Field, HeightSamples
from ..meshing.chunk_mesh import ChunkMesh
from .extract import OWN, SampleGrid, mesh_chunk
from .keys import column_key, column_place
from .plan import ChunkTask, Grid, grid_of, run_of, tasks_of
from .vertex_attributes import ChunkCoords

Request = tuple[int, dict[int, int]]  # a column, and the masks of its chunks by z
_MEGABYTE = 1 << 20


class Chunk(NamedTuple):
    coords: ChunkCoords
    cache_key: Hashable
    mesh: ChunkMesh | None


class Caches:
    """What was built on one ground. Keys hold the hashes of the edits, so no entry goes stale."""

    def __init__(self, samples: int = 32, meshes: int = 160) -> None:
        self.identity = object()  # names the ground without keeping these caches alive
        self.columns: Lru[HeightSamples] = Lru(32 * _MEGABYTE)
        self.samples: Lru[Array] = Lru(samples * _MEGABYTE)
        self.chunks: Lru[Chunk] = Lru(meshes * _MEGABYTE)


class ChunkBuilder:
    def __init__(self, field: Field, cells: int, caches: Caches) -> None:
        self.field, self.cells, self.caches = field, cells, caches

    def chunks(self, column: int, masks: dict[int, int]) -> list[Chunk]:
        """The chunks that have a surface, among those of a column at these z and with these masks."""
        chunks = [
            self.caches.chunks.get(task.cache_key) or self.keep(task, self._mesh(column, task))
            for task in tasks_of(self.field, self.cells, column, masks, self.bounds)
        ]
        return [chunk for chunk in chunks if chunk.mesh]

    def keep(self, task: ChunkTask, mesh: ChunkMesh | None) -> Chunk:
        chunk = Chunk(task.coords, task.cache_key, mesh)
        self.caches.chunks.put(task.cache_key, chunk, mesh.nbytes if mesh else 0)
        return chunk

    def bounds(self, column: int, face: int) -> tuple[int, int]:
        if face < 4:
            return self.columns(grid_of(column, self.cells, face))[1:]
        # The columns of the finer chunks above or below cover the face, and are needed anyway.
        level, x, y = column_place(column)
        quarters = [self.bounds(column_key(level - 1, 2 * x + i, 2 * y + j), OWN) for i in (0, 1) for j in (0, 1)]
        return min(low for low, _ in quarters), max(high for _, high in quarters)

    def columns(self, grid: Grid) -> HeightSamples:
        key = grid, self.field.height_hash(*grid.corners)
        if not (columns := self.caches.columns.get(key)):
            columns = self.field.grid_columns(grid.x, grid.y, grid.stride, (grid.nx, grid.ny))
            self.caches.columns.put(key, columns, columns.table.nbytes)
        return columns

    def sampled(self, columns: HeightSamples, bottom: int, stride: int, depth: int, hashes: EditHashes) -> Array:
        """Flat [x, y, z]."""
        samples = np.empty((columns.table.shape[1], depth), np.int32)
        self.field.sample_volume(columns, np.array([bottom], np.int64), stride, samples, hashes)
        return samples.reshape(-1)

    def _box(self, column: int, task: ChunkTask, face: int) -> SampleGrid:
        coords = task.coords
        grid = grid_of(column, self.cells, face)
        columns = self.columns(grid)
        bottom, depth = run_of(coords, face)
        # Only the samples of a chunk whose mask can change are used again.
        reusable = face == OWN and coords.level and self.caches.samples.capacity
        key = (coords[:4], self.field.content_hash(task.hashes, BARE)) if reusable else None
        if key is None or (samples := self.caches.samples.get(key)) is None:
            samples = self.sampled(columns, bottom, grid.stride, depth, task.hashes)
            if key:
                self.caches.samples.put(key, samples, samples.nbytes)
        return SampleGrid(face, samples, columns.table[SOIL_TOP].reshape(grid.nx, grid.ny))

    def _mesh(self, column: int, task: ChunkTask) -> ChunkMesh | None:
        field = self.field
        own, *faces = (self._box(column, task, face) for face in (OWN, *task.faces))
        if (surface := mesh_chunk(field, task.coords, own, faces)) is None:
            return None
        points = surface.surface
        hashes = task.hashes
        paint = {}
        if hashes is not NO_EDITS:
            paint = paint_at(field.edits, points, hashes)
            if read_erosion(field.edits, points, hashes.tiles):
                weigh_biomes(field.climate, points, surface.climate)
        return ChunkMesh(*surface[:4], task.coords.level, surface.climate, paint)
