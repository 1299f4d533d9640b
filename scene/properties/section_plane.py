"""The object that places a terrain's section view. The ground is cut away on the side that its Z points to."""

from typing import Any

import bpy

from .handle_lists import add_beside, objects_marked, remove_unparented

MARK = "karst_section"
ARROW = 0.25  # its length, against the half width of the plane


def plane_of(terrain: Any) -> Any:
    return next((obj for obj in objects_marked(MARK) if obj.parent == terrain), None)


def shown_plane(terrain: Any) -> Any:
    """None while section view is off. Deleting the object turns it off too."""
    return plane_of(terrain) if terrain.karst.show_section else None


def new_plane(terrain: Any) -> Any:
    plane = bpy.data.objects.new("Section", None)
    plane[MARK] = "plane"
    # An image would give it a frame, but also a gizmo that takes a brush's clicks.
    plane.empty_display_type = "SINGLE_ARROW"
    plane.empty_display_size = ARROW
    plane.show_in_front = plane.hide_render = True
    add_beside(terrain, plane)
    return plane


def remove_orphan_planes() -> None:
    remove_unparented(objects_marked(MARK))
