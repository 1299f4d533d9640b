"""Surface edits: heights and paint over the map, on sheets of many resolutions.

Sheet n has a sample every 2^n / 8 metres, whatever the voxel size. Sheets apply from coarse to
fine, each as `height * (1 - fade) + add`, or for paint `cover * (1 - all layers) + layer`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import METRE, ONE
from ...jit.annotations import FloatRows, IntRows, Ints
from ...jit.decorators import entry_point, inline
from ...jit.intrinsics import load32, lowest_bit
from ...jit.memory import row_of, take
from ...jit.records import read
from ...sparse.block_index import NO_PAGE, BlockIndex, LastPage, find_block
from ...sparse.block_map import KINDS_PER_SHEET, BlockMap
from ..height.grid_spline import quadratic
from ..height.stage import HEIGHT, POS_X, POS_Y, UNFLATTENED, height_opcode
from ..material.paint import lay_over, take_coats
from ..material.stage import BARE, FULL_PAINT, POINT_FLOW, POINT_X, POINT_Y, SHARE, Paint, material_opcode, paint_opcode
from ..program import RATE_BITS, Segment, Step

ADD, FADE, FLOW, SEDIMENT = range(4)  # kinds; PAINT + layer is that layer's paint
SHEETS = 14
FINEST_SHIFT = 7
_SHIFTS = np.arange(SHEETS, dtype=np.int64)[:, None] + FINEST_SHIFT
_REACH = np.array([-1, -1, 0, 2, 2, 0], np.int64)

NO_TILES = BlockMap((16, 16, 1), np.int32)


class TileParams(NamedTuple):
    shift: int  # the sheet's samples are 2^shift position units apart


def spacing(sheet: int | Array) -> Array:
    """Metres between a sheet's samples."""
    return np.left_shift(1 << FINEST_SHIFT, sheet, dtype=np.int64) / METRE


def sheet_boxes(x0: int, y0: int, x1: int, y1: int) -> Array:
    """For each sheet, the samples that show in a box of positions."""
    return (np.array([x0, y0, 0, x1, y1, 0], np.int64) >> _SHIFTS) + _REACH


def tile_hashes(tiles: BlockMap, x0: int, y0: int, x1: int, y1: int) -> Array:
    """The hashes of what shows in a box of positions."""
    return tiles.hashes(sheet_boxes(x0, y0, x1, y1))


def tile_values(tiles: BlockMap, sheet: int, kind: int, xs: Array, ys: Array) -> Array:
    values = np.empty(len(xs), np.int32)
    _spline(tiles.for_kernels, int(sheet * KINDS_PER_SHEET + kind), int(sheet + FINEST_SHIFT), xs, ys, values)
    return values


@inline
def _row(index: BlockIndex, channel: int, x: int, y: int, t: int, last_page: LastPage) -> tuple[int, LastPage]:
    first, last_page = find_block(index, channel, x, y - 1, 0, last_page)
    last, last_page = find_block(index, channel, x, y + 1, 0, last_page)
    middle = first if y & 15 else last
    row = (x & 15) << 4
    before = load32(first, row | ((y - 1) & 15)) if first else 0
    here = load32(middle, row | (y & 15)) if middle else 0
    after = load32(last, row | ((y + 1) & 15)) if last else 0
    return quadratic(before, here, after, t), last_page


@inline
def _row_within(block: int, at: int, t: int) -> int:
    return quadratic(load32(block, at - 1), load32(block, at), load32(block, at + 1), t)


@entry_point
def _spline(index: BlockIndex, channel: int, shift: int, xs: Ints, ys: Ints, values: Ints) -> None:
    last_page = NO_PAGE
    half = 1 << (shift - 1)
    for i in range(len(values)):
        x, u = (xs[i] + half) >> shift, ((xs[i] + half) << (24 - shift)) & (ONE - 1)
        y, v = (ys[i] + half) >> shift, ((ys[i] + half) << (24 - shift)) & (ONE - 1)
        if 0 < (x & 15) < 15 and 0 < (y & 15) < 15:  # all nine samples are in one block
            block, last_page = find_block(index, channel, x, y, 0, last_page)
            if not block:
                values[i] = 0
                continue
            at = ((x & 15) << 4) | (y & 15)
            west, middle, east = (
                _row_within(block, at - 16, v),
                _row_within(block, at, v),
                _row_within(block, at + 16, v),
            )
        else:
            west, last_page = _row(index, channel, x - 1, y, v, last_page)
            middle, last_page = _row(index, channel, x, y, v, last_page)
            east, last_page = _row(index, channel, x + 1, y, v, last_page)
        values[i] = quadratic(west, middle, east, u)


@inline
def _read_kind(step: Step, kind: int, xs: Ints, ys: Ints, values: Ints) -> bool:
    """False where the kind is not stored near these positions."""
    if not (step.kinds >> kind) & 1:
        return False
    shift = read(TileParams, step.code, step.params).shift
    _spline(BlockIndex(step.data, step.pages), step.channel + kind, shift, xs, ys, values)
    return True


@height_opcode(TileParams)
def tile_heights(step: Step, columns: IntRows, scratch: Ints) -> None:
    xs, ys = row_of(columns, POS_X), row_of(columns, POS_Y)
    heights, unflattened = row_of(columns, HEIGHT), row_of(columns, UNFLATTENED)
    values, _ = take(scratch, np.int32, xs.shape)
    if _read_kind(step, FADE, xs, ys, values):
        for i in range(len(values)):
            keep = ONE - values[i]
            heights[i] = (heights[i] * keep) >> 24
            unflattened[i] = (unflattened[i] * keep) >> 24
    if _read_kind(step, ADD, xs, ys, values):
        for i in range(len(values)):
            heights[i] += values[i]


@material_opcode(TileParams)
def tile_erosion(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    """Flow and sediment are the greatest on any sheet."""
    xs, ys = row_of(surface, POINT_X), row_of(surface, POINT_Y)
    values, _ = take(scratch, np.int32, xs.shape)
    for kind in range(FLOW, SEDIMENT + 1):
        if _read_kind(step, kind, xs, ys, values):
            greatest = row_of(surface, POINT_FLOW + kind - FLOW)
            for i in range(len(values)):
                greatest[i] = max(greatest[i], values[i] * (SHARE // FULL_PAINT))


@paint_opcode(TileParams)
def tile_paint(step: Step, paint: Paint, scratch: Ints) -> None:
    xs, ys = row_of(paint.surface, POINT_X), row_of(paint.surface, POINT_Y)
    coats, scratch = take_coats(step, paint, scratch)
    values, _ = take(scratch, np.int32, xs.shape)
    kinds = step.kinds
    for row in range(len(coats)):
        _read_kind(step, lowest_bit(kinds), xs, ys, values)
        kinds &= kinds - 1
        for i in range(len(values)):
            coats[row, i] = values[i]
    lay_over(paint, step.kinds, coats, scratch)


def tile_operations(tiles: BlockMap) -> Iterator[Segment]:
    """From coarse to fine."""
    uses = (
        (tile_heights, range(ADD, FADE + 1)),
        (tile_erosion, range(FLOW, SEDIMENT + 1)),
        (tile_paint, range(BARE, KINDS_PER_SHEET)),
    )
    for sheet in reversed(tiles.sheets):
        shift = sheet + FINEST_SHIFT
        for opcode, kinds in uses:
            yield opcode.on_sheet(tiles, sheet, kinds, TileParams(shift), rate=1 << (RATE_BITS - shift), is_flat=True)
