"""From a chunk's samples to its surface."""

import functools
import threading
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..field.height.stage import Scale
from ..field.material.biomes import (
    CLIMATE_ROWS,
    DEPTH,
    POINT_FLOW,
    POINT_ROWS,
    POINT_SEDIMENT,
    BiomeParams,
    weigh_biomes,
)
from ..field.snapshot import Field
from ..jit.decorators import kernel
from ..meshing.regular import mesh_regular, pack_signs, sign_shape
from ..meshing.tables import Tables, tables
from ..meshing.transition import mesh_transition
from .vertex_attributes import ChunkCoords, find_surface_points, read_field, to_metres

OWN = -1  # in place of a face's number: the chunk's own samples
_scratch_sizes: list[int] = []


class SampleGrid(NamedTuple):
    """A chunk's own samples, or the fine ones of a face that has transition cells. Each has an apron of one."""

    face: int
    samples: Array  # flat [x, y, z]
    soil: Array  # [x, y]


class Surface(NamedTuple):
    origin: Array
    positions: Array
    normals: Array
    triangles: Array
    climate: Array  # as if nothing had been eroded
    surface: Array  # good until this thread's next chunk


class _Work(NamedTuple):
    """Room for the largest mesh that a chunk can have. Pages that are never touched cost nothing."""

    signs: Array
    ids: Array
    fine_ids: Array
    places: Array
    corners: Array
    steps: Array
    gradients: Array
    depths: Array
    surface: Array


class _Scratch(threading.local):
    def __init__(self, cells: int) -> None:
        side = cells + 1
        vertices = 3 * side**3 + 12 * (2 * cells + 1) ** 2
        self.work = _Work(
            signs=np.empty(sign_shape((side,) * 3, 0), np.int64),
            ids=np.empty(3 * side**3, np.int32),
            fine_ids=np.empty((2 * cells + 1, 2 * cells + 1, 2), np.int32),
            places=np.empty((vertices, 3), np.float32),
            corners=np.empty(15 * cells**3 + 6 * 36 * cells**2, np.int32),
            steps=np.empty((vertices, 3), np.int32),
            gradients=np.empty((3, vertices), np.int32),
            depths=np.empty(vertices, np.int32),
            surface=np.empty(POINT_ROWS * vertices, np.int32),
        )
        _scratch_sizes.append(size := sum(array.nbytes for array in self.work))
        weakref.finalize(self.work.signs, _scratch_sizes.remove, size)


_scratch = functools.cache(_Scratch)


def scratch_bytes() -> int:
    """What all threads have set aside for meshing."""
    return sum(_scratch_sizes)


@kernel
def _mesh_box(
    cases: Tables, coords: ChunkCoords, face: int, samples: Array, soil: Array, work: _Work, start: int, count: int
) -> tuple[int, int]:
    """Add a box's cells after `start` vertices and `count` corners, and return the new totals."""
    if face < 0:
        shape = (coords.cells + 3, coords.cells + 3, coords.cells + 3)
        apron: Any = np.int64(1)  # a literal would be compiled a second time
        end = pack_signs(samples, shape, apron, work.signs)[0]
        if end:
            outputs = work.ids, work.places, work.places[:0], work.corners
            count = mesh_regular(cases, samples, shape, apron, work.signs, *outputs)
    else:
        end, count = mesh_transition(
            cases, face, coords.cells, samples, work.ids, work.fine_ids, work.places, work.corners, start, count
        )
    read_field(coords, face, samples, soil, work.places, start, end, work.steps, work.gradients, work.depths)
    return end, count


@kernel
def _finish(
    coords: ChunkCoords, scale: Scale, climate: BiomeParams, size: float, regular: int, work: _Work, surface: Surface
) -> None:
    points, corners = surface.surface, surface.triangles
    for i in range(points.shape[1]):
        points[DEPTH, i] = work.depths[i]
        points[POINT_FLOW, i] = 0
        points[POINT_SEDIMENT, i] = 0
    for i in range(len(corners)):
        for side in range(3):
            corners[i, side] = work.corners[3 * i + side]
    find_surface_points(coords, scale, regular, work.steps, work.gradients, surface.normals, points)
    to_metres(coords, size, regular, work.steps, surface.origin, surface.positions)
    weigh_biomes(climate, points, surface.climate)


def mesh_chunk(field: Field, coords: ChunkCoords, own: SampleGrid, faces: Iterable[SampleGrid]) -> Surface | None:
    """None where there is no surface. Few, long kernel calls keep threads from queueing for the GIL."""
    work = _scratch(coords.cells).work
    cases = tables()
    regular, count = _mesh_box(cases, coords, *own, work, 0, 0)
    vertices = regular
    for box in faces:
        vertices, count = _mesh_box(cases, coords, *box, work, vertices, count)
    if not count:
        return None
    surface = Surface(
        np.empty(3),
        np.empty((vertices, 3), np.float32),
        np.empty((vertices, 3), np.float32),
        np.empty((count // 3, 3), np.int32),
        np.empty((CLIMATE_ROWS, vertices), np.float32),
        work.surface[: POINT_ROWS * vertices].reshape(POINT_ROWS, vertices),
    )
    _finish(coords, field.scale, field.climate, field.voxel_size, regular, work, surface)
    return surface
