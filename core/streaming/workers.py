"""A nearest-first queue of jobs, and the threads that take from it."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from ..arrays import Array

T = TypeVar("T")


class Job(Generic[T]):
    """Jobs run by rank, and within a rank by their distance from the viewer."""

    def __init__(self, work: Callable[[], T], rank: int, distance: Callable[[Array], float] | None = None) -> None:
        self.work, self.rank, self.distance = work, rank, distance
        self.done = self.cancelled = False
        self.result: T | None = None
        self.error: Exception | None = None


class Workers:
    """With no threads, jobs run only when the owner calls `help`."""

    def __init__(self) -> None:
        self.busy_seconds = 0.0
        self._heap: list[tuple[int, float, int, Job[Any]]] = []
        self._order = itertools.count()
        self._viewer: Array | None = None
        lock = threading.Lock()
        self._queued, self._finished = threading.Condition(lock), threading.Condition(lock)
        self._threads: list[threading.Thread] = []

    def __len__(self) -> int:
        return sum(not entry[-1].cancelled for entry in list(self._heap))

    @property
    def threads(self) -> int:
        return len(self._threads)

    def resize(self, count: int) -> None:
        """Start or stop threads. One that is stopped finishes its job first."""
        with self._queued:
            leaving, self._threads = self._threads[count:], self._threads[:count]
            while len(self._threads) < count:
                self._threads.append(threading.Thread(target=self._serve, name="karst-worker", daemon=True))
                self._threads[-1].start()
            if leaving:
                self._queued.notify_all()
        for thread in leaving:
            thread.join()

    def submit(self, job: Job[T]) -> Job[T]:
        return self.submit_all({0: job})[0]

    def submit_all(self, jobs: Mapping[int, Job[T]]) -> dict[int, Job[T]]:
        """Queue jobs together, and return them in the order that they will run."""
        entries = sorted((self._entry(job), key) for key, job in jobs.items())
        with self._queued:
            for entry, _ in entries:
                heapq.heappush(self._heap, entry)
            self._queued.notify(len(entries))
        return {key: entry[-1] for entry, key in entries}

    def follow(self, viewer: Array) -> None:
        """Sort the queue for a new viewer, and drop what was cancelled."""
        with self._queued:
            self._viewer = viewer
            self._heap = sorted(self._entry(job) for *_, job in self._heap if not job.cancelled)

    def help(self) -> bool:
        """Run the next job on this thread, if there is one."""
        with self._queued:
            job = self._take()
        if job:
            self._run(job)
        return job is not None

    def wait(self, job: Job[Any], deadline: float | None) -> bool:
        """Whether the job is done by the deadline, a `time.perf_counter` reading."""
        if not self._threads:
            while not job.done and (deadline is None or time.perf_counter() < deadline) and self.help():
                pass
        elif not job.done:
            with self._finished:
                self._finished.wait_for(lambda: job.done, deadline and deadline - time.perf_counter())
        return job.done

    def _entry(self, job: Job[Any]) -> tuple[int, float, int, Job[Any]]:
        distance = job.distance(self._viewer) if job.distance and self._viewer is not None else 0.0
        return job.rank, distance, next(self._order), job

    def _take(self) -> Job[Any] | None:
        while self._heap:
            if not (job := heapq.heappop(self._heap)[-1]).cancelled:
                return job
        return None

    def _run(self, job: Job[Any]) -> None:
        started = time.perf_counter()
        try:
            job.result = job.work()
        except Exception as error:  # the owner reports it; the thread must live on
            job.error = error
        with self._finished:
            job.done = True
            self.busy_seconds += time.perf_counter() - started
            self._finished.notify_all()

    def _serve(self) -> None:
        while True:
            with self._queued:
                while threading.current_thread() in self._threads and not (job := self._take()):
                    self._queued.wait()
                if threading.current_thread() not in self._threads:
                    return
            assert job is not None
            self._run(job)
            job = None  # an idle thread must not keep a field alive
