"""The decorators that turn functions into machine code.

A kernel is compiled for whatever Python passes it. A routine is compiled once, for the types in
its annotations, and kernels and other routines call it by address. A part is copied into each of
its callers, so parts are small, or have one caller.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.core import cgutils, types
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import make_concrete_template
from numba.extending import intrinsic, lower_builtin

from ..base.cached import cached_property
from .annotations import signature_of
from .kernel_cache import folder_name, long_path, root
from .pipeline import PartCompiler

F = TypeVar("F", bound=Callable[..., Any])

# NumPy's error model drops the zero-division branches that would stop loops from vectorising.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_NEVER_CALLED = 1  # an address that satisfies the linker


class _OptionalCache(FunctionCache):
    """Numba's cache on disk. Where that cannot be read or written, the kernel is only compiled again."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(OSError):
            return super().load_overload(signature, context)
        return None

    def has_overload(self, signature: Any, context: Any) -> bool:
        with contextlib.suppress(OSError):
            return self._index_key(signature, context.codegen()) in self._cache_file._load_index()
        return False

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def _folder_of(function: Callable[..., Any]) -> str:
    return folder_name(function.__module__, Path(function.__code__.co_filename))


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    folder = long_path(root() / _folder_of(function))
    config: Any = numba.config
    before = config.CACHE_DIR
    config.CACHE_DIR = str(folder)
    try:
        with contextlib.suppress(OSError, RuntimeError):
            folder.mkdir(parents=True, exist_ok=True)
            dispatcher._cache = _OptionalCache(function)  # as `enable_caching` does with its own class
    finally:
        config.CACHE_DIR = before
    compile_unlinked = dispatcher.compile

    def compile_linked(signature: Any) -> Any:
        for callee in routines_called_by(function):
            callee.load()
        return compile_unlinked(signature)

    dispatcher.compile = compile_linked
    return dispatcher


def kernel(function: F) -> F:
    """Compile on first call, cache on disk, and run without the GIL."""
    return cast(F, _dispatcher(function))


def _emit_call(context: Any, builder: Any, callee: Any, signature: Any, arguments: Any) -> Any:
    status, result = context.call_conv.call_function(builder, callee, signature.return_type, signature.args, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


class Routine:
    def __init__(self, function: Callable[..., Any], from_python: bool = False, allocates: bool = False) -> None:
        self.py_func = function
        self.signature = signature_of(function)
        self.from_python = from_python
        self.dispatcher = _dispatcher(function, no_cpython_wrapper=not from_python, _nrt=allocates)
        self._symbol = f"karst.{_folder_of(function)}.{function.__name__}"
        self._address = 0

    def __call__(self, *arguments: Any) -> Any:
        if not self.from_python:
            raise TypeError(f"{self.py_func.__name__} works inside kernels only.")
        self.load()
        try:
            return self.dispatcher(*arguments)
        except TypeError:
            # Numba knows a named tuple by its name, and takes it for that of the Karst before an upgrade.
            given = tuple(map(numba.typeof, arguments))
            if not self.dispatcher.typingctx.resolve_overload(self, [self.signature], given, {}):
                raise
        return self.dispatcher.overloads[self.signature.args].entry_point(*arguments)

    @property
    def is_loaded(self) -> bool:
        return self._address != 0

    @property
    def awaits_caching(self) -> bool:
        """Whether it is yet to be compiled, and another process could do that for this one."""
        cache = self.dispatcher._cache
        if self.is_loaded or not isinstance(cache, _OptionalCache):
            return False
        return not cache.has_overload(self.signature, self.dispatcher.targetctx)

    def load(self) -> int:
        """Compile it, or read it from the cache. Returns its address."""
        if not self.is_loaded:
            with global_compiler_lock:
                if not self.dispatcher.overloads:
                    self.dispatcher.compile(self.signature)
                    self.dispatcher.disable_compile()
                compiled = self.dispatcher.overloads[self.signature.args]
                self._link_at(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
        return self._address

    def compile_alone(self) -> None:
        """Put it in the cache without compiling its callees. This process can then never run a kernel."""
        for callee in routines_called_by(self.py_func):
            callee._link_at(_NEVER_CALLED)
        self.dispatcher.compile(self.signature)

    def _link_at(self, address: int) -> None:
        binding.add_symbol(self._symbol, address)
        self._address = address

    @cached_property
    def _numba_type_(self) -> Any:
        """How Numba sees it in a caller: as a function that the linker will find."""

        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            kind = context.call_conv.get_function_type(signature.return_type, signature.args)
            callee = cgutils.get_or_insert_function(builder.module, kind, self._symbol)
            return _emit_call(context, builder, callee, signature, arguments)

        lower_builtin(self, *self.signature.args)(lower)
        return types.Function(make_concrete_template(self._symbol, self, [self.signature]))


def routine(function: F) -> F:
    """A routine that only kernels and routines call. It cannot allocate."""
    return cast(F, Routine(function))


def entry_point(function: F) -> F:
    """A routine that Python may call too."""
    return cast(F, Routine(function, from_python=True))


def allocating_entry_point(function: F) -> F:
    """An entry point that may make arrays, and return one."""
    return cast(F, Routine(function, from_python=True, allocates=True))


def _names_in(code: CodeType) -> list[str]:
    """Before Python 3.12, a comprehension has code of its own."""
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each))
    return [*code.co_names, *inner]


def _named_by(function: Callable[..., Any]) -> list[Any]:
    """The globals that it names, and the members of those that are modules. A callee that is missed is never loaded."""
    names = _names_in(function.__code__)
    values = [function.__globals__.get(name) for name in names]
    modules = [value for value in values if isinstance(value, ModuleType)]
    return [*values, *(vars(module).get(name) for module in modules for name in names)]


def _with_parts(function: Callable[..., Any]) -> Iterator[Callable[..., Any]]:
    """A function, the parts that it names, and theirs."""
    yield function
    for value in _named_by(function):
        if isinstance(compiled := getattr(value, "_part", value), _Part) and compiled.py_func is not function:
            yield from _with_parts(compiled.py_func)


def routines_called_by(function: Callable[..., Any]) -> list[Routine]:
    """Those that it names, or that its parts name."""
    named = (value for each in _with_parts(function) for value in _named_by(each))
    return [value for value in named if isinstance(value, Routine)]


def with_callees(routines: Iterable[Any]) -> list[Routine]:
    """Some routines and all that they call, each once and after its callees."""
    found: dict[Routine, None] = {}
    for each in routines:
        found |= dict.fromkeys([*with_callees(routines_called_by(each.py_func)), each])
    return list(found)


def size_of(function: Callable[..., Any]) -> int:
    """The bytecode in a function and its parts, which the time to compile it follows."""
    return sum(len(each.__code__.co_code) for each in set(_with_parts(function)))


def caller_of(prototype: F) -> Callable[..., Any]:
    """Make call(address, arguments), which calls any routine that is annotated like the prototype."""
    signature = signature_of(prototype)

    def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = context.call_conv.get_function_type(signature.return_type, signature.args)
        callee = builder.inttoptr(arguments[0], kind.as_pointer())
        return _emit_call(context, builder, callee, signature, cgutils.unpack_tuple(builder, arguments[1]))

    typed = signature.return_type(types.int64, types.Tuple(signature.args)), lower
    return intrinsic(lambda _context, address, arguments: typed)


class _Part(CPUDispatcher):
    def add_overload(self, compiled: Any) -> None:
        self.overloads[compiled.signature.args] = compiled

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile it again for each constant that it is given."""
        return super().get_call_template([types.unliteral(each) for each in arguments], keywords)


def part(function: Callable[..., Any], compiler: type = PartCompiler, inlined: bool = False) -> Any:
    options = {"nopython": True, "no_cpython_wrapper": True, "_nrt": False, "forceinline": inlined, **_OPTIONS}
    return _Part(function, targetoptions=options, pipeline_class=compiler)


def _also_compiled(function: Any, compiled: Any) -> Any:
    function._part = compiled
    function._numba_type_ = types.Dispatcher(compiled)
    return function


def subroutine(function: F) -> F:
    """A part of a kernel or routine. It cannot allocate. To Python it is still the function that it was."""
    return _also_compiled(function, part(function))


def inline(function: F) -> F:
    """A subroutine that is always inlined, so that the loop around it can vectorise."""
    return _also_compiled(function, part(function, inlined=True))
