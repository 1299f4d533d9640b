"""What a terrain stores for each of its shapes."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty

from ...core.settings.shapes import ShapeOptions
from ..common.change_tracking import on_setting
from .generate import properties_of

ABSENT = "absent"  # a custom property of a shape whose source is gone
_SOURCE_TYPES = "MESH", "CURVE", "SURFACE", "FONT", "META", "EMPTY"


def shaping_objects(objects: Iterable[Any]) -> list[Any]:
    """Those that can shape the ground. A terrain, its chunks and its collider never do."""
    return [
        obj
        for obj in objects
        if obj.type in _SOURCE_TYPES
        and not (obj.is_runtime_data or obj.karst.version or (obj.parent and obj.parent.karst.collider == obj))
    ]


def members_of(item: Any) -> list[Any]:
    return shaping_objects([item.object] if item.object else item.collection.all_objects if item.collection else [])


def active_shape(obj: Any) -> Any:
    shapes = obj.karst.shapes
    return shapes[min(obj.karst.active_shape, len(shapes) - 1)] if shapes else None


def _is_wire(item: Any) -> bool:
    members = members_of(item)
    return bool(members) and all(obj.display_type in ("WIRE", "BOUNDS") and obj.hide_render for obj in members)


def _set_wire(item: Any, wire: bool) -> None:
    for obj in members_of(item):
        if not obj.library:
            obj.display_type = "WIRE" if wire else "TEXTURED"
            obj.hide_render = wire


class KarstShape(bpy.types.PropertyGroup):
    """Its samples are custom properties of this group: see `shape_list`."""

    key: StringProperty(options={"HIDDEN"})
    # From a .karst file, so that it has samples but no source.
    frozen: BoolProperty(options={"HIDDEN"})
    object: PointerProperty(type=bpy.types.Object, name="Object", description="The source", update=on_setting)
    collection: PointerProperty(
        type=bpy.types.Collection, name="Collection", description="The source", update=on_setting
    )
    enabled: BoolProperty(name="Enabled", description="Let it shape the ground", default=True, update=on_setting)
    automatic: BoolProperty(
        name="Auto Update",
        description="Follow the source as it changes. Off, the shape waits for Fit Again",
        default=True,
        update=on_setting,
    )
    wire: BoolProperty(
        name="Show as Wire",
        description="Draw the source as wire, and hide it from renders",
        get=_is_wire,
        set=_set_wire,
    )


KarstShape.__annotations__ |= properties_of(ShapeOptions(), on_setting, [])
