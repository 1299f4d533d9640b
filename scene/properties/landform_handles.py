"""The objects that stand for landforms. An object's transform is its landform's place, size and rotation.

Nothing points to them, so that deleting, duplicating and appending work as they do for any object. Each is a child of
its terrain, and has the key of its entry in the list. The entry holds the values too, and does without an object.
"""

import functools
import json
import math
import secrets
from collections import defaultdict
from typing import Any

import bpy
from mathutils import Matrix

from ...core.settings.landforms import CURVE_KINDS

KEY = "karst_landform"
_OWNER = "owner"
_PROCESS = secrets.token_hex(4)


def _token(terrain: Any) -> str:
    """The same after an undo, and another for a duplicate or in another file."""
    return f"{_PROCESS}/{terrain.session_uid}"


def note_handle(item: Any) -> None:
    if not has_had_handle(item):
        item[_OWNER] = _token(item.id_data)


def has_had_handle(item: Any) -> bool:
    return item.get(_OWNER) == _token(item.id_data)


def _keys_of(obj: Any) -> set[str]:
    is_terrain = obj is not None and obj.karst.version
    return {item.get(KEY) for item in obj.karst.landscape.landforms} if is_terrain else set()


def _all_handles() -> list[Any]:
    """Those that are in a collection, oldest first."""
    # `users_collection` would search every collection for each.
    homes = *bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)
    handles = {obj for home in homes for obj in home.objects if isinstance(obj.get(KEY), str)}
    return sorted(handles, key=lambda obj: obj.session_uid)


def _by_owner() -> dict[Any, dict[str, list[Any]]]:
    """The objects of each terrain by their keys. Under None are the strays, whose parents have no entry for them."""
    keys_of = functools.cache(_keys_of)
    found: dict[Any, dict[str, list[Any]]] = defaultdict(dict)
    for obj in _all_handles():
        owner = obj.parent if obj[KEY] in keys_of(obj.parent) else None
        found[owner].setdefault(obj[KEY], []).append(obj)
    return found


def handles_of(terrain: Any) -> dict[str, list[Any]]:
    """By their key, oldest first. One that has been given another parent still counts, where it was this terrain's."""
    found = _by_owner()
    own = found[terrain]
    for item in terrain.karst.landscape.landforms if found[None] else ():
        if has_had_handle(item) and (strays := found[None].get(item.get(KEY))):
            own[item[KEY]] = sorted(own.get(item[KEY], []) + strays, key=lambda obj: obj.session_uid)
    return own


def note_handles(terrains: list[Any]) -> None:
    """Mark the entries that have an object now, so that deleting it will remove them."""
    found = _by_owner()
    for terrain in terrains:
        for item in terrain.karst.landscape.landforms:
            # A stray goes to the first terrain that knows it, and not to that one's duplicates.
            key = item.get(KEY)
            if key in found[terrain] or found[None].pop(key, None) is not None:
                note_handle(item)


def remove_orphans(terrains: list[Any]) -> None:
    """Remove the objects that a deleted terrain has left behind, unless something else uses them."""
    keys = {key for terrain in terrains for key in _keys_of(terrain)}
    orphans = [obj for obj in _all_handles() if obj[KEY] not in keys and not (obj.parent or obj.library)]
    remove_handles([obj for obj in orphans if obj.users == len(obj.users_collection) and not obj.children])


def handle_of(item: Any) -> Any:
    return next(iter(handles_of(item.id_data).get(item.get(KEY), ())), None)


def link_handle(item: Any, handle: Any) -> None:
    item[KEY] = handle[KEY] = secrets.token_hex(8)
    note_handle(item)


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
    handle.parent = terrain
    lock_height(item, handle)
    link_handle(item, handle)
    homes = [each for each in terrain.users_collection if not each.library]
    (homes[0] if homes else bpy.context.scene.collection).objects.link(handle)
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


def remove_handles(handles: list[Any]) -> None:
    if not handles:
        return
    curves = {handle.data for handle in handles if handle.data}
    bpy.data.batch_remove(handles)
    bpy.data.batch_remove([curve for curve in curves if not curve.users])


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
    matrix = item_matrix(item)
    if handle.parent == item.id_data:
        handle.matrix_basis = handle.matrix_parent_inverse.inverted_safe() @ matrix
    else:
        handle.matrix_world = item.id_data.matrix_world @ matrix


def handle_matrix(terrain: Any, handle: Any) -> Any:
    """In the terrain's space. Both are originals, or both are evaluated."""
    if handle.parent == terrain and not handle.constraints:
        return handle.matrix_parent_inverse @ handle.matrix_basis
    return terrain.matrix_world.inverted_safe() @ handle.matrix_world
