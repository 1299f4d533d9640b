"""From a chunk's samples to its finished mesh."""

import functools
import math
import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..field.biomes import TEMPERATURE, Climate, weigh_biomes
from ..field.units import METRE, VOXEL
from ..jit import inline, kernel
from .regular import mesh_regular, pack_signs, sign_shape
from .tables import tables
from .transition import make_room, mesh_transition

_SNAP_BITS = 12


class Face(NamedTuple):
    """The fine samples of a face that has transition cells."""

    number: int
    samples: Array  # flat, of `face_shape`
    soil: Array  # [x, y] of the same grid


class Frame(NamedTuple):
    """Where a chunk lies."""

    x: int  # its first lattice point
    y: int
    z: int
    stride: int
    cells: int
    mask: int
    voxel_size: float


class Surface(NamedTuple):
    origin: Array
    positions: Array
    normals: Array
    triangles: Array
    climate: Array
    places: Array  # `positions` and `ground` of `weigh_biomes`
    ground: Array


class _Scratch(threading.local):
    """Room for the largest mesh that a chunk can have. Pages that are never touched cost nothing."""

    def __init__(self, cells: int) -> None:
        side, fine = cells + 1, 2 * cells + 1
        vertices = 3 * side**3 + 12 * fine**2
        self.shape = (cells + 3,) * 3
        self.signs = np.empty(sign_shape(self.shape, 1), np.int64)
        self.ids = np.empty(3 * side**3, np.int32)
        self.positions, self.normals = np.empty((2, vertices, 3), np.float32)
        self.corners = np.empty(15 * cells**3 + 6 * 36 * cells**2, np.int32)
        self.soil = np.empty(vertices, np.float32)


_scratch = functools.cache(_Scratch)


@kernel
def _find_soil(soil: Array, corner: tuple[int, int], density: int, positions: Array, found: Array) -> None:
    """The soil's level over vertices, from a grid of `density` samples a cell with an apron of one."""
    for i in range(len(found)):
        x, y = (positions[i, 0] - corner[0]) * density + 1, (positions[i, 1] - corner[1]) * density + 1
        a, b = int(x), int(y)
        # A vertex lies on an edge, so at most one of the two fractions is not 0.
        found[i] = soil[a, b] + (x - a) * (soil[a + 1, b] - soil[a, b]) + (y - b) * (soil[a, b + 1] - soil[a, b])


@inline
def _snapped(metres: float, grid: float) -> float:
    return np.floor(metres * (1 / grid) + 0.5) * grid


@kernel
def _finish(
    frame: Frame,
    grid: float,
    climate: Climate,
    regular: int,
    cell_places: Array,
    normals: Array,
    soil: Array,
    origin: Array,
    positions: Array,
    places: Array,
    ground: Array,
    weights: Array,
) -> None:
    """Turn vertices in cells into metres, and weigh their biomes.

    Metres are snapped to a power-of-two grid that depends on the vertex's own level alone, so
    float32 holds them exactly, from any chunk's origin, whatever the voxel size.
    """
    corner, size = (frame.x, frame.y, frame.z), frame.voxel_size
    for axis in range(3):
        origin[axis] = _snapped(corner[axis] * size, grid * (1 << _SNAP_BITS))
    for i in range(len(positions)):
        place, share = cell_places[i], 1.0 if i < regular else 0.5
        # A vertex may lie up to one step of its edge under the true surface.
        slack = share * frame.stride / 128
        ground[2, i] = (soil[i] / VOXEL - (frame.z + np.float64(place[2]) * frame.stride) - slack) * size
        if frame.mask and i < regular:
            make_room(frame.mask, frame.cells, place, normals[i])
        for axis in range(3):
            metres = _snapped((corner[axis] + np.float64(place[axis]) * frame.stride) * size, grid * share)
            positions[i, axis] = metres - origin[axis]
            if axis < 2:
                places[axis, i] = np.floor(metres * METRE + 0.5)
            else:
                ground[0, i], ground[1, i] = normals[i, 2], metres
    weigh_biomes(climate, places, ground, weights)


def snap_grid(voxel_size: float) -> float:
    """The metres that the finest chunks' vertices are multiples of."""
    return math.ldexp(1, math.ceil(math.log2(voxel_size)) - _SNAP_BITS)


def mesh_chunk(frame: Frame, samples: Array, soil: Array, faces: Iterable[Face], climate: Climate) -> Surface | None:
    """The surface of flat (cells + 3)³ samples, or None where there is none."""
    cells, work = frame.cells, _scratch(frame.cells)
    regular = pack_signs(samples, work.shape, 1, work.signs)[0]
    vertices, count = regular, 0
    outputs = work.ids, work.positions, work.normals, work.corners
    if regular:
        count = mesh_regular(tables(), samples, work.shape, 1, work.signs, *outputs)
        _find_soil(soil, (0, 0), 1, work.positions, work.soil[:regular])
    for face in faces:
        start = vertices
        vertices, count = mesh_transition(tables(), face.number, cells, face.samples, *outputs, start, count)
        corner = cells * (face.number == 1), cells * (face.number == 3)
        _find_soil(face.soil, corner, 2, work.positions[start:], work.soil[start:vertices])
    if not count:
        return None
    surface = Surface(
        origin=np.empty(3),
        positions=np.empty((vertices, 3), np.float32),
        normals=work.normals[:vertices].copy(),
        triangles=work.corners[:count].reshape(-1, 3).copy(),
        climate=np.empty((TEMPERATURE + 1, vertices), np.float32),
        places=np.empty((2, vertices), np.int32),
        ground=np.empty((3, vertices), np.float32),
    )
    grid = snap_grid(frame.voxel_size) * frame.stride
    results = surface.origin, surface.positions, surface.places, surface.ground, surface.climate
    _finish(frame, grid, climate, regular, work.positions, work.normals, work.soil, *results)
    return surface
