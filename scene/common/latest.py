"""What the interface shows but must not wait for: a thread works it out, and the views are then drawn again."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, NamedTuple, TypeVar

import bpy

from ...core.base.errors import KarstError

T = TypeVar("T")
_POLL_SECONDS = 0.1
_MOST_TERRAINS = 4  # each answer holds on to a field
_every: list["Latest[Any]"] = []


class _Answer(NamedTuple):
    arguments: tuple[Any, ...] | None = None
    result: Any = None
    problem: str = ""  # why the function refused


class Latest(Generic[T]):
    """The result of a function for the arguments last asked for, or until that is ready, the result before.

    Each terrain has its own, by its session_uid, since two windows may show two terrains.
    """

    def __init__(self, work: Callable[..., T], redraw: Callable[[], None], delay: float = 0.0) -> None:
        """A result is replaced only once the same arguments have been wanted for `delay` seconds."""
        self._work, self._redraw, self._delay = work, redraw, delay
        self._poll = self._redraw_when_done  # a timer is known by its object
        self._thread: ThreadPoolExecutor | None = None
        self._job: tuple[int, tuple[Any, ...], Future[T]] | None = None
        self._wanted: dict[int, tuple[tuple[Any, ...], float]] = {}  # arguments, and when they are due
        self._answers: dict[int, _Answer] = {}
        _every.append(self)

    def ask(self, owner: int, *arguments: Any) -> None:
        if arguments == self._answer(owner).arguments or self._job:
            return
        if owner not in self._wanted or arguments != self._wanted[owner][0]:
            self._wanted[owner] = arguments, time.monotonic() + self._delay * (owner in self._answers)
        if time.monotonic() >= self._wanted[owner][1]:
            del self._wanted[owner]
            self._thread = ThreadPoolExecutor(1, "karst-preview")
            self._job = owner, arguments, self._thread.submit(self._work, *arguments)
            self._thread.shutdown(wait=False)  # it ends with its job
        if not bpy.app.timers.is_registered(self._poll):
            bpy.app.timers.register(self._poll, first_interval=_POLL_SECONDS, persistent=True)

    @property
    def is_busy(self) -> bool:
        is_waiting = any(time.monotonic() < due for _, due in self._wanted.values())
        return is_waiting or bool(self._job and not self._job[2].done())

    def result(self, owner: int) -> T | None:
        return self._answer(owner).result

    def problem(self, owner: int) -> str:
        return self._answer(owner).problem

    def close(self) -> None:
        if bpy.app.timers.is_registered(self._poll):
            bpy.app.timers.unregister(self._poll)
        if self._thread:
            self._thread.shutdown()
        self._thread = self._job = None
        self._wanted.clear()
        self._answers.clear()

    def _answer(self, owner: int) -> _Answer:
        if self._job and self._job[2].done():
            (finished, arguments, future), self._job = self._job, None
            self._answers.pop(finished, None)
            if len(self._answers) >= _MOST_TERRAINS:
                del self._answers[next(iter(self._answers))]
            self._answers[finished] = _Answer(arguments)  # so that a fault is raised once, and not at every redraw
            try:
                self._answers[finished] = _Answer(arguments, future.result())
            except KarstError as error:
                self._answers[finished] = _Answer(arguments, problem=str(error))
        return self._answers.get(owner, _Answer())

    def _redraw_when_done(self) -> float | None:
        if self.is_busy:
            return _POLL_SECONDS
        self._redraw()
        return None


def close_all() -> None:
    for each in _every:
        each.close()
