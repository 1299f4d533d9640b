"""Reading a shape's meshes, as Blender evaluates them."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.shapes.build import check_triangles
from ...core.shapes.geometry import Geometry
from ..common.matrices import is_plain


def array_of(collection: Any, name: str, width: int, dtype: type) -> Array:
    values: Array = np.empty((len(collection), width), dtype)
    collection.foreach_get(name, values.reshape(-1))
    return values


def _mesh_arrays(mesh: Any) -> tuple[Array, Array]:
    check_triangles(len(mesh.loops) - 2 * len(mesh.polygons))
    corners = array_of(mesh.attributes[".corner_vert"].data, "value", 1, np.int32).reshape(-1)
    if len(corners) != 3 * len(mesh.polygons):
        corners = corners[array_of(mesh.loop_triangles, "loops", 3, np.int32)]
    return array_of(mesh.attributes["position"].data, "vector", 3, np.float32), corners.reshape(-1, 3)


def _parts(item: Any, matrices: Array) -> Iterator[tuple[Array, Array, Array]]:
    """The points and triangles of each mesh in an evaluated object, collection or geometry, and its matrices."""
    check_triangles(len(matrices))
    if isinstance(item, bpy.types.Collection):
        for obj in item.all_objects:
            own = np.array(obj.matrix_world)
            own[:3, 3] -= item.instance_offset
            yield from _parts(obj, matrices @ own)
    elif isinstance(item, bpy.types.Object):
        if item.type == "EMPTY" and item.instance_type == "COLLECTION":
            yield from _parts(item.instance_collection, matrices)
        elif item.type == "MESH" and item.original.data.is_editmode:  # its geometry set is empty meanwhile
            if (mesh := item.to_mesh()).polygons:
                yield *_mesh_arrays(mesh), matrices
            item.to_mesh_clear()
        elif item.type in ("MESH", "CURVE", "SURFACE", "FONT", "META") and item.is_evaluated:
            yield from _parts(item.evaluated_geometry(), matrices)
    elif item is not None:
        if item.mesh and item.mesh.polygons:
            yield *_mesh_arrays(item.mesh), matrices
        if cloud := item.instances_pointcloud():
            which = array_of(cloud.attributes[".reference_index"].data, "value", 1, np.int32)[:, 0]
            own = array_of(cloud.attributes["instance_transform"].data, "value", 16, np.float32).reshape(-1, 4, 4)
            check_triangles(len(matrices) * len(own))
            for number, reference in enumerate(item.instance_references()):
                yield from _parts(
                    reference, (matrices[:, None] @ own[which == number].swapaxes(1, 2)).reshape(-1, 4, 4)
                )


def is_as_stored(obj: Any) -> bool:
    """Whether an object is a mesh that is shown, and that evaluation would leave as it is."""
    if obj.type != "MESH" or obj.mode != "OBJECT" or obj.modifiers or obj.instance_type != "NONE":
        return False
    mesh = obj.data
    return is_plain(obj) and not (mesh.is_editmode or mesh.shape_keys or mesh.animation_data) and obj.visible_get()


def placement(obj: Any) -> Array:
    """The world matrix of an evaluated object, or of a plain original, whose own may be out of date."""
    return np.array(obj.matrix_world if obj.is_evaluated else obj.matrix_basis)


def _own_parts(obj: Any, into: Array) -> Iterator[tuple[Array, Array, Array]]:
    matrices = (into @ placement(obj))[None]
    if obj.is_evaluated:
        yield from _parts(obj, matrices)
    elif obj.data.polygons:
        yield *_mesh_arrays(obj.data), matrices


def mesh_geometry(objects: list[Any], into: Array) -> Geometry:
    parts = [part for obj in objects for part in _own_parts(obj, into)]
    check_triangles(sum(len(triangles) * len(matrices) for _, triangles, matrices in parts))
    points = [np.zeros((0, 3))]
    corners = [np.zeros((0, 3), np.int32)]
    count = 0
    starts: list[int] = []
    for places, triangles, matrices in parts:
        with np.errstate(all="ignore"):  # what is not finite is refused later, by name
            points.append((places @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]).reshape(-1, 3))
            mirrored = np.linalg.det(matrices) < 0
        copies = triangles + (count + len(places) * np.arange(len(matrices), dtype=np.int32))[:, None, None]
        # A mirrored copy is inside out, and would cancel a part that it overlaps.
        copies[mirrored] = copies[mirrored, :, ::-1]
        corners.append(copies.reshape(-1, 3))
        starts += range(count, count + len(points[-1]), len(places))
        count += len(points[-1])
    return Geometry(np.concatenate(points), np.concatenate(corners), np.array(starts, np.int64))
