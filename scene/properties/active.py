"""Which terrain the panels and tools act on."""

from typing import Any

from ...core.base.errors import KarstError
from .cave_places import PLACES
from .landform_handles import KEY
from .section_plane import MARK
from .terrain import is_terrain, terrain_objects

_last_uid = 0


def active_object(context: Any) -> Any:
    """The terrain that is active, or whose handle is; else the one that last was, else the scene's first."""
    global _last_uid
    obj = context.view_layer.objects.active
    if obj and any(obj.get(mark) for mark in (KEY, PLACES.mark, MARK)):
        obj = obj.parent
    if is_terrain(obj):
        _last_uid = obj.session_uid
        return obj
    terrains = terrain_objects(context.scene)
    return next((each for each in terrains if each.session_uid == _last_uid), terrains[0] if terrains else None)


def required_object(context: Any) -> Any:
    if obj := active_object(context):
        return obj
    raise KarstError("This scene has no terrain; add one with Add > Karst Terrain.")


def select_only(context: Any, obj: Any) -> None:
    context.view_layer.update()
    for each in context.view_layer.objects.selected[:]:
        each.select_set(False)
    if obj.name in context.view_layer.objects:
        obj.select_set(True)
        context.view_layer.objects.active = obj
