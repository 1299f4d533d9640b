"""Volume edits: 16³ bricks that bound and shift the ground rather than copy it.

A sheet turns the value below it into `min(max(value + shift, low), high)`. Each voxel size that was
sculpted at has its own sheet, so changing the size resamples nothing and loses nothing.
"""

import numpy as np
from numba.extending import register_jitable

from ...base.arrays import Array
from ...base.units import METRE, VOXEL
from ...jit.decorators import inline_llvm, kernel, subroutine
from ...jit.intrinsics import load16
from ...sparse.block_index import NO_PAGE, LastPage, find_block
from ...sparse.block_map import BlockMap
from ..material.biomes import POINT_X, POINT_Y, POINT_Z

# Kinds, in the order that they apply. CUT holds `low` and FILL holds `-high`, each plus BIAS, so
# that 0 means "no bound" and both only ever grow under their brush.
SHIFT, CUT, FILL = range(3)
BRICK_VOXEL = 256
BIAS = 64 * BRICK_VOXEL
SAME_SIZE = 1 << 24  # a sheet's samples for each world voxel, when their sizes match
_SCALE = VOXEL // BRICK_VOXEL

NO_BRICKS = BlockMap((16, 16, 16), np.int16)


@register_jitable
def brick_scale(ratio: int) -> int:
    return (_SCALE << 40) // ratio


@inline_llvm
def _applied(kind: int, value: int, stored: int, scale: int) -> int:
    """`value` after one stored sample, which `scale` / 2^16 turns into world units."""
    if kind == SHIFT:
        return value + ((stored * scale) >> 16)
    if stored == 0:
        return value
    bound = ((stored - BIAS) * scale) >> 16
    return max(value, bound) if kind == CUT else min(value, -bound)


@subroutine
def _between(
    index: Array, channel: int, x: int, y: int, z: int, bound: bool, last_page: LastPage
) -> tuple[int, LastPage]:
    """Trilinear interpolation at coordinates with 8 fraction bits. A bound needs all its corners."""
    total = 0
    for corner in range(8):
        i = corner & 1
        j = (corner >> 1) & 1
        k = corner >> 2
        weight = (x & 255 if i else 256 - (x & 255)) * (y & 255 if j else 256 - (y & 255))
        weight *= z & 255 if k else 256 - (z & 255)
        if weight:
            i, j, k = i + (x >> 8), j + (y >> 8), k + (z >> 8)
            block, last_page = find_block(index, channel, i, j, k, last_page)
            stored = load16(block, ((i & 15) << 8) | ((j & 15) << 4) | (k & 15)) if block else 0
            if bound and stored == 0:
                return 0, last_page
            total += stored * weight
    return total >> 24, last_page


@kernel
def apply_bricks(
    index: Array, channel: int, kind: int, ratio: int, xs: Array, ys: Array, bottoms: Array, stride: int, samples: Array
) -> None:
    """Apply one channel to samples[column, k], which lie at z = bottoms[column] + k * stride."""
    last_page = NO_PAGE
    count = samples.shape[1]
    scale = brick_scale(ratio)
    for column in range(len(samples)):
        x = xs[column]
        y = ys[column]
        bottom = bottoms[column % len(bottoms)]
        run = samples[column]
        k = 0
        while k < count:
            z = bottom + k * stride
            if ratio == SAME_SIZE:
                block, last_page = find_block(index, channel, x, y, z, last_page)
                end = min(count, k + 1 + (15 - (z & 15)) // stride)
                if block:
                    row = ((x & 15) << 8) | ((y & 15) << 4)
                    for at in range(k, end):
                        run[at] = _applied(kind, run[at], load16(block, row | ((bottom + at * stride) & 15)), scale)
                k = end
            else:
                stored, last_page = _between(
                    index, channel, (x * ratio) >> 16, (y * ratio) >> 16, (z * ratio) >> 16, kind != SHIFT, last_page
                )
                run[k] = _applied(kind, run[k], stored, scale)
                k += 1


def brick_rate(voxel_size: float) -> int:
    """From positions to a sheet's samples with 8 fraction bits, itself with 28."""
    return round(2**36 / METRE / voxel_size)


@kernel
def brick_values(index: Array, channel: int, rate: int, surface: Array, values: Array) -> None:
    """One channel at a table of surface points."""
    last_page = NO_PAGE
    for i in range(len(values)):
        x = (surface[POINT_X, i] * rate) >> 28
        y = (surface[POINT_Y, i] * rate) >> 28
        z = (surface[POINT_Z, i] * rate) >> 28
        values[i], last_page = _between(index, channel, x, y, z, channel < 0, last_page)
