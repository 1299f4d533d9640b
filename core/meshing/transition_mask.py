"""Transition masks: one bit for each of a chunk's 26 neighbours, set where that one is finer.

Faces that are finer get transition cells. Edges and corners are in the mask too, because the
vertices that make room for those cells are shared with the chunks diagonal to the finer one.
"""

from numba.extending import register_jitable


@register_jitable
def bit_of(x: int, y: int, z: int) -> int:
    return 1 << ((x + 1) * 9 + (y + 1) * 3 + z + 1)


# Face 2 * axis + side, where side 0 looks down the axis and side 1 up it.
FACE_BITS = tuple(bit_of(*[sign * (a == axis) for a in range(3)]) for axis in range(3) for sign in (-1, 1))
ANY_FACE = sum(FACE_BITS)
