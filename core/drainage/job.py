"""Solving drainage on a thread."""

import threading
from collections.abc import Collection

from ..field.height.drained import DrainedGround
from ..settings.landscape import Landscape
from .solving import solve_steps

_PAUSE_SECONDS = 0.25


class DrainageJob:
    """Once there is something to show, it pauses, since a drag is likely to cancel it."""

    def __init__(self, land: Landscape, previews: Collection[int], is_sketched: bool) -> None:
        self.share = 0.0
        self._land = land
        self._previews = previews
        self._is_sketched = is_sketched
        self._latest: DrainedGround | None = None
        self._error: Exception | None = None
        self._is_cancelled = False
        self._hurry = threading.Event()
        self._has_ground = threading.Event()
        self._thread = threading.Thread(target=self._run, name="karst-drainage", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def latest(self, patience: float = 0.0) -> DrainedGround | None:
        """The best ground so far, waiting a while if there is none. Raises whatever stopped the solve."""
        self._has_ground.wait(patience)
        if self._error:
            raise self._error
        return self._latest

    def cancel(self) -> None:
        """It stops at the end of the pass that it is in."""
        self._is_cancelled = True
        self._hurry.set()

    def join(self) -> None:
        self._hurry.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            if self._is_sketched:
                self._hurry.wait(_PAUSE_SECONDS)
            steps = solve_steps(self._land, self._previews)
            while not self._is_cancelled and (step := next(steps, None)):
                self.share = step.share
                if step.ground:
                    is_first = self._latest is None and not self._is_sketched
                    self._latest = step.ground
                    self._has_ground.set()
                    if is_first and not step.ground.key:
                        self._hurry.wait(_PAUSE_SECONDS)
        except Exception as error:
            self._error = error
        finally:
            self._has_ground.set()
