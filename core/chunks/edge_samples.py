"""What the samples around each vertex's edge say: its steps, its gradient and its depth.

Vertices are done a block at a time: first the scattered reads, and then the arithmetic, in loops that vectorise.
"""

import numpy as np

from ..base.units import VOXEL
from ..jit.annotations import IntRows, Ints
from ..jit.decorators import inline, routine
from ..jit.int32 import clamp, i32, int32_math
from ..jit.memory import flat, row_of, span_of, take
from ..meshing.transition import CELL_STEPS
from ..meshing.transition_mask import Face
from ..meshing.vertices import EDGE_STEPS, crossing
from .task import ChunkTask, grid_of, run_of
from .vertex_attributes import RawVertices

STEEPEST = 1 << 20  # keeps a blend of two slopes inside 32 bits
_U = np.uint64
_BLOCK = 256
# Where the rows of a block start. The rises are along x, y and z, at the near end of the edge and then at the far.
_NEAR, _FAR, _NEAR_SOIL, _FAR_SOIL, _AXIS, _CROSSING, _RISES = range(0, 7 * _BLOCK, _BLOCK)
_BLOCK_WORDS = _RISES + 6 * _BLOCK


@inline
def _note_edge(samples: Ints, soil: Ints, shape: tuple[int, int], steps: tuple[int, int, int], block: Ints) -> None:
    """Given the steps of the edge's middle in its box of samples, and a block that starts at its vertex."""
    ny, nz = shape
    x, y, z = steps
    u, v, w = (x >> 9) & 1, (y >> 9) & 1, (z >> 9) & 1
    column = (x >> 10) * ny + (y >> 10)
    near = column * nz + (z >> 10)
    far = near + (u * ny + v) * nz + w
    block[_NEAR] = samples[_U(near)]
    block[_FAR] = samples[_U(far)]
    block[_NEAR_SOIL] = soil[_U(column)]
    block[_FAR_SOIL] = soil[_U(column + u * ny + v)]
    block[_AXIS] = v + 2 * w
    for axis in range(3):
        reach = (ny * nz, nz, 1)[axis]
        block[_RISES + axis * _BLOCK] = samples[_U(near + reach)] - samples[_U(near - reach)]
        block[_RISES + (3 + axis) * _BLOCK] = samples[_U(far + reach)] - samples[_U(far - reach)]


@int32_math
def _slope(near: int, far: int, t: int, level: int) -> int:
    return clamp(near >> level, -STEEPEST, STEEPEST) * (EDGE_STEPS - t) + clamp(far >> level, -STEEPEST, STEEPEST) * t


@inline
def _blend_gradients(block: Ints, level: int, xs: Ints, ys: Ints, zs: Ints) -> None:
    """Where there is none, the gradient runs along the edge."""
    for i in range(len(xs)):
        t = block[_CROSSING + i]
        east = _slope(block[_RISES + i], block[_RISES + 3 * _BLOCK + i], t, level)
        north = _slope(block[_RISES + _BLOCK + i], block[_RISES + 4 * _BLOCK + i], t, level)
        up = _slope(block[_RISES + 2 * _BLOCK + i], block[_RISES + 5 * _BLOCK + i], t, level)
        outward = i32((east | north | up) == 0) * (i32(1) if block[_NEAR + i] < 0 else i32(-1))
        axis = block[_AXIS + i]
        xs[i] = east + outward * (axis == 0)
        ys[i] = north + outward * (axis == 1)
        zs[i] = up + outward * (axis == 2)


@inline
def _slide(block: Ints, fine: int, steps: Ints) -> None:
    """From the middle of each edge to its crossing."""
    for i in range(len(steps) // 3):
        along = i32((block[_CROSSING + i] * (CELL_STEPS // EDGE_STEPS) - CELL_STEPS // 2) >> fine)
        for axis in range(3):
            steps[3 * i + axis] += along * (block[_AXIS + i] == axis)


@inline
def _find_depths(block: Ints, task: ChunkTask, level: int, steps: IntRows, depths: Ints) -> None:
    # A vertex may lie up to one step of its edge under the true surface.
    bottom = task.z * VOXEL + (8 << level)
    for i in range(len(depths)):
        here = block[_NEAR_SOIL + i]
        top = here + (((block[_FAR_SOIL + i] - here) * block[_CROSSING + i]) >> 8)
        depths[i] = top - bottom - (steps[i, 2] << task.level)


@routine
def read_edges(
    task: ChunkTask, face: int, samples: Ints, soil: Ints, raw: RawVertices, start: int, end: int, scratch: Ints
) -> None:
    """Fill in the steps, gradients and depths of the vertices from `start` to `end`, which one box of samples made."""
    block, _ = take(scratch, np.int32, (_BLOCK_WORDS,))
    fine = 0 if face == Face.INTERIOR else 1
    level = task.level - fine
    shape = grid_of(task, face).ny, run_of(task, face)[1]
    width = task.cells * CELL_STEPS
    west = width if face == Face.EAST else 0
    south = width if face == Face.NORTH else 0
    bottom = width if face == Face.TOP else 0
    for first in range(start, end, _BLOCK):
        count = min(_BLOCK, end - first)
        steps = span_of(raw.steps, first, count)
        coordinates, places = flat(steps), flat(span_of(raw.places, first, count))
        for i in range(len(coordinates)):
            coordinates[i] = np.int32(places[i] * np.float32(CELL_STEPS))
        for i in range(count):
            x = ((steps[i, 0] - west) << fine) + CELL_STEPS
            y = ((steps[i, 1] - south) << fine) + CELL_STEPS
            z = ((steps[i, 2] - bottom) << fine) + CELL_STEPS
            _note_edge(samples, soil, shape, (x, y, z), span_of(block, i, _BLOCK_WORDS - i))
        for i in range(count):
            block[_CROSSING + i] = crossing(block[_NEAR + i], block[_FAR + i])
        xs = span_of(row_of(raw.gradients, 0), first, count)
        ys = span_of(row_of(raw.gradients, 1), first, count)
        zs = span_of(row_of(raw.gradients, 2), first, count)
        _blend_gradients(block, level, xs, ys, zs)
        _slide(block, fine, coordinates)
        _find_depths(block, task, level, steps, span_of(raw.depths, first, count))
