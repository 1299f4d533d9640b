"""Keeping the drained ground in step with the landscape."""

from ...core.drainage.job import DrainageJob
from ...core.drainage.sketch import Sketcher
from ...core.drainage.solving import PREVIEW_SIDES, with_drainage
from ..storage.terrain_state import TerrainState

# So that a change and its first preview reach the screen together.
_FIRST_PREVIEW_SECONDS = 0.08


class DrainageTracker:
    def __init__(self, state: TerrainState) -> None:
        self._state = state
        self._jobs: list[DrainageJob] = []  # those that have been cancelled, and are yet to notice
        self._job: DrainageJob | None = None
        self._key = ""  # that of the job, or of one that the user has stopped
        self._sketcher: Sketcher | None = None  # of the last drainage that was finished

    @property
    def share(self) -> float | None:
        """How much of a solve is done, while one runs."""
        return self._job.share if self._job else None

    @property
    def is_stopped(self) -> bool:
        return bool(self._key) and self._job is None

    def tick(self) -> bool:
        """True while a solve runs."""
        state = self._state
        field = state.stored
        if state.is_drained or not state.streaming.threads:
            self.finish()
            return False
        patience = 0.0
        if self._key != state.drainage_key:
            self.stop()
            self._key = state.drainage_key
            sketch = self._sketcher.sketch(field.landscape) if self._sketcher else None
            # A sketch looks better than the coarsest preview.
            self._job = DrainageJob(field.landscape, PREVIEW_SIDES[1:] if sketch else PREVIEW_SIDES, bool(sketch))
            if sketch:
                state.show_drained(sketch)
            else:
                patience = _FIRST_PREVIEW_SECONDS
        if self._job and (ground := self._job.latest(patience)):
            state.show_drained(ground)
        return self._job is not None

    def finish(self) -> None:
        """Solve whatever is left, however long that takes, and store it."""
        state = self._state
        field = state.stored
        if self._job and self._key == state.drainage_key:
            self._job.join()
        self.stop()
        self._key = ""
        if not state.is_drained:
            state.show_drained(with_drainage(field).drained)
        field = state.stored
        if field.drained is not (self._sketcher and self._sketcher.ground):
            self._sketcher = Sketcher(field.drained, field.landscape) if field.drained else None
        state.save_drained()

    def stop(self) -> None:
        """The ground stays as coarse as it is, until the landscape changes or `resume` is called."""
        if self._job:
            self._job.cancel()
            self._jobs = [job for job in (*self._jobs, self._job) if job.is_running]
            self._job = None

    def resume(self) -> None:
        if self.is_stopped:
            self._key = ""

    def close(self) -> None:
        self.stop()
        while self._jobs:
            self._jobs.pop().join()
