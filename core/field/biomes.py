"""Moisture, temperature, and the four biome weights that follow from them."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..jit import inline, kernel
from .landscape import Landscape, Rule
from .noise import fractal_2d, mix_seed, octave_table
from .units import ONE

GRASS, ROCK, SAND, SNOW, MOISTURE, TEMPERATURE = range(6)  # rows of the result
_F = np.float32


class Climate(NamedTuple):
    moisture_octaves: Array
    temperature_octaves: Array
    edges: Array  # [biome, quantity, (rate, start) of the lower and of the upper edge]
    wetness: float
    warmth: float
    lapse: float
    sea_level: float
    soil_depth: float


def _edge(zero: float, one: float) -> tuple[float, float]:
    """The line that is 0 and 1 at these values."""
    return 1 / (one - zero), -zero / (one - zero)


def _edges(rule: Rule) -> list[tuple[float, ...]]:
    limits = {name: spec for name, _, spec in Rule.declared() if spec}
    climate = rule.softness / 4
    rows = []
    for name, soft in (
        ("slope", rule.softness * 15),
        ("height", rule.height_softness / 2),
        ("moisture", climate / 2),
        ("temperature", climate / 2),
    ):
        row: tuple[float, ...] = ()
        for end, inward in ("min", soft), ("max", -soft):
            limit, spec = getattr(rule, f"{name}_{end}"), limits[f"{name}_{end}"]
            ends = [limit - inward, limit + inward]
            if name == "slope":  # compared as the z of the normal
                ends = [math.cos(math.radians(min(max(angle, 0), 180))) for angle in ends]
            row += (0.0, 1.0) if limit == (spec.low if end == "min" else spec.high) else _edge(*ends)
        rows.append(row)
    return rows


def climate_of(land: Landscape) -> Climate:
    biomes = land.biomes
    return Climate(
        moisture_octaves=octave_table(land.moisture, mix_seed(land.seed, 8)),
        temperature_octaves=octave_table(land.temperature, mix_seed(land.seed, 9)),
        edges=np.array([_edges(rule) for rule in rules_of(land)], _F),
        wetness=biomes.wetness,
        warmth=biomes.warmth,
        lapse=biomes.lapse / 1000,
        sea_level=land.sea_level,
        soil_depth=biomes.soil_depth,
    )


def rules_of(land: Landscape) -> tuple[Rule, ...]:
    return land.biomes.grass, land.biomes.rock, land.biomes.sand, land.biomes.snow


@inline
def _unit(value: Any) -> Any:
    value = value if value > _F(0) else _F(0)
    return value if value < _F(1) else _F(1)


@inline
def _soft(value: Any) -> Any:
    t = _unit(value)
    return t * t * (_F(3) - t - t)


@kernel
def weigh_biomes(climate: Climate, positions: Array, ground: Array, result: Array) -> None:
    """Fill the six rows of `result` for n points.

    `positions` is (2, n) in position units. The rows of `ground` are the z of the normal, the height
    and the depth under the soil, in metres.
    """
    count = result.shape[1]
    noise = np.empty(count, np.int32)
    upright, heights, depths = ground[0], np.empty(count, _F), ground[2]
    moisture, temperature = result[MOISTURE], result[TEMPERATURE]
    fractal_2d(climate.moisture_octaves, positions[0], positions[1], noise)
    for i in range(count):
        heights[i] = ground[1, i] - _F(climate.sea_level)
        moisture[i] = _unit(_F(climate.wetness) + _F(noise[i]) * _F(0.8 / ONE))
    fractal_2d(climate.temperature_octaves, positions[0], positions[1], noise)
    for i in range(count):
        cooling = _F(climate.lapse) * heights[i]
        temperature[i] = _unit(_F(climate.warmth) + _F(noise[i]) * _F(0.25 / ONE) - cooling)
    for biome in range(4):
        weights = result[biome]
        for i in range(count):
            weights[i] = 1
        for quantity in range(4):
            values = (upright, heights, moisture, temperature)[quantity]
            for side in range(0, 4, 2):
                rate, start = climate.edges[biome, quantity, side], climate.edges[biome, quantity, side + 1]
                if rate:
                    for i in range(count):
                        weights[i] *= _soft(values[i] * rate + start)
    for i in range(count):
        exposed = _F(1) - _buried(depths[i], climate.soil_depth)
        snow = exposed * result[SNOW, i]
        soil = (exposed - snow) * (_F(1) - result[ROCK, i])
        sand = soil * result[SAND, i]
        grass = (soil - sand) * result[GRASS, i]
        result[GRASS, i], result[SAND, i], result[SNOW, i] = grass, sand, snow
        result[ROCK, i] = _unit(_F(1) - grass - sand - snow)


@inline
def _buried(depth: float, soil_depth: float) -> float:
    return _soft(depth * _F(1 / soil_depth) - _F(0.5))
