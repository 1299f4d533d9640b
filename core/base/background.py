"""One piece of work on a thread of its own."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Background(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self._outcome: list[T] = []
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), name="karst-background", daemon=True)
        self._thread.start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it is done by then."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def result(self) -> T:
        """Waits, and raises what the work raised."""
        self.wait()
        if self._error:
            raise self._error
        return self._outcome[0]

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._outcome.append(work())
        except BaseException as error:
            self._error = error
