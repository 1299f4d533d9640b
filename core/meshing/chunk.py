"""From a chunk's samples to its surface."""

import functools
import threading
import weakref
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..field.biomes import AT_DEPTH, SITE_ROWS
from ..field.field import Field
from .finishing import Frame, find_sites, read_field, snap_grid, to_metres
from .regular import mesh_regular, pack_signs, sign_shape
from .tables import tables
from .transition import mesh_transition

OWN = -1  # in place of a face's number: the chunk's own samples
_scratch_sizes: list[int] = []
_NO_NORMALS = np.zeros((0, 3), np.float32)


class Box(NamedTuple):
    """A chunk's own samples, or the fine ones of a face that has transition cells. Each has an apron of one."""

    face: int
    samples: Array  # flat [x, y, z]
    soil: Array  # [x, y]


class Surface(NamedTuple):
    origin: Array
    positions: Array
    normals: Array
    triangles: Array
    sites: Array


class _Scratch(threading.local):
    """Room for the largest mesh that a chunk can have. Pages that are never touched cost nothing."""

    def __init__(self, cells: int) -> None:
        side, fine = cells + 1, 2 * cells + 1
        vertices = 3 * side**3 + 12 * fine**2
        self.shape = (cells + 3,) * 3
        self.signs = np.empty(sign_shape(self.shape, 1), np.int64)
        self.ids = np.empty(3 * side**3, np.int32)
        self.places, self.steps = np.empty((vertices, 3), np.float32), np.empty((vertices, 3), np.int32)
        self.gradients = np.empty((3, vertices), np.int32)
        self.corners = np.empty(15 * cells**3 + 6 * 36 * cells**2, np.int32)
        for array in vars(self).values():
            if isinstance(array, np.ndarray):
                weakref.finalize(array, _scratch_sizes.remove, array.nbytes)
                _scratch_sizes.append(array.nbytes)


_scratch = functools.cache(_Scratch)


def scratch_bytes() -> int:
    """What all threads have set aside for meshing."""
    return sum(_scratch_sizes)


def mesh_chunk(field: Field, frame: Frame, own: Box, faces: Iterable[Box]) -> Surface | None:
    """None where there is no surface."""
    work = _scratch(frame.cells)
    regular = pack_signs(own.samples, work.shape, 1, work.signs)[0]
    vertices, count, made = regular, 0, [(own, 0, regular)]
    if regular:
        outputs = work.ids, work.places, _NO_NORMALS, work.corners
        count = mesh_regular(tables(), own.samples, work.shape, 1, work.signs, *outputs)
    for box in faces:
        start = vertices
        vertices, count = mesh_transition(
            tables(), box.face, frame.cells, box.samples, work.ids, work.places, work.corners, start, count
        )
        made.append((box, start, vertices))
    if not count:
        return None
    origin, sites = np.empty(3), np.zeros((SITE_ROWS, vertices), np.int32)
    positions, normals = np.empty((2, vertices, 3), np.float32)
    for box, start, end in made:
        read_field(frame, *box, work.places, start, end, work.steps, work.gradients, sites[AT_DEPTH])
    find_sites(frame, field.scale, regular, work.steps, work.gradients, normals, sites)
    to_metres(frame, field.voxel_size, snap_grid(field.voxel_size), regular, work.steps, origin, positions)
    return Surface(origin, positions, normals, work.corners[:count].reshape(-1, 3).copy(), sites)
