"""Where columns lie in a landform: how far from its middle or its curve, and which way."""

import numpy as np

from ...base.units import ONE
from ...jit.annotations import IntRows, Ints, LongRows
from ...jit.decorators import inline, routine
from ...jit.int32 import abs_i32, clamp, div_q24, hypot, i32, int32_math, mul_q24
from ...jit.memory import row_of, take
from ..height.stage import POS_X, POS_Y
from ..noise import fractal_2d, smoothstep
from .params import (
    AXIS_BITS,
    FARTHEST_MEANDER,
    HEADING_U,
    HEADING_V,
    LENGTH,
    RADIUS,
    RADIUS_BITS,
    STAMP,
    START_U,
    START_V,
    LandformParams,
)

# Rows of a table of the columns in a landform. U and V are in its plane, and the rest but COLUMN in ONE.
COLUMN, U, V, DISTANCE, OUTWARD_U, OUTWARD_V, COVER, FORM, FORM_SLOPE = range(9)
FORM_ROWS = 9
TURNING = ONE // 6  # the difference in distance over which the outward direction turns from one segment to the next
NEAR_MIDDLE = ONE // 64
_TO_ONE = 24 - RADIUS_BITS


@inline
def _to_plane(params: LandformParams, xs: Ints, ys: Ints, us: Ints, vs: Ints) -> None:
    """A column outside the bounds is moved onto them, where the landform has ended."""
    for i in range(len(us)):
        east, north = clamp(xs[i], params.x0, params.x1) - params.x, clamp(ys[i], params.y0, params.y1) - params.y
        us[i] = (east * params.u_from_x + north * params.u_from_y) >> AXIS_BITS
        vs[i] = (east * params.v_from_x + north * params.v_from_y) >> AXIS_BITS


@routine
def _meander(octaves: LongRows, amount: int, us: Ints, vs: Ints, source: Ints, bent: Ints) -> None:
    fractal_2d(octaves, us, vs, bent)
    for i in range(len(bent)):
        bent[i] = source[i] + clamp(mul_q24(bent[i], amount), -FARTHEST_MEANDER, FARTHEST_MEANDER)


@int32_math
def _approach(segments: LongRows, us: Ints, vs: Ints, distances: Ints, out_u: Ints, out_v: Ints) -> None:
    """The distance to the nearest segment, and an offset from it that turns smoothly where two are as near."""
    for i in range(len(us)):
        distances[i] = 4 * ONE
        out_u[i] = out_v[i] = 0
    for row in range(len(segments)):
        start_u, start_v, length = i32(segments[row, START_U]), i32(segments[row, START_V]), i32(segments[row, LENGTH])
        heading_u, heading_v = i32(segments[row, HEADING_U]), i32(segments[row, HEADING_V])
        for i in range(len(us)):
            u, v = us[i] - start_u, vs[i] - start_v
            along = clamp(mul_q24(u, heading_u) + mul_q24(v, heading_v), 0, length)
            u = clamp(u - mul_q24(along, heading_u), -2 * RADIUS, 2 * RADIUS) << _TO_ONE
            v = clamp(v - mul_q24(along, heading_v), -2 * RADIUS, 2 * RADIUS) << _TO_ONE
            distance = hypot(u, v)
            turn = clamp(ONE // 2 + (ONE // TURNING) * (distances[i] - distance), 0, ONE)
            out_u[i] += mul_q24(turn, u - out_u[i])
            out_v[i] += mul_q24(turn, v - out_v[i])
            distances[i] = min(distances[i], distance)


@int32_math
def _within_image(params: LandformParams, us: Ints, vs: Ints, distances: Ints) -> None:
    """A stamp's outline is the rectangle of its image."""
    longer = max(params.image_rows, params.image_columns) - 1
    half_u, half_v = div_q24(params.image_columns - 1, longer) >> 2, div_q24(params.image_rows - 1, longer) >> 2
    for i in range(len(us)):
        along = div_q24(clamp(abs_i32(us[i]), 0, half_u), half_u)
        across = div_q24(clamp(abs_i32(vs[i]), 0, half_v), half_v)
        distances[i] = max(along, across)


@routine
def find_columns(params: LandformParams, columns: IntRows, scratch: Ints) -> tuple[IntRows, Ints]:
    """A table of the columns that the landform may reach, filled in up to OUTWARD_V; and the scratch left."""
    total = columns.shape[1]
    _, rest = take(scratch, np.int32, (FORM_ROWS, total))
    every, _ = take(rest, np.int32, (OUTWARD_V + 3, total))
    us, vs, distances = row_of(every, U), row_of(every, V), row_of(every, DISTANCE)
    bent_u, bent_v = us, vs
    _to_plane(params, row_of(columns, POS_X), row_of(columns, POS_Y), us, vs)
    if params.meander:
        bent_u, bent_v = row_of(every, OUTWARD_V + 1), row_of(every, OUTWARD_V + 2)
        _meander(params.meander_u, params.meander, us, vs, us, bent_u)
        _meander(params.meander_v, params.meander, us, vs, vs, bent_v)
    _approach(params.segments, bent_u, bent_v, distances, row_of(every, OUTWARD_U), row_of(every, OUTWARD_V))
    count = 0
    for i in range(total):
        every[COLUMN, count] = i
        count += distances[i] < params.reach
    form, rest = take(scratch, np.int32, (FORM_ROWS, count))
    for row in range(OUTWARD_V + 1):
        for i in range(count):
            form[row, i] = every[row, every[COLUMN, i] if row else i]
    return form, rest


@int32_math
def _roughen(params: LandformParams, wander: Ints, distances: Ints) -> None:
    for i in range(len(distances)):
        bounded = div_q24(wander[i], hypot(wander[i], ONE // 3))
        distances[i] = clamp(distances[i] + mul_q24(distances[i], mul_q24(bounded, params.raggedness)), 0, ONE)


@routine
def find_cover(params: LandformParams, form: IntRows, scratch: Ints) -> None:
    """Make the distances ragged and the offsets directions, and fill in how much the outline covers."""
    us, vs, distances, cover = row_of(form, U), row_of(form, V), row_of(form, DISTANCE), row_of(form, COVER)
    out_u, out_v = row_of(form, OUTWARD_U), row_of(form, OUTWARD_V)
    for i in range(len(cover)):
        length = distances[i] + NEAR_MIDDLE
        out_u[i], out_v[i] = div_q24(out_u[i], length), div_q24(out_v[i], length)
    fractal_2d(params.outline, us, vs, cover)
    if params.pattern == STAMP:
        _within_image(params, us, vs, distances)
        for i in range(len(cover)):
            cover[i] = abs_i32(cover[i])  # it may only shrink, since there is no more image
    _roughen(params, cover, distances)
    for i in range(len(cover)):
        inside = div_q24(clamp(ONE - distances[i], 0, params.softness), params.softness)
        cover[i] = smoothstep(inside)
