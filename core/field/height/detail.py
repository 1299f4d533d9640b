"""Small bumps over the landform, stronger where it is steep."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.hashing import mix_seed
from ...base.units import HEIGHT_METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints, LongRows
from ...jit.int32 import mul_q24
from ...jit.memory import row_of, take
from ...jit.records import read
from ...settings.landscape import Landscape, NoiseSettings
from ..noise import fractal_2d, octave_table
from ..program import Segment, Step
from .stage import HEIGHT, POS_X, POS_Y, STEEPNESS, height_opcode


class DetailParams(NamedTuple):
    octaves: LongRows
    height: int
    on_level_ground: int  # the share of that height


@height_opcode(DetailParams)
def add_detail(step: Step, columns: IntRows, scratch: Ints) -> None:
    params = read(DetailParams, step.code, step.params)
    heights, steepness = row_of(columns, HEIGHT), row_of(columns, STEEPNESS)
    bumps, _ = take(scratch, np.int32, heights.shape)
    fractal_2d(params.octaves, row_of(columns, POS_X), row_of(columns, POS_Y), bumps)
    for i in range(len(heights)):
        heights[i] += mul_q24(mul_q24(bumps[i], params.height), params.on_level_ground + 2 * steepness[i])


def detail_operations(land: Landscape) -> Iterator[Segment]:
    if height := fixed(land.shaping.detail, HEIGHT_METRE):
        bumps = NoiseSettings(scale=land.shaping.detail_scale, octaves=4, persistence=0.5, lacunarity=2.2)
        octaves = octave_table(bumps, mix_seed(land.seed, 5))
        yield add_detail.operation(DetailParams(octaves, height, ONE // 2 if land.elevation is None else ONE))
