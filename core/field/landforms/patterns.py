"""A landform's rise at each column, as a share of its height, and about how steep that is."""

import numpy as np

from ...base.units import ONE
from ...jit.annotations import IntRows, Ints, LongRows
from ...jit.decorators import routine
from ...jit.int32 import abs_i32, clamp, div_q24, hypot, i32, int32_math, mul_q24, shift_down
from ...jit.memory import array_at, clear, row_of, take
from ..height.erosion_noise import cut_gullies
from ..height.grid_spline import CELL_BITS, quadratic, quadratic_slope, sample_grid
from ..height.stage import SHEER
from ..noise import corner_hashes, fractal_2d, octave_of, scramble, smoothstep
from .outline import DISTANCE, FORM, FORM_SLOPE, OUTWARD_U, OUTWARD_V, U, V
from .params import GULLY_DEPTH, PROFILE_STEPS, RADIUS_BITS, RISE, LandformParams

WINDWARD = 7 * ONE // 10  # the share of a dune's width
STEEPEST_PROFILE = 3 * ONE
EMPTY_CELLS = 100  # of 256


@int32_math
def _along_profile(profile: LongRows, column: int, distance: int) -> tuple[int, int]:
    """The value, and its slope in each radius."""
    place = distance * PROFILE_STEPS + ONE // 2
    row, t = place >> 24, place & (ONE - 1)
    before, here, after = i32(profile[row, column]), i32(profile[row + 1, column]), i32(profile[row + 2, column])
    return quadratic(before, here, after, t), quadratic_slope(before, here, after, t) * PROFILE_STEPS


@int32_math
def _share(noise: int) -> int:
    """Noise spread over 0 to 1."""
    return (ONE + div_q24(noise, hypot(noise, ONE // 3))) >> 1


@routine
def profile_pattern(params: LandformParams, form: IntRows, scratch: Ints) -> None:
    us, vs, rises, slopes = row_of(form, U), row_of(form, V), row_of(form, FORM), row_of(form, FORM_SLOPE)
    work, scratch = take(scratch, np.int32, (3, len(us)))
    clear(work)
    depths, tendency, noise = row_of(work, 0), row_of(work, 1), row_of(work, 2)
    slope_u, slope_v = row_of(form, OUTWARD_U), row_of(form, OUTWARD_V)
    for i in range(len(us)):
        rises[i], slopes[i] = _along_profile(params.profile, RISE, form[DISTANCE, i])
    if len(params.gullies):
        for i in range(len(us)):
            depths[i] = mul_q24(_along_profile(params.profile, GULLY_DEPTH, form[DISTANCE, i])[0], params.roughness)
        for i in range(len(us)):
            slope = clamp(slopes[i], -STEEPEST_PROFILE, STEEPEST_PROFILE)
            slope_u[i], slope_v[i] = mul_q24(slope_u[i], slope), mul_q24(slope_v[i], slope)
        cut_gullies(params.gullies, us, vs, slope_u, slope_v, tendency, noise, scratch)
        for i in range(len(us)):
            rises[i] += mul_q24(noise[i], depths[i])
    if len(params.dips):
        fractal_2d(params.dips, us, vs, noise)
        for i in range(len(us)):
            rises[i] -= mul_q24(rises[i], mul_q24(smoothstep(_share(noise[i])), params.dip_depth))


@int32_math
def _dune(turns: int, brink: int) -> int:
    """A long windward side, which is rounded or steepens to its brink, and a straight lee."""
    within = turns & (ONE - 1)
    windward = div_q24(clamp(within, 0, WINDWARD), WINDWARD)
    lee = div_q24(clamp(within - WINDWARD, 0, ONE), ONE - WINDWARD)
    rounded, steepening = smoothstep(windward), mul_q24(windward, windward)
    return ((3 * rounded + steepening) >> 2) + mul_q24((steepening - rounded) >> 1, brink) - lee


@routine
def dune_pattern(params: LandformParams, form: IntRows, scratch: Ints) -> None:
    """Two trains of waves, each tall where the other is low, so that crests fork and end."""
    us, vs, rises, slopes = row_of(form, U), row_of(form, V), row_of(form, FORM), row_of(form, FORM_SLOPE)
    work, _ = take(scratch, np.int32, (3, len(us)))
    first, second, swell = row_of(work, 0), row_of(work, 1), row_of(work, 2)
    fractal_2d(params.meander_u, us, vs, first)
    fractal_2d(params.meander_v, us, vs, second)
    fractal_2d(params.dips, us, vs, swell)
    for i in range(len(us)):
        along = i32((us[i] * params.waves) >> (RADIUS_BITS - 12))
        across = i32((vs[i] * params.waves) >> (RADIUS_BITS - 10))
        share = _share(swell[i])
        main = mul_q24(_dune(along + 2 * mul_q24(first[i], params.roughness), params.brink), (ONE + 3 * share) >> 2)
        crossing = mul_q24(_dune(along + across + 2 * mul_q24(second[i], params.roughness), params.brink), ONE - share)
        rises[i] = max(main, crossing)
        slopes[i] = ONE


@int32_math
def _radius_and_height(hashed: int) -> tuple[int, int]:
    """Of the form that stands near one corner of a cell. It ends within a cell's width, and has no radius if absent."""
    random_bits = scramble(hashed + 1)
    size = mul_q24(shift_down(random_bits, 8), ONE // 3)
    radius = (2 * ONE // 5 + size) * ((random_bits & 255) >= EMPTY_CELLS)
    return radius, ONE // 3 + size + mul_q24((random_bits << 16) & (ONE - 1), ONE // 3)


@int32_math
def _add_corner(profile: LongRows, corner: int, work: IntRows, rises: Ints, slopes: Ints) -> None:
    hashes, us, vs = row_of(work, corner), row_of(work, 4), row_of(work, 5)
    distances, radii, heights = row_of(work, 6), row_of(work, 7), row_of(work, 8)
    east, north = (corner & 1) * ONE, (corner >> 1) * ONE
    for i in range(len(us)):
        distances[i] = hypot(us[i] - east - (hashes[i] >> 9), vs[i] - north - ((hashes[i] << 12) >> 9))
    for i in range(len(us)):
        radii[i], heights[i] = _radius_and_height(hashes[i])
    for i in range(len(us)):
        if distances[i] < radii[i]:
            rise, slope = _along_profile(profile, RISE, div_q24(distances[i], radii[i]))
            rise, slope = mul_q24(rise, heights[i]), mul_q24(slope, div_q24(heights[i], radii[i]))
            # Slopes cross over gradually, or cliffs' ledges would end in a step.
            lead = clamp(ONE // 2 + 8 * (abs_i32(rise) - abs_i32(rises[i])), 0, ONE) if rise else i32(0)
            slopes[i] += mul_q24(lead, slope - slopes[i])
            rises[i] = rise if abs_i32(rise) > abs_i32(rises[i]) else rises[i]


@routine
def cell_pattern(params: LandformParams, form: IntRows, scratch: Ints) -> None:
    """Towers or hollows, one near each corner of a bent grid. Where two meet, the greater counts."""
    us, vs, rises, slopes = row_of(form, U), row_of(form, V), row_of(form, FORM), row_of(form, FORM_SLOPE)
    work, _ = take(scratch, np.int32, (9, len(us)))
    fractal_2d(params.meander_u, us, vs, rises)
    fractal_2d(params.meander_v, us, vs, slopes)
    octave = octave_of(params.dips, 0)
    for i in range(len(us)):
        bent_u = i32(us[i] + mul_q24(rises[i], params.cell_warp))
        bent_v = i32(vs[i] + mul_q24(slopes[i], params.cell_warp))
        work[0, i], work[1, i], work[2, i], work[3, i], work[4, i], work[5, i] = corner_hashes(bent_u, bent_v, octave)
    clear(rises)
    clear(slopes)
    for corner in range(4):
        _add_corner(params.profile, corner, work, rises, slopes)


@routine
def stamp_pattern(params: LandformParams, address: int, form: IntRows, scratch: Ints) -> None:
    us, vs, rises, slopes = row_of(form, U), row_of(form, V), row_of(form, FORM), row_of(form, FORM_SLOPE)
    work, scratch = take(scratch, np.int32, (3, len(us)))
    xs, ys, slopes_y = row_of(work, 0), row_of(work, 1), row_of(work, 2)
    rows, columns = params.image_rows, params.image_columns
    for i in range(len(us)):
        xs[i] = ((columns - 1) << (CELL_BITS - 1)) + mul_q24(us[i], params.image_rate)
        ys[i] = ((rows - 1) << (CELL_BITS - 1)) - mul_q24(vs[i], params.image_rate)
    sample_grid(array_at(address, np.int32, (rows, columns)), xs, ys, rises, slopes, slopes_y, scratch)
    for i in range(len(us)):
        rises[i] = (rises[i] * params.image_gain) >> 24
        slopes[i] = clamp((hypot(slopes[i], slopes_y[i]) * params.image_gain) >> 18, 0, STEEPEST_PROFILE)


@int32_math
def terraced(height: int, step_height: int) -> int:
    """Each step is a tread that slopes a little, and a riser."""
    within = div_q24(height % step_height, step_height)
    riser = smoothstep(clamp(4 * within - 3 * ONE // 2, 0, ONE))
    return height + mul_q24(mul_q24(riser - within, 7 * ONE // 8), step_height)


@int32_math
def slopes_of(form_slope: int, steepness: int) -> tuple[int, int]:
    """For the rows SLOPE and STEEPNESS. The second leaves out how sheer a cliff is."""
    sheer = mul_q24(clamp(abs_i32(form_slope), 0, 15 * ONE), steepness)
    return clamp(sheer, 0, SHEER), clamp(
        mul_q24(clamp(abs_i32(form_slope), 0, STEEPEST_PROFILE), steepness), 0, 2 * ONE
    )
