"""Finding the blocks of a `BlockMap`, from Python and from kernels.

A page's key packs its channel (14 bits), x and y (18 bits each) and z (13 bits).
"""

from typing import Any

from numba.extending import register_jitable

from ..base.arrays import Array
from ..jit.decorators import inline_llvm, kernel, subroutine
from ..jit.intrinsics import load16, load32, load64

BLOCK, PAGE = 16, 8
SLOTS = PAGE**3
_XY_BIAS, _Z_BIAS = 1 << 17, 1 << 12

# The last page looked up, as its key and its table's address: most lookups repeat it.
LastPage = tuple[int, int]
NO_PAGE = (-1, 0)


@register_jitable
def page_key(channel: int, x: int, y: int, z: int) -> int:
    """The key of the page that holds a block."""
    return (channel << 49) | (((x >> 3) + _XY_BIAS) << 31) | (((y >> 3) + _XY_BIAS) << 13) | ((z >> 3) + _Z_BIAS)


@register_jitable
def page_place(key: Any) -> tuple[Any, Any, Any, Any]:
    """The channel and the first block of a page."""
    x = (key >> 31) & (2 * _XY_BIAS - 1)
    y = (key >> 13) & (2 * _XY_BIAS - 1)
    z = key & (2 * _Z_BIAS - 1)
    return key >> 49, (x - _XY_BIAS) * PAGE, (y - _XY_BIAS) * PAGE, (z - _Z_BIAS) * PAGE


@register_jitable
def slot_of(x: int, y: int, z: int) -> int:
    return ((x & 7) << 6) | ((y & 7) << 3) | (z & 7)


@register_jitable
def slot_place(slot: Any) -> tuple[Any, Any, Any]:
    return slot >> 6, (slot >> 3) & 7, slot & 7


@subroutine
def first_not_below(keys: Array, key: int) -> int:
    low = 0
    high = len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inline_llvm
def find_block(index: Array, channel: int, x: int, y: int, z: int, last_page: LastPage) -> tuple[int, LastPage]:
    """The address of the block that holds a sample, or 0."""
    key = page_key(channel, x >> 4, y >> 4, z >> 4)
    if key != last_page[0]:
        at = first_not_below(index[0], key)
        last_page = key, index[1, at] if at < index.shape[1] and index[0, at] == key else 0
    return load64(last_page[1], slot_of(x >> 4, y >> 4, z >> 4)) if last_page[1] else 0, last_page


@inline_llvm
def _placed(digest: int, place: int) -> int:
    mixed = (digest ^ place) * 0x2545F4914F6CDD1D
    return mixed ^ (mixed >> 29)


@kernel
def hash_boxes(index: Array, boxes: Array, hashes: Array) -> None:
    """Sum into stamps[sheet, kind] the hashes of the blocks in boxes[sheet] (low and high sample)."""
    keys = index[0]
    kinds = hashes.shape[1]
    at = 0
    while at < len(keys):
        channel, x, y, z = page_place(keys[at])
        if channel // kinds >= len(boxes):
            break
        box = boxes[channel // kinds]
        x0 = max((box[0] >> 4) - x, 0)
        y0 = max((box[1] >> 4) - y, 0)
        z0 = max((box[2] >> 4) - z, 0)
        x1 = min((box[3] >> 4) - x, 7)
        y1 = min((box[4] >> 4) - y, 7)
        z1 = min((box[5] >> 4) - z, 7)
        if x0 > 7:
            at = max(at + 1, first_not_below(keys, (page_key(channel, box[0] >> 4, 0, 0) >> 31) << 31))
            continue
        if x1 < 0:
            at = first_not_below(keys, (channel + 1) << 49)
            continue
        total = 0
        if x0 + y0 + z0 == 0 and x1 + y1 + z1 == 21:
            total = _placed(index[2, at], keys[at])
        else:
            for i in range(x0, x1 + 1):
                for j in range(y0, y1 + 1):
                    for k in range(z0, z1 + 1):
                        slot = slot_of(i, j, k)
                        digest = load64(index[1, at], SLOTS + slot)
                        if digest:
                            total += _placed(digest, keys[at] * SLOTS + slot)
        hashes[channel // kinds, channel % kinds] += total
        at += 1


@inline_llvm
def _stored(address: int, at: int, depth: int) -> int:
    """A sample of a brick, or with a depth of 1 of a tile."""
    if not address:
        return 0
    return load32(address, at) if depth == 1 else load16(address, at)


@kernel
def compare_pages(key: int, ours: Array, theirs: Array, depth: int, spans: Array) -> None:
    """For each block that differs in two pages' tables: its channel, and the first and last samples that do."""
    channel, x0, y0, z0 = page_place(key)
    count = 0
    for slot in range(SLOTS):
        if ours[1, slot] != theirs[1, slot]:
            span = spans[count]
            i, j, k = slot_place(slot)
            corner = ((x0 + i) * BLOCK, (y0 + j) * BLOCK, (z0 + k) * BLOCK)
            count = count + 1
            xs = ys = zs = 0
            for row in range(BLOCK * BLOCK):
                differing = 0
                for z in range(depth):
                    at = row * depth + z
                    differing |= int(_stored(ours[0, slot], at, depth) != _stored(theirs[0, slot], at, depth)) << z
                if differing:
                    xs = xs | (1 << (row >> 4))
                    ys = ys | (1 << (row & 15))
                    zs = zs | differing
            span[0] = channel
            for axis in range(3):
                bits = (xs, ys, zs)[axis] or 1
                first = 0
                last = BLOCK - 1
                while not (bits >> first) & 1:
                    first += 1
                while not (bits >> last) & 1:
                    last -= 1
                span[1 + axis], span[4 + axis] = corner[axis] + first, corner[axis] + last
