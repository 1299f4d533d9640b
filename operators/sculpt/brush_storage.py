"""Keeping the brush settings with the file.

Blender does not save the window manager's properties. So they are copied to the scenes, as JSON, for a save, and
read back only when a file is opened: undo never touches the settings in use.
"""

import contextlib
import json
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...core.base.errors import log
from ...core.settings.brush import Brush
from ...scene.properties.terrain import all_terrains

# A file from before these options keeps the smooth brushes that it was made with.
_SMOOTH = {"volume": {name: getattr(Brush(), name) for name in ("rock", "flat_floor", "relief", "size")}}


def _values(group: Any) -> dict[str, Any]:
    stored = (each.identifier for each in group.bl_rna.properties if each.is_runtime and not each.is_skip_save)
    values = {name: getattr(group, name) for name in stored}
    return {
        name: _values(value) if isinstance(value, bpy.types.PropertyGroup) else value for name, value in values.items()
    }


def _reset(group: Any) -> None:
    for name, current in _values(group).items():
        if isinstance(current, dict):
            _reset(getattr(group, name))
        else:
            group.property_unset(name)


def _assign(group: Any, values: dict[str, Any]) -> None:
    """What `values` lacks, or has in a form that this release does not know, is left.

    The families come before the tools, so a tool that has no radius or strength stored takes its family's.
    """
    for name, current in _values(group).items():
        if isinstance(current, dict):
            _assign(getattr(group, name), values.get(name, {}))
        else:
            with contextlib.suppress(KeyError, TypeError, ValueError):
                setattr(group, name, values[name])


@persistent
def store_brushes(*_: Any) -> None:
    """A file that has never had a terrain is left without them."""
    text = json.dumps(_values(bpy.context.window_manager.karst))
    has_terrain = bool(all_terrains())
    for scene in bpy.data.scenes:
        if not scene.library and (has_terrain or scene.karst_brushes) and scene.karst_brushes != text:
            scene.karst_brushes = text


@persistent
def _load_brushes(*_: Any) -> None:
    stored = (scene.karst_brushes for scene in (bpy.context.scene, *bpy.data.scenes) if scene and not scene.library)
    text = next(filter(None, stored), "")
    brushes = bpy.context.window_manager.karst
    _reset(brushes)
    try:
        values = json.loads(text or "{}")
        if text or all_terrains():
            _assign(brushes, _SMOOTH)
        _assign(brushes, values)
    except (ValueError, AttributeError):
        log.warning("Karst: this file's brush settings are damaged, so the brushes have their defaults.")


def register() -> None:
    bpy.types.Scene.karst_brushes = bpy.props.StringProperty(options={"HIDDEN"})
    bpy.app.handlers.save_pre.append(store_brushes)
    bpy.app.handlers.load_post.append(_load_brushes)
    if hasattr(bpy.data, "scenes"):
        _load_brushes()
    else:  # while an add-on is being enabled, Blender withholds the open file
        bpy.app.timers.register(_load_brushes)


def unregister() -> None:
    if bpy.app.timers.is_registered(_load_brushes):
        bpy.app.timers.unregister(_load_brushes)
    for handlers, handler in (bpy.app.handlers.save_pre, store_brushes), (bpy.app.handlers.load_post, _load_brushes):
        if handler in handlers:
            handlers.remove(handler)
    del bpy.types.Scene.karst_brushes
