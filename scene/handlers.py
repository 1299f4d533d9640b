"""What happens around undo, loading, animation and rendering."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..core.errors import KarstError, describe
from . import registry, signals
from .settings import terrain_objects

_frame_is_due = False


@persistent
def _before_undo(*_: Any) -> None:
    for stream in registry.running.values():
        stream.display.pool.detach()
        stream.state.let_go()


@persistent
def _after_undo(*_: Any) -> None:
    signals.touch()
    registry.prune()
    for stream in list(registry.running.values()):
        try:
            stream.mend()
            stream.tick()
        except KarstError as error:
            stream.problem = str(error)


@persistent
def _before_load(*_: Any) -> None:
    registry.stop_all()
    signals.touch()


@persistent
def _on_update(_scene: Any, depsgraph: Any) -> None:
    if not any(stream.follower.is_watching for stream in registry.running.values()):
        return
    for update in depsgraph.updates:
        block = update.id.original
        moved = update.is_updated_transform or update.is_updated_geometry
        if not block.is_runtime_data and (moved or block.id_type in ("SCENE", "COLLECTION")):
            signals.stir(block)


@persistent
def _before_render(*_: Any) -> None:
    global _frame_is_due
    _frame_is_due = True


@persistent
def _after_render(*_: Any) -> None:
    global _frame_is_due
    _frame_is_due = False


@persistent
def _on_frame(scene: Any, depsgraph: Any) -> None:
    """Only now is the render camera where this frame has it. Motion blur's later steps change nothing."""
    global _frame_is_due
    terrains = terrain_objects(scene)
    for obj in terrains:
        if obj.animation_data:
            signals.touch(obj)
    if depsgraph:
        _on_update(scene, depsgraph)
    if _frame_is_due and depsgraph and depsgraph.mode == "RENDER":
        _frame_is_due = False
        registry.prune()
        for obj in terrains:
            _build_for_render(obj, scene.camera, depsgraph)


def _build_for_render(obj: Any, camera: Any, depsgraph: Any) -> None:
    import numpy as np

    from .viewer import camera_viewer, inverse

    stream = registry.stream_of(obj)
    try:
        if camera and not obj.hide_render:
            stream.follower.follow_render(depsgraph)
            into = inverse(obj.name, np.array(obj.evaluated_get(depsgraph).matrix_world))
            camera = camera.evaluated_get(depsgraph)
            stream.build(camera_viewer(stream.state.field, into, camera, np.array(camera.matrix_world)), final=True)
        stream.follow_visibility()
    except Exception as error:  # the render goes on, and the panel and console say why without it
        stream.problem = describe(error)
        print(f"Karst: {obj.name} was not built for this frame. {stream.problem}")


_HANDLERS: dict[str, Callable[..., None]] = {
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "load_pre": _before_load,
    "depsgraph_update_post": _on_update,
    "render_pre": _before_render,
    "render_complete": _after_render,
    "render_cancel": _after_render,
    "frame_change_post": _on_frame,
}


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        if handler in (handlers := getattr(bpy.app.handlers, event)):
            handlers.remove(handler)
