"""The object that places a terrain's section view. The ground is cut away on the side that its Z points to."""

from typing import Any

import bpy

from .handle_lists import add_beside, objects_marked, remove_unparented

MARK = "karst_section"


def plane_of(terrain: Any) -> Any:
    return next((obj for obj in objects_marked(MARK) if obj.parent == terrain), None)


def shown_plane(terrain: Any) -> Any:
    """None while section view is off. Deleting the object turns it off too."""
    return plane_of(terrain) if terrain.karst.show_section else None


def new_plane(terrain: Any) -> Any:
    plane = bpy.data.objects.new("Section", None)
    plane[MARK] = "plane"
    plane.empty_display_type = "CUBE"  # flattened. An image would be a frame too, but its gizmo takes a brush's clicks
    plane.show_in_front = plane.hide_render = True
    add_beside(terrain, plane)
    return plane


def remove_orphan_planes() -> None:
    remove_unparented(objects_marked(MARK))
