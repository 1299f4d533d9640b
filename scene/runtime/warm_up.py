"""Loading the kernels on a thread of its own, so that the interface never waits for the first compile."""

import contextlib
import threading
from collections.abc import Generator
from typing import Any

from ...core.base.errors import KarstError, log_and_summarise
from ...core.settings.landforms import Landform
from ...core.settings.landscape import Landscape
from ...core.settings.resolution import Resolution
from ..properties import generate
from . import registry

_DONE = "", 1.0


def _first_settings(obj: Any) -> tuple[Landscape, Resolution]:
    # Every kind of landform runs the same kernel.
    landforms = [Landform()] if obj.karst.landscape.landforms else []
    try:
        landscape = generate.read_settings(Landscape, obj.karst.landscape, landforms=landforms)
        return landscape, generate.read_settings(Resolution, obj.karst)
    except KarstError:
        return Landscape(), Resolution()  # its tick will say what is wrong, and the other terrains must go on


class WarmUp:
    def __init__(self) -> None:
        self.status = "Starting"  # what is being waited for; empty once everything can be used
        self.share = 0.0  # of that wait, which only grows
        self.error = ""
        self._has_first_ground = False
        self._stopping = False
        self._thread: threading.Thread | None = None

    def start(self, obj: Any) -> None:
        """What this terrain needs comes first."""
        if self._thread is None and self.status:
            self._stopping = False
            wanted = _first_settings(obj)
            self._thread = threading.Thread(target=self._run, args=wanted, name="karst-compile", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        if self._thread:
            self._thread.join()
        self._thread = None

    @property
    def is_under_way(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def can_show(self, obj: Any) -> bool:
        """Whether a terrain can stream without waiting for a compile."""
        if not self.status:
            return True
        if not self._has_first_ground or obj.karst.holders or obj.karst.shapes:
            return False
        from ...core.warm_up.stages import routines_for

        try:
            return all(routine.is_loaded for routine in routines_for(registry.live_terrain_of(obj).state.field))
        except KarstError:
            return True  # its tick will say what is wrong

    def _run(self, landscape: Landscape, resolution: Resolution) -> None:
        try:
            with contextlib.closing(self._steps(landscape, resolution)) as steps:
                for status, share in steps:
                    if self._stopping:
                        return
                    self.share = max(self.share, share)  # a warm-up that was stopped starts again
                    self.status = status
        except Exception as error:
            self.error = f"Karst's kernels cannot be loaded. {log_and_summarise(error)}"

    def _steps(self, landscape: Landscape, resolution: Resolution) -> Generator[tuple[str, float], None, None]:
        yield "Getting ready", 0.0
        from ...core.warm_up import stages

        with contextlib.suppress(KarstError):  # settings that are refused, as the terrain's tick will report
            yield from stages.first_ground(landscape, resolution)
            self._has_first_ground = True
        # What is cached loads in moments, so nothing need wait for it.
        is_slow = stages.is_first_run() or not self._has_first_ground
        with contextlib.closing(stages.the_rest()) as steps:
            for step in steps:
                yield step if is_slow else _DONE
        yield _DONE


warm_up = WarmUp()
