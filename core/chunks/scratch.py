"""The memory that each thread meshes in."""

import threading
import weakref

from ..base.arrays import Array
from ..jit.memory import scratch_for

_PADDING = len(scratch_for(0))
_sizes: list[int] = []


class _Scratch(threading.local):
    words: Array = scratch_for(0)


_own = _Scratch()


def thread_scratch(words: int) -> Array:
    if len(_own.words) < words + _PADDING:
        _own.words = scratch_for(words + words // 16)  # so that a few more edits do not outgrow it
        _sizes.append(_own.words.nbytes)
        weakref.finalize(_own.words, _sizes.remove, _own.words.nbytes)
    return _own.words


def scratch_bytes() -> int:
    """What all threads have set aside."""
    return sum(_sizes)
