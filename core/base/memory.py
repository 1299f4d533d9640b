"""Refusing work that cannot fit in memory, and giving back what is no longer needed."""

import contextlib
import ctypes
import functools
import gc
import sys

import psutil

from .errors import KarstError


@functools.cache
def allowance() -> int:
    """Bytes that one request may take: half of the machine's memory."""
    return psutil.virtual_memory().total // 2


def release_memory() -> None:
    """Free what only cycles hold. glibc keeps what each past thread has freed, until it is asked."""
    gc.collect()
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)


class Sweeper:
    """Call it between jobs that leave cycles of large arrays, which Python is slow to free."""

    def __init__(self, slack: int) -> None:
        self._slack = slack
        self._kept = 0  # bytes in use after the last sweep

    def __call__(self) -> None:
        process = psutil.Process()
        if abs(process.memory_info().rss - self._kept) > self._slack:
            release_memory()
            self._kept = process.memory_info().rss


def require_memory(what: str, size: float, way_out: str = "ask for less at a time") -> None:
    if size > allowance():
        raise KarstError(
            f"{what} is too large: it needs about {size / 2**30:,.0f} GB of memory, "
            f"and the limit here is {allowance() / 2**30:,.0f} GB; {way_out}."
        )
