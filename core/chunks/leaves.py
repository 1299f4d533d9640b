"""The leaves of an octree within columns, and their transition masks."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..jit.annotations import LongRows, Longs, Wide
from ..jit.decorators import allocating_entry_point, entry_point, routine, subroutine
from ..jit.memory import address_of, span_of
from ..jit.records import read, write
from ..meshing.transition_mask import FACE_BITS, Face, bit_of
from ..sparse.block_index import lower_bound
from .keys import Z_BITS, column_key, column_place, node_z
from .task import ChunkTask

REQUEST = len(ChunkTask._fields)  # a row of tasks ends in the number of the request that it answers
_Z, _MASK, _FACES = map(ChunkTask._fields.index, ("z", "mask", "faces"))


class Octree(NamedTuple):
    split: Longs  # the sorted keys of the nodes that have children
    top: int  # the level of the roots
    cells: int


class Request(NamedTuple):
    """The leaves of a column from one z to another."""

    column: Wide
    first: int
    last: int


def as_requests(requests: list[Request]) -> Array:
    return np.array(requests, np.int64).reshape(-1, len(Request._fields))


@routine
def _split_in(split: Longs, column: int) -> tuple[int, int]:
    """Where the keys of a column's split nodes start, and how many there are."""
    start = end = lower_bound(address_of(split), len(split), column << Z_BITS)
    while end < len(split) and split[end] >> Z_BITS == column:
        end += 1
    return start, end - start


@subroutine
def _holds(keys: Longs, z: int) -> bool:
    found = False
    for at in range(len(keys)):
        found |= node_z(keys[at]) == z
    return found


@entry_point
def find_leaves(tree: Octree, request: Request, tasks: LongRows) -> int:
    """Count the leaves, and write as many as there are rows for, without their masks."""
    level, x, y = column_place(request.column)
    size = tree.cells << level
    own = span_of(tree.split, *_split_in(tree.split, request.column))
    parents = span_of(tree.split, *_split_in(tree.split, column_key(level + 1, x >> 1, y >> 1)))
    first, last = request.first, request.last
    is_root = level == tree.top
    if not is_root:
        if not len(parents):
            return 0
        first = max(first, 2 * node_z(parents[0]))
        last = min(last, 2 * node_z(parents[len(parents) - 1]) + 1)
    count = 0
    for z in range(first, last + 1):
        if (is_root or _holds(parents, z >> 1)) and not _holds(own, z):
            if count < len(tasks):
                write(tasks, count, ChunkTask(x * size, y * size, z * size, level, tree.cells, 0, 0, 0))
            count += 1
    return count


@subroutine
def _add_masks(tree: Octree, column: int, tasks: LongRows) -> None:
    level, x, y = column_place(column)
    size = tree.cells << level
    for neighbour in range(9):
        east, north = neighbour // 3 - 1, neighbour % 3 - 1
        start, count = _split_in(tree.split, column_key(level, x + east, y + north))
        for at in range(start, start + count):
            for number in range(len(tasks)):
                up = node_z(tree.split[at]) - tasks[number, _Z] // size
                if -1 <= up <= 1:
                    tasks[number, _MASK] |= bit_of(east, north, up)
    for number in range(len(tasks)):
        faces = 1 << Face.INTERIOR
        for face in range(len(FACE_BITS)):
            if tasks[number, _MASK] & FACE_BITS[face]:
                faces |= 1 << face
        tasks[number, _FACES] = faces


@allocating_entry_point
def list_leaves(tree: Octree, requests: LongRows) -> LongRows:
    """A row for each leaf, with every face that has a finer neighbour."""
    total = 0
    for number in range(len(requests)):
        total += find_leaves(tree, read(Request, requests, number), span_of(requests, 0, 0))
    tasks = np.empty((total, REQUEST + 1), np.int64)
    start = 0
    for number in range(len(requests)):
        request = read(Request, requests, number)
        count = find_leaves(tree, request, span_of(tasks, start, total - start))
        _add_masks(tree, request.column, span_of(tasks, start, count))
        for row in range(start, start + count):
            tasks[row, REQUEST] = number
        start += count
    return tasks
