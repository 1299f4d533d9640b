"""The thread that takes jobs from the queue to the GPU."""

import threading
from typing import TYPE_CHECKING

from ..base.errors import KarstError, describe
from ..settings.streaming import GpuSettings
from .workers import Job, Workers

if TYPE_CHECKING:
    from ..gpu.mesher import GpuMesher


class GpuWorker:
    """It starts the GPU on its own thread. If that fails, then or later, the CPU takes over for good."""

    def __init__(self, workers: Workers, use: GpuSettings) -> None:
        self.use, self.notice = use, ""
        self.mesher: GpuMesher | None = None
        self._workers = workers
        workers.share(self, exclusive=use.backend == "gpu")
        self._thread = threading.Thread(target=self._run, name="karst-gpu", daemon=True)
        self._thread.start()

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        """Without waiting: the batch in hand is finished first."""
        self._workers.unshare(self)

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        jobs: list[Job[object]] = []
        try:
            from ..gpu.mesher import GpuMesher

            self.mesher = GpuMesher(self.use)
            while jobs := self._workers.take_for_gpu(self, self.mesher.batch_size(self.use.backend)):
                self._mesh(self.mesher, jobs)
                self._workers.hand_back(jobs)
                jobs = []
        except Exception as error:
            cause = describe(error)
            if not isinstance(error, KarstError):
                cause = f"Karst has a fault of its own ({cause}); the console has the details."
            self.notice = f"{cause} The CPU is meshing instead."
        finally:
            self._workers.unshare(self)
            self._workers.hand_back(jobs)
            if mesher := self.mesher:
                self.mesher = None
                mesher.close()

    def _mesh(self, mesher: "GpuMesher", jobs: list[Job[object]]) -> None:
        wanted = [job.group_build for job in jobs if job.group_build]
        for builder in {each.builder: None for each in wanted}:
            own = [each for each in wanted if each.builder is builder]
            requests = [request for each in own for request in each.requests()]
            results = iter(mesher.chunks(builder, requests))
            for each in own:
                each.ready = [chunk for _ in each.columns for chunk in next(results)]
