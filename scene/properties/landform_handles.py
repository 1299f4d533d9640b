"""The objects that stand for landforms. An object's transform is its landform's place, size and rotation."""

import json
import math
from typing import Any

import bpy
from mathutils import Matrix

from ...core.settings.landforms import CURVE_KINDS
from .handle_lists import HandleList, add_beside, handle_matrix, set_handle_matrix

KEY = "karst_landform"
LANDFORMS = HandleList(KEY, lambda terrain: terrain.karst.landscape.landforms)
handles_of = LANDFORMS.handles_of
handle_of = LANDFORMS.handle_of


def path_of(item: Any) -> list[list[float]]:
    return json.loads(item.path or "[]")


def new_handle(item: Any, curve: Any = None) -> Any:
    """Without a `curve`, one is made of the entry's path, if it has one."""
    terrain = item.id_data
    if curve is None and item.kind in CURVE_KINDS and (path := path_of(item)):
        curve = bpy.data.curves.new(item.name, "CURVE")
        curve.dimensions = "3D"
        points = curve.splines.new("POLY").points
        points.add(len(path) - 1)
        for point, (x, y) in zip(points, path, strict=True):
            point.co = x / item.radius, y / (item.radius * item.stretch), 0, 1
    handle = bpy.data.objects.new(item.name, curve)
    handle.empty_display_type = "SPHERE"
    handle.show_in_front = curve is not None  # a ridge buries its curve
    handle.lock_rotation = True, True, False
    lock_height(item, handle)
    LANDFORMS.link(item, handle)
    add_beside(terrain, handle)
    set_transform(item, handle)
    return handle


def lock_height(item: Any, handle: Any) -> None:
    """What is added to the ground has no height of its own, and a drag would only bury its object."""
    handle.lock_location[2] = item.blend == "add"


def hide_preset_handles(terrain: Any) -> None:
    """A preset has many, which would fill the view with lines. Choosing one in the list shows it."""
    view_layer = bpy.context.view_layer
    view_layer.update()
    handles = handles_of(terrain)
    for item in terrain.karst.landscape.landforms:
        for handle in handles.get(item.get(KEY), ()) if item.from_preset else ():
            if handle.name in view_layer.objects:
                handle.hide_set(True)


def item_matrix(item: Any) -> Any:
    # A transform with no height could not be grabbed back.
    size = Matrix.Diagonal((item.radius, item.radius * item.stretch, max(item.height, 1e-4), 1))
    return Matrix.Translation((*item.center, item.base)) @ Matrix.Rotation(math.radians(item.rotation), 4, "Z") @ size


def place_handle(item: Any, handle: Any) -> None:
    """A curve keeps its length, so that a ridge can be widened."""
    if handle.type == "CURVE":
        before, after = (matrix.to_scale() for matrix in (handle_matrix(item.id_data, handle), item_matrix(item)))
        shrinking = before.x / after.x, before.y / after.y
        if all(shrinking) and not all(math.isclose(each, 1, rel_tol=1e-5) for each in shrinking):
            transform_curve(handle, Matrix.Diagonal((*shrinking, 1, 1)))
    lock_height(item, handle)
    set_transform(item, handle)


def transform_curve(handle: Any, matrix: Any) -> None:
    if handle.data.users > 1 or handle.data.library:
        handle.data = handle.data.copy()
    handle.data.transform(matrix, shape_keys=True)
    for spline in handle.data.splines:  # Blender scales these too, until they overflow
        for point in *spline.points, *spline.bezier_points:
            point.radius = 1


def set_transform(item: Any, handle: Any) -> None:
    set_handle_matrix(item.id_data, handle, item_matrix(item))
