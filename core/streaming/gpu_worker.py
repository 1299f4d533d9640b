"""The threads that take jobs from the queue to the GPU."""

import itertools
import threading
from typing import TYPE_CHECKING

import numpy as np

from ..base.errors import KarstError, log_and_summarise
from ..settings.streaming import GpuSettings
from .group_build import GroupBuild
from .workers import Job, Workers

if TYPE_CHECKING:
    from ..gpu.mesher import GpuMesher


class GpuWorker:
    """It starts the GPU on its own thread. If that fails, then or later, the CPU takes over for good.

    With several `lanes`, one batch is read back while others are planned and worked on. A worker for one call is
    told how many `columns` each lane should take, and its meshers are kept for the next call.
    """

    def __init__(self, workers: Workers, use: GpuSettings, lanes: int = 1, columns: int | None = None) -> None:
        self.use = use
        self.notice = ""
        self.error: Exception | None = None
        self.mesher: GpuMesher | None = None
        self._workers = workers
        self._columns = columns
        workers.share(self, gpu_only=use.backend == "gpu")
        self._threads = [threading.Thread(target=self._run, name="karst-gpu", daemon=True) for _ in range(lanes)]
        for thread in self._threads:
            thread.start()

    @property
    def is_alive(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def stop(self) -> None:
        """Without waiting: the batch in hand is finished first."""
        self._workers.unshare(self)

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def _run(self) -> None:
        jobs: list[Job[object]] = []
        try:
            from ..gpu.mesher_pool import borrowed_mesher, own_mesher

            with (borrowed_mesher if self._columns else own_mesher)(self.use) as mesher:
                self.mesher = mesher
                while jobs := self._workers.take_for_gpu(self, mesher.batch_size(self.use, self._columns)):
                    _build(mesher, [job.group_build for job in jobs if job.group_build])
                    self._workers.hand_back(jobs)
                    jobs = []
        except Exception as error:
            cause = log_and_summarise(error)
            if not isinstance(error, KarstError):
                cause = f"Karst has a fault of its own ({cause}); the console has the details."
            self.error = self.error or error
            self.notice = self.notice or f"{cause} The CPU is meshing instead."
        finally:
            self.mesher = None
            self._workers.unshare(self)
            self._workers.hand_back(jobs)


def _build(mesher: "GpuMesher", groups: list[GroupBuild]) -> None:
    alike: dict[tuple[int, int], list[GroupBuild]] = {}
    for group in groups:
        alike.setdefault((id(group.builder), id(group.tree)), []).append(group)
    for own in alike.values():
        results = iter(mesher.chunks(own[0].builder, own[0].tree, np.concatenate([each.requests for each in own])))
        for group in own:
            group.ready = [chunk for chunks in itertools.islice(results, len(group.requests)) for chunk in chunks]
