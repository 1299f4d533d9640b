"""What the interface shows but must not wait for: a thread works it out, and the views are then drawn again."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import bpy

from ...core.base.errors import KarstError

T = TypeVar("T")
_POLL_SECONDS = 0.1
_every: list["Latest[Any]"] = []


class Latest(Generic[T]):
    """The result of a function for the arguments last asked for, or until that is ready, the result before."""

    def __init__(self, work: Callable[..., T], redraw: Callable[[], None], delay: float = 0.0) -> None:
        """A result is replaced only once the same arguments have been wanted for `delay` seconds."""
        self._work, self._redraw, self._delay = work, redraw, delay
        self._wanted: object = None
        self._due = 0.0
        self._poll = self._redraw_when_done  # a timer is known by its object
        self._thread: ThreadPoolExecutor | None = None
        self._job: Future[T] | None = None
        self._asked: tuple[int, tuple[Any, ...]] = 0, ()
        self._owner = 0
        self._result: T | None = None
        self.problem = ""  # why the function refused
        _every.append(self)

    def ask(self, owner: int, *arguments: Any) -> None:
        """`owner` is the session_uid of the terrain, so that one never shows another's result."""
        self._collect()
        wanted = owner, arguments
        if self._job or wanted == self._asked:
            return
        if wanted != self._wanted:
            self._wanted, self._due = wanted, time.monotonic() + self._delay * (owner == self._owner)
        if time.monotonic() >= self._due:
            self._thread = ThreadPoolExecutor(1, "karst-preview")
            self._asked, self._job = wanted, self._thread.submit(self._work, *arguments)
            self._thread.shutdown(wait=False)  # it ends with its job
        if not bpy.app.timers.is_registered(self._poll):
            bpy.app.timers.register(self._poll, first_interval=_POLL_SECONDS, persistent=True)

    @property
    def is_busy(self) -> bool:
        return bool(self._job and not self._job.done()) or time.monotonic() < self._due

    def result(self, owner: int) -> T | None:
        self._collect()
        return self._result if owner == self._owner else None

    def close(self) -> None:
        if bpy.app.timers.is_registered(self._poll):
            bpy.app.timers.unregister(self._poll)
        if self._thread:
            self._thread.shutdown()
        self._thread = self._job = self._result = self._wanted = None
        self._asked, self._owner, self.problem = (0, ()), 0, ""

    def _collect(self) -> None:
        if not (self._job and self._job.done()):
            return
        job, self._job = self._job, None
        self._owner, self._result, self.problem = self._asked[0], None, ""
        try:
            self._result = job.result()
        except KarstError as error:
            self.problem = str(error)

    def _redraw_when_done(self) -> float | None:
        if self.is_busy:
            return _POLL_SECONDS
        self._redraw()
        return None


def any_is_busy() -> bool:
    return any(each.is_busy for each in _every)


def close_all() -> None:
    for each in _every:
        each.close()
