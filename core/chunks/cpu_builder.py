"""Building the chunks of a column on the CPU, and remembering what can be used again."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.lru import Lru
from ..field.edits.edits import BARE
from ..field.height.stage import SOIL
from ..field.material.biomes import weigh_biomes
from ..field.material.paint import paint_at, read_erosion
from ..field.snapshot import NO_STAMPS, Columns, Field, Stamps
from ..meshing.chunk_mesh import ChunkMesh
from .extract import OWN, Box, mesh_chunk
from .keys import column_key, column_place
from .plan import Grid, Order, grid_of, orders_of, run_of
from .vertex_attributes import Frame

Request = tuple[int, dict[int, int]]  # a column, and the masks of its chunks by z
_MEGABYTE = 1 << 20


class Chunk(NamedTuple):
    frame: Frame
    recipe: Hashable
    mesh: ChunkMesh | None


class Caches:
    """What was built on one ground. Keys hold the stamps of the edits, so no entry goes stale."""

    def __init__(self, samples: int = 32, meshes: int = 160) -> None:
        self.identity = object()  # names the ground without keeping these caches alive
        self.columns: Lru[Columns] = Lru(32 * _MEGABYTE)
        self.samples: Lru[Array] = Lru(samples * _MEGABYTE)
        self.chunks: Lru[Chunk] = Lru(meshes * _MEGABYTE)


class ChunkBuilder:
    def __init__(self, field: Field, cells: int, caches: Caches) -> None:
        self.field, self.cells, self.caches = field, cells, caches

    def chunks(self, column: int, masks: dict[int, int]) -> list[Chunk]:
        """The chunks that have a surface, among those of a column at these z and with these masks."""
        chunks = [
            self.caches.chunks.get(order.recipe) or self.keep(order, self._mesh(column, order))
            for order in orders_of(self.field, self.cells, column, masks, self.bounds)
        ]
        return [chunk for chunk in chunks if chunk.mesh]

    def keep(self, order: Order, mesh: ChunkMesh | None) -> Chunk:
        chunk = Chunk(order.frame, order.recipe, mesh)
        self.caches.chunks.put(order.recipe, chunk, mesh.nbytes if mesh else 0)
        return chunk

    def bounds(self, column: int, face: int) -> tuple[int, int]:
        if face < 4:
            return self.columns(grid_of(column, self.cells, face))[1:]
        # The columns of the finer chunks above or below cover the face, and are needed anyway.
        level, x, y = column_place(column)
        quarters = [self.bounds(column_key(level - 1, 2 * x + i, 2 * y + j), OWN) for i in (0, 1) for j in (0, 1)]
        return min(low for low, _ in quarters), max(high for _, high in quarters)

    def columns(self, grid: Grid) -> Columns:
        key = grid, self.field.height_digest(*grid.corners)
        if not (columns := self.caches.columns.get(key)):
            columns = self.field.grid_columns(grid.x, grid.y, grid.stride, (grid.nx, grid.ny))
            self.caches.columns.put(key, columns, columns.table.nbytes)
        return columns

    def sampled(self, columns: Columns, bottom: int, stride: int, depth: int, stamps: Stamps) -> Array:
        """Flat [x, y, z]."""
        samples = np.empty((columns.table.shape[1], depth), np.int32)
        self.field.fill(columns, np.array([bottom], np.int64), stride, samples, stamps)
        return samples.reshape(-1)

    def _box(self, column: int, order: Order, face: int) -> Box:
        frame, grid = order.frame, grid_of(column, self.cells, face)
        columns, (bottom, depth) = self.columns(grid), run_of(frame, face)
        # Only the samples of a chunk whose mask can change are used again.
        reusable = face == OWN and frame.level and self.caches.samples.capacity
        key = (frame[:4], self.field.digest(order.stamps, BARE)) if reusable else None
        if key is None or (samples := self.caches.samples.get(key)) is None:
            samples = self.sampled(columns, bottom, grid.stride, depth, order.stamps)
            if key:
                self.caches.samples.put(key, samples, samples.nbytes)
        return Box(face, samples, columns.table[SOIL].reshape(grid.nx, grid.ny))

    def _mesh(self, column: int, order: Order) -> ChunkMesh | None:
        field, (own, *faces) = self.field, (self._box(column, order, face) for face in (OWN, *order.faces))
        if (surface := mesh_chunk(field, order.frame, own, faces)) is None:
            return None
        sites, stamps, paint = surface.sites, order.stamps, {}
        if stamps is not NO_STAMPS:
            paint = paint_at(field.edits, sites, stamps)
            if read_erosion(field.edits, sites, stamps.tiles):
                weigh_biomes(field.climate, sites, surface.climate)
        return ChunkMesh(*surface[:4], order.frame.level, surface.climate, paint)
