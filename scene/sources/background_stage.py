"""A slow stage of the landscape that is worked out on a thread, once its inputs have stopped changing."""

import functools
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from ...core.base.progress import Progress
from ...core.field.snapshot import Field
from ..storage.terrain_state import TerrainState

T = TypeVar("T")
_PAUSE_SECONDS = 0.25  # after a change, since a drag is likely to make another


class BackgroundStage(Generic[T]):
    def __init__(self, state: TerrainState, name: str, work: Callable[[Field], T], keep: Callable[[T], None]) -> None:
        self.is_searching = self.is_stopped = False
        self._state = state
        self._work, self._keep = work, keep
        self._pool = ThreadPoolExecutor(1, name)
        self._request: object = None
        self._due = 0.0
        self._search: Future[T] | None = None
        self._progress = Progress()

    def _request_of(self, field: Field) -> object:
        """Equal while the same search is wanted."""
        raise NotImplementedError

    def _can_start(self) -> bool:
        """Whether the stages before it are done."""
        raise NotImplementedError

    def _is_current(self, field: Field) -> bool:
        raise NotImplementedError

    def _has_any(self, field: Field) -> bool:
        """Whether there is an earlier result to show meanwhile."""
        raise NotImplementedError

    @property
    def is_under_way(self) -> bool:
        return self._search is not None and not self._search.done()

    @property
    def share(self) -> float | None:
        """How much of the search that is under way is done."""
        return self._progress.share

    def tick(self) -> bool:
        """True while a search is wanted."""
        state = self._state
        field = state.stored
        self.is_searching = False
        if not self._can_start():
            self._forget()
        elif self._is_current(field) or not state.streaming.threads or self._has_result(field):
            self.finish()
        elif not self.is_stopped or self._request != self._request_of(field):
            self.is_searching = True
            if self._request != (request := self._request_of(field)):
                self._forget()
                self._request = request
                self._due = time.perf_counter() + _PAUSE_SECONDS * self._has_any(field)
            if self._search is None and time.perf_counter() >= self._due:
                self._progress = Progress()
                self._search = self._pool.submit(self._progress.run, functools.partial(self._work, field))
        return self.is_searching

    def finish(self) -> None:
        """Search, however long that takes, and store the result. The stages before it must be done."""
        field = self._state.stored
        search = self._search if self._search and self._request == self._request_of(field) else None
        self._keep(search.result() if search else self._work(field))
        self._forget()
        self.is_searching = False

    def stop(self) -> None:
        """The earlier result stays, until the stage's inputs change or `resume` is called."""
        if self.is_searching:
            self._cancel()
            self.is_searching, self.is_stopped = False, True

    def resume(self) -> None:
        self.is_stopped = False

    def close(self) -> None:
        self._progress.stop()
        self._pool.shutdown(cancel_futures=True)

    def _has_result(self, field: Field) -> bool:
        return self._search is not None and self._search.done() and self._request == self._request_of(field)

    def _cancel(self) -> None:
        if self._search:
            self._search.cancel()
            self._progress.stop()
        self._search = None

    def _forget(self) -> None:
        self._cancel()
        self._request, self.is_stopped = None, False
