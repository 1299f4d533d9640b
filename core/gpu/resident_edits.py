"""A world's edits, resident on the GPU. Only blocks that have changed are uploaded."""

from collections import defaultdict

import numpy as np

from ..base.arrays import Array
from ..field.edits.edits import Edits
from ..sparse.block_index import SLOTS
from ..sparse.block_map import BlockMap
from .buffers import Buffers


class ResidentEdits:
    """One buffer of blocks, and of each page's table of where its blocks are."""

    def __init__(self, buffers: Buffers) -> None:
        self.uploaded_blocks = 0
        self._buffers = buffers
        self._edits = Edits()
        self._pages: dict[tuple[str, int], tuple[int, Array]] = {}
        self._free: dict[int, list[int]] = defaultdict(list)  # by size
        self._end = 4  # address 0 means none

    def hold(self, edits: Edits) -> tuple[Array, Array]:
        """Returns the sorted keys and addresses of the pages of tiles, and those of bricks."""
        writes: list[tuple[int, Array]] = []
        for kind in "tiles", "bricks":
            self._update(kind, getattr(self._edits, kind), getattr(edits, kind), writes)
        self._edits = edits
        self._buffers.reserve("pool", self._end, keep=True)
        run: list[Array] = []
        for number, (address, data) in enumerate(writes := sorted(writes, key=lambda write: write[0])):
            run.append(data)
            if number + 1 == len(writes) or writes[number + 1][0] != address + len(data) or len(run) == 1024:
                joined = np.concatenate(run)
                run = []
                self._buffers.write("pool", address + len(data) - len(joined), joined)
        return self._index("tiles", edits.tiles), self._index("bricks", edits.bricks)

    def _index(self, kind: str, blocks: BlockMap) -> Array:
        return np.array([(key, self._pages[kind, key][0]) for key in blocks.index[0].tolist()], np.int64).reshape(-1, 2)

    def _allocate(self, words: int) -> int:
        if self._free[words]:
            return self._free[words].pop()
        self._end += words
        return self._end - words

    def _update(self, kind: str, before: BlockMap, after: BlockMap, writes: list[tuple[int, Array]]) -> None:
        words = np.empty(after.shape, after.dtype).nbytes // 4
        for key in after.changed_pages(before):
            known = self._pages.pop((kind, key), None)
            address, table = known or (self._allocate(SLOTS), np.zeros(SLOTS, np.int32))
            old = before.pages.get(key)
            new = after.pages.get(key)
            for slot in np.flatnonzero((old.table[1] if old else 0) != (new.table[1] if new else 0)).tolist():
                if block := new and new.blocks.get(slot):
                    table[slot] = table[slot] or self._allocate(words)
                    writes.append((int(table[slot]), block.data.reshape(-1).view(np.int32)))
                    self.uploaded_blocks += 1
                else:
                    self._free[words].append(int(table[slot]))
                    table[slot] = 0
            if new:
                self._pages[kind, key] = address, table
                writes.append((address, table))
            else:
                self._free[SLOTS].append(address)
