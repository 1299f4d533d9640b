"""The memory that chunks are meshed in. It is shared, so there is as much as the threads use at one time."""

import contextlib
from collections import deque
from collections.abc import Iterator

from ..base.arrays import Array
from ..jit.memory import scratch_for

_NONE = scratch_for(0)
_spare: deque[Array] = deque()  # the last to come back is the likeliest to be in the CPU's cache
_sizes: dict[int, int] = {}


@contextlib.contextmanager
def borrowed_scratch(words: int) -> Iterator[Array]:
    try:
        scratch = _spare.pop()
    except IndexError:
        scratch = _NONE
    if len(scratch) < words + len(_NONE):
        _sizes.pop(id(scratch), None)
        scratch = scratch_for(words + words // 16)  # so that a few more edits do not outgrow it
        _sizes[id(scratch)] = scratch.nbytes
    try:
        yield scratch
    finally:
        _spare.append(scratch)


def scratch_bytes() -> int:
    return sum(list(_sizes.values()))


def release_scratch() -> None:
    """Free all that is not in use."""
    with contextlib.suppress(IndexError):
        while True:
            del _sizes[id(_spare.pop())]
