"""Sampling and meshing one batch of chunks whose columns are on the GPU."""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..chunks.cpu_builder import ChunkBuilder
from ..chunks.extract import OWN
from ..chunks.plan import ChunkTask, Grid, run_of
from ..chunks.vertex_attributes import to_metres
from ..field.edits.shape_stack import ShapeStage
from ..field.edits.surface_tiles import FLOW, SEDIMENT
from ..field.edits.voxel_bricks import FILL, brick_rate, brick_scale
from ..field.material.biomes import CLIMATE_ROWS, DEPTH
from ..field.material.paint import PaintChannel, paint_at, painted_channels
from ..field.snapshot import NO_EDITS, EditHashes
from ..meshing.chunk_mesh import ChunkMesh
from ..meshing.regular import sign_shape
from ..sparse.block_map import KINDS_PER_SHEET
from .buffers import Buffers
from .shader_source import WORKGROUP, BoxRecord, CoverRecord, DispatchHeader

_VERTEX_WORDS = 6 + CLIMATE_ROWS
_SITE_WORDS = DEPTH + 1
_COUNTED = BoxRecord._fields.index("vertices")
_MOST_RECORDS = 65_535  # that one dispatch may have


class Placed(NamedTuple):
    """An order, and for each face its grid and where that grid's table is."""

    task: ChunkTask
    grids: Mapping[int, tuple[Grid, int]]


class Boxes:
    def __init__(self, buffers: Buffers, builder: ChunkBuilder, placed: list[Placed]) -> None:
        self._buffers = buffers
        self._builder = builder
        self._field = builder.field
        self._tasks = [each.task for each in placed]
        self._lists: list[int] = []
        self._firsts = [0]  # each chunk's first box
        own_rows = int(np.prod(sign_shape((builder.cells + 1,) * 3, 0)))
        face_rows = (2 * builder.cells + 1) ** 2
        records = []
        uploads = []
        samples = 0
        rows = 0
        for task, grids in placed:
            coords, hashes, first_rows = task.coords, task.hashes, rows
            lists = self._list_channels(hashes)
            foreign = bool(hashes.shapes and self._field.edits.shapes.at(ShapeStage.VOLUME, hashes.shapes))
            for face in OWN, *task.faces:
                grid, table = grids[face]
                bottom, depth = run_of(coords, face)
                sampled = table, grid.nx, grid.ny, depth, bottom, grid.stride, samples, foreign
                records.append((*coords[:4], coords.mask, face, *sampled, rows, first_rows, *lists, 0, 0, 0, 0))
                if foreign:
                    uploads.append(
                        (samples, builder.sampled(builder.columns(grid), bottom, grid.stride, depth, hashes))
                    )
                samples = samples + grid.nx * grid.ny * depth
                rows = rows + (own_rows if face == OWN else face_rows)
            self._firsts.append(len(records))
        self._records = np.array(records, np.int32)
        self._most_rows = max(own_rows, face_rows * (len(records) > len(placed)))
        buffers.reserve("samples", samples)
        buffers.reserve("rows", 4 * rows)
        for at, values in uploads:
            buffers.write("samples", at, values)

    def meshes(self, most_words: int) -> Iterator[ChunkMesh | None]:
        """Counts come back first, and then just that much, in parts of about `most_words`."""
        count = len(self._records)
        side = self._builder.cells + 3
        self._upload(DispatchHeader(), self._records)
        passes = [
            ("fill", side**3),
            ("pack_signs", self._most_rows),
            ("count_cells", self._most_rows),
            ("scan", WORKGROUP),
        ]
        with self._buffers.run([(*each, count) for each in passes], "totals", 2 * count) as totals:
            counts = totals.reshape(-1, 2).astype(np.int64)
        channels = [[] if task.hashes is NO_EDITS else painted_channels(task.hashes) for task in self._tasks]
        start = words = covers = 0
        for number, (vertices, corners) in enumerate(np.add.reduceat(counts, self._firsts[:-1]).tolist()):
            words += vertices * (_VERTEX_WORDS + _SITE_WORDS + len(channels[number])) + corners
            covers += len(channels[number])
            if words > most_words or covers > _MOST_RECORDS // 2 or number + 1 == len(self._tasks):
                yield from self._written(start, number + 1, counts, channels)
                start = number + 1
                words = 0
                covers = 0

    def _list_channels(self, hashes: EditHashes) -> tuple[int, int, int]:
        lists = self._lists
        start = len(self._lists)
        if hashes.bricks is not None:
            ratios = self._field.brick_ratios()
            for sheet, kind in np.argwhere(hashes.bricks[:, : FILL + 1]).tolist():
                halves = np.array([ratios[sheet]], np.int64).view(np.int32).tolist()
                lists += sheet * KINDS_PER_SHEET + kind, brick_scale(ratios[sheet]), *halves
        middle = len(lists)
        if hashes.tiles is not None:
            eroded = np.argwhere(hashes.tiles[:, FLOW : SEDIMENT + 1]).tolist()
            lists += (sheet * KINDS_PER_SHEET + FLOW + kind for sheet, kind in eroded)
        return start, middle, len(lists)

    def _upload(self, head: DispatchHeader, records: Array, covers: list[CoverRecord] | None = None) -> None:
        head = head._replace(
            cells=self._builder.cells, records=len(self._lists), covers=len(self._lists) + records.size
        )
        parts = head, self._lists, records, covers or []
        self._buffers.replace("batch", np.concatenate([np.asarray(part, np.int32).reshape(-1) for part in parts]))

    def _written(
        self, start: int, end: int, counts: Array, channels: list[list[PaintChannel]]
    ) -> list[ChunkMesh | None]:
        boxes = slice(self._firsts[start], self._firsts[end])
        tasks = self._tasks[start:end]
        records = self._records[boxes]
        counts = counts[boxes]
        firsts = np.subtract(self._firsts[start : end + 1], boxes.start)
        offsets = np.concatenate([[[0, 0]], np.cumsum(counts, axis=0, dtype=np.int64)])
        vertices, corners = offsets[-1].tolist()
        spans = offsets[firsts].tolist()
        if not corners:
            return [None] * len(tasks)
        chunk_vertices = np.repeat(offsets[firsts[:-1], 0], np.diff(firsts))
        corners_at = _VERTEX_WORDS * vertices
        records[:, _COUNTED:] = np.column_stack(
            [counts[:, 0], offsets[:-1, 0], chunk_vertices, corners_at + offsets[:-1, 1]]
        )
        painted = any(channels[start:end]) or any(task.hashes.shapes for task in tasks)
        surface_at = corners_at + corners
        words = surface_at + painted * _SITE_WORDS * vertices
        covers = []
        values_at = {}
        for number, ((first, _), (last, _)) in enumerate(itertools.pairwise(spans)):
            for channel in channels[start + number]:
                rate = brick_rate(self._field.edits.brick_sizes[channel.sheet]) if channel.in_bricks else 0
                covers.append(
                    CoverRecord(channel.sheet * KINDS_PER_SHEET + channel.kind, rate, first, last - first, words)
                )
                values_at[number, channel], words = words, words + last - first
        self._upload(DispatchHeader(vertices=vertices, surface=surface_at * painted), records, covers)
        passes = (
            ("write_cells", self._most_rows, len(records)),
            ("finish", int(counts[:, 0].max()), len(records)),
            ("read_paint", max((cover.vertices for cover in covers), default=0), len(covers)),
        )
        with self._buffers.run(passes, "output", words) as lent:
            data = lent.copy()
        steps = data[: 3 * vertices].reshape(-1, 3)
        floats = data[:corners_at].view(np.float32)
        positions, normals = floats[: 6 * vertices].reshape(2, -1, 3)
        climate = floats[6 * vertices :].reshape(CLIMATE_ROWS, -1)
        triangles = data[corners_at:surface_at].reshape(-1, 3)
        surface = data[surface_at:][: _SITE_WORDS * vertices].reshape(_SITE_WORDS, -1)
        size = self._field.voxel_size
        meshes: list[ChunkMesh | None] = []
        for number, (task, regular) in enumerate(zip(tasks, counts[firsts[:-1], 0].tolist(), strict=True)):
            (first, first_corner), (last, last_corner) = spans[number : number + 2]
            if first_corner == last_corner:
                meshes.append(None)
                continue
            own = slice(first, last)
            origin = np.empty(3)
            paint = {}
            to_metres(task.coords, size, regular, steps[own], origin, positions[own])  # in place
            if painted and task.hashes is not NO_EDITS:
                stored = {each: data[values_at[number, each] :][: last - first] for each in channels[start + number]}
                paint = paint_at(self._field.edits, surface[:, own].copy(), task.hashes, stored.__getitem__)
            arrays = [positions[own], normals[own], triangles[first_corner // 3 : last_corner // 3], climate[:, own]]
            if self._builder.caches.chunks.capacity:  # one that is kept must not keep its whole batch alive
                arrays = [array.copy() for array in arrays]
            meshes.append(ChunkMesh(origin, arrays[0], arrays[1], arrays[2], task.coords.level, arrays[3], paint))
        return meshes
