"""The bulk data of a program, resident on the GPU. Only what has changed is uploaded."""

import math
from collections import defaultdict

import numpy as np

from ..base.arrays import Array
from ..field.edits.edits import Edits
from ..field.program import Stage, operations_in
from ..field.snapshot import Field
from ..sparse.block_index import SLOTS
from ..sparse.block_map import BlockMap
from .buffers import Buffers
from .shader_source import case_tables

_MOST_JOINED = 1024


def _size_class(words: int) -> int:
    """Sizes are rounded up to four significant bits, so that what is freed fits something later."""
    unit = 1 << max(words.bit_length() - 4, 0)
    return -(-words // unit) * unit


def _as_words(data: Array) -> Array:
    flat = data.reshape(-1)
    return (np.append(flat, flat[:1]) if flat.nbytes % 4 else flat).view(np.int32)


def _grids_of(field: Field) -> list[Array]:
    """Without those that only surveys read, which run on the CPU."""
    operations = operations_in(field.program.code)
    used = set(operations["data"][operations["stage"] != Stage.SURVEY].tolist())
    return [data for data in field.program.data if isinstance(data, np.ndarray) and data.ctypes.data in used]


def resident_bytes(field: Field) -> int:
    """About how much of the GPU's memory a field takes."""
    blocks = field.edits.tiles.nbytes_from(0) + field.edits.bricks.nbytes_from(0)
    return blocks + sum(grid.nbytes for grid in _grids_of(field))


class ResidentData:
    """The pool: one buffer of the mesher's tables, dense grids, blocks, and the tables that find the blocks."""

    def __init__(self, buffers: Buffers) -> None:
        self.uploaded_blocks = 0
        self._buffers = buffers
        self._edits = Edits()
        self._pages: dict[tuple[str, int], tuple[int, Array]] = {}
        self._indexes: dict[str, tuple[int, int]] = {}  # the address and size of each block map's list of pages
        self._grids: dict[int, tuple[int, Array]] = {}  # by their address on the CPU, which holding them keeps theirs
        self._free: dict[int, list[int]] = defaultdict(list)  # by size
        self._writes = [(0, case_tables())]
        self._end = len(case_tables())

    def hold(self, field: Field) -> None:
        """Upload a field's program, with addresses in the pool in place of those on the CPU."""
        addresses = self._hold_grids(_grids_of(field))
        for name in "tiles", "bricks":
            blocks = getattr(field.edits, name)
            self._hold_blocks(name, getattr(self._edits, name), blocks)
            if blocks:
                addresses[blocks.for_kernels.address] = self._indexes[name][0]
        self._edits = field.edits
        self._upload()
        code = field.program.code.copy()
        operations = operations_in(code)
        operations["data"][operations["stage"] == Stage.SURVEY] = 0
        operations["data"] = [address and addresses[address] for address in operations["data"].tolist()]
        self._buffers.replace("code", code)

    def _upload(self) -> None:
        """Neighbours in the pool go in one write."""
        self._buffers.reserve("pool", self._end, keep=True)
        writes, self._writes = sorted(self._writes, key=lambda write: write[0]), []
        run: list[Array] = []
        for number, (address, data) in enumerate(writes):
            run.append(data)
            end = address + len(data)
            is_followed = number + 1 < len(writes) and writes[number + 1][0] == end
            if not is_followed or len(run) == _MOST_JOINED:
                joined = np.concatenate(run) if len(run) > 1 else data
                self._buffers.write("pool", end - len(joined), joined)
                run = []

    def _allocate(self, words: int) -> int:
        words = _size_class(words)
        if self._free[words]:
            return self._free[words].pop()
        self._end += words
        return self._end - words

    def _release(self, address: int, words: int) -> None:
        self._free[_size_class(words)].append(address)

    def _store(self, words: Array) -> int:
        address = self._allocate(len(words))
        self._writes.append((address, words))
        return address

    def _hold_grids(self, grids: list[Array]) -> dict[int, int]:
        wanted = {grid.ctypes.data: grid for grid in grids}
        for key in self._grids.keys() - wanted.keys():
            address, grid = self._grids.pop(key)
            self._release(address, -(-grid.nbytes // 4))
        for key in wanted.keys() - self._grids.keys():
            self._grids[key] = self._store(_as_words(wanted[key])), wanted[key]
        return {key: address for key, (address, _) in self._grids.items()}

    def _hold_blocks(self, name: str, before: BlockMap, after: BlockMap) -> None:
        changed = after.changed_pages(before)
        for key in changed:
            self._hold_page(name, key, before, after)
        if changed:
            if name in self._indexes:
                self._release(*self._indexes.pop(name))
            if after:
                keys = after.index[0]
                tables = [self._pages[name, key][0] for key in keys.tolist()]
                index = np.column_stack([keys.view(np.int32).reshape(-1, 2), np.array(tables, np.int32)]).ravel()
                self._indexes[name] = self._store(index), len(index)

    def _hold_page(self, name: str, key: int, before: BlockMap, after: BlockMap) -> None:
        words = math.prod(after.shape) * np.dtype(after.dtype).itemsize // 4
        if (name, key) in self._pages:
            address, table = self._pages.pop((name, key))
        else:
            address, table = self._allocate(SLOTS), np.zeros(SLOTS, np.int32)
        old = before.pages.get(key)
        new = after.pages.get(key)
        for slot in np.flatnonzero((old.table[1] if old else 0) != (new.table[1] if new else 0)).tolist():
            if block := new and new.blocks.get(slot):
                table[slot] = table[slot] or self._allocate(words)
                self._writes.append((int(table[slot]), _as_words(block.data)))
                self.uploaded_blocks += 1
            else:
                self._release(int(table[slot]), words)
                table[slot] = 0
        if new:
            self._pages[name, key] = address, table
            self._writes.append((address, table))
        else:
            self._release(address, SLOTS)
