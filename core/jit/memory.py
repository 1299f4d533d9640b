"""Arrays for routines, which cannot allocate: they are handed scratch memory, or an address."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import typeof, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np import arrayobj

from .annotations import Ints, numba_type

T = TypeVar("T")
_LINE_WORDS = 16  # arrays start on a line of the CPU's cache, if their scratch does
_MOST_ARRAYS = 64


def emit_view(context: Any, builder: Any, kind: Any, pointer: Any, shape: list[Any]) -> Any:
    """The LLVM for an array over memory that something else owns."""
    array = context.make_array(kind)(context, builder)
    size = context.get_constant(types.intp, kind.dtype.bitwidth // 8)
    strides = [size]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.bitcast(pointer, array.data.type)
    arrayobj.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


def _typed(dtype: Any, shape: Any) -> tuple[Any, Any]:
    """The type of an array, and that of its shape as a tuple."""
    return types.Array(dtype.instance_type, len(shape), "C"), types.UniTuple(types.int64, len(shape))


@intrinsic
def array_at(_context: Any, _address: Any, dtype: Any, shape: Any) -> Any:
    """array_at(address, dtype, shape): a view of memory that the caller keeps alive."""
    kind, lengths = _typed(dtype, shape)

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        return emit_view(context, builder, kind, pointer, cgutils.unpack_tuple(builder, arguments[2]))

    return kind(types.int64, dtype, lengths), lower


@intrinsic
def address_of(_context: Any, array: Any) -> Any:
    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, arguments[0]).data, cgutils.intp_t)

    return types.int64(array), lower


@intrinsic
def row_of(_context: Any, rows: Any, _row: Any) -> Any:
    """rows[row], with less code to compile."""
    kind = rows.copy(ndim=1)

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        width = builder.extract_value(array.shape, 1)
        return emit_view(context, builder, kind, builder.gep(array.data, [builder.mul(arguments[1], width)]), [width])

    return kind(rows, types.int64), lower


@intrinsic
def flat(_context: Any, values: Any) -> Any:
    """A contiguous array in one dimension."""
    kind = values.copy(ndim=1)

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = context.make_array(values)(context, builder, arguments[0])
        return emit_view(context, builder, kind, array.data, [array.nitems])

    return kind(values), lower


@intrinsic
def span_of(_context: Any, values: Any, _start: Any, _count: Any) -> Any:
    """values[start : start + count], unchecked, with less code to compile."""

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = context.make_array(values)(context, builder, arguments[0])
        rest = cgutils.unpack_tuple(builder, array.shape)[1:]
        start = functools.reduce(builder.mul, rest, arguments[1])
        return emit_view(context, builder, values, builder.gep(array.data, [start]), [arguments[2], *rest])

    return values(values, types.int64, types.int64), lower


def _emit_take(context: Any, builder: Any, kind: Any, scratch: Any, shape: list[Any]) -> tuple[Any, Any]:
    words = numba_type(Ints)
    source = context.make_array(words)(context, builder, scratch)
    number = cgutils.intp_t
    count = functools.reduce(builder.mul, shape, number(kind.dtype.bitwidth // 32))
    count = builder.and_(builder.add(count, number(_LINE_WORDS - 1)), number(-_LINE_WORDS))
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", count, source.nitems)):
        context.call_conv.return_user_exc(builder, MemoryError, ("A kernel was given too little scratch memory.",))
    left = builder.sub(source.nitems, count)
    rest = emit_view(context, builder, words, builder.gep(source.data, [count]), [left])
    return emit_view(context, builder, kind, source.data, shape), rest


@intrinsic
def take(_context: Any, scratch: Any, dtype: Any, shape: Any) -> Any:
    """take(scratch, dtype, shape): an array from the front of some int32 scratch, and the scratch that is left."""
    kind, lengths = _typed(dtype, shape)
    both = types.Tuple([kind, scratch])

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        views = _emit_take(context, builder, kind, arguments[0], cgutils.unpack_tuple(builder, arguments[2]))
        return context.make_tuple(builder, both, views)

    return both(scratch, dtype, lengths), lower


@intrinsic
def copy(_context: Any, source: Any, target: Any) -> Any:
    """Copy all of a contiguous array to the start of another."""

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        given = context.make_array(source)(context, builder, arguments[0])
        filled = context.make_array(target)(context, builder, arguments[1])
        cgutils.raw_memcpy(builder, filled.data, given.data, given.nitems, given.itemsize)

    return types.none(source, target), lower


@intrinsic
def clear(_context: Any, values: Any) -> Any:
    """Fill a contiguous array with zeros."""

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        array = context.make_array(values)(context, builder, arguments[0])
        cgutils.memset(builder, array.data, builder.mul(array.nitems, array.itemsize), 0)

    return types.none(values), lower


@intrinsic
def keep_alive(_context: Any, array: Any) -> Any:
    """Numba frees an array after its last use, and does not count the use of the views that are made here."""
    return types.none(array), lambda *_: None


def constant(make: Callable[[], T]) -> Callable[[], T]:
    """Make a function for kernels, which gives the array that `make` gave while they were compiled."""

    def typed(_context: Any) -> Any:
        values = make()
        kind = typeof(values).copy(readonly=True)
        return kind(), lambda context, builder, *_: context.make_constant_array(builder, kind, values)

    return intrinsic(typed)


def scratch_for(words: int) -> Ints:
    """Scratch for arrays of so many 32-bit values in all, with room for `take` to align them."""
    return np.empty(words + _MOST_ARRAYS * _LINE_WORDS, np.int32)
