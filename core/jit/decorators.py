"""The decorators that turn functions into machine code."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

from .kernel_cache import folder_name, long_path, root

F = TypeVar("F", bound=Callable[..., Any])

# NumPy's error model drops the zero-division branches that would stop loops from vectorising.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _OptionalCache(FunctionCache):
    """Numba's cache on disk. Where that cannot be read or written, the kernel is only compiled again."""

    def load_overload(self, content_key: Any, context: Any) -> Any:
        with contextlib.suppress(OSError):
            return super().load_overload(content_key, context)
        return None

    def save_overload(self, content_key: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(content_key, compiled)


def kernel(function: F) -> F:
    """Compile on first call, cache on disk, and run without the GIL."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    folder = long_path(root() / folder_name(function.__module__, Path(function.__code__.co_filename)))
    config: Any = numba.config
    before = config.CACHE_DIR
    config.CACHE_DIR = str(folder)
    try:
        with contextlib.suppress(OSError, RuntimeError):
            folder.mkdir(parents=True, exist_ok=True)
            compiled._cache = _OptionalCache(function)  # as `enable_caching` does with its own class
    finally:
        config.CACHE_DIR = before
    return cast(F, compiled)


def subroutine(function: F) -> F:
    """A part of a kernel. It cannot be called from Python and cannot allocate."""
    return cast(F, numba.njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function))


def inline_numba(function: F) -> F:
    """A large `step` with one caller. Numba optimises a callee again in each caller above it; this is compiled once."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def inline_llvm(function: F) -> F:
    """A `step` that is copied into its caller, so that the loop around it can vectorise."""
    jit = numba.njit(no_cpython_wrapper=True, _nrt=False, forceinline=True, **_OPTIONS)
    return cast(F, jit(function))
