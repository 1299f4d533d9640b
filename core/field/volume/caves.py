"""Caves: two families of tunnels that follow the zeros of 3-D noise."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...base.units import METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints
from ...jit.decorators import subroutine
from ...jit.int32 import abs_i32, clamp, hypot, int32_math, mul_q24
from ...jit.memory import flat, row_of
from ...jit.records import read
from ...settings.landscape import Landscape
from ..height.stage import OVERHANG_RANGE
from ..noise import frequency
from ..program import Segment, Step, scale_in
from ..scale import to_field, to_position
from .bands import ABOVE, HIGH, LOW, NOISE, SAMPLE, add_noise, feature_seed, gather, take_bands
from .stage import Volume, volume_opcode

FIRST_TUNNEL, SEED_STEP = 7, 7919  # the seeds of a tunnel's other three noises
CAVE_SQUASH = 3  # cave levels are this much closer than tunnels, which keeps floors walkable
_LEVEL, _FIRST, _SECOND, _GRAIN = range(NOISE, NOISE + 4)  # rows of a batch


class CaveParams(NamedTuple):
    radius: int
    depth: int
    scale: int
    rate: int
    grain: int
    seed: int


@int32_math
def _tunnel(params: CaveParams, level: int, first: int, second: int, grain: int, above: int) -> int:
    """How far inside a tunnel a sample is.

    Tunnels follow where the level noise and either of two others are both zero. Sharing the level
    makes the two families cross, and so connect.
    """
    side = min(abs_i32(first), abs_i32(second))
    away = mul_q24(hypot(mul_q24(level, ONE // CAVE_SQUASH), side - (side >> 2)), params.scale)
    radius = mul_q24(params.radius, ONE + (clamp(abs_i32(first + second), 0, ONE) >> 1) + (grain >> 2))
    return min(radius - away, above + params.depth - 2 * METRE)


@subroutine
def _keep_near_a_level(batch: IntRows, count: int, scale: int, reach: int) -> int:
    """Drop the samples that no tunnel can reach. Returns how many are left."""
    near = 0
    for i in range(count):
        if mul_q24(abs_i32(batch[_LEVEL, i]), scale) < reach * CAVE_SQUASH:
            for row in range(_LEVEL + 1):
                batch[row, near] = batch[row, i]
            near += 1
    return near


@volume_opcode(CaveParams)
def carve_caves(step: Step, volume: Volume, scratch: Ints) -> None:
    params = read(CaveParams, step.code, step.params)
    scale = scale_in(step.code)
    samples = flat(volume.samples)
    reach = 5 * params.radius // 2 + to_position(3, scale)
    bands, batch = take_bands(volume, scratch)
    for i in range(bands.shape[1]):
        bands[LOW, i] = -params.depth
        bands[HIGH, i] = 3 * params.radius + volume.columns[OVERHANG_RANGE, i]
    inside = row_of(batch, _GRAIN)
    column = 0
    while column < bands.shape[1]:
        column, count = gather(scale, volume, bands, column, batch)
        add_noise(batch, count, _LEVEL, params.rate, params.rate * CAVE_SQUASH, params.seed + 1)
        count = _keep_near_a_level(batch, count, params.scale, reach)
        for row in range(_FIRST, _GRAIN + 1):
            rate = params.grain if row == _GRAIN else params.rate
            add_noise(batch, count, row, rate, rate, params.seed + (FIRST_TUNNEL + row - _FIRST) * SEED_STEP)
        for i in range(count):
            inside[i] = _tunnel(
                params, batch[_LEVEL, i], batch[_FIRST, i], batch[_SECOND, i], inside[i], batch[ABOVE, i]
            )
        for i in range(count):
            # Falling off fast keeps tunnels from denting the surface of coarse chunks.
            value = inside[i] + 4 * min(inside[i] + reach // 2, 0)
            samples[batch[SAMPLE, i]] = max(samples[batch[SAMPLE, i]], to_field(value, scale))


def cave_operations(land: Landscape, voxel_size: float) -> Iterator[Segment]:
    volume = land.volume
    if radius := fixed(volume.cave_radius, METRE):
        params = CaveParams(
            radius=radius,
            depth=fixed(volume.cave_depth, METRE),
            scale=fixed(volume.cave_scale, METRE),
            rate=frequency(volume.cave_scale),
            grain=frequency(max(volume.cave_radius, 2)),
            seed=feature_seed(land),
        )
        yield carve_caves.operation(params, below=math.ceil(volume.cave_depth / voxel_size))
