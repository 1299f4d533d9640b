"""Moisture, temperature, and the four biome weights that follow from them.

They are worked out in integers, so that every backend gives every point the same layers.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import METRE, ONE, fixed
from ...jit.annotations import FloatRows, IntRows, Ints, LongRows
from ...jit.int32 import clamp, int32_math, mul_q24
from ...jit.memory import flat, row_of, take
from ...jit.records import read
from ...settings.landscape import BiomeRule, Landscape
from ..noise import fractal_2d, mix_seed, octave_table, smoothstep
from ..program import Segment, Step
from .stage import (
    CLIMATE_ROWS,
    DEPTH,
    GRASS,
    MOISTURE,
    NORMAL_Z,
    POINT_FLOW,
    POINT_SEDIMENT,
    POINT_X,
    POINT_Y,
    POINT_Z,
    ROCK,
    SAND,
    SHARE,
    SNOW,
    TEMPERATURE,
    material_opcode,
)

MOISTURE_SWING, TEMPERATURE_SWING = fixed(0.8, SHARE), fixed(0.25, SHARE)
# Columns of a table of ramps. Past ZERO, in the direction SIGN, a ramp opens over WIDTH.
BIOME, QUANTITY, ZERO, SIGN, WIDTH, RATE = range(6)
_QUANTITIES = "slope", "height", "moisture", "temperature", "flow", "sediment"


class BiomeParams(NamedTuple):
    moisture_octaves: LongRows
    temperature_octaves: LongRows
    ramps: LongRows  # the first is the soil's, and the others limit biomes
    wetness: int
    warmth: int
    lapse: int


def _ramp(biome: int, quantity: int, zero: int, one: int) -> tuple[int, ...]:
    width = max(abs(one - zero), 1)
    return biome, quantity, zero, 1 if one > zero else -1, width, -(-(1 << 30) // width)


def _ramps(biome: int, rule: BiomeRule, sea_level: float) -> list[tuple[int, ...]]:
    limits = {name: spec for name, _, spec in BiomeRule.declared() if spec}
    ramps = []
    for quantity, name in enumerate(_QUANTITIES):
        soft = {"slope": rule.softness * 15, "height": rule.height_softness / 2}.get(name, rule.softness / 8)
        for end, inward in ("min", soft), ("max", -soft):
            limit = getattr(rule, f"{name}_{end}")
            spec = limits[f"{name}_{end}"]
            if limit == (spec.low if end == "min" else spec.high):
                continue
            ends = [limit - inward, limit + inward]
            if name == "slope":  # compared as the z of the normal
                ends = [math.cos(math.radians(min(max(angle, 0), 180))) for angle in ends]
            zero, one = (fixed(each + sea_level, METRE) if name == "height" else fixed(each, SHARE) for each in ends)
            ramps.append(_ramp(biome, quantity, zero, one))
    return ramps


def biome_operation(land: Landscape) -> Segment:
    biomes = land.biomes
    soil = _ramp(ROCK, 0, fixed(1.5 * biomes.soil_depth, METRE), fixed(biomes.soil_depth / 2, METRE))
    limits = [ramp for biome, rule in enumerate(rules_of(land)) for ramp in _ramps(biome, rule, land.sea_level)]
    params = BiomeParams(
        moisture_octaves=octave_table(land.moisture, mix_seed(land.seed, 8)),
        temperature_octaves=octave_table(land.temperature, mix_seed(land.seed, 9)),
        ramps=np.array([soil, *limits], np.int32),
        wetness=fixed(biomes.wetness, SHARE),
        warmth=fixed(biomes.warmth + biomes.lapse / 1000 * land.sea_level, SHARE),
        lapse=fixed(biomes.lapse / 1000 * SHARE / METRE),
    )
    return weigh_biomes.operation(params)


def rules_of(land: Landscape) -> tuple[BiomeRule, ...]:
    return land.biomes.grass, land.biomes.rock, land.biomes.sand, land.biomes.snow


@int32_math
def _narrow(weights: Ints, values: Ints, ramp: Array) -> None:
    zero, sign, width, rate = ramp[ZERO], ramp[SIGN], ramp[WIDTH], ramp[RATE]
    for i in range(len(weights)):
        past = clamp((values[i] - zero) * sign, 0, width)
        weights[i] = mul_q24(weights[i], smoothstep(clamp((past * rate) >> 6, 0, ONE)))


@int32_math
def _weigh(params: BiomeParams, surface: IntRows, work: IntRows) -> None:
    moisture, temperature, exposed = row_of(work, MOISTURE), row_of(work, TEMPERATURE), row_of(work, CLIMATE_ROWS)
    xs, ys, heights = row_of(surface, POINT_X), row_of(surface, POINT_Y), row_of(surface, POINT_Z)
    fractal_2d(params.moisture_octaves, xs, ys, moisture)
    fractal_2d(params.temperature_octaves, xs, ys, temperature)
    for i in range(len(exposed)):
        moisture[i] = clamp(params.wetness + mul_q24(moisture[i], MOISTURE_SWING), 0, SHARE)
    for i in range(len(exposed)):
        warmth = params.warmth + mul_q24(temperature[i], TEMPERATURE_SWING)
        temperature[i] = clamp(warmth - mul_q24(heights[i], params.lapse), 0, SHARE)
    flow, sediment = row_of(surface, POINT_FLOW), row_of(surface, POINT_SEDIMENT)
    quantities = row_of(surface, NORMAL_Z), heights, moisture, temperature, flow, sediment
    _narrow(exposed, row_of(surface, DEPTH), row_of(params.ramps, 0))
    for row in range(1, len(params.ramps)):
        ramp = row_of(params.ramps, row)
        _narrow(row_of(work, ramp[BIOME]), quantities[ramp[QUANTITY]], ramp)
    grass, rock, sand, snow = row_of(work, GRASS), row_of(work, ROCK), row_of(work, SAND), row_of(work, SNOW)
    for i in range(len(exposed)):
        white = mul_q24(exposed[i], snow[i])
        soil = mul_q24(exposed[i] - white, ONE - rock[i])
        dry = mul_q24(soil, sand[i])
        green = mul_q24(soil - dry, grass[i])
        grass[i], rock[i], sand[i], snow[i] = green, ONE - green - dry - white, dry, white


@material_opcode(BiomeParams)
def weigh_biomes(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    work, _ = take(scratch, np.int32, (CLIMATE_ROWS + 1, surface.shape[1]))
    every = flat(work)
    for i in range(len(every)):
        every[i] = ONE
    _weigh(read(BiomeParams, step.code, step.params), surface, work)
    for row in range(CLIMATE_ROWS):
        source, target = row_of(work, row), row_of(climate, row)
        unit = np.float32(1 / (ONE if row <= SNOW else SHARE))
        for i in range(len(target)):
            target[i] = np.float32(source[i]) * unit
