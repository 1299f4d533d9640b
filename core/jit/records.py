"""Named tuples as runs of 64-bit words, which Python, Numba and WGSL all read.

A field is a number, or a table (`LongRows`). A table's word says how far after the record's start it
lies, as its number of rows, its number of columns and its values.
"""

import functools
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..base.arrays import Array
from .annotations import numba_type
from .memory import emit_view


def pack(record: Sequence[Any]) -> Array:
    head = []
    tail: list[int] = []
    for value in record:
        if isinstance(value, np.ndarray):
            head.append(len(record) + len(tail))
            tail += *value.shape, *value.ravel().tolist()
        elif isinstance(value, float):
            head += struct.unpack("q", struct.pack("d", value))
        else:
            head.append(value)
    return np.array(head + tail, np.int64)


@functools.cache
def dtype_of(kind: Any) -> "np.dtype[Any]":
    """For working on many records of whole numbers at once."""
    return np.dtype([(name, np.int64) for name in kind._fields])


def as_rows(records: Array) -> Array:
    """A view of an array of `dtype_of` as kernels take it."""
    return records.view(np.int64).reshape(len(records), records.itemsize // 8)


def as_records(rows: Array, kind: Any) -> Array:
    """The reverse of `as_rows`."""
    return rows.view(dtype_of(kind))[:, 0]


def _start(context: Any, builder: Any, kind: Any, words: Any, index: Any) -> Any:
    array = context.make_array(kind)(context, builder, words)
    if kind.ndim == 2:
        index = builder.mul(index, builder.extract_value(array.shape, 1))
    return builder.gep(array.data, [index])


@intrinsic
def read(_context: Any, kind: Any, words: Any, _index: Any) -> Any:
    """read(Kind, words, index): the record that starts at a word, or that is a row of a 2-D array."""
    record = numba_type(kind.instance_class)

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = _start(context, builder, words, *arguments[1:])
        values = []
        for number, field in enumerate(record):
            value = builder.load(cgutils.gep(builder, start, number))
            if isinstance(field, types.Array):
                table = builder.gep(start, [value])
                shape = [builder.load(cgutils.gep(builder, table, axis)) for axis in range(2)]
                values.append(emit_view(context, builder, field, cgutils.gep(builder, table, 2), shape))
            elif field == types.float64:
                values.append(builder.bitcast(value, context.get_value_type(field)))
            else:
                values.append(context.cast(builder, value, types.int64, field))
        return context.make_tuple(builder, record, values)

    return record(kind, words, types.int64), lower


@intrinsic
def write(_context: Any, words: Any, _index: Any, record: Any) -> Any:
    """write(words, index, record): the reverse of `read`, for a record of whole numbers."""

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        start = _start(context, builder, words, *arguments[:2])
        for number, (value, field) in enumerate(zip(cgutils.unpack_tuple(builder, arguments[2]), record, strict=True)):
            builder.store(context.cast(builder, value, field, types.int64), cgutils.gep(builder, start, number))

    return types.none(words, types.int64, record), lower
