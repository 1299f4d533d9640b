"""Long work as a generator, which the interface takes a step at a time and a script runs to its end.

Each step gives the share that is done, or None if there is no telling. Closing the generator cancels the work, so it
changes nothing until its last step.
"""

import contextlib
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from .progress import Progress

T = TypeVar("T")
Steps = Generator[float | None, None, T]
_STEP_SECONDS = 0.005


def on_thread(name: str, work: Callable[[], T], start: float = 0.0, end: float = 1.0) -> Steps[T]:
    """Run work that needs no bpy. Its reports fill a span of the whole. The thread has ended when these steps have."""
    progress = Progress()
    progress.span = start, end
    with ThreadPoolExecutor(1, f"karst-{name}") as pool:
        try:
            running = pool.submit(progress.run, work)
            for _ in waiting_for(running):
                yield progress.share or start or None
        finally:
            progress.stop()
    return running.result()


def waiting_for(future: Future[T]) -> Steps[None]:
    while wait([future], _STEP_SECONDS).not_done:
        yield None


def finished(steps: Steps[T]) -> T:
    """Take every step, and give the result."""
    with contextlib.closing(steps):
        while True:
            try:
                next(steps)
            except StopIteration as end:
                result: T = end.value
                return result
