"""A sparse, immutable grid of many channels, copied on write.

Samples lie in blocks, blocks in pages of 8³. A change copies only the blocks and pages that it
touches, so a worker can read an old map without a lock while a brush makes the next.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.cached import cached_property
from ..base.hashing import hash_of
from .block_index import (
    BLOCK,
    PAGE,
    SLOTS,
    BlockIndex,
    compare_pages,
    hash_boxes,
    page_key,
    page_place,
    slot_of,
    slot_place,
)

Place = tuple[int, int, int, int]  # channel and block coordinates
KINDS_PER_SHEET = 64  # channel = sheet * KINDS_PER_SHEET + kind
_NO_TABLE = np.zeros((2, SLOTS), np.int64)


class Block:
    __slots__ = ("address", "data", "hash", "least", "most", "packed")

    def __init__(self, data: Array, packed: bytes | None = None) -> None:
        data.flags.writeable = False
        self.data = data
        self.address = data.ctypes.data
        self.hash = hash_of(data)
        self.least, self.most = int(data.min()), int(data.max())
        self.packed = packed  # its saved form, kept so that saving costs only what changed


class Page:
    """Blocks by slot, and for kernels a table of their addresses and then their hashes."""

    __slots__ = ("_nbytes", "address", "blocks", "hash", "least", "most", "table")

    def __init__(self, changes: Mapping[int, Block | None], before: "Page | None" = None) -> None:
        self.blocks: dict[int, Block] = dict(before.blocks) if before else {}
        self.table: Array = before.table.copy() if before else np.zeros((2, SLOTS), np.int64)
        for slot, block in changes.items():
            if block is None:
                self.blocks.pop(slot, None)
                self.table[:, slot] = 0
            else:
                self.blocks[slot] = block
                self.table[:, slot] = block.address, block.hash
        self.address = self.table.ctypes.data
        self.hash = hash_of(self.table[1])
        self.least = min((block.least for block in self.blocks.values()), default=0)
        self.most = max((block.most for block in self.blocks.values()), default=0)
        self._nbytes = 0

    @property
    def nbytes(self) -> int:
        blocks = self.blocks.values()
        size = self._nbytes or self.table.nbytes + sum(each.data.nbytes + len(each.packed or b"") for each in blocks)
        if self._nbytes or all(each.packed for each in blocks):
            self._nbytes = size  # it can grow no more
        return size


class Patch(NamedTuple):
    """Dense samples of one channel, from the sample coordinates `low`."""

    channel: int
    low: Sequence[int]
    values: Array


class BlockMap:
    """What is not stored is 0.

    The rows of `index` are the pages' sorted keys, addresses, hashes, least and greatest values.
    """

    def __init__(
        self,
        shape: tuple[int, int, int],
        dtype: type,
        pages: dict[int, Page] | None = None,
        index: Array | None = None,
    ) -> None:
        self.shape, self.dtype = shape, dtype
        self.pages = pages or {}
        self.index = np.zeros((5, 0), np.int64) if index is None else index

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy the samples alone. The tables hold addresses, which must be those of the copy."""
        samples = {key: {slot: block.data for slot, block in page.blocks.items()} for key, page in self.pages.items()}
        return _map_of, (self.shape, self.dtype, samples)

    def __bool__(self) -> bool:
        return bool(self.pages)

    @cached_property
    def page_places(self) -> Array:
        """(pages, 4): the channel and first block of each page."""
        return np.stack(page_place(self.index[0]), axis=1)

    @cached_property
    def channels(self) -> list[int]:
        channels = page_place(self.index[0])[0]
        return list(map(int, channels[np.flatnonzero(np.diff(channels, prepend=-1))]))

    @cached_property
    def sheets(self) -> dict[int, list[int]]:
        """The kinds that each sheet has, in order."""
        sheets: dict[int, list[int]] = {}
        for channel in self.channels:
            sheets.setdefault(channel // KINDS_PER_SHEET, []).append(channel % KINDS_PER_SHEET)
        return sheets

    @cached_property
    def for_kernels(self) -> BlockIndex:
        return BlockIndex(self.index.ctypes.data, self.index.shape[1])

    def nbytes_from(self, kind: int) -> int:
        """The memory of the channels of this kind and later ones, with their saved form."""
        keys = self.index[0, self.page_places[:, 0] % KINDS_PER_SHEET >= kind]
        return sum(self.pages[key].nbytes for key in keys.tolist())

    def block(self, place: Place) -> Block | None:
        page = self.pages.get(page_key(*place))
        return page.blocks.get(slot_of(*place[1:])) if page else None

    def hashes(self, boxes: Array) -> Array:
        """(sheets, kinds): a hash of the blocks in each sheet's box of samples, 0 for none."""
        hashes = np.zeros((len(boxes), KINDS_PER_SHEET), np.int64)
        hash_boxes(self.index, boxes, hashes)
        return hashes

    def read(self, channel: int, low: Sequence[int], shape: Sequence[int]) -> Array:
        values: Array = np.zeros(shape, self.dtype)
        if channel in self.channels:
            for place, in_block, in_values in self._overlaps(channel, low, shape):
                if block := self.block(place):
                    values[in_values] = block.data[in_block]
        return values

    def written(self, patches: Iterable[Patch]) -> "BlockMap":
        changes: dict[int, dict[int, Block | None]] = {}
        for channel, low, values in patches:
            for place, in_block, in_values in self._overlaps(channel, low, values.shape):
                slots = changes.setdefault(page_key(*place), {})
                slot = slot_of(*place[1:])
                old = slots[slot] if slot in slots else self.block(place)
                part = values[in_values]
                if np.array_equal(old.data[in_block], part) if old else not part.any():
                    continue
                data = old.data.copy() if old else np.zeros(self.shape, self.dtype)
                data[in_block] = part
                slots[slot] = Block(data) if data.any() else None
        return self.with_pages({key: Page(slots, self.pages.get(key)) for key, slots in changes.items() if slots})

    def with_pages(self, changes: Mapping[int, Page | None]) -> "BlockMap":
        if not changes:
            return self
        pages = dict(self.pages)
        keys = self.index[0]
        gone = [key for key in changes if pages.pop(key, None)]
        index = np.delete(self.index, np.searchsorted(keys, gone), axis=1)
        added = {key: page for key in sorted(changes) if (page := changes[key]) and page.blocks}
        if added:
            pages.update(added)
            rows = np.array([(key, r.address, r.hash, r.least, r.most) for key, r in added.items()], np.int64).T
            index = np.insert(index, np.searchsorted(index[0], rows[0]), rows, axis=1)
        return BlockMap(self.shape, self.dtype, pages, np.ascontiguousarray(index))

    def without_kinds(self, kinds: Iterable[int]) -> "BlockMap":
        """A copy without the channels of these kinds, on any sheet."""
        is_dropped = np.isin(self.page_places[:, 0] % KINDS_PER_SHEET, list(kinds))
        return self.with_pages(dict.fromkeys(self.index[0, is_dropped].tolist()))

    def blocks_in(self, channel: int, low: Array, high: Array) -> Iterator[Patch]:
        """The stored blocks that meet a box of samples, however large the box is."""
        first, last = np.floor_divide(low, BLOCK), np.floor_divide(high, BLOCK)
        places = self.page_places
        near = (places[:, 0] == channel) & ((places[:, 1:] + PAGE > first) & (places[:, 1:] <= last)).all(axis=1)
        for key, corner in zip(self.index[0, near].tolist(), places[near, 1:], strict=True):
            for slot, block in self.pages[key].blocks.items():
                place = corner + slot_place(slot)
                if (place >= first).all() and (place <= last).all():
                    yield Patch(channel, (place * BLOCK).tolist(), block.data)

    def changed_pages(self, other: "BlockMap") -> list[int]:
        if self is other:
            return []
        changed: set[int] = set()
        for ours, theirs in (self.index, other.index), (other.index, self.index):
            if theirs.size:
                at = np.minimum(np.searchsorted(theirs[0], ours[0]), theirs.shape[1] - 1)
                changed.update(ours[0, (theirs[0, at] != ours[0]) | (theirs[2, at] != ours[2])].tolist())
            else:
                changed.update(ours[0].tolist())
        return sorted(changed)

    def changed_spans(self, other: "BlockMap") -> tuple[Array, Array]:
        """For each block that differs: its channel, and as (n, 2, 3) the first and last of its samples that do."""
        found = [np.zeros((0, 7), np.int64)]
        for key in self.changed_pages(other):
            ours, theirs = (r.table if (r := each.pages.get(key)) else _NO_TABLE for each in (self, other))
            found.append(spans := np.empty((np.count_nonzero(ours[1] != theirs[1]), 7), np.int64))
            compare_pages(key, ours, theirs, self.shape[2], spans)
        every = np.concatenate(found)
        return every[:, 0], every[:, 1:].reshape(-1, 2, 3)

    def _overlaps(
        self, channel: int, low: Sequence[int], shape: Sequence[int]
    ) -> Iterator[tuple[Place, tuple[slice, ...], tuple[slice, ...]]]:
        axes = []
        for start, length in zip(map(int, low), shape, strict=True):
            spans = []
            for block in range(start // BLOCK, (start + length - 1) // BLOCK + 1):
                corner = block * BLOCK
                a, b = max(start, corner), min(start + length, corner + BLOCK)
                spans.append((block, slice(a - corner, b - corner), slice(a - start, b - start)))
            axes.append(spans)
        for x, y, z in itertools.product(*axes):
            yield (channel, x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])


def _map_of(shape: tuple[int, int, int], dtype: type, samples: dict[int, dict[int, Array]]) -> BlockMap:
    pages = {key: Page({slot: Block(data) for slot, data in blocks.items()}) for key, blocks in samples.items()}
    return BlockMap(shape, dtype).with_pages(pages)
