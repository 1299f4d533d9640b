"""How slow code says how far it is, and hears that it should stop.

It calls `report`, `part` and `counted` without knowing who listens. Unless a `Progress` runs it, they do nothing.
"""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


class StoppedError(Exception):
    """Ends work that nobody waits for any more."""


class Progress:
    """One thread calls `run`, and any other may read `share` or call `stop`."""

    def __init__(self) -> None:
        self.share: float | None = None  # from the first report on, it only grows
        self.span = 0.0, 1.0  # of the whole, that the present part fills
        self._is_stopped = False

    def run(self, work: Callable[[], T]) -> T:
        token = _listener.set(self)
        try:
            return work()
        finally:
            _listener.reset(token)

    def stop(self) -> None:
        """The work raises `StoppedError` at its next report."""
        self._is_stopped = True

    def of_whole(self, share: float) -> float:
        start, end = self.span
        return start + (end - start) * share

    def reach(self, share: float) -> None:
        if self._is_stopped:
            raise StoppedError
        self.share = max(self.share or 0.0, self.of_whole(share))


_listener: ContextVar[Progress | None] = ContextVar("progress", default=None)


def report(share: float) -> None:
    """Say how much of the present part is done."""
    if progress := _listener.get():
        progress.reach(share)


@contextlib.contextmanager
def part(start: float, end: float) -> Iterator[None]:
    """Let the reports within fill this span of the present part."""
    if (progress := _listener.get()) is None:
        yield
        return
    progress.reach(start)
    outer = progress.span
    progress.span = progress.of_whole(start), progress.of_whole(end)
    try:
        yield
    finally:
        progress.span = outer
    progress.reach(end)


def counted(items: Collection[T], start: float = 0.0, end: float = 1.0) -> Iterable[T]:
    """Give each item an equal part of a span."""
    return items if _listener.get() is None else _in_parts(items, start, end)


def _in_parts(items: Collection[T], start: float, end: float) -> Iterator[T]:
    width = (end - start) / max(len(items), 1)
    for number, item in enumerate(items):
        with part(start + number * width, start + (number + 1) * width):
            yield item
