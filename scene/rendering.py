"""Building each terrain for the camera before a frame is rendered."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..core.errors import describe
from . import registry, signals, transient
from .main_thread import on_main_thread
from .settings import terrain_objects
from .shape_settings import has_keys, members_of

_RAYS = "camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow"
_frame_is_due = False
_revealed: dict[Any, list[bool]] = {}  # with their own ray visibility


@persistent
def on_render_init(scene: Any, *_: Any) -> None:
    if any(obj.karst.shapes for obj in terrain_objects(scene)):
        on_main_thread(lambda: _prepare_shapes(scene))


def _prepare_shapes(scene: Any) -> None:
    """A source that is hidden from renders is not evaluated in them, so animated ones hide from every ray instead."""
    for obj in terrain_objects(scene):
        if obj.karst.shapes and not bpy.app.is_job_running("RENDER"):
            registry.stream_of(obj).follower.follow()  # a script has no timer to do this
        for item in obj.karst.shapes:
            members = members_of(item)
            for source in members if has_keys(obj) or any(map(has_keys, members)) else ():
                if source.hide_render and not source.library:
                    _revealed[source], source.hide_render = [getattr(source, f"visible_{ray}") for ray in _RAYS], False
                    for ray in _RAYS:
                        setattr(source, f"visible_{ray}", False)


@persistent
def before_frame(*_: Any) -> None:
    global _frame_is_due
    _frame_is_due = True


@persistent
def after_render(*_: Any) -> None:
    global _frame_is_due
    _frame_is_due = False
    if _revealed:
        on_main_thread(_conceal_sources)


def _conceal_sources() -> None:
    while _revealed:
        source, visible = _revealed.popitem()
        if transient.is_alive(source):
            source.hide_render = True
            for ray, value in zip(_RAYS, visible, strict=True):
                setattr(source, f"visible_{ray}", value)


def on_frame(scene: Any, depsgraph: Any) -> None:
    """Only now is the render camera where this frame has it. Motion blur's later steps change nothing."""
    global _frame_is_due
    terrains = terrain_objects(scene)
    for obj in terrains:
        if obj.animation_data:
            signals.touch(obj)
    if _frame_is_due and depsgraph and depsgraph.mode == "RENDER":
        _frame_is_due = False
        if terrains or registry.running:
            on_main_thread(lambda: _build_all(terrains, scene.camera, depsgraph))


def _build_all(terrains: list[Any], camera: Any, depsgraph: Any) -> None:
    registry.prune()
    for obj in terrains:
        _build_for_render(obj, camera, depsgraph)


def _build_for_render(obj: Any, camera: Any, depsgraph: Any) -> None:
    import numpy as np

    from .viewer import camera_viewer, inverse

    stream = registry.stream_of(obj)
    try:
        if camera and not obj.hide_render:
            if obj.animation_data:
                stream.state.animate(obj.evaluated_get(depsgraph).karst)
            stream.follower.follow_render(depsgraph)
            into = inverse(obj.name, np.array(obj.evaluated_get(depsgraph).matrix_world))
            camera = camera.evaluated_get(depsgraph)
            stream.build(camera_viewer(stream.state.field, into, camera, np.array(camera.matrix_world)), final=True)
        stream.follow_visibility()
    except Exception as error:  # the render goes on, and the panel and console say why without it
        stream.problem = describe(error)
        print(f"Karst: {obj.name} was not built for this frame. {stream.problem}")
    if obj.animation_data:
        signals.touch(obj)
