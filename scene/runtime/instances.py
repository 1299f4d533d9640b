"""Where a terrain appears: in its own place, in a background scene, or as an instance."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ..properties.terrain import is_terrain


class Instance(NamedTuple):
    matrix: Any  # from the terrain's space to the scene's
    is_original: bool
    is_particle: bool = False


def rendered_instances(depsgraph: Any) -> dict[Any, list[Instance]]:
    """Every appearance of each terrain that the depsgraph renders."""
    found: dict[Any, list[Instance]] = {}
    for each in depsgraph.object_instances:
        if each.object.type == "EMPTY" and is_terrain(obj := each.object.original):
            instance = Instance(each.matrix_world.copy(), not each.is_instance, each.particle_system is not None)
            found.setdefault(obj, []).append(instance)
    return found


def used_by_nodes(terrains: list[Any]) -> set[Any]:
    """The terrains that Geometry Nodes may read. Realized geometry is among no depsgraph's instances."""
    users = bpy.data.user_map(subset=[*terrains, *bpy.data.collections], value_types={"NODETREE", "OBJECT"})
    read = [block for block, its_users in users.items() if any(_reads(user, block) for user in its_users)]
    members = {obj for block in read for obj in getattr(block, "all_objects", [block])}
    return members.intersection(terrains)


def _reads(user: Any, block: Any) -> bool:
    if isinstance(user, bpy.types.Object):
        return user.parent != block and any(modifier.type == "NODES" for modifier in user.modifiers)
    return isinstance(user, bpy.types.GeometryNodeTree)


def viewport_instances(scene: Any) -> dict[Any, list[Any]]:
    """The matrices of the terrains in a scene's collection instances and background scenes.

    This runs on every tick, so it reads the scene and not the depsgraph, whose instances may be millions.
    """
    objects = [obj for obj in scene.objects if obj.instance_collection and obj.visible_get()]
    while scene := scene.background_set:
        objects += scene.objects
    found: dict[Any, list[Any]] = {}
    for obj, matrix in _terrains_among(objects, Matrix()):
        found.setdefault(obj, []).append(matrix)
    return found


def _terrains_among(objects: Iterable[Any], outer: Any) -> Iterator[tuple[Any, Any]]:
    for obj in objects:
        if obj.type != "EMPTY" or obj.hide_viewport:
            continue
        if is_terrain(obj):
            yield obj, outer @ obj.matrix_world
        elif obj.instance_type == "COLLECTION" and (collection := obj.instance_collection):
            inner = outer @ obj.matrix_world @ Matrix.Translation(-collection.instance_offset)
            yield from _terrains_among(collection.all_objects, inner)


def nearest(matrices: Iterable[Any], eye: Any) -> Any:
    """The appearance that detail is built for; all the others show the same chunks. None if all are flat."""
    solid = [np.array(each, np.float64) for each in matrices if abs(each.determinant()) > 1e-18]
    return min(solid, key=lambda matrix: float(np.linalg.norm(matrix[:3, 3] - eye)), default=None)
