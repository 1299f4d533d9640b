"""Branching gullies that read as erosion, yet are a pure function of position.

Each octave lays stripes that run down the slope, then tilts the slope by its own flanks, so the
next octave branches off it. Crests and creases are left alone by finer octaves and stay sharp.
"""

from ...base.arrays import Array
from ...base.units import ONE
from ...jit.int32 import clamp, div, hypot, magnitude, mul, words
from ..noise import AMPLITUDE, COS, SIN, SLOPE_COS, SLOPE_SIN, Octave, corner_hashes, ease, octave_of

_TINY = ONE >> 5  # keeps the stripes from spinning round level ground


@words
def _wave(turns: int) -> int:
    """Very nearly the cosine of a number of turns."""
    return 2 * ease(magnitude((turns & ONE - 1) * 2 - ONE)) - ONE


@words
def _stripe(hashed: int, turns: int, weight: int) -> tuple[int, int]:
    turns += (hashed) >> 10
    return mul(weight, _wave(turns)), mul(weight, _wave(turns - ONE // 4))


@words
def _onset(steepness: int) -> int:
    rest = ONE - clamp(steepness, 0, ONE)
    return ONE - mul(rest, rest)


@words
def _sum_stripes(octave: Octave, xs: Array, ys: Array, crests: Array, falls: Array) -> None:
    """Turn the direction across the slope, given in `crests` and `falls`, into the stripes' wave."""
    for i in range(len(crests)):
        side_u, side_v = crests[i], falls[i]
        h00, h10, h01, h11, u, v = corner_hashes(xs[i], ys[i], octave)
        s, t = ease(u), ease(v)
        both = mul(s, t)
        turns = mul(u, side_u) + mul(v, side_v)
        a, a_fall = _stripe(h00, turns, ONE - s - t + both)
        b, b_fall = _stripe(h10, turns - side_u, s - both)
        c, c_fall = _stripe(h01, turns - side_v, t - both)
        d, d_fall = _stripe(h11, turns - side_u - side_v, both)
        crests[i], falls[i] = a + b + c + d, a_fall + b_fall + c_fall + d_fall


@words
def carve_gullies(
    table: Array, xs: Array, ys: Array, slope_x: Array, slope_y: Array, last: Array, cut: Array, work: Array
) -> None:
    """Add the gullies, within ±1, to `cut`, and their flanks to the slopes.

    `last` comes in as what level ground tends to: -1 in valleys, 1 on peaks. `work` is five rows of
    scratch. The loops are short because one long one does not vectorise.
    """
    mask, side_x, side_y, crests, falls = work[0], work[1], work[2], work[3], work[4]
    count = len(cut)
    for i in range(count):
        mask[i] = ease(clamp(3 * hypot(slope_x[i], slope_y[i]), 0, ONE))
    for row in range(len(table)):
        amplitude, rate = table[row, AMPLITUDE], hypot(table[row, COS], table[row, SIN])
        cos, sin = div(table[row, COS], rate), div(table[row, SIN], rate)
        flank = 3 * hypot(table[row, SLOPE_COS], table[row, SLOPE_SIN])
        for i in range(count):
            steepness = hypot(slope_x[i], slope_y[i]) + _TINY
            side_x[i], side_y[i] = div(0 - slope_y[i], steepness), div(slope_x[i], steepness)
        for i in range(count):
            east, north = side_x[i], side_y[i]
            crests[i], falls[i] = mul(east, cos) + mul(north, sin), mul(north, cos) - mul(east, sin)
        _sum_stripes(octave_of(table, row), xs, ys, crests, falls)
        for i in range(count):
            gain = div(ONE, clamp(hypot(crests[i], falls[i]), ONE // 2, 2 * ONE))
            crests[i], falls[i] = mul(crests[i], gain), mul(falls[i], gain)
        for i in range(count):
            value = last[i] + mul(mask[i], crests[i] - last[i])
            last[i], cut[i] = value, cut[i] + mul(amplitude, value)
        for i in range(count):
            fall, open_ground = falls[i], mask[i]
            falls[i] = mul(mul(flank, open_ground), clamp(fall + (fall >> 1), -ONE, ONE))
            mask[i] = mul(_onset(open_ground) + open_ground >> 1, ease(clamp(magnitude(2 * fall), 0, ONE)))
        for i in range(count):
            slope_x[i] = clamp(slope_x[i] - mul(falls[i], side_x[i]), -8 * ONE, 8 * ONE)
            slope_y[i] = clamp(slope_y[i] - mul(falls[i], side_y[i]), -8 * ONE, 8 * ONE)
