"""32-bit integer arithmetic for kernels.

Numba widens every integer operation to 64 bits, which halves the vector lanes and turns one
multiply into three. In a function marked `@int32_math`, the operators wrap at 32 bits instead, as
WGSL's i32 does. The operations below take and give such words, and work inside kernels only.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir as llvm
from numba import types
from numba.core import compiler_machinery, ir, untyped_passes

from .decorators import part
from .intrinsics import integer_intrinsic
from .pipeline import PartCompiler, registered

F = TypeVar("F", bound=Callable[..., Any])
_I32 = llvm.IntType(32)
_F64 = llvm.DoubleType()


@integer_intrinsic(types.int32)
def i32(_builder: Any, value: Any) -> Any:
    return value


@integer_intrinsic(types.int32)
def shift_down(builder: Any, value: Any, bits: Any) -> Any:
    """Logical right shift."""
    return builder.lshr(value, bits)


@integer_intrinsic(types.int32)
def mul_q24(builder: Any, a: Any, b: Any) -> Any:
    """a * b >> 24, at most 2 short. Three 32-bit products vectorise where one of 64 bits does not."""
    bits, mask = _I32(12), _I32(4095)
    a_high, b_high = builder.ashr(a, bits), builder.ashr(b, bits)
    middle = builder.add(builder.mul(a_high, builder.and_(b, mask)), builder.mul(b_high, builder.and_(a, mask)))
    return builder.add(builder.mul(a_high, b_high), builder.ashr(middle, bits))


@integer_intrinsic(types.int32)
def div_q24(builder: Any, a: Any, b: Any) -> Any:
    """(a << 24) / b towards zero, for |a| <= 2^29 and a result that fits. Doubles do it exactly, and vectorise."""
    scaled = builder.fmul(builder.sitofp(a, _F64), _F64(2.0**24))
    return builder.fptosi(builder.fdiv(scaled, builder.sitofp(b, _F64)), _I32)


@integer_intrinsic(types.int32)
def hypot(builder: Any, a: Any, b: Any) -> Any:
    """sqrt(a² + b²) rounded down, for a result under 2^30."""
    x, y = builder.sitofp(a, _F64), builder.sitofp(b, _F64)
    square = builder.fadd(builder.fmul(x, x), builder.fmul(y, y))
    root = builder.module.declare_intrinsic("llvm.sqrt", [_F64])
    guess = builder.fptosi(builder.fadd(builder.call(root, [square]), _F64(0.25)), _I32)
    # Doubles may be 1 out. What is left over is small, so it is exact although the squares wrap.
    left = builder.sub(builder.add(builder.mul(a, a), builder.mul(b, b)), builder.mul(guess, guess))
    return builder.add(guess, builder.ashr(left, _I32(31)))


@integer_intrinsic(types.int32)
def clamp(builder: Any, value: Any, low: Any, high: Any) -> Any:
    value = builder.select(builder.icmp_signed("<", value, low), low, value)
    return builder.select(builder.icmp_signed(">", value, high), high, value)


@integer_intrinsic(types.int32)
def abs_i32(builder: Any, value: Any) -> Any:
    """abs(value). Numba's own becomes a subtraction that checks for overflow, which does not vectorise."""
    flag = llvm.IntType(1)
    absolute = builder.module.declare_intrinsic("llvm.abs", [_I32], llvm.FunctionType(_I32, [_I32, flag]))
    return builder.call(absolute, [value, flag(0)])


def _instruction(name: str) -> Callable[..., int]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, name)(a, b)

    return integer_intrinsic(types.int32)(emit)


_WRAPPING = {
    operator.add: _instruction("add"),
    operator.sub: _instruction("sub"),
    operator.mul: _instruction("mul"),
    operator.lshift: _instruction("shl"),
    operator.rshift: _instruction("ashr"),
    operator.and_: _instruction("and_"),
    operator.or_: _instruction("or_"),
    operator.xor: _instruction("xor"),
}


@registered
class _WrapOperators(compiler_machinery.FunctionPass):
    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            body = []
            for statement in block.body:
                value = getattr(statement, "value", None)
                if isinstance(value, ir.Expr) and value.op in ("binop", "inplace_binop"):
                    wrapping = _WRAPPING.get(value.fn if value.op == "binop" else value.immutable_fn)
                    if wrapping is not None:
                        callee = block.scope.make_temp(value.loc)
                        body.append(ir.Assign(ir.Global("word", wrapping, value.loc), callee, value.loc))
                        statement.value = ir.Expr.call(callee, (value.lhs, value.rhs), (), value.loc)
                body.append(statement)
            block.body = body
        return True


class _Int32Compiler(PartCompiler):
    def add_passes(self, passes: Any) -> None:
        passes.add_pass_after(_WrapOperators, untyped_passes.FixupArgs)


def int32_math(function: F) -> F:
    """A part of a kernel whose + - * << >> & | ^ work on 32-bit integers."""
    return part(function, _Int32Compiler, inlined=True)
