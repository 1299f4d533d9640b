"""Branching gullies that read as erosion, yet are a pure function of position.

Each octave lays stripes that run down the slope, then tilts the slope by its own flanks, so the
next octave branches off it. Crests and creases are left alone by finer octaves and stay sharp.
"""

import numpy as np

from ...base.arrays import Array
from ...base.units import ONE
from ...jit.annotations import IntRows, Ints, LongRows
from ...jit.decorators import inline
from ...jit.int32 import abs_i32, clamp, div_q24, hypot, int32_math, mul_q24
from ...jit.memory import row_of, take
from ..noise import AMPLITUDE, COS, SIN, SLOPE_COS, SLOPE_SIN, Octave, corner_hashes, octave_of, smoothstep

TINY = ONE >> 5  # keeps the stripes from spinning round level ground
GULLY_BOUND = 2.2  # in gully depths: steepness is clamped to 2, with a tenth to spare


@int32_math
def _wave(turns: int) -> int:
    """Very nearly the cosine of a number of turns."""
    return 2 * smoothstep(abs_i32((turns & (ONE - 1)) * 2 - ONE)) - ONE


@int32_math
def _stripe(hashed: int, turns: int, weight: int) -> tuple[int, int]:
    turns += hashed >> 10
    return mul_q24(weight, _wave(turns)), mul_q24(weight, _wave(turns - ONE // 4))


@int32_math
def _onset(steepness: int) -> int:
    rest = ONE - clamp(steepness, 0, ONE)
    return ONE - mul_q24(rest, rest)


@int32_math
def _sum_stripes(octave: Octave, xs: Array, ys: Array, crests: Array, falls: Array) -> None:
    """Turn the direction across the slope, given in `crests` and `falls`, into the stripes' wave."""
    for i in range(len(crests)):
        side_u = crests[i]
        side_v = falls[i]
        h00, h10, h01, h11, u, v = corner_hashes(xs[i], ys[i], octave)
        s, t = smoothstep(u), smoothstep(v)
        both = mul_q24(s, t)
        turns = mul_q24(u, side_u) + mul_q24(v, side_v)
        a, a_fall = _stripe(h00, turns, ONE - s - t + both)
        b, b_fall = _stripe(h10, turns - side_u, s - both)
        c, c_fall = _stripe(h01, turns - side_v, t - both)
        d, d_fall = _stripe(h11, turns - side_u - side_v, both)
        crests[i], falls[i] = a + b + c + d, a_fall + b_fall + c_fall + d_fall


@int32_math
def _carve(
    table: LongRows, xs: Ints, ys: Ints, slope_x: Ints, slope_y: Ints, last: Ints, cut: Ints, work: IntRows
) -> None:
    """The loops are short because one long one does not vectorise."""
    mask = row_of(work, 0)
    side_x, side_y = row_of(work, 1), row_of(work, 2)
    crests, falls = row_of(work, 3), row_of(work, 4)
    count = len(cut)
    for i in range(count):
        mask[i] = smoothstep(clamp(3 * hypot(slope_x[i], slope_y[i]), 0, ONE))
    for row in range(len(table)):
        amplitude = table[row, AMPLITUDE]
        rate = hypot(table[row, COS], table[row, SIN])
        cos, sin = div_q24(table[row, COS], rate), div_q24(table[row, SIN], rate)
        flank = 3 * hypot(table[row, SLOPE_COS], table[row, SLOPE_SIN])
        for i in range(count):
            steepness = hypot(slope_x[i], slope_y[i]) + TINY
            side_x[i], side_y[i] = div_q24(0 - slope_y[i], steepness), div_q24(slope_x[i], steepness)
        for i in range(count):
            east = side_x[i]
            north = side_y[i]
            crests[i], falls[i] = mul_q24(east, cos) + mul_q24(north, sin), mul_q24(north, cos) - mul_q24(east, sin)
        _sum_stripes(octave_of(table, row), xs, ys, crests, falls)
        for i in range(count):
            gain = div_q24(ONE, clamp(hypot(crests[i], falls[i]), ONE // 2, 2 * ONE))
            crests[i], falls[i] = mul_q24(crests[i], gain), mul_q24(falls[i], gain)
        for i in range(count):
            value = last[i] + mul_q24(mask[i], crests[i] - last[i])
            last[i], cut[i] = value, cut[i] + mul_q24(amplitude, value)
        for i in range(count):
            fall = falls[i]
            open_ground = mask[i]
            falls[i] = mul_q24(mul_q24(flank, open_ground), clamp(fall + (fall >> 1), -ONE, ONE))
            mask[i] = mul_q24((_onset(open_ground) + open_ground) >> 1, smoothstep(clamp(abs_i32(2 * fall), 0, ONE)))
        for i in range(count):
            slope_x[i] = clamp(slope_x[i] - mul_q24(falls[i], side_x[i]), -8 * ONE, 8 * ONE)
            slope_y[i] = clamp(slope_y[i] - mul_q24(falls[i], side_y[i]), -8 * ONE, 8 * ONE)


@inline  # as a routine of its own, it takes half as long again
def cut_gullies(
    table: LongRows, xs: Ints, ys: Ints, slope_x: Ints, slope_y: Ints, last: Ints, cut: Ints, scratch: Ints
) -> None:
    """Add the gullies, within ±1, to `cut`, and their flanks to the slopes.

    `last` comes in as what level ground tends to: -1 in valleys, 1 on peaks.
    """
    work, _ = take(scratch, np.int32, (5, len(cut)))
    _carve(table, xs, ys, slope_x, slope_y, last, cut, work)
