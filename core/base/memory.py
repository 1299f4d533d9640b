"""Refusing work that cannot fit in memory, and giving back what is no longer needed."""

import contextlib
import ctypes
import functools
import gc
import sys
from collections.abc import Iterator

import psutil

from .errors import KarstError

_TBBMALLOC_CLEAN_ALL_BUFFERS = 0


@functools.cache
def memory_limit() -> int:
    """Bytes that one request may take: half of the machine's memory."""
    return psutil.virtual_memory().total // 2


def release_memory() -> None:
    """Free what only cycles hold. The allocators keep what each past thread has freed, until they are asked."""
    gc.collect()
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)
    with contextlib.suppress(AttributeError, OSError):  # only some builds of Blender allocate through oneTBB
        allocator = ctypes.CDLL("tbbmalloc" if sys.platform == "win32" else None)
        allocator.scalable_allocation_command(_TBBMALLOC_CLEAN_ALL_BUFFERS, None)


@contextlib.contextmanager
def freeing_cycles() -> Iterator[None]:
    """For work that leaves large arrays in cycles. They stay in the youngest generation, which is quick to collect."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
        gc.collect(0)


def require_memory(what: str, size: float, way_out: str = "ask for less at a time") -> None:
    if size > memory_limit():
        raise KarstError(
            f"{what} is too large: it needs about {size / 2**30:,.0f} GB of memory, "
            f"and the limit here is {memory_limit() / 2**30:,.0f} GB; {way_out}."
        )
