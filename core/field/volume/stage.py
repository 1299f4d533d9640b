"""The 3-D half of the landscape: distance to the height, overhangs, arches and caves.

Each feature acts only within a band of its column, so noise is spent on few samples and
everything outside the bands is known to be solid or air.
"""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import METRE, ONE, VOXEL, fixed
from ...jit.decorators import inline_llvm, inline_numba, kernel
from ...jit.int32 import abs_i32, clamp, div_q24, hypot, int32_math, mul_q24
from ...settings.landscape import Landscape
from ..height.stage import (
    ARCH_ACROSS,
    ARCH_ALONG,
    ARCH_FOOT,
    ARCH_RADIUS,
    OVERHANG_RANGE,
    POS_X,
    POS_Y,
    SURFACE_Z,
    UNFLATTENED,
    Scale,
    to_field,
    to_position,
)
from ..noise import frequency, mix_seed, noise_3d

_OVERHANGS, _ARCHES, _CAVES = range(3)
# Rows of a batch of samples. _ABOVE is the distance over the height, in position units.
_X, _Y, _Z, _ABOVE, _COLUMN, _STEP, _A, _B, _C, _D = range(10)
_FIRST_TUNNEL, _SEED_STEP = 7, 7919  # the seeds of a tunnel's other three noises
_BATCH = 1024
_CAVE_SQUASH = 3  # cave levels are this much closer than tunnels, which keeps floors walkable


class VolumeParams(NamedTuple):
    seed: int
    overhangs: bool
    overhang_flat: int
    overhang_upright: int
    arches: bool
    arch_grain: int
    cave_radius: int
    cave_depth: int
    cave_scale: int
    cave_flat: int
    cave_grain: int


def volume_params(land: Landscape) -> VolumeParams:
    volume = land.volume
    return VolumeParams(
        seed=mix_seed(land.seed, 7) >> 1,
        overhangs=volume.overhang > 0,
        overhang_flat=frequency(volume.overhang_scale),
        overhang_upright=frequency(volume.overhang_scale / 2),
        arches=volume.arches > 0,
        arch_grain=frequency(volume.arch_size / 4),
        cave_radius=fixed(volume.cave_radius, METRE),
        cave_depth=fixed(volume.cave_depth, METRE),
        cave_scale=fixed(volume.cave_scale, METRE),
        cave_flat=frequency(volume.cave_scale),
        cave_grain=frequency(max(volume.cave_radius, 2)),
    )


@inline_llvm
def _band(feature: int, features: VolumeParams, columns: Array, column: int) -> tuple[int, int]:
    """From where to where above the height a feature acts."""
    if feature == _OVERHANGS:
        reach = mul_q24(columns[OVERHANG_RANGE, column], columns[UNFLATTENED, column])
        return -reach, reach + 0
    if feature == _CAVES:
        return -features.cave_depth, 3 * features.cave_radius + columns[OVERHANG_RANGE, column]
    radius = columns[ARCH_RADIUS, column] if columns[UNFLATTENED, column] else 0
    return -radius // 2, columns[ARCH_FOOT, column] + 2 * radius if radius else 0


@int32_math
def _bulge(noise: int, above: int, reach: int) -> int:
    within = div_q24(above, reach)
    return mul_q24(mul_q24(noise, reach), clamp(ONE - mul_q24(within, within), 0, ONE))


@int32_math
def _arch(noise: int, above: int, radius: int, along: int, across: int, natural: int) -> int:
    """Distance to a ring of rock that thickens towards its feet, which go straight on down."""
    rise = clamp(above, 0, 2 * radius)
    ring = hypot(hypot(along - (along >> 2), rise) - radius + (radius >> 3), across - (across >> 2))
    thickness = (radius >> 3) + (clamp(radius - above, 0, radius) >> 3) + mul_q24(noise, radius >> 4)
    return ring - thickness + mul_q24(ONE - natural, radius)


@int32_math
def _tunnel(features: VolumeParams, level: int, first: int, second: int, grain: int, above: int) -> int:
    """How far inside a tunnel a sample is.

    Tunnels follow where the level noise and either of two others are both zero. Sharing the level
    makes the two families cross, and so connect.
    """
    side = min(abs_i32(first), abs_i32(second))
    away = mul_q24(hypot(mul_q24(level, ONE // _CAVE_SQUASH), side - (side >> 2)), features.cave_scale)
    radius = mul_q24(features.cave_radius, ONE + clamp(abs_i32(first + second), 0, ONE) // 2 + (grain >> 2))
    return min(radius - away, above + features.cave_depth - 2 * METRE)


@inline_numba
def _carve(features: VolumeParams, scale: Scale, batch: Array, count: int, samples: Array) -> None:
    seed, flat = features.seed, features.cave_flat
    noise_3d(batch[_X], batch[_Y], batch[_Z], flat, flat * _CAVE_SQUASH, seed + 1, batch[_A, :count])
    reach = 5 * features.cave_radius // 2 + to_position(3, scale)
    near = 0
    for i in range(count):
        for row in range(_B):
            batch[row, near] = batch[row, i]
        near += mul_q24(abs_i32(batch[_A, i]), features.cave_scale) < reach * _CAVE_SQUASH
    for row in range(_B, _D + 1):
        rate = features.cave_grain if row == _D else flat
        noise_3d(
            batch[_X],
            batch[_Y],
            batch[_Z],
            rate,
            rate,
            seed + (_FIRST_TUNNEL + row - _B) * _SEED_STEP,
            batch[row, :near],
        )
    for i in range(near):
        inside = _tunnel(features, batch[_A, i], batch[_B, i], batch[_C, i], batch[_D, i], batch[_ABOVE, i])
        # Falling off fast keeps tunnels from denting the surface of coarse chunks.
        inside += 4 * min(inside + reach // 2, 0)
        column, k = batch[_COLUMN, i], batch[_STEP, i]
        samples[column, k] = max(samples[column, k], to_field(inside, scale))


@inline_numba
def _sculpt(
    feature: int, features: VolumeParams, scale: Scale, columns: Array, batch: Array, count: int, samples: Array
) -> None:
    if feature == _CAVES:
        _carve(features, scale, batch, count, samples)
        return
    flat = features.arch_grain if feature == _ARCHES else features.overhang_flat
    upright = 2 * flat if feature == _ARCHES else features.overhang_upright
    noise_3d(batch[_X], batch[_Y], batch[_Z], flat, upright, features.seed, batch[_A, :count])
    for i in range(count):
        column = batch[_COLUMN, i]
        k = batch[_STEP, i]
        above = batch[_ABOVE, i]
        natural = columns[UNFLATTENED, batch[_COLUMN, i]]
        if feature == _OVERHANGS:
            samples[column, k] += to_field(
                _bulge(batch[_A, i], above, mul_q24(columns[OVERHANG_RANGE, column], natural)), scale
            )
        else:
            above -= columns[ARCH_FOOT, column]
            along, across = columns[ARCH_ALONG, column], columns[ARCH_ACROSS, column]
            away = _arch(batch[_A, i], above, columns[ARCH_RADIUS, column], along, across, natural)
            samples[column, k] = min(samples[column, k], to_field(away, scale))


@kernel
def sample_landscape(
    features: VolumeParams, scale: Scale, columns: Array, bottoms: Array, stride: int, samples: Array
) -> None:
    """samples[column, k] = the landscape at z = bottoms[column] + k * stride.

    One bottom may stand for all columns.
    """
    depth = samples.shape[1]
    rise = stride * VOXEL
    each = 1 if len(bottoms) > 1 else 0
    for column in range(len(samples)):
        _fill_ramp(samples[column], bottoms[column * each] * VOXEL - columns[SURFACE_Z, column], rise)
    batch = np.empty((_D + 1, _BATCH + depth), np.int32)
    for feature in range(3):
        if not (features.overhangs, features.arches, features.cave_radius > 0)[feature]:
            continue
        count = 0
        for column in range(len(samples)):
            low, high = _band(feature, features, columns, column)
            if low < high:
                bottom = bottoms[column * each]
                first = bottom * VOXEL - columns[SURFACE_Z, column]
                start = max(0, (to_field(low, scale) - first) // rise + 1)
                for k in range(start, min(depth, (to_field(high, scale) - first - 1) // rise + 1)):
                    batch[_X, count], batch[_Y, count] = columns[POS_X, column], columns[POS_Y, column]
                    batch[_Z, count] = to_position(bottom + k * stride, scale)
                    batch[_ABOVE, count] = to_position(first + k * rise, scale) >> 10
                    batch[_COLUMN, count], batch[_STEP, count] = column, k
                    count += 1
            if count >= _BATCH or column == len(samples) - 1:
                _sculpt(feature, features, scale, columns, batch, count, samples)
                count = 0


@int32_math
def _fill_ramp(run: Array, first: int, rise: int) -> None:
    for k in range(len(run)):
        run[k] = first + k * rise
