"""An optional passive rigid body that follows the chunks near the viewer.

It is an ordinary object, so undo and saving treat it as any other. It cannot be selected, so Delete and
Duplicate pass it over, and `match_terrains` catches up with them.
"""

from typing import Any

import bpy

from ..common.change_tracking import settings_changed
from ..common.linking import is_linked

_TAG = "karst_collider"
_outside_undo: set[int] = set()  # colliders that no operator made, so that an undo step may not know them


def collider_of(obj: Any) -> Any:
    collider = obj.karst.collider
    return collider if collider and collider.parent == obj else None


def on_collision(settings: Any, _context: Any) -> None:
    obj = settings.id_data
    collider = collider_of(settings.id_data)
    settings_changed(obj)
    if collider and not settings.collision:
        _remove([collider])
    elif settings.collision and not collider and _can_collide(obj):
        _set_up(obj, _new_collider(obj))


def match_terrains(terrains: list[Any]) -> None:
    """Give each terrain with Collision on a collider of its own, and remove the colliders that have no terrain."""
    spare = {obj for obj in bpy.data.objects if _TAG in obj and not is_linked(obj)}
    for obj in terrains:
        if obj.karst.collision and obj.users_collection:
            collider = collider_of(obj) or next((each for each in spare if each.parent == obj), None)
            spare.discard(collider)
            if _can_collide(obj):
                if collider is None:
                    collider = _new_collider(obj)
                    _outside_undo.add(collider.session_uid)
                _set_up(obj, collider)
    _remove([each for each in spare if each.hide_select])  # one that can be selected may be the user's own copy


def before_undo() -> None:
    """Undo crashes on an object that was linked since its last step."""
    if _outside_undo:
        _remove([obj for obj in bpy.data.objects if obj.session_uid in _outside_undo])
        _outside_undo.clear()


def _can_collide(obj: Any) -> bool:
    homes = obj.users_collection
    return bool(obj.users_scene) and not any(is_linked(each) for each in (obj, homes[0]))


def _new_collider(obj: Any) -> Any:
    name = f"{obj.name} Collider"
    collider = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    collider.parent = obj
    collider.display_type = "BOUNDS"
    collider.hide_render = True
    collider.hide_select = True
    return collider


def _set_up(obj: Any, collider: Any) -> None:
    """Do whichever steps it lacks, as a copied, appended or older collider may."""
    scene = obj.users_scene[0]
    if _TAG not in collider:
        collider[_TAG] = True
    if obj.karst.collider != collider:
        obj.karst.collider = collider
    if collider.data.users > 1:
        collider.data = collider.data.copy()
    if not set(collider.users_collection) & set(obj.users_collection):
        obj.users_collection[0].objects.link(collider)
    bodies = scene.rigidbody_world and scene.rigidbody_world.collection
    if not (collider.rigid_body and bodies in collider.users_collection):
        is_new = collider.rigid_body is None
        with bpy.context.temp_override(scene=scene, object=collider, active_object=collider):
            bpy.ops.rigidbody.object_add(type="PASSIVE")
        if is_new:
            body = collider.rigid_body
            body.collision_shape = "MESH"
            body.mesh_source = "BASE"
            body.friction = 0.8


def _remove(colliders: list[Any]) -> None:
    if colliders:
        bpy.data.batch_remove([*colliders, *(each.data for each in colliders if each.data.users == 1)])
