"""A stroke as the mouse makes it."""

import math
import time
from typing import Any

import numpy as np

from ...core.sculpt.stroke import Stroke
from ...core.settings.brush import Brush
from ...scene.common.linking import check_editable
from ...scene.runtime.live_terrain import LiveTerrain
from ..common.picking import Picker, PickHit
from .brushes import BUILDING_KINDS, PLACED_KINDS
from .stroke_pace import Leash, Pixel, Rest

_MOST_RAYS = 24  # between two mouse events
_HOLD_SECONDS = 0.25  # before a brush that is held still goes on
_BORE_SECONDS = 0.15  # between the dabs of a held dig
_DABS_A_SECOND = 3  # of a brush that builds up


class Drag:
    """Rays are cast at the ground as it was when the drag began, so a brush never chases its own work."""

    def __init__(self, context: Any, live: LiveTerrain, brush: Brush, start: Pixel) -> None:
        self._live, self._state = live, live.state
        check_editable(self._state.object)
        self._before = self._state.field
        shared = context.window_manager.karst
        self._to_surface = shared.plane == "surface"
        self._builds_up = shared.build_up and brush.kind in BUILDING_KINDS
        brush.check(self._before.voxel_size)
        self._stroke = Stroke(brush)
        self._dig_radius = brush.radius if brush.kind == "dig" else 0.0
        self._first: PickHit | None = None
        self._last: tuple[Any, PickHit] | None = None
        self._rest = Rest(_HOLD_SECONDS)
        is_steadied = shared.steady and brush.kind not in PLACED_KINDS
        self.leash = Leash(
            start, shared.steady_length * (context.preferences.system.ui_scale or 1) if is_steadied else 0
        )

    def move(self, context: Any, mouse: Pixel, pressure: float) -> None:
        picker = Picker(context, self._state.object)
        brush = self._stroke.brush
        self._rest.note(mouse, time.perf_counter())
        pixel = self.leash.pull(mouse)
        if (hit := picker.pick(self._before, pixel, self._dig_radius)) is None:
            self.lift()
            return
        if self._first is None:
            self._first = hit
            if brush.kind == "flatten" and self._to_surface:
                normal = picker.shown(self._before).gradient(hit.position[None])[0]
                self._stroke = Stroke(brush.replace(normal=tuple(normal)))
        if brush.kind in PLACED_KINDS:
            self._stroke = Stroke(brush)
            path = [self._first.position, hit.position] if brush.kind == "ramp" else [hit.position]
            self._state.unfinished = self._stroke.along(self._state.stored, np.array(path))
            self._last = pixel, hit
        else:
            for each in self._between(picker, pixel, hit):
                self._dab(*each, pressure)
        self._live.tick()

    def hold(self, context: Any, pressure: float) -> None:
        if self._builds_up:
            self._build_up(pressure)
        elif self._stroke.brush.kind == "dig":
            self._bore(context, pressure)

    def _build_up(self, pressure: float) -> None:
        """One dab stands for all the time since the last, so a slow machine builds as fast as a quick one."""
        seconds = self._rest.take(time.perf_counter())
        if seconds and self._last:
            self._stroke.lift()
            self._dab(*self._last, pressure * seconds * _DABS_A_SECOND)
            self._live.tick()

    def _bore(self, context: Any, pressure: float) -> None:
        """On along the view, unless the dig is on the section's plane."""
        if self._last and self._last[1].is_on_section:
            return
        if not self._rest.take(time.perf_counter(), _BORE_SECONDS):
            return
        if hit := Picker(context, self._state.object).pick(self._state.field, self.leash.brush):
            self._dab(self.leash.brush, hit, pressure)
            self._live.tick()

    @property
    def hit(self) -> PickHit | None:
        """Where the brush last touched the ground."""
        return self._last[1] if self._last else None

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

    def _between(self, picker: Picker, pixel: Pixel, hit: PickHit) -> list[tuple[Any, PickHit]]:
        """A fast mouse skips pixels. Rays through those keep the path on the ground."""
        if self._last is None:
            return [(pixel, hit)]
        count = min(int(math.dist(hit.position, self._last[1].position) / self._stroke.brush.radius), _MOST_RAYS)
        skipped = (
            (each, picker.pick(self._before, each, self._dig_radius))
            for each in np.linspace(self._last[0], pixel, count + 2)[1:-1]
        )
        return [*((each, found) for each, found in skipped if found), (pixel, hit)]

    def _dab(self, pixel: Any, hit: PickHit, pressure: float) -> None:
        radius = self._stroke.brush.radius
        if self._last and abs(hit.distance - self._last[1].distance) > max(4 * radius, hit.distance / 20):
            self._stroke.lift()  # the mouse has crossed a ridge, onto ground far behind it
        self._state.unfinished = self._stroke.to(self._state.field, hit.position, pressure)
        self._last = pixel, hit
