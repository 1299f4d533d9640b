"""Refusing work that cannot fit in memory, before any of it is done."""

import contextlib
import functools
import os

from .errors import KarstError

_ASSUMED = 16 << 30  # Windows has no sysconf


@functools.cache
def allowance() -> int:
    """Bytes that one request may take: half of the machine's memory."""
    with contextlib.suppress(AttributeError, ValueError, OSError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    return _ASSUMED // 2


def require_memory(what: str, size: float, way_out: str = "ask for less at a time") -> None:
    if size > allowance():
        raise KarstError(
            f"{what} is too large: it needs about {size / 2**30:,.0f} GB of memory, "
            f"and the limit here is {allowance() / 2**30:,.0f} GB; {way_out}."
        )
