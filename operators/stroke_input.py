"""A stroke as the mouse makes it."""

import math
import time
from typing import Any

import bpy
import numpy as np

from ..core.heightmaps.brush_image import as_stamp
from ..core.sculpt.stroke import Stroke
from ..core.settings.brush import Brush
from ..scene.runtime.live_terrain import LiveTerrain
from ..scene.storage.world_records import check_editable
from .picking import Picker, PickHit

_MOST_RAYS = 24  # between two mouse events
_STILL_PIXELS, _HOLD_SECONDS, _BORE_SECONDS = 3, 0.4, 0.15


class Drag:
    """Rays are cast at the ground as it was when the drag began, so a brush never chases its own work."""

    def __init__(self, context: Any, live: LiveTerrain, brush: Brush, inverted: bool) -> None:
        self._stream, self._state = live, live.state
        check_editable(self._state.object)
        self._before = self._state.field
        self._to_surface = context.window_manager.karst.plane == "surface"
        if brush.kind == "stamp" and (path := context.window_manager.karst.stamp):
            brush = brush.replace(image=as_stamp(bpy.path.abspath(path)) * (-1 if inverted else 1))
        brush.check(self._before.voxel_size)
        self._stroke = Stroke(brush)
        self._dig_radius = brush.radius if brush.kind == "dig" else 0.0
        self._first: PickHit | None = None
        self._last: tuple[Any, PickHit] | None = None
        self._rested = (0, 0)
        self._bore_at = math.inf

    def move(self, context: Any, pixel: tuple[int, int], pressure: float) -> None:
        aim = Picker(context, self._state.object)
        brush = self._stroke.brush
        if self._bore_at == math.inf or math.dist(pixel, self._rested) > _STILL_PIXELS:
            self._rested = pixel
            self._bore_at = time.perf_counter() + _HOLD_SECONDS
        if (spot := aim.spot(self._before, pixel, self._dig_radius)) is None:
            self.lift()
            return
        if self._first is None:
            self._first = spot
            if brush.kind == "flatten" and self._to_surface:
                normal = aim.shown(self._before).gradient(spot.position[None])[0]
                self._stroke = Stroke(brush.replace(normal=tuple(normal)))
        if brush.kind in ("ramp", "stamp"):
            # These are placed, not dragged out: each move replaces the last.
            self._stroke = Stroke(brush)
            path = [self._first.position, spot.position] if brush.kind == "ramp" else [spot.position]
            self._state.unfinished = self._stroke.along(self._state.stored, np.array(path))
        else:
            for each in self._between(aim, pixel, spot):
                self._dab(*each, pressure)
        self._stream.tick()

    def hold(self, context: Any, pressure: float) -> None:
        """A dig that is held still bores on along the view, unless it is on the section's plane."""
        if self._last and self._last[1].is_on_section:
            return
        if self._stroke.brush.kind == "dig" and time.perf_counter() >= self._bore_at:
            self._bore_at = time.perf_counter() + _BORE_SECONDS
            if spot := Picker(context, self._state.object).spot(self._state.field, self._rested):
                self._dab(self._rested, spot, pressure)
                self._stream.tick()

    def lift(self) -> None:
        self._stroke.lift()
        self._last = None

    def finish(self) -> bool:
        """Store the stroke. False if it changed nothing."""
        changed = self._state.unfinished is not None
        if changed:
            self._state.store(self._state.field)
        return changed

    @property
    def notice(self) -> str:
        return self._stroke.notice

    def abandon(self) -> None:
        self._state.unfinished = None

    def _between(self, aim: Picker, pixel: tuple[int, int], spot: PickHit) -> list[tuple[Any, PickHit]]:
        """A fast mouse skips pixels. Rays through those keep the path on the ground."""
        if self._last is None:
            return [(pixel, spot)]
        count = min(int(math.dist(spot.position, self._last[1].position) / self._stroke.brush.radius), _MOST_RAYS)
        skipped = (
            (each, aim.spot(self._before, each, self._dig_radius))
            for each in np.linspace(self._last[0], pixel, count + 2)[1:-1]
        )
        return [*((each, found) for each, found in skipped if found), (pixel, spot)]

    def _dab(self, pixel: Any, spot: PickHit, pressure: float) -> None:
        radius = self._stroke.brush.radius
        if self._last and abs(spot.distance - self._last[1].distance) > max(4 * radius, spot.distance / 20):
            self._stroke.lift()  # the mouse has crossed a ridge, onto ground far behind it
        self._state.unfinished = self._stroke.to(self._state.field, spot.position, pressure)
        self._last = pixel, spot
