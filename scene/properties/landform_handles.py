"""The objects that stand for landforms. An object's transform is its landform's place, size and rotation.

Nothing points to them, so that deleting, duplicating and appending work as they do for any object. Each is a child of
its terrain, and has the key of its entry in the list. The entry holds the values too, and does without an object.
"""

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


def handles_of(terrain: Any) -> dict[str, list[Any]]:
    """By their key, oldest first. One that has been taken from its parent still counts, where it was this terrain's."""
    known = {item.get(KEY) for item in terrain.karst.landscape.landforms if has_had_handle(item)}
    # `users_collection` would search every collection for each.
    homes = *bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)
    linked = {obj for home in homes for obj in home.objects}
    found = defaultdict(list)
    for obj in bpy.data.objects:
        if (key := obj.get(KEY)) and isinstance(key, str):
            is_stray = key in known and not (obj.parent and obj.parent.karst.version)
            if (obj.parent == terrain or is_stray) and obj in linked:
                found[key].append(obj)
    return {key: sorted(objects, key=lambda obj: obj.session_uid) for key, objects in found.items()}


def note_handles(terrain: Any) -> None:
    """Mark the entries that have an object now, so that deleting it will remove them."""
    handles = handles_of(terrain)
    for item in terrain.karst.landscape.landforms:
        if item.get(KEY) in handles:
            note_handle(item)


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
    handle.show_in_front = True
    handle.lock_rotation = True, True, False
    handle.parent = terrain
    link_handle(item, handle)
    homes = [each for each in terrain.users_collection if not each.library]
    (homes[0] if homes else bpy.context.scene.collection).objects.link(handle)
    place_handle(item, handle)
    return handle


def remove_handles(handles: list[Any]) -> None:
    curves = {handle.data for handle in handles if handle.data}
    bpy.data.batch_remove(handles)
    bpy.data.batch_remove([curve for curve in curves if not curve.users])


def place_handle(item: Any, handle: Any) -> None:
    # A transform with no height could not be grabbed back.
    size = Matrix.Diagonal((item.radius, item.radius * item.stretch, max(item.height, 1e-4), 1))
    matrix = Matrix.Translation((*item.center, item.base)) @ Matrix.Rotation(math.radians(item.rotation), 4, "Z") @ size
    if handle.parent == item.id_data:
        handle.matrix_basis = handle.matrix_parent_inverse.inverted_safe() @ matrix
    else:
        handle.matrix_world = item.id_data.matrix_world @ matrix


def handle_matrix(terrain: Any, handle: Any) -> Any:
    """In the terrain's space. Both are originals, or both are evaluated."""
    if handle.parent == terrain and not handle.constraints:
        return handle.matrix_parent_inverse @ handle.matrix_basis
    return terrain.matrix_world.inverted_safe() @ handle.matrix_world
