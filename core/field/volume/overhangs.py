"""Overhangs: 3-D noise that pushes steep ground in and out."""

from collections.abc import Iterator
from typing import NamedTuple

from ...base.units import METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints
from ...jit.int32 import clamp, div_q24, int32_math, mul_q24
from ...jit.memory import flat, row_of
from ...jit.records import read
from ...settings.landscape import Landscape
from ..height.stage import OVERHANG_RANGE, STEEPNESS, UNFLATTENED, height_opcode
from ..noise import frequency
from ..program import Segment, Step, scale_in
from ..scale import to_field
from .bands import ABOVE, COLUMN, HIGH, LOW, NOISE, SAMPLE, add_noise, feature_seed, gather, take_bands
from .stage import Volume, volume_opcode


class OverhangParams(NamedTuple):
    reach: int
    level_rate: int
    upright_rate: int
    seed: int


@height_opcode(OverhangParams)
def find_overhang_ranges(step: Step, columns: IntRows, scratch: Ints) -> None:
    reach = read(OverhangParams, step.code, step.params).reach
    ranges, steepness = row_of(columns, OVERHANG_RANGE), row_of(columns, STEEPNESS)
    for i in range(len(ranges)):
        ranges[i] = mul_q24(clamp(4 * steepness[i] - ONE, 0, 3 * ONE), reach)


@int32_math
def _bulge(noise: int, above: int, reach: int) -> int:
    within = div_q24(above, reach)
    return mul_q24(mul_q24(noise, reach), clamp(ONE - mul_q24(within, within), 0, ONE))


@volume_opcode(OverhangParams)
def add_overhangs(step: Step, volume: Volume, scratch: Ints) -> None:
    params = read(OverhangParams, step.code, step.params)
    scale = scale_in(step.code)
    samples = flat(volume.samples)
    bands, batch = take_bands(volume, scratch)
    for i in range(bands.shape[1]):
        reach = mul_q24(volume.columns[OVERHANG_RANGE, i], volume.columns[UNFLATTENED, i])
        bands[LOW, i] = -reach
        bands[HIGH, i] = reach
    column = 0
    while column < bands.shape[1]:
        column, count = gather(scale, volume, bands, column, batch)
        add_noise(batch, count, NOISE, params.level_rate, params.upright_rate, params.seed)
        for i in range(count):
            bulge = _bulge(batch[NOISE, i], batch[ABOVE, i], bands[HIGH, batch[COLUMN, i]])
            samples[batch[SAMPLE, i]] += to_field(bulge, scale)


def overhang_operations(land: Landscape) -> Iterator[Segment]:
    size = land.volume.overhang_scale
    if reach := fixed(land.volume.overhang, METRE):
        params = OverhangParams(reach, frequency(size), frequency(size / 2), feature_seed(land))
        yield find_overhang_ranges.operation(params)
        yield add_overhangs.operation(params)
