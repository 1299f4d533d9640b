"""Natural arches: at most one ring of rock in each cell of a coarse grid."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.hashing import mix_seed
from ...base.units import METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints, LongRows
from ...jit.int32 import clamp, div_q24, hypot, i32, int32_math, mul_q24
from ...jit.memory import clear, copy, flat, row_of, span_of, take
from ...jit.records import read
from ...settings.landscape import Landscape, NoiseSettings
from ..height.stage import (
    ARCH_ACROSS,
    ARCH_ALONG,
    ARCH_FOOT,
    ARCH_RADIUS,
    HEIGHT,
    HEIGHT_SHIFT,
    POS_X,
    POS_Y,
    ROWS,
    UNFLATTENED,
    height_opcode,
    run_base,
)
from ..noise import corner_hashes, frequency, octave_of, octave_table, scramble
from ..program import Segment, Step, scale_in
from ..scale import to_field
from .bands import ABOVE, COLUMN, HIGH, LOW, NOISE, SAMPLE, add_noise, feature_seed, gather, take_bands
from .stage import Volume, volume_opcode

ARCH_SPACING = 12


class ArchParams(NamedTuple):
    sites: LongRows
    probability: int
    size: int
    grain: int
    seed: int


@int32_math
def _find_arches(params: ArchParams, columns: IntRows, centres: IntRows) -> int:
    """Place each column in its site's arch, if near one, and list that arch's centre."""
    octave = octave_of(params.sites, 0)
    side = params.size * ARCH_SPACING
    found = i32(0)
    rate = hypot(octave[0], octave[1])
    cos, sin = div_q24(octave[0], rate), div_q24(octave[1], rate)
    for i in range(columns.shape[1]):
        cell_hash, _, _, _, u, v = corner_hashes(columns[POS_X, i], columns[POS_Y, i], octave)
        chance = (cell_hash >> 8) & (ONE - 1)
        if chance >= params.probability:
            continue
        where, turn = scramble(cell_hash + 1), scramble(cell_hash + 2)
        u = mul_q24(u - ONE // 2 - (where >> 9), side)
        v = mul_q24(v - ONE // 2 - ((where << 12) >> 9), side)
        length = hypot((turn >> 16) | 1, (turn << 12) >> 16)
        a, b = div_q24((turn >> 16) | 1, length), div_q24((turn << 12) >> 16, length)
        radius = mul_q24(params.size, ONE // 2 + ((scramble(cell_hash + 3) >> 9) & (ONE // 2 - 1)))
        along, across = mul_q24(u, a) + mul_q24(v, b), mul_q24(v, a) - mul_q24(u, b)
        if hypot(along, 2 * across) < 2 * radius:
            columns[ARCH_RADIUS, i] = radius
            columns[ARCH_ALONG, i] = along
            columns[ARCH_ACROSS, i] = across
            # Snapped, because every column of an arch should find the same ground under it.
            centres[0, found] = ((columns[POS_X, i] - mul_q24(u, cos) + mul_q24(v, sin)) >> 6) << 6
            centres[1, found] = ((columns[POS_Y, i] - mul_q24(u, sin) - mul_q24(v, cos)) >> 6) << 6
            found += 1
    return found


@height_opcode(ArchParams)
def place_arches(step: Step, columns: IntRows, scratch: Ints) -> None:
    centres, scratch = take(scratch, np.int32, (2, columns.shape[1]))
    count = _find_arches(read(ArchParams, step.code, step.params), columns, centres)
    if not count:
        return
    ground, scratch = take(scratch, np.int32, (ROWS, count))
    clear(ground)
    copy(span_of(row_of(centres, 0), 0, count), row_of(ground, POS_X))
    copy(span_of(row_of(centres, 1), 0, count), row_of(ground, POS_Y))
    run_base(step.code, ground, scratch)
    centre = 0
    for i in range(columns.shape[1]):
        if columns[ARCH_RADIUS, i]:
            columns[ARCH_FOOT, i] = (ground[HEIGHT, centre] - columns[HEIGHT, i]) >> HEIGHT_SHIFT
            centre += 1


@int32_math
def _outside_arch(noise: int, above: int, radius: int, along: int, across: int, natural: int) -> int:
    """Distance to a ring of rock that thickens towards its feet, which go straight on down."""
    rise = clamp(above, 0, 2 * radius)
    ring = hypot(hypot(along - (along >> 2), rise) - radius + (radius >> 3), across - (across >> 2))
    thickness = (radius >> 3) + (clamp(radius - above, 0, radius) >> 3) + mul_q24(noise, radius >> 4)
    return ring - thickness + mul_q24(ONE - natural, radius)


@volume_opcode(ArchParams)
def add_arches(step: Step, volume: Volume, scratch: Ints) -> None:
    params = read(ArchParams, step.code, step.params)
    scale = scale_in(step.code)
    columns = volume.columns
    samples = flat(volume.samples)
    bands, batch = take_bands(volume, scratch)
    for i in range(bands.shape[1]):
        radius = columns[ARCH_RADIUS, i] if columns[UNFLATTENED, i] else 0
        bands[LOW, i] = -radius >> 1
        bands[HIGH, i] = columns[ARCH_FOOT, i] + 2 * radius if radius else 0
    column = 0
    while column < bands.shape[1]:
        column, count = gather(scale, volume, bands, column, batch)
        add_noise(batch, count, NOISE, params.grain, 2 * params.grain, params.seed)
        for i in range(count):
            own = batch[COLUMN, i]
            above = batch[ABOVE, i] - columns[ARCH_FOOT, own]
            along, across = columns[ARCH_ALONG, own], columns[ARCH_ACROSS, own]
            away = _outside_arch(
                batch[NOISE, i], above, columns[ARCH_RADIUS, own], along, across, columns[UNFLATTENED, own]
            )
            samples[batch[SAMPLE, i]] = min(samples[batch[SAMPLE, i]], to_field(away, scale))


def arch_reach(land: Landscape) -> float:
    """How far from a column its arch's centre can be. The GPU runs only a column's own operations there."""
    return 2 * land.volume.arch_size + 1 if land.volume.arches else 0


def arch_operations(land: Landscape) -> Iterator[Segment]:
    size = land.volume.arch_size
    if probability := fixed(land.volume.arches):
        sites = octave_table(NoiseSettings(scale=size * ARCH_SPACING, octaves=1), mix_seed(land.seed, 6))
        params = ArchParams(sites, probability, fixed(size, METRE), frequency(size / 4), feature_seed(land))
        yield place_arches.operation(params)
        yield add_arches.operation(params)
