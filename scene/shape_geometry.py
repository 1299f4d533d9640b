"""Reading a shape's source objects, as Blender evaluates them."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from ..core.errors import KarstError
from ..core.shaping.making import Geometry, check_triangles

_ONCE = np.eye(4)[None]
_CURVE_STEP = 2.0  # metres between the points of a curve, about


def _array(collection: Any, name: str, width: int, dtype: type) -> Array:
    values: Array = np.empty((len(collection), width), dtype)
    collection.foreach_get(name, values.reshape(-1))
    return values


def _mesh_arrays(mesh: Any) -> tuple[Array, Array]:
    check_triangles(len(mesh.loops) - 2 * len(mesh.polygons))
    corners = _array(mesh.attributes[".corner_vert"].data, "value", 1, np.int32).reshape(-1)
    if len(corners) != 3 * len(mesh.polygons):
        corners = corners[_array(mesh.loop_triangles, "loops", 3, np.int32)]
    return _array(mesh.attributes["position"].data, "vector", 3, np.float32), corners.reshape(-1, 3)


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
            which = _array(cloud.attributes[".reference_index"].data, "value", 1, np.int32)[:, 0]
            own = _array(cloud.attributes["instance_transform"].data, "value", 16, np.float32).reshape(-1, 4, 4)
            check_triangles(len(matrices) * len(own))
            for number, reference in enumerate(item.instance_references()):
                yield from _parts(
                    reference, (matrices[:, None] @ own[which == number].swapaxes(1, 2)).reshape(-1, 4, 4)
                )


def mesh_geometry(objects: list[Any], into: Array) -> Geometry:
    parts = [part for obj in objects for part in _parts(obj, into @ np.array(obj.matrix_world) @ _ONCE)]
    check_triangles(sum(len(triangles) * len(matrices) for _, triangles, matrices in parts))
    points, corners, count = [np.zeros((0, 3))], [np.zeros((0, 3), np.int32)], 0
    for places, triangles, matrices in parts:
        with np.errstate(all="ignore"):  # what is not finite is refused later, by name
            points.append((places @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]).reshape(-1, 3))
            mirrored = np.linalg.det(matrices) < 0
        copies = triangles + (count + len(places) * np.arange(len(matrices), dtype=np.int32))[:, None, None]
        # A mirrored copy is inside out, and would cancel a part that it overlaps.
        copies[mirrored] = copies[mirrored, :, ::-1]
        corners.append(copies.reshape(-1, 3))
        count += len(points[-1])
    return Geometry(np.concatenate(points), np.concatenate(corners))


def _ribbon(obj: Any, depsgraph: Any) -> Array:
    """[segment, end, edge]: a strip along a curve. Its width is the curve's radius, and its lean the tilt."""
    curve = obj.to_curve(depsgraph, apply_modifiers=True).copy()
    obj.to_curve_clear()
    holder = bpy.data.objects.new("Karst Ribbon", curve)
    try:
        curve.dimensions, curve.twist_mode, curve.bevel_mode, curve.taper_object = "3D", "Z_UP", "ROUND", None
        curve.extrude, curve.bevel_depth, curve.offset = 1, 0, 0
        for spline in curve.splines:
            span = spline.calc_length(resolution=4) * max(map(abs, obj.matrix_world.to_scale()))
            steps = span / _CURVE_STEP / max(len(spline.points) + len(spline.bezier_points) - 1, 1)
            spline.resolution_u = int(min(256, steps)) if steps > 8 else 8
        mesh = holder.to_mesh()
        if not (mesh and mesh.polygons):
            return np.zeros((0, 2, 2, 3))
        rings = _array(mesh.loops, "vertex_index", 1, np.int32).reshape(-1, 4)[:, :2] // 2
        return _array(mesh.vertices, "co", 3, np.float32).reshape(-1, 2, 3)[rings].astype(np.float64)
    finally:
        bpy.data.batch_remove([holder, curve])


def curve_geometry(objects: list[Any], into: Array, depsgraph: Any) -> Geometry:
    """An object's scale moves the curve's points, and leaves its radius alone."""
    if not (curves := [obj for obj in objects if obj.type == "CURVE"]):
        raise KarstError("a road, river or tunnel needs a curve object.")
    segments = []
    for obj in curves:
        ribbon, matrix = _ribbon(obj, depsgraph), into @ np.array(obj.matrix_world)
        centres, ups = ribbon.mean(axis=2), (ribbon[:, :, 1] - ribbon[:, :, 0]) / 2
        ahead = centres[:, 1:] - centres[:, :1]
        left = np.cross((0, 0, 1), ahead)
        level_up = np.cross(ahead, left) / np.maximum(np.linalg.norm(ahead, axis=2, keepdims=True), 1e-30)
        tilts = np.arctan2(-(ups * left).sum(axis=2), (ups * level_up).sum(axis=2))
        tilts *= np.sign(np.linalg.det(matrix[:2, :2]))
        segments.append(np.dstack([centres @ matrix[:3, :3].T + matrix[:3, 3], np.linalg.norm(ups, axis=2), tilts]))
    return Geometry(np.concatenate(segments))
