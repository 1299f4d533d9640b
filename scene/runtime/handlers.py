"""What happens around undo, loading, saving, animation and rendering."""

import contextlib
from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...core.base.errors import KarstError, log_and_summarise
from ...core.worldfile.version import VERSION
from ..common import change_tracking, latest
from ..common.linking import is_linked
from ..materials.far_map_blocks import put_far_maps_away
from ..materials.view_transform import follow_view
from ..properties import collider
from ..properties.cave_places import PLACES
from ..properties.landform_handles import LANDFORMS
from ..properties.sky import sky_of
from ..properties.terrain import all_terrains
from ..sources.landform_tracker import match_entries
from ..sources.place_tracker import follow_places
from ..storage.holders import remove_holder_objects
from . import operations, registry, rendering
from .work import stopped_stage


@persistent
def _before_undo(*_: Any) -> None:
    operations.cancel_all()  # another window can undo, which frees what they hold
    registry.release_terrains()
    collider.before_undo()
    for live in registry.running.values():
        live.shapes.forget_work()
        live.display.detach()
        live.state.release_object()


@persistent
def _after_undo(*_: Any) -> None:
    change_tracking.settings_changed()
    registry.prune()
    for live in list(registry.running.values()):
        try:
            live.restore_objects()
            live.tick()
        except Exception as error:  # the other terrains still need their chunks back
            live.problem = log_and_summarise(error)


@persistent
def _before_load(*_: Any) -> None:
    operations.cancel_all()
    latest.close_all()
    rendering.forget()
    registry.stop_all()
    change_tracking.settings_changed()


def _editable_terrains() -> list[Any]:
    return [obj for obj in all_terrains() if not is_linked(obj)]


@persistent
def _before_save(*_: Any) -> None:
    registry.prune_if_changed()
    try:
        _store_all()
    finally:  # Blender saves even if a handler fails
        put_far_maps_away()
        registry.release_terrains()


def _store_all() -> None:
    for terrain in _editable_terrains():
        # An earlier release would pass over the newer settings, and show other ground.
        terrain.karst.version = max(terrain.karst.version, VERSION)
        if terrain.karst.landscape.landforms:
            match_entries(terrain)
        follow_places(terrain)
    for live in list(registry.running.values()):
        live.far_maps.put_away()
        # A file that lacks its drained ground, rivers or caves would have to find them on opening.
        with contextlib.suppress(KarstError):  # which the panel shows
            live.landforms.follow(live.state.object)
            if not stopped_stage(live):
                live.finish_stages()


@persistent
def _after_load(*_: Any) -> None:
    for handles in LANDFORMS, PLACES:
        handles.note_handles(_editable_terrains())


@persistent
def _after_import(*_: Any) -> None:
    remove_holder_objects()


@persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    _note_changes(depsgraph)
    if not scene.library and (sky := sky_of(scene)):
        follow_view(scene.view_settings, sky)
    if depsgraph.id_type_updated("OBJECT") and not rendering.is_rendering():
        for live in list(registry.running.values()):
            live.follow_object(depsgraph)


def _note_changes(depsgraph: Any) -> None:
    if not any(live.is_watching for live in registry.running.values()):
        return
    for update in depsgraph.updates:
        block = update.id.original
        if block.is_runtime_data:
            continue
        if block.id_type in ("SCENE", "COLLECTION"):
            change_tracking.note_evaluation(change_tracking.SCENE_CONTENTS)
        elif update.is_updated_transform or update.is_updated_geometry:
            change_tracking.note_evaluation(block.session_uid, update.is_updated_geometry)


@persistent
def _on_frame(scene: Any, depsgraph: Any) -> None:
    if depsgraph:
        _note_changes(depsgraph)
        rendering.on_frame(scene, depsgraph)
    for live in list(registry.running.values()):
        live.state.note_animation()


_HANDLERS: dict[str, Callable[..., None]] = {
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "load_pre": _before_load,
    "load_post": _after_load,
    "save_pre": _before_save,
    "blend_import_post": _after_import,
    "depsgraph_update_post": _after_update,
    "render_init": rendering.on_render_init,
    "render_pre": rendering.before_frame,
    "render_complete": rendering.after_render,
    "render_cancel": rendering.after_render,
    "frame_change_post": _on_frame,
}


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        if handler in (handlers := getattr(bpy.app.handlers, event)):
            handlers.remove(handler)
