"""Volume edits: 16³ bricks that bound and shift the ground rather than copy it.

A sheet turns the value below it into `min(max(value + shift, low), high)`. Each voxel size that was
sculpted at has its own sheet, so changing the size resamples nothing and loses nothing.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.units import METRE, VOXEL
from ...jit.annotations import Ints, Wide
from ...jit.decorators import inline, routine, subroutine
from ...jit.intrinsics import i64, load16, lowest_bit
from ...jit.memory import row_of
from ...jit.records import read
from ...sparse.block_index import NO_PAGE, BlockIndex, LastPage, find_block
from ...sparse.block_map import KINDS_PER_SHEET, BlockMap
from ..height.stage import X, Y
from ..material.paint import lay_over, take_coats
from ..material.stage import BARE, POINT_X, POINT_Y, POINT_Z, Paint, paint_opcode
from ..program import RATE_BITS, Segment, Step
from ..volume.stage import Volume, bottom_of, volume_opcode

# Kinds, in the order that they apply. CUT holds `low` and FILL holds `-high`, each plus BIAS, so
# that 0 means "no bound" and both only ever grow under their brush.
SHIFT, CUT, FILL = range(3)
BRICK_VOXEL = 256
BIAS = 64 * BRICK_VOXEL
SAME_SIZE = 1 << 24  # a sheet's samples for each world voxel, when their sizes match
_SCALE = VOXEL // BRICK_VOXEL

NO_BRICKS = BlockMap((16, 16, 16), np.int16)


class BrickParams(NamedTuple):
    ratio: Wide  # the sheet's samples for each world voxel, with 24 fraction bits
    scale: int  # from stored values to field units, with 16 fraction bits
    rate: Wide  # the sheet's samples for each unit of position


def brick_ratio(voxel_size: float, sheet_size: float) -> int:
    return round(voxel_size / sheet_size * SAME_SIZE)


@inline
def _applied(kind: int, value: int, stored: int, scale: int) -> int:
    """`value` after one stored sample, which `scale` / 2^16 turns into world units."""
    if kind == SHIFT:
        return value + ((stored * scale) >> 16)
    if stored == 0:
        return value
    bound = ((stored - BIAS) * scale) >> 16
    return max(value, bound) if kind == CUT else min(value, -bound)


@routine
def _between(
    index: BlockIndex, channel: int, x: int, y: int, z: int, bound: bool, last_page: LastPage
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


@subroutine
def _apply_kind(index: BlockIndex, channel: int, kind: int, params: BrickParams, volume: Volume) -> None:
    last_page = NO_PAGE
    ratio, scale = params.ratio, params.scale
    stride = volume.stride
    count = volume.samples.shape[1]
    for column in range(len(volume.samples)):
        x, y = i64(volume.columns[X, column]), i64(volume.columns[Y, column])
        bottom = bottom_of(volume, column)
        run = row_of(volume.samples, column)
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


@volume_opcode(BrickParams)
def apply_bricks(step: Step, volume: Volume, scratch: Ints) -> None:
    params = read(BrickParams, step.code, step.params)
    for kind in range(SHIFT, FILL + 1):
        if (step.kinds >> kind) & 1:
            _apply_kind(BlockIndex(step.data, step.pages), step.channel + kind, kind, params, volume)


@paint_opcode(BrickParams)
def brick_paint(step: Step, paint: Paint, scratch: Ints) -> None:
    rate = read(BrickParams, step.code, step.params).rate
    index = BlockIndex(step.data, step.pages)
    surface = paint.surface
    coats, scratch = take_coats(step, paint, scratch)
    last_page = NO_PAGE
    kinds = step.kinds
    for row in range(len(coats)):
        channel = step.channel + lowest_bit(kinds)
        kinds &= kinds - 1
        for i in range(coats.shape[1]):
            x = (surface[POINT_X, i] * rate) >> (RATE_BITS - 8)
            y = (surface[POINT_Y, i] * rate) >> (RATE_BITS - 8)
            z = (surface[POINT_Z, i] * rate) >> (RATE_BITS - 8)
            coats[row, i], last_page = _between(index, channel, x, y, z, False, last_page)
    lay_over(paint, step.kinds, coats, scratch)


def brick_operations(bricks: BlockMap, sizes: Sequence[float], voxel_size: float) -> Iterator[Segment]:
    """From the oldest sheet to the newest."""
    for sheet in bricks.sheets:
        ratio = brick_ratio(voxel_size, sizes[sheet])
        rate = round(2**RATE_BITS / METRE / sizes[sheet])
        params = BrickParams(ratio, (_SCALE << 40) // ratio, rate)
        yield apply_bricks.on_sheet(bricks, sheet, range(SHIFT, FILL + 1), params, rate=rate, anywhere=True)
        yield brick_paint.on_sheet(bricks, sheet, range(BARE, KINDS_PER_SHEET), params, rate=rate)
