"""Moisture, temperature, and the four biome weights that follow from them.

They are worked out in integers, so that every backend gives every point the same layers.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import METRE, ONE, fixed
from ...jit.decorators import kernel
from ...jit.int32 import clamp, int32_math, mul_q24
from ...settings.landscape import BiomeRule, Landscape
from ..noise import fractal_2d, mix_seed, octave_table, smoothstep

# Rows of a table of surface points. The first four are in position units, and the others in SHARE.
POINT_X, POINT_Y, POINT_Z, DEPTH, NORMAL_Z, POINT_FLOW, POINT_SEDIMENT = range(7)
POINT_ROWS = 7
SHARE = 1 << 20
GRASS, ROCK, SAND, SNOW, MOISTURE, TEMPERATURE = range(6)  # rows of the result
CLIMATE_ROWS = 6
MOISTURE_SWING, TEMPERATURE_SWING = fixed(0.8, SHARE), fixed(0.25, SHARE)
# Columns of a table of edges. Past ZERO, in the direction SIGN, an edge opens over WIDTH.
BIOME, QUANTITY, ZERO, SIGN, WIDTH, RATE = range(6)
_QUANTITIES = "slope", "height", "moisture", "temperature", "flow", "sediment"


class BiomeParams(NamedTuple):
    moisture_octaves: Array
    temperature_octaves: Array
    edges: Array  # the first is the soil's, and the others limit biomes
    wetness: int
    warmth: int
    lapse: int


def _ramp(biome: int, quantity: int, zero: int, one: int) -> tuple[int, ...]:
    width = max(abs(one - zero), 1)
    return biome, quantity, zero, 1 if one > zero else -1, width, -(-(1 << 30) // width)


def _ramps(biome: int, rule: BiomeRule, sea_level: float) -> list[tuple[int, ...]]:
    limits = {name: spec for name, _, spec in BiomeRule.declared() if spec}
    edges = []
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
            edges.append(_ramp(biome, quantity, zero, one))
    return edges


def biome_params(land: Landscape) -> BiomeParams:
    biomes = land.biomes
    soil = _ramp(ROCK, 0, fixed(1.5 * biomes.soil_depth, METRE), fixed(biomes.soil_depth / 2, METRE))
    limits = [edge for biome, rule in enumerate(rules_of(land)) for edge in _ramps(biome, rule, land.sea_level)]
    return BiomeParams(
        moisture_octaves=octave_table(land.moisture, mix_seed(land.seed, 8)),
        temperature_octaves=octave_table(land.temperature, mix_seed(land.seed, 9)),
        edges=np.array([soil, *limits], np.int32),
        wetness=fixed(biomes.wetness, SHARE),
        warmth=fixed(biomes.warmth + biomes.lapse / 1000 * land.sea_level, SHARE),
        lapse=fixed(biomes.lapse / 1000 * SHARE / METRE),
    )


def rules_of(land: Landscape) -> tuple[BiomeRule, ...]:
    return land.biomes.grass, land.biomes.rock, land.biomes.sand, land.biomes.snow


@int32_math
def _narrow(weights: Array, values: Array, edge: Array) -> None:
    zero, sign, width, rate = edge[ZERO], edge[SIGN], edge[WIDTH], edge[RATE]
    for i in range(len(weights)):
        weights[i] = mul_q24(
            weights[i], smoothstep(clamp((clamp((values[i] - zero) * sign, 0, width) * rate) >> 6, 0, ONE))
        )


@int32_math
def _weigh(climate: BiomeParams, surface: Array, work: Array) -> None:
    moisture, temperature, exposed = work[MOISTURE], work[TEMPERATURE], work[CLIMATE_ROWS]
    heights = surface[POINT_Z]
    fractal_2d(climate.moisture_octaves, surface[POINT_X], surface[POINT_Y], moisture)
    fractal_2d(climate.temperature_octaves, surface[POINT_X], surface[POINT_Y], temperature)
    for i in range(len(exposed)):
        moisture[i] = clamp(climate.wetness + mul_q24(moisture[i], MOISTURE_SWING), 0, SHARE)
    for i in range(len(exposed)):
        warmth = climate.warmth + mul_q24(temperature[i], TEMPERATURE_SWING)
        temperature[i] = clamp(warmth - mul_q24(heights[i], climate.lapse), 0, SHARE)
    quantities = surface[NORMAL_Z], heights, moisture, temperature, surface[POINT_FLOW], surface[POINT_SEDIMENT]
    _narrow(exposed, surface[DEPTH], climate.edges[0])
    for row in range(1, len(climate.edges)):
        edge = climate.edges[row]
        _narrow(work[edge[BIOME]], quantities[edge[QUANTITY]], edge)
    grass, rock, sand, snow = work[GRASS], work[ROCK], work[SAND], work[SNOW]
    for i in range(len(exposed)):
        white = mul_q24(exposed[i], snow[i])
        soil = mul_q24(exposed[i] - white, ONE - rock[i])
        dry = mul_q24(soil, sand[i])
        green = mul_q24(soil - dry, grass[i])
        grass[i], rock[i], sand[i], snow[i] = green, ONE - green - dry - white, dry, white


@kernel
def weigh_biomes(climate: BiomeParams, surface: Array, result: Array) -> None:
    """Fill the rows of `result` for a table of surface points."""
    work = np.full((CLIMATE_ROWS + 1, surface.shape[1]), ONE, np.int32)
    _weigh(climate, surface, work)
    for row in range(CLIMATE_ROWS):
        source = work[row]
        target = result[row]
        unit = np.float32(1 / (ONE if row <= SNOW else SHARE))
        for i in range(len(target)):
            target[i] = np.float32(source[i]) * unit
