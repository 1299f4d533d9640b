"""A terrain while it runs: its streamer, and the objects that show it."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.streaming.streamer import Streamer, Wish
from ..shaders.dither import can_fade
from .collider import collider_of, fill_collider
from .display import Display, Look
from .materials import Materials
from .state import State
from .viewer import Viewer
from .viewports import viewports


class Stream:
    """Places are in the terrain's own space."""

    def __init__(self, obj: Any, sweep: Callable[[], None]) -> None:
        self.state = State(obj)
        self.display = Display(lambda: self.state.object)
        self.viewer = Viewer()
        self.streamer: Streamer | None = None
        self.problem = ""  # why the timer cannot run it
        self.key: str = obj.karst.key
        self._sweep = sweep
        self._place: Array | None = None
        self._dressed_at, self._can_fade = -1, True
        self._materials_for: object = None
        self._colliding: object = None
        self._tick_ms = self._peak_ms = 0.0

    def tick(self, place: Array | None = None, patient: bool = False) -> bool:
        """Without a place, the viewer stays where it was."""
        started, state = time.perf_counter(), self.state
        wish = Wish(state.field, state.view, state.style)
        if place is None or state.presentation.paused:
            place = self._place
        if place is None:
            return False
        busy = self._prepared(wish, place, final=False).tick(wish, place, state.pace, patient)
        tidying = self.display.tidy(state.pace.upload_count)
        if not busy:
            self._update_collider(wish)
        spent = (time.perf_counter() - started) * 1000
        self._tick_ms += (spent - self._tick_ms) / 10
        self._peak_ms = max(spent, self._peak_ms * 0.99)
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

    def stats(self) -> dict[str, Any]:
        streamer, slots = self.streamer, self.display.shown.values()
        chunks, triangles = Counter[int](), Counter[int]()
        for content in streamer.shown.values() if streamer else ():
            chunks[content.meshes[0].lod] += len(content.meshes)
        for slot in slots:
            triangles[slot.lod] += slot.triangles
        return {
            "objects": len(slots),
            "chunks": chunks.total(),
            "triangles": triangles.total(),
            "chunks_per_lod": dict(sorted(chunks.items())),
            "triangles_per_lod": dict(sorted(triangles.items())),
            "queue": len(streamer.workers) if streamer else 0,
            "tick_ms": self._tick_ms,
            "peak_tick_ms": self._peak_ms,
            "error": self.problem or (streamer.error if streamer else ""),
        }

    def close(self) -> None:
        if self.streamer:
            self.streamer.close()

    def _prepared(self, wish: Wish, place: Array, final: bool) -> Streamer:
        self.streamer = streamer = self.streamer or Streamer(self.display, wish)
        streamer.check(wish, place)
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
