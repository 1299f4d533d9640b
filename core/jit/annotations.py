"""Annotations that say exactly what a routine takes. Every array is contiguous."""

import typing
from collections.abc import Callable
from typing import Annotated, Any

from numba import types

from ..base.arrays import Array

Flags = Annotated[Array, types.boolean[::1]]
ByteRows = Annotated[Array, types.uint8[:, ::1]]
Ints = Annotated[Array, types.int32[::1]]
IntRows = Annotated[Array, types.int32[:, ::1]]
Longs = Annotated[Array, types.int64[::1]]
LongRows = Annotated[Array, types.int64[:, ::1]]
Floats = Annotated[Array, types.float32[::1]]
FloatRows = Annotated[Array, types.float32[:, ::1]]
Doubles = Annotated[Array, types.float64[::1]]
DoubleRows = Annotated[Array, types.float64[:, ::1]]
# Every `int` has 64 bits on the CPU. On the GPU only one that is marked so does.
Wide = Annotated[int, types.int64]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}


def hints_of(declared: Any) -> dict[str, Any]:
    return typing.get_type_hints(declared, include_extras=True)


def numba_type(hint: Any) -> Any:
    origin = typing.get_origin(hint)
    if origin is Annotated:
        return hint.__metadata__[0]
    if origin is tuple:
        return types.Tuple([numba_type(each) for each in typing.get_args(hint)])
    if origin is list:
        return types.List(numba_type(*typing.get_args(hint)))
    if hint in _SCALARS:
        return _SCALARS[hint]
    return types.BaseTuple.from_types([numba_type(each) for each in hints_of(hint).values()], hint)


def signature_of(function: Callable[..., Any]) -> Any:
    hints = hints_of(function)
    result = numba_type(hints.pop("return"))
    return result(*map(numba_type, hints.values()))
