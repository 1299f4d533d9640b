"""Compiling in other processes, which use every core and leave this one's GIL free."""

import contextlib
import queue
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any

from ..base.processes import start_script
from .kernel_cache import root

Task = Callable[..., Any]
_PACKAGE = __name__.removesuffix(".core.jit.precompile")
_REPORT_SECONDS = 0.1


def _start_child() -> "subprocess.Popen[str]":
    script = Path(__file__).with_name("compile_process.py")
    settings = {"KARST_CACHE_DIR": str(root()), "PYTHONIOENCODING": "utf-8"}
    return start_script(script, _PACKAGE, script.parents[2], env=settings, encoding="utf-8", errors="replace")


def _feed(child: "subprocess.Popen[str]", waiting: deque[Task], finished: "queue.SimpleQueue[Task]") -> None:
    """Until no task is left, or the child has died."""
    assert child.stdin and child.stdout
    with contextlib.suppress(IndexError, OSError), child:
        while True:
            task = waiting.popleft()
            print(task.__module__, task.__name__, file=child.stdin, flush=True)
            if not child.stdout.readline():
                return
            finished.put(task)


def precompile(sizes: Mapping[Task, int], processes: int) -> Generator[float, None, None]:
    """Fill the cache, giving the share that is done now and then. Closing this ends the children.

    The tasks are either all the functions of routines, or all functions that use kernels. Whatever the children
    fail to do is compiled here when it is first used.
    """
    waiting = deque(sorted(sizes, key=sizes.__getitem__, reverse=True))
    finished: queue.SimpleQueue[Task] = queue.SimpleQueue()
    done = 0
    children = []
    try:
        for _ in range(min(processes, len(sizes))):
            with contextlib.suppress(OSError):
                children.append(_start_child())
                # Nothing waits for this thread: the pipe that it reads can outlive a child that is killed.
                feeding = children[-1], waiting, finished
                threading.Thread(target=_feed, args=feeding, name="karst-compile", daemon=True).start()
        while done < sum(sizes.values()) and (any(each.poll() is None for each in children) or not finished.empty()):
            with contextlib.suppress(queue.Empty):
                done += sizes[finished.get(timeout=_REPORT_SECONDS)]
            yield done / sum(sizes.values())
    finally:
        for child in children:
            child.kill()
            child.wait()
