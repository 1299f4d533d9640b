"""Handing work from a render's thread to the main one.

Blender calls render handlers on the render's thread. Changing data there races with the main thread
over the queue of notifiers, even with the interface locked, and can hang Blender.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

_PATIENCE_SECONDS = 20.0  # the main thread may be waiting for the render to stop
_waiting: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()


def on_main_thread(work: Callable[[], None]) -> None:
    """Returns once it is done. Raises `TimeoutError`, and drops the work, if the main thread does not answer."""
    if threading.current_thread() is threading.main_thread():
        work()
        return
    done: Future[None] = Future()
    _waiting.put((work, done))
    wait([done], _PATIENCE_SECONDS)
    if done.cancel():
        raise TimeoutError
    done.result()


def later_on_main_thread(work: Callable[[], None]) -> None:
    """At once on the main thread, and from another without waiting."""
    if threading.current_thread() is threading.main_thread():
        work()
    else:
        done: Future[None] = Future()
        done.add_done_callback(Future.result)  # which logs a failure
        _waiting.put((work, done))


def serve() -> None:
    """Do what is waiting. The timer calls this."""
    while not _waiting.empty():
        work, done = _waiting.get()
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(work())
            except Exception as error:
                done.set_exception(error)
