"""The entrances and chambers that a user places. An Empty stands for each, with its radius as its scale."""

from typing import Any

import bpy
from mathutils import Matrix

from ...core.settings.caves import CavePlace
from ..common import change_tracking
from .generate import property_of
from .handle_lists import HandleList, add_beside, set_handle_matrix

PLACES = HandleList("karst_cave_place", lambda terrain: terrain.karst.landscape.caves.places)
_LOOKS = {"chamber": "SPHERE", "entrance": "CIRCLE"}


def fit_handle(item: Any, handle: Any) -> None:
    handle.empty_display_type = _LOOKS[item.kind]
    handle.empty_display_size = 1
    handle.lock_location[2] = item.kind == "entrance"  # it lies on the ground
    set_handle_matrix(item.id_data, handle, Matrix.Translation((item.x, item.y, item.z)) @ Matrix.Scale(item.radius, 4))


def new_handle(item: Any) -> Any:
    handle = bpy.data.objects.new(item.kind.title(), None)
    handle.show_in_front = handle.show_name = True
    handle.lock_rotation = True, True, True
    PLACES.link(item, handle)
    add_beside(item.id_data, handle)
    fit_handle(item, handle)
    return handle


def active_place(terrain: Any) -> Any:
    """The entry of the active object, if that is one of this terrain's places."""
    active = bpy.context.view_layer.objects.active
    key = active and active.get(PLACES.mark)
    return next((item for item in PLACES.entries_of(terrain) if key and item.get(PLACES.mark) == key), None)


def _on_change(item: Any, context: Any) -> None:
    change_tracking.on_setting(item, context)
    if not change_tracking.is_quiet() and (handle := PLACES.handle_of(item)):
        fit_handle(item, handle)


class KarstCavePlace(bpy.types.PropertyGroup):
    pass


# Its object is what takes keyframes.
KarstCavePlace.__annotations__ = {
    name: property_of(default, spec, _on_change, options=set()) for name, default, spec in CavePlace.declared() if spec
}
