"""Moisture, temperature, and the four biome weights that follow from them.

They are worked out in integers, so that every backend gives every point the same layers.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.hashing import mix_seed
from ...base.units import METRE, ONE, fixed
from ...jit.annotations import FloatRows, IntRows, Ints, LongRows
from ...jit.decorators import routine
from ...jit.int32 import clamp, int32_math, mul_q24
from ...jit.memory import copy, flat, row_of, span_of, take
from ...jit.records import read
from ...settings.biomes import BiomeRule, Limits
from ...settings.landscape import Landscape
from ..noise import fractal_2d, octave_table
from ..program import Segment, Step
from ..ramps import (
    NOISE_OCTAVES,
    OWNER,
    QUANTITY,
    SHARE,
    Ramp,
    is_blank,
    mask_noise,
    narrow,
    noise_table,
    ramp,
    ramp_table,
    ramps_of,
)
from . import stage
from .stage import (
    BIOME_COUNT,
    CLIMATE_ROWS,
    DEPTH,
    GRASS,
    MOISTURE,
    POINT_MOISTURE,
    POINT_NOISE,
    POINT_TEMPERATURE,
    POINT_X,
    POINT_Y,
    POINT_Z,
    ROCK,
    SAND,
    SNOW,
    TEMPERATURE,
    material_opcode,
)

MOISTURE_SWING, TEMPERATURE_SWING = fixed(0.8, SHARE), fixed(0.25, SHARE)
_CLEARING_EDGE = 1.3, 1.7  # in radii: about where the trees of a scatter rule with that clearing begin
_SURFACE_SLOPES = {
    "floor": {"slope_max": 40.0},
    "wall": {"slope_min": 40.0, "slope_max": 135.0},
    "ceiling": {"slope_min": 135.0},
}
INPUT_ROWS = {
    "slope": stage.NORMAL_Z,
    "northness": stage.NORMAL_Y,
    "height": POINT_Z,
    "moisture": POINT_MOISTURE,
    "temperature": POINT_TEMPERATURE,
    "flow": stage.POINT_FLOW,
    "sediment": stage.POINT_SEDIMENT,
    "noise": POINT_NOISE,
    "curvature": stage.POINT_CURVATURE,
    "wetness": stage.POINT_WETNESS,
    "water": stage.POINT_WATER,
    "scree": stage.POINT_SCREE,
    "gravel": stage.POINT_GRAVEL,
    "mud": stage.POINT_MUD,
    "hardness": stage.POINT_HARDNESS,
    "daylight": stage.POINT_DAYLIGHT,
}


class BiomeParams(NamedTuple):
    moisture_octaves: LongRows
    temperature_octaves: LongRows
    ramps: LongRows
    noises: LongRows
    wetness: int
    warmth: int
    lapse: int


def rule_noise(rule: Limits, seed: int) -> Array:
    """Biome rules and scatter rules of one noise scale share their patches."""
    return noise_table(rule, mix_seed(seed, 12))


def _surface_ramps(owner: int, surface: str, soil_depth: float) -> Iterator[Ramp]:
    below, within = fixed(1.5 * soil_depth, METRE), fixed(soil_depth / 2, METRE)
    yield ramp(owner, DEPTH, below, within) if surface == "ground" else ramp(owner, DEPTH, within, below)
    yield from ramps_of(owner, Limits(**_SURFACE_SLOPES.get(surface, {})), INPUT_ROWS)


def rule_tables(land: Landscape, rules: Sequence[BiomeRule], with_surfaces: bool = True) -> tuple[Array, Array]:
    """The ramps of some rules, after that of the soil, and the octaves of their noise.

    Rules of one noise scale share their noise, so that their ranges can divide the ground between them.
    """
    ramps = list(_surface_ramps(-1, "ground", land.biomes.soil_depth))
    for number, rule in enumerate(rules):
        if with_surfaces:
            ramps += _surface_ramps(number, rule.surface, land.biomes.soil_depth)
        ramps += ramps_of(number, rule, INPUT_ROWS, land.sea_level)
        if rule.clearing:
            inner, outer = (fixed(share * rule.clearing, METRE) for share in _CLEARING_EDGE)
            ramps.append(ramp(number, stage.POINT_FROM_ORIGIN, inner, outer))
    return ramp_table(ramps), np.concatenate([rule_noise(rule, land.seed) for rule in rules])


def biome_operation(land: Landscape) -> Segment:
    biomes = land.biomes
    ramps, noises = rule_tables(land, biomes.named_rules, with_surfaces=False)  # those share the soil's
    params = BiomeParams(
        moisture_octaves=octave_table(land.moisture, mix_seed(land.seed, 8)),
        temperature_octaves=octave_table(land.temperature, mix_seed(land.seed, 9)),
        ramps=ramps,
        noises=noises,
        wetness=fixed(biomes.wetness, SHARE),
        warmth=fixed(biomes.warmth + biomes.lapse / 1000 * land.sea_level, SHARE),
        lapse=fixed(biomes.lapse / 1000 * SHARE / METRE),
    )
    return weigh_biomes.operation(params)


@routine
def claim(ramps: LongRows, noises: LongRows, rule: int, surface: IntRows, weights: Ints) -> None:
    """Narrow weights to the ranges of one rule."""
    for row in range(len(ramps)):
        if ramps[row, OWNER] == rule:
            values = row_of(surface, ramps[row, QUANTITY])
            if ramps[row, QUANTITY] == POINT_NOISE:
                octaves = span_of(noises, rule * NOISE_OCTAVES, NOISE_OCTAVES)
                mask_noise(octaves, row_of(surface, POINT_X), row_of(surface, POINT_Y), values)
            narrow(weights, values, row_of(ramps, row))
            if is_blank(weights):
                return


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
    copy(moisture, row_of(surface, POINT_MOISTURE))
    copy(temperature, row_of(surface, POINT_TEMPERATURE))
    narrow(exposed, row_of(surface, DEPTH), row_of(params.ramps, 0))
    for biome in range(BIOME_COUNT):
        claim(params.ramps, params.noises, biome, surface, row_of(work, biome))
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
