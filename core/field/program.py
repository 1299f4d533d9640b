"""The field as data: one list of operations, which Numba and WGSL both run.

A program is one array of 64-bit words. It holds the scale, the margins, where each stage starts, the
operations in the order that they run, and their parameters. docs/architecture.md says how to add an operation.
"""

import enum
import itertools
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.cached import cached_property
from ..base.hashing import hash_of
from ..jit.annotations import Longs, Wide, signature_of
from ..jit.decorators import Routine, inline
from ..jit.records import as_records, as_rows, dtype_of, pack, read
from ..sparse.block_index import Box
from ..sparse.block_map import KINDS_PER_SHEET, BlockMap
from .scale import Scale


class Stage(enum.IntEnum):
    BASE = 0  # the bare height, anywhere
    HEIGHT = 1  # all else that is the same up and down a column
    VOLUME = 2  # the signed distance
    SURVEY = 3  # the lie of the land around points of the surface
    MATERIAL = 4  # the climate and biomes at those points
    PAINT = 5  # the painted layers at those points


class Operation(NamedTuple):
    # It acts only within this box of positions.
    x0: Wide
    y0: Wide
    z0: Wide
    x1: Wide
    y1: Wide
    z1: Wide
    opcode: int
    stage: int
    function: Wide  # the address of its routine
    params: int  # the word where its parameters start
    data: int  # where its bulk data is: an address on the CPU, and a word of the pool on the GPU
    hash: Wide  # of its parameters, and of its data unless that is sparse
    kinds: Wide  # a bit for each kind of channel that it reads or paints
    # Sparse data is one sheet of a block map, and the operation acts only near its blocks.
    pages: int
    channel: int  # that of the sheet's first kind
    rate: Wide  # the sheet's samples for each unit of position, with 36 fraction bits
    is_flat: int
    # How far it can move the surface from the heights: so many voxels, or anywhere that it acts.
    below: int
    above: int
    anywhere: int
    hides: int  # within so far of the middle of its box, the operations before it leave no trace


class Step(NamedTuple):
    """What an operation is told when it runs."""

    code: Longs
    params: int
    data: int
    pages: int
    channel: int
    kinds: int  # those that are stored near the samples in hand


OPERATION_WORDS = len(Operation._fields)
RATE_BITS = 36
ENDLESS = 1 << 40
EVERYWHERE = Box(*[-ENDLESS] * 3, *[ENDLESS] * 3)
# Words of the program, after its scale.
MARGIN_BELOW, MARGIN_ABOVE, STAGE_STARTS = range(len(Scale._fields), len(Scale._fields) + 3)
_FIRST_OPERATION = STAGE_STARTS + len(Stage) + 1

Data = Array | BlockMap


class Segment(NamedTuple):
    """Some operations, with parameters counted from the start of `words`, and what keeps their data alive."""

    operations: Array
    words: Array
    data: tuple[Data, ...]


def joined(segments: Iterable[Segment]) -> Segment:
    parts = [_NO_OPERATIONS, *segments]
    # Joining rows is far quicker than joining records, whose types NumPy compares field by field.
    operations = as_records(np.concatenate([as_rows(part.operations) for part in parts]), Operation)
    starts = list(itertools.accumulate((len(part.words) for part in parts[:-1]), initial=0))
    operations["params"] += np.repeat(starts, [len(part.operations) for part in parts])
    data = tuple(itertools.chain.from_iterable(part.data for part in parts))
    return Segment(operations, np.concatenate([part.words for part in parts]), data)


_NO_OPERATIONS = Segment(np.zeros(0, dtype_of(Operation)), np.zeros(0, np.int64), ())


def kind_bits(kinds: Iterable[int]) -> int:
    """As a signed word."""
    bits = sum(1 << kind for kind in kinds)
    return bits - ((bits >> 63) << 64)


class Opcode:
    """One kind of operation: its stage, the type of its parameters and its routine.

    Its twin in WGSL is the function of the same name, in the file of the same path.
    """

    def __init__(self, stage: Stage, params: Any, function: Callable[..., None]) -> None:
        self.stage = stage
        self.params = params
        self.name = function.__name__
        self.number = zlib.crc32(self.name.encode()) >> 1
        self.routine = Routine(function)

    def operation(self, params: Sequence[Any] = (), data: Array | None = None, **fields: int) -> Segment:
        """One operation. `fields` are those of `Operation` that differ from the usual."""
        words = pack(params)
        fields["hash"] = fields.get("hash", 0) ^ hash_of(words)
        if data is not None:
            fields["data"] = data.ctypes.data
        operations = np.array([self._usual._replace(**fields)], dtype_of(Operation))
        return Segment(operations, words, () if data is None else (data,))

    def operations(self, params: Array, data: Sequence[Array], **fields: Any) -> Segment:
        """An operation for each row of parameters. They may share their data. Hashes must be among the `fields`."""
        operations = np.full(len(params), np.array(self._usual, dtype_of(Operation)))
        operations["params"] = np.arange(len(params)) * params.shape[1]
        operations["data"] = [each.ctypes.data for each in data]
        for name, values in fields.items():
            operations[name] = values
        return Segment(operations, params.ravel(), tuple(data))

    def on_sheet(self, blocks: BlockMap, sheet: int, kinds: range, params: Sequence[Any], **fields: Any) -> Segment:
        """An operation on those of some kinds that a sheet of a block map has, if it has any."""
        stored = [kind for kind in blocks.sheets[sheet] if kind in kinds]
        if not stored:
            return _NO_OPERATIONS
        address, pages = blocks.for_kernels
        segment = self.operation(
            params, kinds=kind_bits(stored), channel=sheet * KINDS_PER_SHEET, pages=pages, **fields
        )
        segment.operations["data"] = address
        return segment._replace(data=(blocks,))

    @cached_property
    def _usual(self) -> Operation:
        zeros = Operation(*[0] * OPERATION_WORDS)
        everywhere = zeros._replace(**EVERYWHERE._asdict())
        return everywhere._replace(opcode=self.number, stage=self.stage, kinds=1)


OPCODES: dict[str, Opcode] = {}


def routines_of(operations: Array) -> dict[int, Routine]:
    """By the number of their opcode."""
    numbers = set(operations["opcode"].tolist())
    return {opcode.number: opcode.routine for opcode in OPCODES.values() if opcode.number in numbers}


def opcode_decorator(stage: Stage, prototype: Callable[..., None]) -> Callable[..., Callable[[Any], Opcode]]:
    """Make the decorator `@decorator(Params)`, which declares an opcode of a stage."""

    def with_params(params: Any = None) -> Callable[[Any], Opcode]:
        def declare(function: Callable[..., None]) -> Opcode:
            if signature_of(function) != signature_of(prototype):
                raise TypeError(f"{function.__name__} must be annotated as {prototype.__name__} is.")
            OPCODES[function.__name__] = Opcode(stage, params, function)
            return OPCODES[function.__name__]

        return declare

    return with_params


class Program:
    """Within a stage, operations run in the order of their segments."""

    def __init__(self, scale: Scale, segments: Iterable[Segment]) -> None:
        operations, words, self.data = joined(segments)
        addresses = {number: routine.load() for number, routine in routines_of(operations).items()}
        operations["function"] = [addresses[number] for number in operations["opcode"].tolist()]
        stages = operations["stage"]
        order = np.argsort(stages, kind="stable")
        starts = _FIRST_OPERATION + OPERATION_WORDS * np.searchsorted(stages[order], range(len(Stage) + 1))
        operations["params"] += starts[-1]
        margins = 1 + operations["below"].sum(), 1 + operations["above"].sum()
        self.code = np.concatenate([pack(scale), margins, starts, as_rows(operations)[order].ravel(), words])


def operations_in(code: Array) -> Array:
    """A view of a program's operations, as records."""
    return code[_FIRST_OPERATION : code[STAGE_STARTS + len(Stage)]].view(dtype_of(Operation))


@inline
def is_surveyed(code: Longs) -> bool:
    return len(stage_range(code, Stage.SURVEY, Stage.SURVEY)) > 0


@inline
def scale_in(code: Longs) -> Scale:
    return read(Scale, code, 0)


@inline
def stage_range(code: Longs, first: int, last: int) -> range:
    """The word where each operation starts, from one stage to another."""
    return range(code[STAGE_STARTS + first], code[STAGE_STARTS + last + 1], OPERATION_WORDS)
