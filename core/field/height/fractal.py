"""The procedural height: fractal noise, shaped into landforms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.hashing import mix_seed
from ...base.units import HEIGHT_METRE, METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints, LongRows
from ...jit.int32 import abs_i32, clamp, div_q24, hypot, int32_math, mul_q24
from ...jit.memory import clear, copy, row_of, take
from ...jit.records import read
from ...settings.landscape import Landscape
from ..noise import AMPLITUDE, SLOPE_COS, SLOPE_SIN, fractal_2d, noise_2d, octave_of, octave_table, smoothstep
from ..program import Segment, Step
from .erosion_noise import cut_gullies
from .stage import HEIGHT, POS_X, POS_Y, SLOPE, STEEPNESS, UNFLATTENED, base_opcode

_SEA_DEPTH = 40.0
CREASE = ONE // 9  # rounds ridges just enough for the slope to be continuous
THREE_QUARTERS = 3 * ONE // 4
LOWEST = -ONE // 2
HIGHEST = 3 * ONE // 2


class FractalParams(NamedTuple):
    """A landscape's height settings in fixed point. A stage whose strength is 0 is skipped."""

    octaves: LongRows
    warp_x: LongRows
    warp_y: LongRows
    gully_octaves: LongRows
    base: int
    relief: int
    ridges: int
    damping: int
    warp: int
    floor: int
    ceiling: int
    gullies: int
    terraces: int
    terrace_height: int
    island_radius: int
    sea_floor: int


def _fractal_params(land: Landscape) -> FractalParams:
    shaping = land.shaping
    bends = land.height.replace(scale=shaping.warp_scale, octaves=3, persistence=0.4, lacunarity=2.0)
    gullies = bends.replace(scale=shaping.gully_scale, octaves=shaping.gully_octaves, persistence=0.48)
    return FractalParams(
        octaves=octave_table(land.height, mix_seed(land.seed, 1), land.relief),
        warp_x=octave_table(bends, mix_seed(land.seed, 2)),
        warp_y=octave_table(bends, mix_seed(land.seed, 3)),
        gully_octaves=octave_table(gullies, mix_seed(land.seed, 4), shaping.gullies),
        base=fixed(land.base_height, HEIGHT_METRE),
        relief=fixed(land.relief, HEIGHT_METRE),
        ridges=fixed(shaping.ridges),
        damping=fixed(shaping.damping),
        warp=fixed(shaping.warp, METRE),
        floor=fixed(shaping.valleys * 0.7),
        ceiling=fixed(1 - shaping.plateau * 0.9),
        gullies=fixed(shaping.gullies, HEIGHT_METRE),
        terraces=fixed(shaping.terraces),
        terrace_height=fixed(shaping.terrace_height, HEIGHT_METRE),
        island_radius=fixed(max(shaping.island_radius, 1), METRE) if shaping.island_radius else 0,
        sea_floor=fixed(land.sea_level - _SEA_DEPTH, HEIGHT_METRE),
    )


def fractal_bounds(land: Landscape) -> tuple[float, float]:
    """Metres that the procedural height never leaves."""
    shaping = land.shaping
    slack = 1.1 * shaping.gullies + (shaping.terrace_height if shaping.terraces else 0)
    low = land.base_height + land.relief * LOWEST / ONE - slack
    high = land.base_height + land.relief * HIGHEST / ONE + slack
    if shaping.island_radius:
        return min(low, land.sea_level - _SEA_DEPTH), max(high, land.sea_level)
    return low, high


@int32_math
def _fold_octaves(params: FractalParams, xs: Array, ys: Array, level: Array, slope_x: Array, slope_y: Array) -> None:
    """Sum ridged or billowed octaves, each weakened by the slope so far."""
    table = params.octaves
    ridges = params.ridges
    damping = params.damping
    plain = ONE - abs_i32(ridges)
    for row in range(len(table)):
        octave = octave_of(table, row)
        amplitude = table[row, AMPLITUDE]
        cos, sin = table[row, SLOPE_COS], table[row, SLOPE_SIN]
        for i in range(len(level)):
            value, along, across = noise_2d(xs[i], ys[i], octave)
            size = hypot(value, CREASE)
            folded = mul_q24(plain, value) + mul_q24(ridges, THREE_QUARTERS - 2 * size)
            east = slope_x[i]
            north = slope_y[i]
            steep = clamp(mul_q24(east, east) + mul_q24(north, north), 0, 8 * ONE)
            weight = div_q24(ONE, ONE + mul_q24(damping, steep))
            rate = mul_q24(weight, plain - 2 * mul_q24(ridges, div_q24(value, size)))
            level[i] += mul_q24(mul_q24(amplitude, weight), folded)
            slope_x[i] = clamp(east + mul_q24(rate, mul_q24(along, cos) - mul_q24(across, sin)), -4 * ONE, 4 * ONE)
            slope_y[i] = clamp(north + mul_q24(rate, mul_q24(along, sin) + mul_q24(across, cos)), -4 * ONE, 4 * ONE)


@int32_math
def _raise_centre(params: FractalParams, xs: Array, ys: Array, level: Array, slope_x: Array, slope_y: Array) -> None:
    """A dome under the noise, so that every seed has an island at the origin."""
    radius = params.island_radius >> 1
    rate = div_q24(clamp(params.relief >> 4, 0, radius), radius)
    for i in range(len(level)):
        x = div_q24(clamp(xs[i], 0 - radius, radius), radius)
        y = div_q24(clamp(ys[i], 0 - radius, radius), radius)
        inside = clamp(ONE - mul_q24(x, x) - mul_q24(y, y), 0, ONE)
        level[i] += mul_q24(inside, inside) >> 1
        slope_x[i] -= 2 * mul_q24(mul_q24(inside, x), rate)
        slope_y[i] -= 2 * mul_q24(mul_q24(inside, y), rate)


@int32_math
def _above(value: int, knee: int) -> tuple[int, int]:
    """A rounded max(value, 0), and its derivative."""
    size = hypot(value, knee)
    return (value + size) >> 1, (ONE + div_q24(value, size)) >> 1


@int32_math
def _level_off(params: FractalParams, level: Array, slope_x: Array, slope_y: Array) -> None:
    """Turn noise into 0..1 heights, with valley floors and plateaus."""
    floor, ceiling = params.floor, params.ceiling
    stretch = div_q24(ONE, ONE - floor)
    for i in range(len(level)):
        value = ONE // 2 + mul_q24(level[i], THREE_QUARTERS)
        rate = THREE_QUARTERS
        if floor > 0:
            value, bend = _above(value - floor, floor // 4 + ONE // 64)
            value, rate = mul_q24(value, stretch), mul_q24(mul_q24(rate, bend), stretch)
        if ceiling < ONE:
            excess, bend = _above(value - ceiling, ONE // 48)
            value = value - mul_q24(excess, ONE - ONE // 16)
            rate = mul_q24(rate, ONE - mul_q24(bend, ONE - ONE // 16))
        level[i] = clamp(value, LOWEST, HIGHEST)
        slope_x[i], slope_y[i] = mul_q24(slope_x[i], rate), mul_q24(slope_y[i], rate)


@int32_math
def _cut_terraces(params: FractalParams, heights: Array, steepness: Array) -> None:
    rise, strength = params.terrace_height, params.terraces
    for i in range(len(heights)):
        within = div_q24(heights[i] % rise, rise)
        cliff = smoothstep(clamp(3 * within - ONE - ONE // 2, 0, ONE))
        # Each ledge is a talus slope under a cliff. Level ground keeps its height.
        shift = mul_q24(cliff - within, THREE_QUARTERS)
        heights[i] += mul_q24(mul_q24(mul_q24(shift, strength), clamp(6 * steepness[i], 0, ONE)), rise)


@int32_math
def _sink_coast(params: FractalParams, xs: Array, ys: Array, heights: Array) -> None:
    radius, sea_floor = params.island_radius, params.sea_floor
    for i in range(len(heights)):
        away = div_q24(hypot(clamp(xs[i], -radius, radius), clamp(ys[i], -radius, radius)), radius)
        heights[i] += mul_q24(smoothstep(clamp(2 * away - ONE, 0, ONE)), sea_floor - heights[i])


@base_opcode(FractalParams)
def fractal_heights(step: Step, columns: IntRows, scratch: Ints) -> None:
    params = read(FractalParams, step.code, step.params)
    count = columns.shape[1]
    xs, ys = row_of(columns, POS_X), row_of(columns, POS_Y)
    heights, steepness = row_of(columns, HEIGHT), row_of(columns, STEEPNESS)
    work, scratch = take(scratch, np.int32, (7, count))
    clear(work)
    bent_x, bent_y = row_of(work, 0), row_of(work, 1)
    level, slope_x, slope_y = row_of(work, 2), row_of(work, 3), row_of(work, 4)
    tendency, cut = row_of(work, 5), row_of(work, 6)
    if params.warp:
        fractal_2d(params.warp_x, xs, ys, bent_x)
        fractal_2d(params.warp_y, xs, ys, bent_y)
    for i in range(count):
        bent_x[i] = xs[i] + mul_q24(bent_x[i], params.warp)
    for i in range(count):
        bent_y[i] = ys[i] + mul_q24(bent_y[i], params.warp)
    if params.relief:
        _fold_octaves(params, bent_x, bent_y, level, slope_x, slope_y)
        if params.island_radius:
            _raise_centre(params, bent_x, bent_y, level, slope_x, slope_y)
        _level_off(params, level, slope_x, slope_y)
    for i in range(count):
        steepness[i] = clamp(hypot(slope_x[i], slope_y[i]), 0, 2 * ONE)
        tendency[i] = clamp(3 * level[i] - ONE // 2, -ONE, ONE)
    if params.gullies:
        cut_gullies(params.gully_octaves, bent_x, bent_y, slope_x, slope_y, tendency, cut, scratch)
    for i in range(count):
        heights[i] = params.base + mul_q24(level[i], params.relief) + mul_q24(cut[i], params.gullies)
        columns[UNFLATTENED, i] = ONE
    copy(steepness, row_of(columns, SLOPE))
    if params.terraces:
        _cut_terraces(params, heights, steepness)
    if params.island_radius:
        _sink_coast(params, bent_x, bent_y, heights)


def fractal_operations(land: Landscape) -> Iterator[Segment]:
    yield fractal_heights.operation(_fractal_params(land))
