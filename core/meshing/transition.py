"""Transition cells, which join a chunk to a neighbour of twice its resolution."""

import numpy as np

from ..base.arrays import Array
from ..jit.annotations import FloatRows, Ints
from ..jit.decorators import inline, routine, subroutine
from ..jit.int32 import int32_math, mul_q24
from ..jit.intrinsics import count_bits
from ..jit.memory import constant, row_of, take
from .tables import transition_cases, transition_edges
from .transition_mask import bit_of
from .vertices import EDGE_STEPS

CELL_STEPS = 4 * EDGE_STEPS  # every vertex that stays put lies at an even one of these
TRANSITION_STEPS = 384  # the width of a transition cell
_cases, _edges = constant(transition_cases), constant(transition_edges)


@inline
def _xyz(axis: int, across: int, u: int, v: int) -> tuple[int, int, int]:
    """A face's (u, v) and the axis across it, as a right-handed (x, y, z)."""
    if axis == 0:
        return across, u, v
    return (v, across, u) if axis == 1 else (u, v, across)


@inline
def _flat(point: tuple[int, int, int], shape: tuple[int, int, int]) -> int:
    return (point[0] * shape[1] + point[1]) * shape[2] + point[2]


@inline
def face_shape(face: int, cells: int) -> tuple[int, int, int]:
    """The fine samples of a face: its own plane, with an apron of one all round."""
    return _xyz(face >> 1, 3, 2 * cells + 3, 2 * cells + 3)


@routine
def mesh_transition(
    face: int,
    cells: int,
    samples: Ints,
    ids: Ints,
    positions: FloatRows,
    corners: Ints,
    vertices: int,
    count: int,
    scratch: Ints,
) -> tuple[int, int]:
    """Add one face's cells after the `vertices` and `count` corners so far, and return the new totals.

    `samples` is flat, of `face_shape`. `ids` is what `mesh_regular` left, with all its planes. As there, each
    vertex is put in the middle of its edge.
    """
    axis = face >> 1
    side = face & 1
    fine = 2 * cells + 1
    shape = face_shape(face, cells)
    fine_ids, _ = take(scratch, np.int32, (fine, fine, 2))
    coarse = (cells + 1, cells + 1, cells + 1)
    first = _flat((1, 1, 1), shape)
    steps = _flat(_xyz(axis, 0, 1, 0), shape), _flat(_xyz(axis, 0, 0, 1), shape)
    for u in range(fine):
        for v in range(fine):
            near = first + u * steps[0] + v * steps[1]
            for along in range(2):
                far = near + steps[along]
                if (samples[near] < 0) != (samples[far] < 0) and (u, v)[along] < fine - 1:
                    direction = (axis + 1 + along) % 3
                    x, y, z = _xyz(axis, 2 * cells * side, u, v)
                    positions[vertices, 0], positions[vertices, 1], positions[vertices, 2] = x / 2, y / 2, z / 2
                    positions[vertices, direction] += 0.25
                    fine_ids[u, v, along] = vertices
                    vertices += 1
    for u in range(0, fine - 1, 2):
        for v in range(0, fine - 1, 2):
            case = 0
            for bit in range(9):
                case |= int(samples[first + (u + bit % 3) * steps[0] + (v + bit // 3) * steps[1]] < 0) << bit
            row = row_of(_cases(), case)
            for corner in range(row[0]):
                edge = row_of(_edges(), row[corner + 1])
                a = u + edge[0]
                b = v + edge[1]
                along = edge[2]
                # On the upper side the cell is mirrored, so its corners go in backwards.
                at = count + (row[0] - 1 - corner if side else corner)
                if edge[3]:
                    corners[at] = ids[
                        _flat(_xyz(axis, cells * side, a // 2, b // 2), coarse) * 3 + (axis + 1 + along) % 3
                    ]
                else:
                    corners[at] = fine_ids[a, b, along]
            count += row[0]
    return vertices, count


@inline
def _side(place: int, cells: int) -> int:
    return int(place == cells) - int(place == 0)


@subroutine
def _push(mask: int, cells: int, x: int, y: int, z: int) -> tuple[int, int, int]:
    """Which way a lattice point moves: into the coarse octants round it, away from the finer ones.

    Only octants joined to this chunk by faces count. Every chunk among them sees the same ones, and so
    moves the point the same way; two that touch along an edge alone part there, rather than pinch.
    """
    sx, sy, sz = _side(x, cells), _side(y, cells), _side(z, cells)
    coarse = 0
    for octant in range(8):
        ox = (octant & 1) * 2 - 1
        oy = (octant & 2) - 1
        oz = ((octant >> 1) & 2) - 1
        coarse |= int(not mask & bit_of(sx * (sx == ox), sy * (sy == oy), sz * (sz == oz))) << octant
    joined = 1 << ((sx < 0) + 2 * (sy < 0) + 4 * (sz < 0))
    for _ in range(5):
        along_x = ((joined & 0x55) << 1) | ((joined & 0xAA) >> 1)
        along_y = ((joined & 0x33) << 2) | ((joined & 0xCC) >> 2)
        joined |= (along_x | along_y | (joined << 4) | (joined >> 4)) & coarse
    count = count_bits(joined)
    px = 2 * count_bits(joined & 0xAA) - count
    py = 2 * count_bits(joined & 0xCC) - count
    pz = 2 * count_bits(joined & 0xF0) - count
    return (px > 0) - (px < 0), (py > 0) - (py < 0), (pz > 0) - (pz < 0)


@int32_math
def make_room(mask: int, cells: int, steps: Array, east: int, north: int, up: int) -> None:
    """Slide a regular vertex with this normal along the surface, out of the way of the transition cells."""
    x, y, z = steps[0] >> 10, steps[1] >> 10, steps[2] >> 10
    if min(x, y, z) > 0 and max(x, y, z) < cells - 1:
        return
    t = (steps[0] | steps[1] | steps[2]) & (CELL_STEPS - 1)
    near = _push(mask, cells, x, y, z)
    far = _push(mask, cells, (steps[0] + 1023) >> 10, (steps[1] + 1023) >> 10, (steps[2] + 1023) >> 10)
    push = (
        (near[0] * (CELL_STEPS - t) + far[0] * t) << 14,
        (near[1] * (CELL_STEPS - t) + far[1] * t) << 14,
        (near[2] * (CELL_STEPS - t) + far[2] * t) << 14,
    )
    if push[0] | push[1] | push[2]:
        off_surface = mul_q24(push[0], east) + mul_q24(push[1], north) + mul_q24(push[2], up)
        for axis in range(3):
            along = push[axis] - mul_q24(off_surface, (east, north, up)[axis])
            steps[axis] += (((along >> 8) * (TRANSITION_STEPS >> 1) + (1 << 15)) >> 16) << 1
        # At an odd step, it can never land on a fine vertex and pinch a triangle to nothing.
        steps[0] += 1
