"""Building the chunks of a column, and remembering what can be used again."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..field.columns import SOIL
from ..field.edits import BARE
from ..field.field import Columns, Field
from ..field.materials import paint_at
from ..meshing.chunk import Face, Frame, mesh_chunk
from ..meshing.chunk_mesh import ChunkMesh
from ..meshing.neighbours import ANY_FACE, FACE_BITS, bit_of
from ..meshing.transition import face_shape
from .lru import Lru
from .octree import Tree, column_key, column_place

_MEGABYTE = 1 << 20
_AROUND = [(column_key(0, x, y) - column_key(0, 0, 0), bit_of(x, y, 0)) for x in (-1, 0, 1) for y in (-1, 0, 1)]


class Chunk(NamedTuple):
    recipe: Hashable  # equal recipes on the same ground give equal meshes
    mesh: ChunkMesh | None


class Caches:
    """What was built on one ground. Keys hold the stamps of the edits, so no entry goes stale."""

    def __init__(self, samples: int = 96, meshes: int = 160) -> None:
        self.identity = object()  # names the ground without keeping these caches alive
        self.columns: Lru[Columns] = Lru(64 * _MEGABYTE)
        self.samples: Lru[Array] = Lru(samples * _MEGABYTE)
        self.chunks: Lru[Chunk] = Lru(meshes * _MEGABYTE)


def _digest(stamps: Array | None, kinds: int | None = None) -> int:
    return 0 if stamps is None else int(stamps[:, :kinds].sum())


def masks_of(tree: Tree, column: int, leaves: Iterable[int]) -> dict[int, int]:
    masks = dict.fromkeys(leaves, 0)
    for step, bit in _AROUND:
        for z in tree.split_in.get(column + step, ()):
            for leaf, its_bit in (z - 1, bit << 1), (z, bit), (z + 1, bit >> 1):
                if leaf in masks:
                    masks[leaf] |= its_bit
    return masks


class ChunkBuilder:
    def __init__(self, field: Field, cells: int, caches: Caches, cull: bool = True) -> None:
        self.field, self.cells, self.caches, self._cull = field, cells, caches, cull

    def leaves(self, tree: Tree, column: int) -> list[Chunk]:
        return self.chunks(column, masks_of(tree, column, tree.leaves(column, *self.field.span)))

    def chunks(self, column: int, masks: dict[int, int]) -> list[Chunk]:
        """The chunks that have a surface, among those of a column at these z and with these masks."""
        if not masks:
            return []
        level, x, y = column_place(column)
        field, stride, size = self.field, 1 << level, self.cells << level
        x0, y0, x1, y1 = x * size - stride, y * size - stride, (x + 1) * size + stride, (y + 1) * size + stride
        tiles = field.tile_stamps(x0, y0, x1, y1)
        sculpted = field.brick_stamps((x0, y0, min(masks) * size - stride), (x1, y1, (max(masks) + 1) * size + stride))
        columns = self._columns(x0, y0, stride, self.cells + 3, self.cells + 3)
        sides: dict[int, Columns] = {}
        chunks = []
        for z, mask in masks.items():
            bottom, bricks = z * size, None
            if sculpted is not None:
                bricks = field.brick_stamps((x0, y0, bottom - stride), (x1, y1, bottom + size + stride))
            certain = bricks is not None or not self._cull
            crossed = certain or (columns.low <= bottom + size and bottom <= columns.high)
            if not (crossed or mask & ANY_FACE):
                continue
            frame = Frame(x * size, y * size, bottom, stride, self.cells, mask, field.voxel_size)
            faces = [
                face
                for face, bit in enumerate(FACE_BITS)
                if mask & bit and (certain or self._may_cross(frame, face, sides))
            ]
            if crossed or faces:
                recipe = frame, _digest(tiles), _digest(bricks)
                if not (chunk := self.caches.chunks.get(recipe)):
                    chunk = Chunk(recipe, self._mesh(frame, columns, faces, tiles, bricks))
                    self.caches.chunks.put(recipe, chunk, chunk.mesh.nbytes if chunk.mesh else 0)
                if chunk.mesh:
                    chunks.append(chunk)
        return chunks

    def _columns(self, x: int, y: int, stride: int, nx: int, ny: int) -> Columns:
        stamps = self.field.tile_stamps(x, y, x + (nx - 1) * stride, y + (ny - 1) * stride)
        key = x, y, stride, nx, ny, _digest(stamps, BARE)
        if not (columns := self.caches.columns.get(key)):
            columns = self.field.grid_columns(x, y, stride, (nx, ny))
            self.caches.columns.put(key, columns, columns.table.nbytes)
        return columns

    def _face_grid(self, frame: Frame, face: int) -> tuple[Columns, int]:
        """The columns of a face's fine samples, and the z at which they start."""
        fine, corner = frame.stride // 2, [frame.x, frame.y, frame.z]
        corner[face // 2] += face % 2 * frame.cells * frame.stride
        nx, ny, _ = face_shape(face, frame.cells)
        return self._columns(corner[0] - fine, corner[1] - fine, fine, nx, ny), corner[2] - fine

    def _may_cross(self, frame: Frame, face: int, sides: dict[int, Columns]) -> bool:
        """Fine samples can show a surface that the chunk's own do not, so they need their own bounds."""
        size = frame.cells * frame.stride
        if face < 4:
            if face not in sides:
                sides[face] = self._face_grid(frame, face)[0]
            return sides[face].low <= frame.z + size and frame.z <= sides[face].high
        # The columns of the finer chunks above or below cover the face, and are needed anyway.
        fine, plane, side = frame.stride // 2, frame.z + face % 2 * size, frame.cells + 3
        quarters = [
            self._columns(frame.x + i - fine, frame.y + j - fine, fine, side, side)
            for i in (0, size // 2)
            for j in (0, size // 2)
        ]
        return min(each.low for each in quarters) <= plane <= max(each.high for each in quarters)

    def _sampled(self, columns: Columns, bottom: int, stride: int, depth: int, bricks: Array | None) -> Array:
        samples = np.empty((columns.table.shape[1], depth), np.int32)
        self.field.fill(columns, np.array([bottom]), stride, samples, bricks)
        return samples.reshape(-1)

    def _mesh(
        self, frame: Frame, columns: Columns, numbers: list[int], tiles: Array | None, bricks: Array | None
    ) -> ChunkMesh | None:
        side, key = frame.cells + 3, (frame[:4], _digest(tiles, BARE), _digest(bricks, BARE))
        if (samples := self.caches.samples.get(key)) is None:
            samples = self._sampled(columns, frame.z - frame.stride, frame.stride, side, bricks)
            if frame.stride > 1:  # the finest chunks never have a mask to change
                self.caches.samples.put(key, samples, samples.nbytes)
        faces = []
        for number in numbers:
            (fine, bottom), (nx, ny, nz) = self._face_grid(frame, number), face_shape(number, frame.cells)
            fine_samples = self._sampled(fine, bottom, frame.stride // 2, nz, bricks)
            faces.append(Face(number, fine_samples, fine.table[SOIL].reshape(nx, ny)))
        surface = mesh_chunk(frame, samples, columns.table[SOIL].reshape(side, side), faces, self.field.climate)
        if surface is None:
            return None
        paint = paint_at(self.field.edits, surface.places, surface.ground, tiles, bricks)
        return ChunkMesh(*surface[:4], frame.stride.bit_length() - 1, surface.climate, paint)
