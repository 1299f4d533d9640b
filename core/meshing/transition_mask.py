"""Transition masks: one bit for each of a chunk's 26 neighbours, set where that one is finer.

Faces that are finer get transition cells. Edges and corners are in the mask too, because the
vertices that make room for those cells are shared with the chunks diagonal to the finer one.
"""

import enum

from ..jit.decorators import inline


class Face(enum.IntEnum):
    """A side of a chunk is twice its axis, plus 1 for the side that looks up that axis."""

    WEST = 0
    EAST = 1
    SOUTH = 2
    NORTH = 3
    BOTTOM = 4
    TOP = 5
    INTERIOR = 6  # in place of a side: the chunk's own cells


@inline
def bit_of(x: int, y: int, z: int) -> int:
    return 1 << ((x + 1) * 9 + (y + 1) * 3 + z + 1)


# The bit of the neighbour on each side.
FACE_BITS = tuple(bit_of(*[sign * (a == axis) for a in range(3)]) for axis in range(3) for sign in (-1, 1))
