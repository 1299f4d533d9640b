"""A terrain's far maps while it runs."""

from pathlib import Path

import bpy

from ...core.base.arrays import Array
from ...core.base.errors import KarstError, log
from ...core.settings.streaming import LodSettings
from ...core.streaming.far_map_stream import FarMapStream, MapInputs
from ...core.streaming.streamer import StreamInputs
from ...core.streaming.workers import Workers
from ..common.viewports import viewports
from ..display.display import Display
from ..materials.far_map_blocks import FarMapBlocks
from ..storage.terrain_state import TerrainState
from .warm_up import warm_up

_VIEWPORT_BYTES, _RENDER_BYTES = 72e6, 600e6  # of a whole image. A camera's view is about a quarter of that
_NICENESS = 15


def _problem(error: Exception) -> str:
    return f"Far ground is shown without its maps. {str(error) or 'Memory ran out.'}"


class LiveFarMaps:
    def __init__(self, state: TerrainState, display: Display) -> None:
        self._state, self._display = state, display
        self.stream = FarMapStream(Path(bpy.app.tempdir))  # which Blender empties when it quits
        self._workers = Workers(_NICENESS)
        self._used_at, self._are_used = -1, False
        self.problem = ""

    def tick(self, inputs: StreamInputs, place: Array, must_wait: bool) -> bool:
        if not self._are_wanted(final=False) or warm_up.is_under_way:
            self._clear()
            return False
        self._workers.resize(self._state.streaming.threads)
        busy = False
        try:
            busy = self.stream.tick(self._inputs(inputs.view, _VIEWPORT_BYTES), place, self._workers, must_wait)
        except (KarstError, MemoryError) as error:
            self.problem = _problem(error)
        self._show()
        return busy

    def build(self, place: Array, workers: Workers, final_view: LodSettings | None, frustum: Array | None) -> None:
        if not self._are_wanted(final_view is not None):
            self._clear()
            return
        inputs = self._inputs(final_view or self._state.view, _RENDER_BYTES if final_view else _VIEWPORT_BYTES)
        self.stream.interrupt()  # its jobs are on other threads
        try:
            self.stream.build(inputs, place, workers, frustum)
        except (KarstError, MemoryError) as error:
            self.problem = _problem(error)
            log.warning("Karst: %s", self.problem)
        self._show()

    def put_away(self) -> None:
        """Leave no path of a temporary file for a .blend to store. The next tick shows them again."""
        self._display.show_far_maps(None, self.stream.outdated)

    def close(self) -> None:
        self._workers.resize(0)
        self.stream.clear()

    def _are_wanted(self, final: bool) -> bool:
        """Solid view has no use for them."""
        settings = self._state.object.karst
        if self._used_at != self._state.revision:
            self._used_at, self._are_used = self._state.revision, FarMapBlocks(self._state.object).reads_far_maps
        return self._are_used and (
            final or (not settings.shown_mask and any(each.shows_materials for each in viewports()))
        )

    def _inputs(self, view: LodSettings, most_bytes: float) -> MapInputs:
        return MapInputs(self._state.field, view, most_bytes)

    def _clear(self) -> None:
        self.problem = ""
        self.put_away()
        self.stream.clear()

    def _show(self) -> None:
        self.problem = "" if self.stream.maps else self.problem
        self._display.show_far_maps(self.stream.maps, self.stream.outdated)
