"""A nearest-first queue of jobs, and the threads that take from it."""

import contextlib
import heapq
import itertools
import os
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from ..base.arrays import Array
from .group_build import GroupBuild

T = TypeVar("T")
_TRIES = 3
_POLL_SECONDS = 0.1  # on Windows, Ctrl+C does not end a wait


class Job(Generic[T]):
    """Jobs run by rank, and within a rank by their distance from the viewer."""

    def __init__(
        self,
        work: Callable[[], T],
        rank: int,
        distance: Callable[[Array], float] | None = None,
        group_build: GroupBuild | None = None,
    ) -> None:
        self.work, self.rank, self.distance = work, rank, distance
        self.group_build = group_build  # the part of the work that the GPU can do beforehand
        self.done = self.cancelled = False
        self.result: T | None = None
        self.error: Exception | None = None
        self.tries = 1


_Entry = tuple[int, float, int, Job[Any]]


class Workers:
    """With no threads, jobs run only when the owner calls `help`."""

    def __init__(self, niceness: int = 5) -> None:
        self._niceness = niceness
        self.busy_seconds = 0.0
        self.builds = 0
        self.build_seconds = 0.0
        # One queue in two heaps: what only the CPU can do, and what the GPU could take too.
        self._cpu_jobs: list[_Entry] = []
        self._shared_jobs: list[_Entry] = []
        self._gpu_worker: object = None
        self.is_gpu_only = False
        self._order = itertools.count()
        self._viewer: Array | None = None
        lock = threading.Lock()
        self._queued, self._finished, self._offered = (threading.Condition(lock) for _ in range(3))
        self._threads: list[threading.Thread] = []

    def __len__(self) -> int:
        return sum(not entry[-1].cancelled for entry in self._cpu_jobs + self._shared_jobs)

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

    def retry(self, job: Job[T]) -> bool:
        """Queue a job that has failed again, unless it has had its tries."""
        if job.tries == _TRIES:
            return False
        job.tries = job.tries + 1
        job.done = False
        job.error = None
        self.hand_back([job])
        return True

    def submit_all(self, jobs: Mapping[int, Job[T]]) -> dict[int, Job[T]]:
        """Queue jobs together, and return them in the order that they will run."""
        entries = sorted((self._entry(job), key) for key, job in jobs.items())
        with self._queued:
            # The very nearest stay with the threads, which start on them sooner than a batch could.
            kept = len(self._threads) if self._gpu_worker and not self.is_gpu_only else 0
            for number, (entry, _) in enumerate(entries):
                heapq.heappush(self._shared_jobs if entry[-1].group_build and number >= kept else self._cpu_jobs, entry)
            self._offered.notify_all()
            self._queued.notify(len(entries))
        return {key: entry[-1] for entry, key in entries}

    def follow(self, viewer: Array) -> None:
        """Sort the queue for a new viewer, and drop what was cancelled."""
        with self._queued:
            self._viewer = viewer
            for heap in self._cpu_jobs, self._shared_jobs:
                heap[:] = sorted(self._entry(job) for *_, job in heap if not job.cancelled)

    def share(self, gpu_worker: object, gpu_only: bool) -> None:
        """Offer the meshing to a GPU worker, or if `gpu_only`, leave it to that alone."""
        with self._queued:
            self._gpu_worker, self.is_gpu_only = gpu_worker, gpu_only
            self._wake_all()

    def unshare(self, gpu_worker: object) -> None:
        with self._queued:
            if self._gpu_worker is gpu_worker:
                self._gpu_worker, self.is_gpu_only = None, False
                self._wake_all()

    def take_for_gpu(self, gpu_worker: object, columns: int) -> list[Job[Any]]:
        """Wait for the next jobs, of about so many columns. There are none once the GPU worker is not wanted."""
        jobs: list[Job[Any]] = []
        with self._offered:
            while self._gpu_worker is gpu_worker and not jobs:
                while self._shared_jobs and columns > 0:
                    if jobs and jobs[0].rank < 0 <= self._shared_jobs[0][0]:
                        break  # an edit's jobs do not wait for a batch of others
                    if not (job := heapq.heappop(self._shared_jobs)[-1]).cancelled and job.group_build:
                        jobs.append(job)
                        columns -= len(job.group_build.requests)
                if not jobs:
                    self._offered.wait()
        return jobs

    def hand_back(self, jobs: list[Job[Any]]) -> None:
        """For the CPU to finish."""
        with self._queued:
            for job in jobs:
                heapq.heappush(self._cpu_jobs, self._entry(job))
            self._wake_all()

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
            while not job.done and (deadline is None or time.perf_counter() < deadline):
                if not self.help():
                    if job.cancelled:
                        break
                    with self._finished:  # the GPU has it
                        self._finished.wait(0.001)
        elif not job.done:
            with self._finished:
                self._finished.wait_for(lambda: job.done, deadline and deadline - time.perf_counter())
        return job.done

    def help_until(self, job: Job[Any]) -> None:
        """Work beside the threads until a job is done."""
        while not job.done:
            if not self.help():
                with self._finished:
                    self._finished.wait_for(
                        lambda: job.done or self._cpu_jobs or self._may_take_shared_jobs, _POLL_SECONDS
                    )

    @property
    def _may_take_shared_jobs(self) -> bool:
        return bool(self._shared_jobs) and not self.is_gpu_only

    def _wake_all(self) -> None:
        for condition in self._queued, self._finished, self._offered:
            condition.notify_all()

    def _entry(self, job: Job[Any]) -> _Entry:
        distance = job.distance(self._viewer) if job.distance and self._viewer is not None else 0.0
        return job.rank, distance, next(self._order), job

    def _take(self) -> Job[Any] | None:
        allowed = [self._cpu_jobs] if self.is_gpu_only else [self._cpu_jobs, self._shared_jobs]
        while any(allowed):
            first = min((queue for queue in allowed if queue), key=lambda queue: queue[0])
            job = heapq.heappop(first)[-1]
            if not job.cancelled:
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
            self.busy_seconds += (spent := time.perf_counter() - started)
            if job.group_build:
                self.builds, self.build_seconds = self.builds + 1, self.build_seconds + spent
            self._finished.notify_all()

    def _serve(self) -> None:
        if sys.platform == "linux":  # where a thread has a priority of its own; Blender's must come first
            with contextlib.suppress(OSError):
                os.nice(self._niceness)
        while True:
            with self._queued:
                while threading.current_thread() in self._threads and not (job := self._take()):
                    self._queued.wait()
                if threading.current_thread() not in self._threads:
                    return
            assert job is not None
            self._run(job)
            job = None  # an idle thread must not keep a field alive
