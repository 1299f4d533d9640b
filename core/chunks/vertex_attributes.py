"""From a chunk's raw vertices to their normals, sites and final positions.

All but the last step is in integers, so that the GPU can do exactly the same. A vertex's `steps` are
its coordinates in the chunk, in CELL_STEPS.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from ..base.arrays import Array
from ..base.units import ONE, VOXEL
from ..field.height.stage import Scale, to_position
from ..field.material.biomes import DEPTH, NORMAL_Z, POINT_X, SHARE
from ..jit.decorators import inline_llvm, inline_numba, kernel, subroutine
from ..jit.int32 import abs_i32, clamp, div_q24, hypot, i32, int32_math
from ..meshing.transition import CELL_STEPS, make_room
from ..meshing.vertices import EDGE_STEPS

STEEPEST = 1 << 20  # keeps a blend of two slopes inside 32 bits
FAINT_GRADIENT = 1 << 16
_SNAP_BITS = 12
_U = np.uint64


class ChunkCoords(NamedTuple):
    """Where a chunk lies."""

    x: int  # its first lattice point
    y: int
    z: int
    level: int
    cells: int
    mask: int

    @property
    def stride(self) -> int:
        return 1 << self.level


@inline_llvm
def _slope(samples: Array, near: int, far: int, reach: int, t: int, level: int) -> int:
    """Along one axis, blended between the ends of an edge."""
    here = clamp((samples[_U(near + reach)] - samples[_U(near - reach)]) >> level, -STEEPEST, STEEPEST)
    there = clamp((samples[_U(far + reach)] - samples[_U(far - reach)]) >> level, -STEEPEST, STEEPEST)
    return here * (EDGE_STEPS - t) + there * t


@inline_numba
def read_field(
    coords: ChunkCoords,
    face: int,
    samples: Array,
    soil: Array,
    places: Array,
    start: int,
    end: int,
    steps: Array,
    gradients: Array,
    depths: Array,
) -> None:
    """Find the steps, gradient and depth of the vertices that one box of samples made. Face -1 is the chunk's own."""
    fine = int(face >= 0)
    ny = soil.shape[1]
    nz = len(samples) // soil.size
    level = coords.level - fine
    width = coords.cells * CELL_STEPS
    for i in range(start, end):
        for axis in range(3):
            steps[i, axis] = int(places[i, axis] * CELL_STEPS)
        x = ((steps[i, 0] - width * (face == 1)) << fine) + CELL_STEPS
        y = ((steps[i, 1] - width * (face == 3)) << fine) + CELL_STEPS
        z = ((steps[i, 2] - width * (face == 5)) << fine) + CELL_STEPS
        u = int((x & (CELL_STEPS - 1)) > 0)
        v = int((y & (CELL_STEPS - 1)) > 0)
        w = int((z & (CELL_STEPS - 1)) > 0)
        t = ((x | y | z) & (CELL_STEPS - 1)) >> 2
        a = x >> 10
        b = y >> 10
        near = (a * ny + b) * nz + (z >> 10)
        far = near + (u * ny + v) * nz + w
        east = _slope(samples, near, far, ny * nz, t, level)
        north = _slope(samples, near, far, nz, t, level)
        up = _slope(samples, near, far, 1, t, level)
        if (east | north | up) == 0:
            outward = 1 if samples[near] < 0 else -1
            east, north, up = u * outward, v * outward, w * outward
        gradients[0, i] = east
        gradients[1, i] = north
        gradients[2, i] = up
        top = soil[a, b] + (((soil[a + u, b + v] - soil[a, b]) * t) >> 8)
        # A vertex may lie up to one step of its edge under the true surface.
        depths[i] = top - coords.z * VOXEL - (steps[i, 2] << coords.level) - (8 << level)


@int32_math
def _normalise(xs: Array, ys: Array, zs: Array) -> None:
    for i in range(len(xs)):
        x = xs[i]
        y = ys[i]
        z = zs[i]
        shift = i32(12) if (abs_i32(x) | abs_i32(y) | abs_i32(z)) < FAINT_GRADIENT else i32(0)
        x, y, z = x << shift, y << shift, z << shift
        length = hypot(hypot(x, y), z)
        xs[i], ys[i], zs[i] = div_q24(x, length), div_q24(y, length), div_q24(z, length)


@subroutine
def _locate(corner: int, level: int, scale: Scale, steps: Array, axis: int, positions: Array) -> None:
    for i in range(len(positions)):
        fine = steps[i, axis] << level
        within = to_position(fine & (CELL_STEPS - 1), scale) >> 10
        positions[i] = to_position(corner + (fine >> 10), scale) + within


@inline_numba
def find_surface_points(
    coords: ChunkCoords, scale: Scale, regular: int, steps: Array, gradients: Array, normals: Array, surface: Array
) -> None:
    """Move the first `regular` vertices out of the transition cells' way, and fill in normals and sites."""
    count = len(normals)
    xs, ys, zs = gradients[0, :count], gradients[1, :count], gradients[2, :count]
    _normalise(xs, ys, zs)
    for i in range(regular if coords.mask else 0):
        make_room(coords.mask, coords.cells, steps[i], xs[i], ys[i], zs[i])
    for i in range(count):
        for axis in range(3):
            normals[i, axis] = np.float32(gradients[axis, i]) * np.float32(1 / ONE)
        surface[NORMAL_Z, i] = zs[i] // (ONE // SHARE)
        surface[DEPTH, i] = to_position(surface[DEPTH, i], scale) >> 10
    for axis in range(3):
        _locate((coords.x, coords.y, coords.z)[axis], coords.level, scale, steps, axis, surface[POINT_X + axis])


@register_jitable
def snap_grid(voxel_size: float) -> float:
    """The metres that the finest chunks' vertices are multiples of."""
    grid = 2.0**-5
    while grid < voxel_size:
        grid *= 2
    return grid / (1 << _SNAP_BITS)


@inline_llvm
def _snapped(metres: float, grid: float) -> float:
    return np.floor(metres * (1 / grid) + 0.5) * grid


@kernel
def to_metres(
    coords: ChunkCoords, voxel_size: float, regular: int, steps: Array, origin: Array, positions: Array
) -> None:
    """Metres are snapped to a power-of-two grid that depends on the vertex's own level alone.

    So float32 holds them exactly, from any chunk's origin, whatever the voxel size.
    """
    grid = snap_grid(voxel_size) * (1 << coords.level)
    voxels = (1 << coords.level) / CELL_STEPS
    corner = coords.x, coords.y, coords.z
    for axis in range(3):
        origin[axis] = _snapped(corner[axis] * voxel_size, grid * (1 << _SNAP_BITS))
    starts = origin[0], origin[1], origin[2]
    for first, end, own in (0, regular, grid), (regular, len(positions), grid / 2):
        for i in range(first, end):
            for axis in range(3):
                metres = _snapped((corner[axis] + steps[_U(i), axis] * voxels) * voxel_size, own)
                positions[_U(i), axis] = metres - starts[axis]
