"""Single machine operations that Numba has no name for. They work inside kernels only."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

SIGN_LANES = 32
_I64 = ir.IntType(64)


def integer_intrinsic(kind: Any) -> Callable[[Callable[..., Any]], Callable[..., int]]:
    """Make a function on integers of one kind from `emit(builder, *values)`, which writes its LLVM."""

    def define(emit: Callable[..., Any]) -> Callable[..., int]:
        def lower(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            # LLVM leaves 512-bit vectors unused unless asked, and llvmlite's own `add` does not know this request.
            set.add(builder.function.attributes, '"prefer-vector-width"="512"')
            return emit(builder, *arguments)

        arity = emit.__code__.co_argcount - 1
        typed = kind(*[kind] * arity), lower
        shapes = (lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed)
        return intrinsic(shapes[arity - 1])

    return define


@integer_intrinsic(types.int64)
def i64(_builder: Any, value: Any) -> Any:
    return value


@integer_intrinsic(types.int64)
def lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, ir.IntType(1)(0))


@integer_intrinsic(types.int64)
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


def _loader(bits: int) -> Callable[..., int]:
    def load(builder: Any, address: Any, index: Any) -> Any:
        pointer = builder.inttoptr(address, ir.IntType(bits).as_pointer())
        return builder.sext(builder.load(builder.gep(pointer, [index])), _I64)

    return integer_intrinsic(types.int64)(load)


# load(address, index): an element of an array that the caller keeps alive.
load16, load32, load64 = _loader(16), _loader(32), _loader(64)


@integer_intrinsic(types.int64)
def atomic_add(builder: Any, address: Any, value: Any) -> Any:
    """Add to a 64-bit word, and give what it held."""
    return builder.atomic_rmw("add", builder.inttoptr(address, _I64.as_pointer()), value, "seq_cst")


@integer_intrinsic(types.int64)
def compare_and_swap(builder: Any, address: Any, expected: Any, value: Any) -> Any:
    """Store a value in a 64-bit word if it holds what is expected, and give what it held."""
    outcome = builder.cmpxchg(builder.inttoptr(address, _I64.as_pointer()), expected, value, "seq_cst")
    return builder.extract_value(outcome, 0)


@integer_intrinsic(types.int64)
def mix_hash(builder: Any, state: Any, value: Any) -> Any:
    """Fold one more value into a 64-bit hash. The order of the values counts."""
    for factor in 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D:
        mixed = builder.mul(builder.add(builder.xor(state, value), _I64(factor)), _I64(factor))
        state = builder.xor(mixed, builder.lshr(mixed, _I64(32)))
        value = _I64(0)
    return state


@integer_intrinsic(types.int64)
def prefetch(builder: Any, address: Any) -> Any:
    """Ask for a line of memory ahead of its use. Any address will do."""
    word = ir.IntType(32)
    pointer = ir.IntType(8).as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
    builder.call(hint, [builder.inttoptr(address, pointer), word(0), word(2), word(1)])
    return address


def _lane_test(emit: Callable[[Any, Any, bool], Any]) -> Callable[..., int]:
    """Make test(values, start), whose bit i is `emit`'s verdict on values[start + i]."""

    def typed(_context: Any, values: Any, _start: Any) -> Any:
        def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            data = context.make_array(values)(context, builder, arguments[0]).data
            vector = ir.VectorType(context.get_value_type(values.dtype), SIGN_LANES)
            lanes = builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer()), align=1)
            verdicts = emit(builder, lanes, values.dtype in types.integer_domain)
            return builder.zext(builder.bitcast(verdicts, ir.IntType(SIGN_LANES)), _I64)

        return types.int64(values, types.int64), lower

    return intrinsic(typed)


@_lane_test
def negative_lanes(builder: Any, lanes: Any, whole: bool) -> Any:
    compare = builder.icmp_signed if whole else builder.fcmp_ordered
    return compare("<", lanes, ir.Constant(lanes.type, None))


@_lane_test
def nonfinite_lanes(builder: Any, lanes: Any, whole: bool) -> Any:
    if whole:
        return builder.icmp_signed("!=", lanes, lanes)
    return builder.fcmp_unordered("!=", builder.fsub(lanes, lanes), ir.Constant(lanes.type, None))
