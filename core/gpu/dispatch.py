"""The passes that take some leaves through the GPU: heights, then samples and counts, then vertices."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..chunks.cpu_builder import ChunkBuilder
from ..chunks.plan import FACE_COUNT
from ..field.height.stage import ROWS
from ..field.material.stage import PAINT
from ..field.program import MARGIN_ABOVE, MARGIN_BELOW, Stage, is_surveyed, operations_in
from ..jit.records import as_records, as_rows
from ..meshing.regular import sign_shape
from ..meshing.transition_mask import Face
from .batch_kernels import SURFACE_ROWS, VERTEX_WORDS, list_boxes, pack_chunks, select_steps
from .buffers import Buffers
from .records import BOUNDS_BIAS, HEADER_WORDS, WORKGROUP, BoxRecord, DispatchHeader


def _starts(sizes: Array) -> tuple[Array, int]:
    """Where each of some runs starts when they lie end to end, and where the last ends."""
    ends = np.cumsum(sizes, dtype=np.int64)
    return ends - sizes, int(ends[-1])


class Dispatch:
    """For the leaves of some requests, whose tables of columns stay on the GPU until the next dispatch."""

    def __init__(self, buffers: Buffers, builder: ChunkBuilder, requests: int) -> None:
        self._buffers = buffers
        self._builder = builder
        self._code = builder.field.program.code
        self._cells = builder.caches.cells
        self._tables = np.zeros(requests * FACE_COUNT, np.int64)  # where the columns of each grid are
        self._own_rows = math.prod(sign_shape(*[self._cells + 1] * 3))
        self._face_rows = (2 * self._cells + 1) ** 2

    def find_bounds(self, tasks: Array) -> Array:
        """Run the heights under some leaves, and give the table of their bounds."""
        boxes = as_records(list_boxes(tasks), BoxRecord)
        grids, firsts = np.unique(boxes["grid"], return_index=True)
        boxes = boxes[firsts]
        counts = boxes["nx"] * boxes["ny"]
        boxes["table"], words = _starts(ROWS * counts)
        self._tables[grids] = boxes["table"]
        self._buffers.reserve("columns", words)
        self._upload(boxes, self._steps(boxes, Stage.BASE, Stage.HEIGHT))
        totals = self._buffers.run([("run_heights", int(counts.max()), len(boxes))], "totals", 2 * len(boxes))
        bounds = np.zeros((len(self._tables), 2), np.int64)
        bounds[grids, 0] = BOUNDS_BIAS - totals[0::2] - self._code[MARGIN_BELOW]
        bounds[grids, 1] = totals[1::2] - BOUNDS_BIAS + self._code[MARGIN_ABOVE]
        return bounds

    def build(self, tasks: Array, most_words: int) -> Iterator[tuple[list[Array], list[int]]]:
        """Packed meshes and their addresses, in parts of about `most_words`. Counts come back first."""
        boxes = as_records(list_boxes(tasks), BoxRecord)
        steps = self._steps(boxes, Stage.VOLUME, Stage.MATERIAL)
        self._count(boxes, steps)
        firsts = np.append(np.flatnonzero(boxes["face"] == Face.INTERIOR), len(boxes))
        words = np.add.reduceat((VERTEX_WORDS + SURFACE_ROWS) * boxes["vertices"] + boxes["corners"], firsts[:-1])
        parts = _starts(words)[0] // most_words
        cuts = [0, *(np.flatnonzero(np.diff(parts)) + 1).tolist(), len(tasks)]
        for start, end in itertools.pairwise(cuts):
            yield self._write(tasks[start:end], boxes[firsts[start] : firsts[end]], steps)

    def _steps(self, boxes: Array, first: Stage, last: Stage) -> Array:
        with self._builder.scratch() as scratch:
            return select_steps(self._code, int(first), int(last), as_rows(boxes), scratch)

    def _upload(self, boxes: Array, steps: Array, vertices: int = 0, surface: int = 0) -> DispatchHeader:
        rows = as_rows(boxes)
        header = DispatchHeader(self._cells, HEADER_WORDS + rows.size, vertices, surface)
        self._buffers.replace("batch", np.concatenate([header, rows.ravel(), steps.ravel()], dtype=np.int64))
        return header

    def _most_rows(self, boxes: Array) -> int:
        return self._own_rows if (boxes["face"] == Face.INTERIOR).all() else max(self._own_rows, self._face_rows)

    def _count(self, boxes: Array, steps: Array) -> None:
        is_own = boxes["face"] == Face.INTERIOR
        sizes = boxes["nx"] * boxes["ny"] * boxes["nz"]
        boxes["table"] = self._tables[boxes["grid"]]
        boxes["samples"], samples = _starts(sizes)
        boxes["rows"], rows = _starts(np.where(is_own, self._own_rows, self._face_rows))
        boxes["own_rows"] = np.maximum.accumulate(boxes["rows"] * is_own)
        self._buffers.reserve("samples", samples)
        self._buffers.reserve("rows", 4 * rows)
        self._upload(boxes, steps)
        threads = {
            "run_volume": int(sizes.max()),
            "pack_signs": self._own_rows,
            "count_cells": self._most_rows(boxes),
            "scan": WORKGROUP,
        }
        totals = self._buffers.run([(*each, len(boxes)) for each in threads.items()], "totals", 2 * len(boxes))
        boxes["vertices"], boxes["corners"] = totals[0::2], totals[1::2]

    def _write(self, tasks: Array, boxes: Array, steps: Array) -> tuple[list[Array], list[int]]:
        boxes["first_vertex"], vertices = _starts(boxes["vertices"])
        boxes["chunk_vertex"] = np.maximum.accumulate(boxes["first_vertex"] * (boxes["face"] == Face.INTERIOR))
        boxes["first_corner"], corners = _starts(boxes["corners"])
        boxes["first_corner"] += VERTEX_WORDS * vertices
        words = VERTEX_WORDS * vertices + corners
        needs_points = is_surveyed(self._code) or (operations_in(self._code)["kinds"] >> PAINT).any()
        header = self._upload(boxes, steps, vertices, words if needs_points else 0)
        words += SURFACE_ROWS * vertices if needs_points else 0
        threads = {"write_cells": self._most_rows(boxes), "finish": int(boxes["vertices"].max())}
        passes = [(*each, len(boxes)) for each in threads.items()]
        output = self._buffers.run(passes, "output", words) if corners else np.zeros(0, np.int32)
        addresses = np.empty(len(tasks), np.int64)
        with self._builder.scratch() as scratch:
            packed = pack_chunks(self._code, tasks, as_rows(boxes), header, output, addresses, scratch)
        return packed, addresses.tolist()
