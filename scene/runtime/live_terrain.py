"""A terrain while it runs: its streamer, and the objects that show it."""

import itertools
import time
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError, log
from ...core.chunks.blends import natural_blend
from ...core.field.snapshot import Field
from ...core.settings.streaming import LEAST_DETAIL, LodSettings
from ...core.streaming.camera_path import CameraPath, is_on_path
from ...core.streaming.streamer import STARTING_SHARE, Streamer, StreamInputs
from ...core.streaming.view_limits import largest_view
from ...core.streaming.water_stream import FIRST_RANK, WaterStream
from ...shaders.dither import can_fade
from ..common import change_tracking, runtime_data
from ..common.viewer import Viewer
from ..common.viewports import viewports
from ..display import applied_transform
from ..display.collider import fill_collider
from ..display.display import Display, DisplayParams
from ..materials.materials import Materials
from ..materials.palette import repair_palette, update_palette
from ..properties.collider import collider_of
from ..properties.shapes import ABSENT
from ..sources.cave_tracker import CaveTracker
from ..sources.drainage_tracker import DrainageTracker
from ..sources.landform_tracker import LandformTracker
from ..sources.place_tracker import PlaceTracker
from ..sources.river_tracker import RiverTracker
from ..sources.shape_tracker import ShapeTracker
from ..storage.terrain_state import TerrainState
from .live_far_maps import LiveFarMaps
from .live_scatter import LiveScatter
from .section_view import SectionView
from .shown_masks import MaskView
from .statistics import Meter, counts, memory

_TURN_SECONDS = 0.02


class LiveTerrain:
    """Runs one terrain: its trackers, streams and display. Places are in the terrain's own space."""

    def __init__(self, obj: Any, sweep: Callable[[], None]) -> None:
        self.state = TerrainState(obj)
        self.display = Display(lambda: self.state.object)
        self.section = SectionView(self.state)
        self.viewer, self.shapes = Viewer(self.section.focus), ShapeTracker(self.state)
        self.places = PlaceTracker(self.state)
        self.landforms = LandformTracker()
        self.drainage = DrainageTracker(self.state)
        self.rivers = RiverTracker(self.state)
        self.caves = CaveTracker(self.state)
        self.water = WaterStream()
        self.scatter = LiveScatter(self.state, self.display.scatter)
        self.far_maps = LiveFarMaps(self.state, self.display)
        self._masks = MaskView()
        self.streamer: Streamer | None = None
        self.problem = ""  # why the timer cannot run it
        self.warning = self.render_error = ""  # these stay until the next render, or until they are dismissed
        self.is_refining = False  # whether the timer's last tick left work
        self.next_mouth = 0  # that Go to Cave goes to
        self.next_view_point = 0
        self.key: str = obj.karst.key
        self._sweep = sweep
        self._has_ground = False  # whether a whole view has been shown. Until then, plants would hang in the sky
        self._place: Array | None = None
        self._materials_at, self._can_fade = -1, True
        self._materials_for: object = None
        self._colliding: object = None
        self._counts = 0, 0, 0
        self._meter = Meter()

    def current_field(self) -> Field:
        self.catch_up()
        return self.state.field

    def catch_up(self) -> None:
        """Bring the landforms, drainage, rivers, caves and automatic shapes up to date, however long it takes."""
        self.landforms.follow(self.state.object)
        self.places.follow()
        self.finish_stages()
        self.shapes.follow()
        self._mark_for_undo()

    def finish_stages(self) -> None:
        """Solve the drainage, then the rivers, then the caves, however long that takes."""
        self.drainage.finish()
        self.rivers.finish()
        self.caves.finish()

    def stop_stages(self) -> None:
        for stage in self.drainage, self.rivers, self.caves:
            stage.stop()

    def resume_stages(self) -> None:
        for stage in self.drainage, self.rivers, self.caves:
            stage.resume()

    def follow_sources(self) -> bool:
        """Do a step of what `catch_up` does, without waiting long. True while work is left."""
        self.landforms.follow(self.state.object)
        self.places.follow()
        is_draining = self.drainage.tick()
        is_searching = self.rivers.tick()
        is_tunnelling = self.caves.tick()
        is_shaping = self.shapes.tick()
        self._mark_for_undo()
        return is_shaping or is_draining or is_searching or is_tunnelling

    def give_way(self) -> None:
        """Sleep briefly while a stage is solved, or a script that ticks in a loop would keep the GIL from it."""
        if self.drainage.share is not None or self.rivers.is_searching or self.caves.is_searching:
            time.sleep(_TURN_SECONDS)

    def _mark_for_undo(self) -> None:
        if self.is_watching:
            self.state.mark_for_undo()

    def follow_render(self, depsgraph: Any, moving: set[int]) -> None:
        self.landforms.follow_render(self.state.object, depsgraph)
        self.places.follow_render(depsgraph)
        change_tracking.settings_changed(self.state.object)  # keyframes call no update
        self.finish_stages()
        self.shapes.follow_render(depsgraph, moving)

    @property
    def is_watching(self) -> bool:
        """Whether it needs to hear of changes to objects."""
        return self.shapes.is_watching or self.landforms.is_watching or self.places.is_watching

    def tick(self, place: Array | None = None, patient: bool = False) -> bool:
        """Stream for one step. True while work is left. Without a place, the viewer stays where it was."""
        started = time.perf_counter()
        state = self.state
        inputs = self._masks.inputs(state)
        inputs = inputs._replace(field=self.section.shown(inputs.field))
        if place is None or state.presentation.paused:
            place = self._place
        if place is None:
            return False
        streamer = self._prepared(inputs, place, final=False)
        if not self.display.water.is_showing(self.water.mesh):
            self.display.water.show_rivers(self.water.mesh)  # first, so that it counts against the budget
        # Plants never hold up a dab. At other times they go first, or a flight would leave them no turn.
        is_editing = streamer.is_showing_an_edit(inputs)
        seconds = state.streaming.upload_budget / 1000 * STARTING_SHARE
        owed = 0.0 if is_editing else self.scatter.show_finished(seconds)
        busy = streamer.tick(inputs, place, state.streaming, patient, time.perf_counter() - started + owed)
        watering = self.water.tick(self.section.shown(state.field), place, inputs.view, streamer.workers)
        watering |= not self.display.water.is_showing(self.water.mesh)
        self._has_ground |= not busy
        planting = self.scatter.tick(place, started + seconds, patient and not busy, is_editing or not self._has_ground)
        mapping = self.far_maps.tick(inputs, place, must_wait=busy)
        tidying = self.display.tidy(state.streaming.upload_count)
        if not (busy or inputs.field.cut):  # the collider keeps the whole ground that it last had
            self._update_collider(inputs)
        self._meter.note(started, streamer)
        if patient and (watering or mapping) and not busy:
            self.water.give_way()
        return busy or tidying or watering or planting or mapping

    def build(self, place: Array) -> None:
        """Block until the ground has settled, with whatever a script has changed."""
        self._build(place, None)
        self._update_collider(StreamInputs(self.state.field, self.state.view, self.state.style))

    def build_for_render(self, place: Array, frustum: Array | None = None) -> None:
        """At the render detail, or else the most that fits in memory, and with nothing dissolved."""
        state = self.state
        change_tracking.settings_changed(state.object)
        voxel_size = state.field.voxel_size
        wanted = state.presentation.render_detail
        view = largest_view(voxel_size, state.view.replace(split_factor=wanted))
        held = tuple(tuple(each.position) for each in state.object.karst.camera_path)
        path = held if is_on_path(held, place, voxel_size) else ()
        while True:
            try:
                self._build(place, view, frustum, path)
                break
            except KarstError as error:
                if not isinstance(error.__cause__, MemoryError) or view.split_factor == LEAST_DETAIL:
                    raise
            view = view.replace(split_factor=max(view.split_factor / 2, LEAST_DETAIL))
        if view.split_factor < wanted:
            self.warning = f"Render Detail {wanted:g} is too large for memory, so {view.split_factor:.2g} was rendered."
        elif self.shapes.problem:
            self.warning = f"A shape was rendered as it last was. {self.shapes.problem}"
        elif held and not path:
            self.warning = "The camera has left the path along which detail is held. Hold it again, or release it."

    def _build(
        self, place: Array, final_view: LodSettings | None, frustum: Array | None = None, path: CameraPath = ()
    ) -> None:
        state, display = self.state, self.display
        change_tracking.settings_changed(state.object)  # some changes, such as those to a list, call no update
        style = state.style
        if final_view and state.presentation.sharp_crests == "renders":
            style = style._replace(sharp_crests=True)
        inputs = StreamInputs(state.field, final_view or state.view, style, path)
        self._place = None
        streamer = self._prepared(inputs, place, final_view is not None, thorough=True)
        display.apply(display.look._replace(fade_seconds=0))
        streamer.workers.resize(state.streaming.threads)
        self.water.start(inputs.field, place, inputs.view, streamer.workers, FIRST_RANK)
        streamer.build(inputs, place, state.streaming)
        self._has_ground = True
        self.water.finish(streamer.workers)
        display.water.show_rivers(self.water.mesh)
        self.scatter.build(place, streamer.workers, final_view, path)
        self.far_maps.build(place, streamer.workers, final_view, frustum)
        display.pool.clear_retired(len(display.pool.slots))

    def last_place(self, scene: Any) -> Array:
        return self.viewer.find(self.state.object, scene, self.state.field) if self._place is None else self._place

    def reserve_objects(self) -> None:
        self.display.reserve(natural_blend(self.state.field.landscape))

    def restore_objects(self, thorough: bool = False) -> None:
        """Put back whatever an undo or a user has taken out of the pool. If `thorough`, look at every object."""
        display = self.display
        if not self.streamer:
            return
        shown = display.shown.values()
        # What moves the terrain's children moves them all, so one tells.
        is_intact = display.pool.is_intact() and all(slot.is_in_place() for slot in itertools.islice(shown, 1))
        if is_intact and (not thorough or (display.pool.is_untouched(shown) and display.scatter.is_untouched())):
            return
        if applied_transform.restore_transform(obj := self.state.object):
            self.warning = applied_transform.NOTICE
            log.warning("Karst: %s: %s", obj.name, self.warning)
        self.streamer.restore(display.reattach())
        self._colliding = None
        self._sweep()

    def follow_object(self, depsgraph: Any) -> None:
        """Catch up with what Blender has just done to objects, before a script can save it."""
        self.state.note_animation(depsgraph)
        slot = next(iter(self.display.shown.values()), None)
        if slot and runtime_data.is_alive(slot.obj) and slot.obj.parent and slot.obj.users and not slot.is_in_place():
            self.restore_objects()

    def show_by_instancing(self, instanced: bool) -> None:
        """Choose how the chunks reach the scene: see `homes`."""
        if self.display.pool.homes.instanced != instanced:
            self.display.pool.homes.instanced = instanced
            self.restore_objects()

    def leave_render(self) -> None:
        """Undo what a render has done to bring the chunks into it, or to keep them out."""
        obj, pool = self.state.object, self.display.pool
        if obj.users_scene:
            self.show_by_instancing(False)
        pool.hide(in_renders=obj.hide_render and not pool.homes.instanced)

    def follow_visibility(self) -> None:
        """The chunks are hidden, in views and in renders, whenever the terrain is."""
        obj, pool = self.state.object, self.display.pool
        if pool.homes.instanced:
            pool.hide(False, False)  # they are wherever an instance is
        else:
            pool.hide(not obj.visible_get(), obj.hide_render)
        pool.copy_visibility(obj)

    @property
    def error(self) -> str:
        failure = self.streamer.error if self.streamer else ""
        return self.problem or failure or self.shapes.problem or self.scatter.stream.error or self.render_error

    @property
    def notice(self) -> str:
        """What was done otherwise than asked."""
        return " ".join(filter(None, (self._gpu_notice, self.far_maps.problem, self.warning)))

    @property
    def _gpu_notice(self) -> str:
        return self.streamer.gpu_worker.notice if self.streamer and self.streamer.gpu_worker else ""

    def stats(self) -> dict[str, Any]:
        return {
            **counts(self.streamer, self.display),
            **self._meter.figures(self.streamer),
            "memory": memory(self.state, self.streamer, self.display) | {"far_maps": self.far_maps.stream.nbytes},
            "backend": "cpu" if self._gpu_notice else self.state.gpu_settings.backend,
            "absent_shapes": [item.name for item in self.state.object.karst.shapes if item.get(ABSENT)],
            "instances": self.scatter.count,
            "scatter_objects": len(self.display.scatter.shown),
            "scatter_problems": self.scatter.problems,
            "notice": self.notice,
            "error": self.error,
        }

    def close(self) -> None:
        self.scatter.close()
        self.far_maps.close()
        self.shapes.close()
        self.drainage.close()
        self.rivers.close()
        self.caves.close()
        if self.streamer:
            self.streamer.close()
        self.streamer = None  # its caches go now, even if an operator or a script still holds the terrain

    def _prepared(self, inputs: StreamInputs, place: Array, final: bool, thorough: bool = False) -> Streamer:
        self.streamer = streamer = self.streamer or Streamer(self.display, inputs)
        streamer.check(inputs, place)
        streamer.use_gpu(self.state.gpu_settings)
        self._follow_palette(thorough)
        self.restore_objects(thorough)
        if self._materials_at != self.state.revision:
            obj = self.state.object
            Materials(obj).follow_landscape()
            material, self.key = obj.karst.material, obj.karst.key
            self._materials_at = self.state.revision
            self._can_fade = material is None or can_fade(material)
            if self._materials_for != (wanted := (material and material.session_uid, self.key)):
                self._materials_for = wanted
                self.display.renew_materials()
        if self._place is None or np.linalg.norm(place - self._place) > self.state.streaming.move_threshold:
            self._place = place
        self.display.apply(self._look(inputs, self._place, final))
        return streamer

    def _follow_palette(self, thorough: bool) -> None:
        """Catch up with what calls no update: keyframes, drivers, and deleted materials, node groups or images."""
        obj = self.state.object
        before = self._counts
        self._counts = (len(bpy.data.materials), len(bpy.data.node_groups), len(bpy.data.images))
        if thorough or any(now < then for now, then in zip(self._counts, before, strict=True)):
            repair_palette(obj)
            self._materials_at, self._materials_for = -1, None
            self.scatter.look_again()
        elif obj.animation_data and self._materials_at != self.state.revision:
            update_palette(obj)

    def _update_collider(self, inputs: StreamInputs) -> None:
        if self.streamer and (collider := collider_of(self.state.object)):
            coarsest = self.state.presentation.collision_lod
            meshes = [
                mesh for content in self.streamer.shown.values() for mesh in content.meshes if mesh.lod <= coarsest
            ]
            if self._colliding != (wanted := (collider.session_uid, set(meshes))):
                self._colliding = wanted
                fill_collider(collider, meshes, inputs)

    def _look(self, inputs: StreamInputs, place: Array, final: bool) -> DisplayParams:
        shown = self.state.presentation
        land = inputs.field.landscape
        distance = inputs.view.view_distance
        sea_level = land.sea_level if land.water else None
        look = DisplayParams(shown.smooth_shading, shown.lod_tint, (place[0], place[1]), distance, sea_level)
        look = look._replace(cut=inputs.field.cut)
        shaded = [each.region for each in viewports() if each.shows_materials]
        if final or not shaded or not self._can_fade:
            return look
        screen = max((region.width, region.height) for region in shaded)
        return look._replace(fade_seconds=shown.fade_time, screen=screen, edge_band=shown.edge_fade * distance)
