"""What a terrain stores for each of its landforms."""

from typing import Any

import bpy
from bpy.props import FloatVectorProperty, StringProperty

from ...core.settings.drainage import PLACES
from ...core.settings.landforms import LANDFORM_KINDS, Landform
from ..common import change_tracking
from .generate import properties_of, property_of
from .landform_handles import KEY, handle_of, lock_height, place_handle

CLASSES: list[type] = []
PLACEMENT = "radius", "height", "base", "rotation", "stretch"  # with `center`, what an object's transform holds


def _on_placement(item: Any, context: Any) -> None:
    change_tracking.on_setting(item, context)
    if not change_tracking.is_quiet() and (handle := handle_of(item)):
        place_handle(item, handle)


def _on_blend(item: Any, context: Any) -> None:
    change_tracking.on_setting(item, context)
    if not change_tracking.is_quiet() and (handle := handle_of(item)):
        lock_height(item, handle)


class KarstLandform(bpy.types.PropertyGroup):
    center: FloatVectorProperty(
        name="Center",
        description="Where it is",
        size=2,
        subtype="TRANSLATION",
        min=PLACES[0],
        max=PLACES[1],
        options=set(),
        update=_on_placement,
    )
    path: StringProperty(options={"HIDDEN"}, update=change_tracking.on_setting)  # JSON
    image: StringProperty(options={"HIDDEN"}, update=change_tracking.on_setting)  # names one of the terrain's stamps


KarstLandform.__annotations__ |= properties_of(Landform(), change_tracking.on_setting, CLASSES, "KarstLandform")
# Keyframes go on the object.
KarstLandform.__annotations__ |= {
    name: property_of(default, spec, _on_placement, options=set())
    for name, default, spec in Landform.declared()
    if spec and name in PLACEMENT
}
KarstLandform.__annotations__ |= {
    name: property_of(default, spec, _on_blend)
    for name, default, spec in Landform.declared()
    if spec and name == "blend"
}
KarstLandform.__annotations__["kind"] = bpy.props.EnumProperty(
    name="Kind",
    description="What it looks like",
    items=[(kind, kind.title(), summary) for kind, summary in LANDFORM_KINDS.items()],
    update=change_tracking.on_setting,
)
CLASSES.append(KarstLandform)


def active_index(terrain: Any) -> int:
    """That of the active object's landform, or else the one last chosen in the list."""
    items = terrain.karst.landscape.landforms
    active = bpy.context.view_layer.objects.active
    key = active and active.get(KEY)
    chosen = min(terrain.karst.chosen_landform, len(items) - 1)
    return next((at for at, item in enumerate(items) if key and item.get(KEY) == key), chosen)


def active_landform(terrain: Any) -> Any:
    items = terrain.karst.landscape.landforms
    return items[active_index(terrain)] if items else None


def choose_landform(terrain: Any, index: int) -> None:
    """Make it the list's choice, and its object the selection."""
    terrain.karst.chosen_landform = index
    items = terrain.karst.landscape.landforms
    objects = bpy.context.view_layer.objects
    if not 0 <= index < len(items) or bpy.context.mode != "OBJECT":
        return
    handle = handle_of(items[index])
    chosen = handle if handle and handle.name in objects else terrain
    if chosen.name in objects:
        for each in objects.selected[:]:
            each.select_set(False)
        if chosen != terrain:
            chosen.hide_set(False)
        chosen.select_set(chosen != terrain)
        objects.active = chosen
