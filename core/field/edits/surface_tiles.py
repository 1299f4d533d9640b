"""Surface edits: heights and paint over the map, on sheets of many resolutions.

Sheet n has a sample every 2^n / 8 metres, whatever the voxel size. Sheets apply from coarse to
fine, each as `height * (1 - fade) + add`, or for paint `cover * (1 - all layers) + layer`.
"""

import numpy as np

from ...base.arrays import Array
from ...base.units import METRE, ONE
from ...jit.decorators import inline_llvm, kernel
from ...jit.int32 import int32_math, mul_q24
from ...jit.intrinsics import load32
from ...sparse.block_index import NO_PAGE, LastPage, find_block
from ...sparse.block_map import KINDS_PER_SHEET, BlockMap

ADD, FADE, FLOW, SEDIMENT = range(4)  # kinds; PAINT + layer is that layer's cover
SHEETS = 14
FINEST_SHIFT = 7
_SHIFTS = np.arange(SHEETS, dtype=np.int64)[:, None] + FINEST_SHIFT
_REACH = np.array([-1, -1, 0, 2, 2, 0], np.int64)

NO_TILES = BlockMap((16, 16, 1), np.int32)


def spacing(sheet: int | Array) -> Array:
    """Metres between a sheet's samples."""
    return np.left_shift(1 << FINEST_SHIFT, sheet, dtype=np.int64) / METRE


def tile_hashes(tiles: BlockMap, x0: int, y0: int, x1: int, y1: int) -> Array:
    """The hashes of what shows in a box of positions."""
    return tiles.hashes((np.array([x0, y0, 0, x1, y1, 0], np.int64) >> _SHIFTS) + _REACH)


def tile_values(tiles: BlockMap, sheet: int, kind: int, xs: Array, ys: Array) -> Array:
    values = np.empty(len(xs), np.int32)
    _spline(tiles.index, int(sheet * KINDS_PER_SHEET + kind), int(sheet + FINEST_SHIFT), xs, ys, values)
    return values


@int32_math
def _quadratic(before: int, here: int, after: int, t: int) -> int:
    """A quadratic B-spline: smooth, true to planes, and never outside its samples."""
    rest = ONE - t
    return here + mul_q24(mul_q24(rest, rest) >> 1, before - here) + mul_q24(mul_q24(t, t) >> 1, after - here)


@inline_llvm
def _row(index: Array, channel: int, x: int, y: int, t: int, last_page: LastPage) -> tuple[int, LastPage]:
    first, last_page = find_block(index, channel, x, y - 1, 0, last_page)
    last, last_page = find_block(index, channel, x, y + 1, 0, last_page)
    middle = first if y & 15 else last
    row = (x & 15) << 4
    before = load32(first, row | ((y - 1) & 15)) if first else 0
    here = load32(middle, row | (y & 15)) if middle else 0
    after = load32(last, row | ((y + 1) & 15)) if last else 0
    return _quadratic(before, here, after, t), last_page


@kernel
def _spline(index: Array, channel: int, shift: int, xs: Array, ys: Array, values: Array) -> None:
    last_page = NO_PAGE
    half = 1 << (shift - 1)
    rows = np.empty(3, np.int32)
    for i in range(len(values)):
        x = xs[i] + half
        y = ys[i] + half
        for row in range(3):
            rows[row], last_page = _row(
                index, channel, (x >> shift) + row - 1, y >> shift, (y << (24 - shift)) & (ONE - 1), last_page
            )
        values[i] = _quadratic(rows[0], rows[1], rows[2], (x << (24 - shift)) & (ONE - 1))
