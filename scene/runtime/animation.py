"""What changes from frame to frame, and giving a terrain the values of the frame that is being rendered."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy
from bpy_extras.anim_utils import action_get_channelbag_for_slot

from ..common import runtime_data
from ..properties.terrain import is_terrain

# These follow the clock, or a simulation, without any keyframe.
_TIMED_MODIFIERS = {
    "BUILD",
    "CLOTH",
    "DYNAMIC_PAINT",
    "EXPLODE",
    "FLUID",
    "MESH_CACHE",
    "MESH_SEQUENCE_CACHE",
    "PARTICLE_SYSTEM",
    "SOFT_BODY",
    "WAVE",
}
_TIMED_CONSTRAINTS = {"CAMERA_SOLVER", "FOLLOW_TRACK", "OBJECT_SOLVER", "TRANSFORM_CACHE"}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput", "GeometryNodeBake"}


def _is_timed(block: Any) -> bool:
    if getattr(block, "animation_data", None):
        return not isinstance(block, bpy.types.Scene | bpy.types.Material)
    if isinstance(block, bpy.types.Object):
        return (
            bool(block.rigid_body and block.rigid_body.type == "ACTIVE")
            or any(modifier.type in _TIMED_MODIFIERS for modifier in block.modifiers)
            or any(constraint.type in _TIMED_CONSTRAINTS for constraint in block.constraints)
        )
    return isinstance(block, bpy.types.GeometryNodeTree) and any(node.bl_idname in _TIMED_NODES for node in block.nodes)


def moving_blocks() -> set[int]:
    """The session_uid of each datablock that changes with the frame, or uses one that does."""
    users = bpy.data.user_map()
    if bpy.app.handlers.frame_change_pre:  # a script may move anything
        return {block.session_uid for block in users}
    waiting = [block for block in users if _is_timed(block)]
    moving = {block.session_uid for block in waiting}
    while waiting:
        block = waiting.pop()
        for user in users.get(block, ()):
            if user.session_uid not in moving and _is_moved_by(user, block):
                moving.add(user.session_uid)
                waiting.append(user)
    return moving


def _is_moved_by(user: Any, block: Any) -> bool:
    if isinstance(user, bpy.types.Object) and is_terrain(user):  # it also points to its shapes and its viewer
        return user.parent == block or bool(user.constraints)
    return not isinstance(user, bpy.types.Scene)


def has_keyed_visibility(obj: Any) -> bool:
    """Whether a keyframe or a driver decides if it renders."""
    if not (animation := obj.animation_data):
        return False
    channels = action_get_channelbag_for_slot(animation.action, animation.action_slot)
    return bool(animation.drivers.find("hide_render") or (channels and channels.fcurves.find("hide_render")))


class Pose:
    """A render animates its own copy of a terrain. This gives the terrain that copy's settings, and takes them back."""

    def __init__(self) -> None:
        self._before: dict[tuple[Any, str, str], Any] = {}

    def take(self, terrain: Any, evaluated: Any) -> None:
        for group, name, value in list(_differences(terrain.karst, evaluated.karst)):
            self._before.setdefault((terrain, group.path_from_id(), name), _value(group, name))
            setattr(group, name, value)

    def restore(self) -> None:
        while self._before:
            (terrain, path, name), value = self._before.popitem()
            if runtime_data.is_alive(terrain):
                with contextlib.suppress(ValueError):  # a handler has removed that layer or shape
                    setattr(terrain.path_resolve(path), name, value)


def _value(group: Any, name: str) -> Any:
    value = getattr(group, name)
    return value if isinstance(value, str | int | float) else tuple(value)


def _differences(group: Any, posed: Any) -> Iterator[tuple[Any, str, Any]]:
    for each in group.bl_rna.properties:
        name = each.identifier
        if not each.is_runtime:
            continue
        if each.type == "COLLECTION":
            for pair in zip(getattr(group, name), getattr(posed, name), strict=False):
                yield from _differences(*pair)
        elif each.type == "POINTER":
            if isinstance(getattr(group, name), bpy.types.PropertyGroup):
                yield from _differences(getattr(group, name), getattr(posed, name))
        elif each.is_animatable and _value(group, name) != _value(posed, name):
            yield group, name, _value(posed, name)
