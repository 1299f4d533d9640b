"""Which operations of a program act within a box of positions. Both backends ask here."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..jit.annotations import Ints, LongRows, Longs, Wide
from ..jit.decorators import inline, routine, subroutine
from ..jit.int32 import i32, int32_math
from ..jit.intrinsics import i64, lowest_bit, mix_hash
from ..jit.memory import take
from ..jit.records import read, write
from ..sparse.block_index import BlockIndex, Box, hash_channel
from .program import RATE_BITS, Operation, Stage, Step, stage_range

_SAMPLES_AROUND = 2  # that a value of a sheet may be made from, allowing for rounding
_FARTHEST = 1 << 31


class Selected(NamedTuple):
    operation: int  # the word where it starts
    kinds: Wide  # those of its kinds that are stored in the box
    hash: Wide  # of what it does there


SELECTED_WORDS = len(Selected._fields)


@inline
def _sample(position: int, rate: int, margin: int) -> int:
    within = max(-_FARTHEST, min(position, _FARTHEST))  # an endless box would overflow
    return ((within * rate) >> RATE_BITS) + margin


@subroutine
def _stored_near(operation: Operation, box: Box) -> tuple[int, int]:
    rate = operation.rate
    upright = 0 if operation.is_flat else rate
    samples = Box(
        _sample(box.x0, rate, -_SAMPLES_AROUND),
        _sample(box.y0, rate, -_SAMPLES_AROUND),
        _sample(box.z0, upright, -_SAMPLES_AROUND),
        _sample(box.x1, rate, _SAMPLES_AROUND + 1),
        _sample(box.y1, rate, _SAMPLES_AROUND + 1),
        _sample(box.z1, upright, _SAMPLES_AROUND + 1),
    )
    index = BlockIndex(operation.data, operation.pages)
    content = operation.hash
    found = 0
    kinds = operation.kinds
    while kinds:
        kind = lowest_bit(kinds)
        kinds &= kinds - 1
        blocks = hash_channel(index, operation.channel + kind, samples)
        if blocks:
            found |= 1 << kind
            content = mix_hash(content, blocks)
    return found, content


@inline
def _is_hidden(operation: Operation, box: Box) -> bool:
    x, y = (operation.x0 + operation.x1) >> 1, (operation.y0 + operation.y1) >> 1
    return max(x - box.x0, box.x1 - x, y - box.y0, box.y1 - y) <= operation.hides


@routine
def select(code: Longs, first: int, last: int, box: Box, scratch: Ints) -> tuple[LongRows, Ints]:
    """A `Selected` row for each operation that acts in a box, from one stage to another; and the scratch left."""
    candidates = stage_range(code, first, last)
    rows, _ = take(scratch, np.int64, (len(candidates), SELECTED_WORDS))
    count = 0
    for at in candidates:
        operation = read(Operation, code, at)
        if operation.x0 > box.x1 or operation.x1 < box.x0 or operation.y0 > box.y1 or operation.y1 < box.y0:
            continue
        if operation.z0 > box.z1 or operation.z1 < box.z0:
            continue
        if operation.hides and _is_hidden(operation, box):
            count = 0
        kinds, content = _stored_near(operation, box) if operation.pages else (operation.kinds, operation.hash)
        if kinds:
            write(rows, count, Selected(at, kinds, mix_hash(content, operation.opcode)))
            count += 1
    return take(scratch, np.int64, (count, SELECTED_WORDS))


@routine
def hash_in_box(code: Longs, last: int, box: Box, scratch: Ints) -> int:
    """Equal where all that the stages up to `last` do in a box is."""
    rows, _ = select(code, Stage.BASE, last, box, scratch)
    content = 0
    for number in range(len(rows)):
        content = mix_hash(content, read(Selected, rows, number).hash)
    return content


@inline
def step_at(code: Longs, rows: LongRows, number: int) -> tuple[int, Step]:
    """The address of a selected operation's routine, and what to tell it."""
    selected = read(Selected, rows, number)
    operation = read(Operation, code, selected.operation)
    step = Step(code, operation.params, operation.data, operation.pages, operation.channel, selected.kinds)
    return operation.function, step


def selection_words(code: Array) -> int:
    """Scratch for three selections at once."""
    return 6 * SELECTED_WORDS * len(stage_range(code, Stage.BASE, Stage.PAINT))


@int32_math
def _extent(values: Ints) -> tuple[int, int]:
    least = i32(2**31 - 1)
    most = i32(-(2**31))
    for i in range(len(values)):
        least = min(least, values[i])
        most = max(most, values[i])
    return i64(least), i64(most)


@routine
def box_around(xs: Ints, ys: Ints, zs: Ints) -> Box:
    x0, x1 = _extent(xs)
    y0, y1 = _extent(ys)
    z0, z1 = _extent(zs)
    return Box(x0, y0, z0, x1, y1, z1)
