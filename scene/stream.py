"""A terrain while it runs: its streamer, and the objects that show it."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.field.field import Field
from ..core.streaming.streamer import Streamer, Wish
from ..shaders.dither import can_fade
from .collider import collider_of, fill_collider
from .display import Display, Look
from .following import Follower
from .materials import Materials
from .shape_settings import ABSENT
from .state import State
from .statistics import Meter, counts, memory
from .viewer import Viewer
from .viewports import viewports


class Stream:
    """Places are in the terrain's own space."""

    def __init__(self, obj: Any, sweep: Callable[[], None]) -> None:
        self.state = State(obj)
        self.display = Display(lambda: self.state.object)
        self.viewer, self.follower = Viewer(), Follower(self.state)
        self.streamer: Streamer | None = None
        self.problem = ""  # why the timer cannot run it
        self.key: str = obj.karst.key
        self._sweep = sweep
        self._place: Array | None = None
        self._dressed_at, self._can_fade = -1, True
        self._materials_for: object = None
        self._colliding: object = None
        self._meter = Meter()

    def current_field(self) -> Field:
        """With every automatic shape up to date, however long that takes."""
        self.follower.follow()
        return self.state.field

    def tick(self, place: Array | None = None, patient: bool = False) -> bool:
        """Without a place, the viewer stays where it was."""
        started, state = time.perf_counter(), self.state
        wish = Wish(state.field, state.view, state.style)
        if place is None or state.presentation.paused:
            place = self._place
        if place is None:
            return False
        streamer = self._prepared(wish, place, final=False)
        busy = streamer.tick(wish, place, state.pace, patient, time.perf_counter() - started)
        tidying = self.display.tidy(state.pace.upload_count)
        if not busy:
            self._update_collider(wish)
        self._meter.note(started, streamer)
        return busy or tidying

    def build(self, place: Array, final: bool = False) -> None:
        """For a `final` render, at the render detail and with nothing dissolved."""
        state, display = self.state, self.display
        wish = Wish(state.field, state.view, state.style)
        if final:
            wish = wish._replace(view=state.view.replace(split_factor=state.presentation.render_detail))
        self._place = None
        streamer = self._prepared(wish, place, final)
        display.wear(display.look._replace(fade_seconds=0))
        streamer.build(wish, place, state.pace)
        display.pool.clear_retired(len(display.pool.slots))
        if not final:
            self._update_collider(wish)

    def last_place(self, scene: Any) -> Array:
        return self.viewer.find(self.state.object, scene, self.state.field) if self._place is None else self._place

    def mend(self) -> None:
        """Put back whatever an undo or a user has taken out of the pool."""
        if self.streamer and not self.display.pool.is_whole():
            self.streamer.restore(self.display.reattach())
            self._colliding = None
            self._sweep()

    def follow_visibility(self) -> None:
        """The chunks are hidden, in views and in renders, whenever the terrain is."""
        obj = self.state.object
        self.mend()
        self.display.pool.hide(not obj.visible_get(), obj.hide_render)

    @property
    def error(self) -> str:
        return self.problem or (self.streamer and self.streamer.error) or self.follower.problem

    @property
    def notice(self) -> str:
        """Why the CPU is meshing in place of the GPU."""
        return self.streamer.feeder.notice if self.streamer and self.streamer.feeder else ""

    def stats(self) -> dict[str, Any]:
        return {
            **counts(self.streamer, self.display),
            **self._meter.figures(self.streamer),
            "memory": memory(self.state, self.streamer, self.display),
            "backend": "cpu" if self.notice else self.state.gpu_use.backend,
            "absent_shapes": [item.name for item in self.state.object.karst.shapes if item.get(ABSENT)],
            "notice": self.notice,
            "error": self.error,
        }

    def close(self) -> None:
        self.follower.close()
        if self.streamer:
            self.streamer.close()

    def _prepared(self, wish: Wish, place: Array, final: bool) -> Streamer:
        self.streamer = streamer = self.streamer or Streamer(self.display, wish)
        streamer.check(wish, place)
        streamer.use_gpu(self.state.gpu_use)
        self.mend()
        if self._dressed_at != self.state.revision:
            obj = self.state.object
            Materials(obj).update_sea()
            material, self.key = obj.karst.material, obj.karst.key
            self._dressed_at, self._can_fade = self.state.revision, material is None or can_fade(material)
            if self._materials_for != (wanted := (material and material.session_uid, self.key)):
                self._materials_for = wanted
                self.display.renew_materials()
        if self._place is None or np.linalg.norm(place - self._place) > self.state.pace.move_threshold:
            self._place = place
        self.display.wear(self._look(wish, self._place, final))
        return streamer

    def _update_collider(self, wish: Wish) -> None:
        if self.streamer and (collider := collider_of(self.state.object)):
            coarsest = self.state.presentation.collision_lod
            meshes = [
                mesh for content in self.streamer.shown.values() for mesh in content.meshes if mesh.lod <= coarsest
            ]
            if self._colliding != (wanted := (collider.session_uid, set(meshes))):
                self._colliding = wanted
                fill_collider(collider, meshes, wish)

    def _look(self, wish: Wish, place: Array, final: bool) -> Look:
        shown, land, distance = self.state.presentation, wish.field.landscape, wish.view.view_distance
        sea_level = land.sea_level if land.water else None
        look = Look(shown.smooth_shading, shown.lod_tint, (place[0], place[1]), distance, sea_level)
        shaded = [each.region for each in viewports() if each.shows_materials]
        if final or not shaded or not self._can_fade:
            return look
        screen = max((region.width, region.height) for region in shaded)
        return look._replace(fade_seconds=shown.fade_time, screen=screen, edge_band=shown.edge_fade * distance)
