"""Finding the blocks of a `BlockMap`, from Python and from kernels.

A page's key packs its channel (14 bits), x and y (18 bits each) and z (13 bits).
"""

from typing import Any, NamedTuple

from ..base.arrays import Array
from ..jit.decorators import inline, kernel, routine, subroutine
from ..jit.intrinsics import load16, load32, load64
from ..jit.memory import address_of
from ..jit.records import read

BLOCK, PAGE = 16, 8
SLOTS = PAGE**3
XY_BIAS, Z_BIAS = 1 << 17, 1 << 12

# The last page looked up, as its key and its table's address: most lookups repeat it.
LastPage = tuple[int, int]
NO_PAGE = (-1, 0)
_CHANNEL_SHIFT = 49


class BlockIndex(NamedTuple):
    """Where the `index` of a `BlockMap` is: rows of the pages' keys, addresses and hashes."""

    address: int
    pages: int


class Box(NamedTuple):
    """Both corners are inside it."""

    x0: int
    y0: int
    z0: int
    x1: int
    y1: int
    z1: int


@inline
def page_key(channel: int, x: int, y: int, z: int) -> int:
    """The key of the page that holds a block."""
    return (
        (channel << _CHANNEL_SHIFT) | (((x >> 3) + XY_BIAS) << 31) | (((y >> 3) + XY_BIAS) << 13) | ((z >> 3) + Z_BIAS)
    )


@inline
def page_place(key: Any) -> tuple[Any, Any, Any, Any]:
    """The channel and the first block of a page."""
    x = (key >> 31) & (2 * XY_BIAS - 1)
    y = (key >> 13) & (2 * XY_BIAS - 1)
    z = key & (2 * Z_BIAS - 1)
    return key >> _CHANNEL_SHIFT, (x - XY_BIAS) * PAGE, (y - XY_BIAS) * PAGE, (z - Z_BIAS) * PAGE


@inline
def slot_of(x: int, y: int, z: int) -> int:
    return ((x & 7) << 6) | ((y & 7) << 3) | (z & 7)


@inline
def slot_place(slot: Any) -> tuple[Any, Any, Any]:
    return slot >> 6, (slot >> 3) & 7, slot & 7


@subroutine
def lower_bound(address: int, count: int, key: int) -> int:
    """Binary search: the index of the first of `count` sorted 64-bit keys that is not below `key`."""
    low = 0
    high = count
    while low < high:
        middle = (low + high) >> 1
        if load64(address, middle) < key:
            low = middle + 1
        else:
            high = middle
    return low


@routine
def _find_page(index: BlockIndex, key: int) -> int:
    at = lower_bound(index.address, index.pages, key)
    if at < index.pages and load64(index.address, at) == key:
        return load64(index.address, index.pages + at)
    return 0


@inline
def find_block(index: BlockIndex, channel: int, x: int, y: int, z: int, last_page: LastPage) -> tuple[int, LastPage]:
    """The address of the block that holds a sample, or 0."""
    key = page_key(channel, x >> 4, y >> 4, z >> 4)
    if key != last_page[0]:
        last_page = key, _find_page(index, key)
    return load64(last_page[1], slot_of(x >> 4, y >> 4, z >> 4)) if last_page[1] else 0, last_page


@inline
def _placed(digest: int, place: int) -> int:
    mixed = (digest ^ place) * 0x2545F4914F6CDD1D
    return mixed ^ (mixed >> 29)


@routine
def hash_channel(index: BlockIndex, channel: int, box: Box) -> int:
    """The sum of the hashes of a channel's blocks in a box of samples, which is 0 if there are none."""
    total = 0
    west = (page_key(channel, max(box.x0 >> 4, -XY_BIAS * PAGE), 0, 0) >> 31) << 31
    for at in range(lower_bound(index.address, index.pages, west), index.pages):
        key = load64(index.address, at)
        own, x, y, z = page_place(key)
        if own != channel or x > box.x1 >> 4:
            break
        x0 = max((box.x0 >> 4) - x, 0)
        y0 = max((box.y0 >> 4) - y, 0)
        z0 = max((box.z0 >> 4) - z, 0)
        x1 = min((box.x1 >> 4) - x, PAGE - 1)
        y1 = min((box.y1 >> 4) - y, PAGE - 1)
        z1 = min((box.z1 >> 4) - z, PAGE - 1)
        if x0 + y0 + z0 == 0 and x1 + y1 + z1 == 3 * (PAGE - 1):
            total += _placed(load64(index.address, 2 * index.pages + at), key)
        elif y0 <= y1 and z0 <= z1:
            table = load64(index.address, index.pages + at)
            for i in range(x0, x1 + 1):
                for j in range(y0, y1 + 1):
                    for k in range(z0, z1 + 1):
                        slot = slot_of(i, j, k)
                        digest = load64(table, SLOTS + slot)
                        if digest:
                            total += _placed(digest, key * SLOTS + slot)
    return total


@kernel
def hash_boxes(index: Array, boxes: Array, hashes: Array) -> None:
    """Set hashes[sheet, kind] to the hash of the blocks in boxes[sheet] (low and high sample)."""
    blocks = BlockIndex(address_of(index), index.shape[1])
    kinds = hashes.shape[1]
    at = 0
    while at < blocks.pages:
        channel = index[0, at] >> _CHANNEL_SHIFT
        sheet = channel // kinds
        if sheet >= len(boxes):
            break
        hashes[sheet, channel % kinds] = hash_channel(blocks, channel, read(Box, boxes, sheet))
        last_key = ((channel + 1) << _CHANNEL_SHIFT) - 1  # the next channel's first might not fit in 63 bits
        at = max(lower_bound(blocks.address, blocks.pages, last_key), at + 1)


@inline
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
