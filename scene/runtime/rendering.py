"""Building each terrain for the camera before a frame is rendered. A frame whose ground cannot be built is stopped."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...core.base.errors import KarstError, log, log_and_summarise
from ..common.main_thread import later_on_main_thread, on_main_thread
from ..display.homes import own_collections
from ..properties.shapes import members_of
from ..properties.terrain import all_terrains
from . import registry
from .animation import Pose, moving_blocks
from .instances import Instance, nearest, rendered_instances, used_by_nodes
from .render_sources import RevealedSources
from .render_stop import is_stopping, stop_render


class _Render:
    """What lasts from the start of a render to its end."""

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self.built: set[tuple[int, str]] | None = None  # the scenes and view layers that are ready for this frame
        self.pose = Pose()
        self.sources = RevealedSources()
        self.moving: set[int] = set()
        self.read_by_nodes: set[Any] = set()

    def begin(self) -> None:
        registry.prune()
        terrains = all_terrains()
        self.read_by_nodes = used_by_nodes(terrains)
        shaped = [obj for obj in terrains if obj.karst.shapes]
        self.moving = moving_blocks() if shaped else set()
        for obj in shaped:
            if not obj.visible_get():
                self.moving.add(obj.session_uid)  # nothing else may have kept its shapes up to date
            if obj.name in bpy.context.view_layer.objects and not bpy.app.is_job_running("RENDER"):
                registry.live_terrain_of(obj).shapes.follow()  # a script has no timer to do this
            for members in map(members_of, obj.karst.shapes):
                if any(each.session_uid in self.moving for each in (obj, *members)):
                    self.sources.reveal(members, self.scene)

    def end(self) -> None:
        self.pose.restore()
        self.sources.conceal()
        registry.prune_if_changed()
        for live in registry.running.values():
            live.leave_render()


_renders: list[_Render] = []  # a scene strip's render runs within that of its edit


def is_rendering() -> bool:
    return bool(_renders)


def forget() -> None:
    _renders.clear()


def _run_or_stop(work: Callable[[], None]) -> None:
    try:
        on_main_thread(lambda: _stopping_on_failure(work))
    except TimeoutError:
        stop_render("Karst stopped the render: Blender was too busy to build the terrain.")


def _stopping_on_failure(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception as error:
        reason = f"Karst stopped the render. {log_and_summarise(error)}"
        log.error(reason)
        stop_render(reason)
    finally:
        _sync_view_layers()


def _sync_view_layers() -> None:
    """A render crashes on a view layer that has not caught up with objects being linked or hidden."""
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            _ = layer.objects.active


@persistent
def on_render_init(scene: Any, *_: Any) -> None:
    if not is_stopping():
        _renders.append(render := _Render(scene))
        if registry.running or all_terrains():
            _run_or_stop(render.begin)


@persistent
def before_frame(*_: Any) -> None:
    if _renders and not is_stopping():
        _renders[-1].built = set()


@persistent
def after_render(*_: Any) -> None:
    if _renders and not is_stopping():
        render = _renders.pop()
        if all_terrains():
            later_on_main_thread(render.end)


def on_frame(scene: Any, depsgraph: Any) -> None:
    """Only now is the render camera where this frame has it. Motion blur's later steps change nothing."""
    if not _renders or is_stopping() or depsgraph.mode != "RENDER":
        return
    render = _renders[-1]
    key = (scene.session_uid, depsgraph.view_layer.name)
    if render.built is not None and key not in render.built:
        render.built.add(key)
        if registry.running or all_terrains():
            _run_or_stop(lambda: _build_all(render, depsgraph))


def _camera(depsgraph: Any) -> Any:
    """The evaluated camera. A scene strip may name another than its scene's."""
    for outer in _renders[:-1]:
        editor = outer.scene.sequence_editor
        frame = outer.scene.frame_current
        for strip in editor.strips_all if editor else ():
            shows = strip.type == "SCENE" and strip.scene == depsgraph.scene and not strip.mute
            if shows and strip.scene_camera and strip.frame_final_start <= frame < strip.frame_final_end:
                return strip.scene_camera.evaluated_get(depsgraph)
    return depsgraph.scene_eval.camera


def _build_all(render: _Render, depsgraph: Any) -> None:
    terrains = all_terrains()
    present = {obj for obj in terrains if obj.evaluated_get(depsgraph).is_evaluated}
    instances = rendered_instances(depsgraph) if present else {}
    camera = _camera(depsgraph)
    for obj in terrains:
        found = instances.get(obj, [])
        if obj in present and obj in render.read_by_nodes:
            found = [*found, Instance(obj.evaluated_get(depsgraph).matrix_world.copy(), False)]
        matrix = nearest((each.matrix for each in found), camera.matrix_world.translation) if camera else None
        if matrix is not None:
            live = registry.live_terrain_of(obj)
            live.warning = live.render_error = ""
            try:
                if any(each.is_particle for each in found):
                    raise KarstError("Particles cannot instance a terrain; use Geometry Nodes.")
                _build(render, obj, depsgraph, camera, matrix, all(each.is_original for each in found))
            except Exception as error:
                cause = log_and_summarise(error)
                live.render_error = f"The render was stopped. {cause}"
                raise KarstError(f"{obj.name} cannot be built. {cause}") from error
            if live.warning:
                log.warning("Karst: %s: %s", obj.name, live.warning)
        elif obj.session_uid in registry.running:
            registry.live_terrain_of(obj).display.pool.hide(in_renders=True)
    registry.prune_if_changed()  # last, since the depsgraph still points to what this removes


def _build(render: _Render, obj: Any, depsgraph: Any, camera: Any, matrix: Any, is_alone: bool) -> None:
    import numpy as np

    from ..common.matrices import inverse
    from ..common.viewer import camera_frustum, camera_viewer

    live = registry.live_terrain_of(obj)
    evaluated = obj.evaluated_get(depsgraph)
    if obj.animation_data:
        render.pose.take(obj, evaluated)
    live.follow_render(depsgraph, render.moving)
    live.show_by_instancing(not (is_alone and own_collections(obj)))
    viewer = camera_viewer(live.state.field, inverse(obj.name, matrix), camera, np.array(camera.matrix_world))
    live.build_for_render(viewer, camera_frustum(depsgraph, camera, np.array(matrix)) if is_alone else None)
    live.display.pool.hide(in_renders=False)
    live.display.pool.copy_visibility(evaluated)
    if obj.animation_data:
        obj.update_tag(refresh={"TIME"})  # any change to it makes the render copy it anew, without its animation
