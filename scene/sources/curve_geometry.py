"""Reading the curves that roads, rivers and tunnels follow."""

from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.shapes.geometry import Geometry
from .mesh_geometry import array_of

_STEP = 2.0  # metres between the points of a curve, about
_SPLINE_SETTINGS = (
    "use_cyclic_u",
    "use_endpoint_u",
    "use_bezier_u",
    "order_u",
    "resolution_u",
    "radius_interpolation",
    "tilt_interpolation",
)


def _copy_splines(source: Any, target: Any) -> None:
    """A curve's copy has the splines from before Edit Mode began."""
    target.splines.clear()
    for spline in source.splines:
        copy = target.splines.new(spline.type)
        is_bezier = spline.type == "BEZIER"
        points, copies = ((each.bezier_points if is_bezier else each.points) for each in (spline, copy))
        copies.add(len(points) - 1)
        places = {"co": 3, "handle_left": 3, "handle_right": 3} if is_bezier else {"co": 4}
        for name, width in (places | {"radius": 1, "tilt": 1}).items():
            copies.foreach_set(name, array_of(points, name, width, np.float32).reshape(-1))
        for name in _SPLINE_SETTINGS:
            setattr(copy, name, getattr(spline, name))


def _ribbon(obj: Any, depsgraph: Any, refined: bool) -> Array:
    """[segment, end, edge]: a strip along a curve. Its width is the curve's radius, and its lean the tilt."""
    curve = obj.to_curve(depsgraph, apply_modifiers=True).copy()
    obj.to_curve_clear()
    holder = bpy.data.objects.new("Karst Ribbon", curve)
    try:
        if obj.original.data.is_editmode:
            _copy_splines(obj.original.data, curve)
        curve.dimensions = "3D"
        curve.twist_mode = "Z_UP"
        curve.bevel_mode = "ROUND"
        curve.taper_object = None
        curve.extrude, curve.bevel_depth, curve.offset = 1, 0, 0
        for spline in curve.splines if refined else ():
            span = spline.calc_length(resolution=4) * max(map(abs, obj.matrix_world.to_scale()))
            steps = span / _STEP / max(len(spline.points) + len(spline.bezier_points) - 1, 1)
            spline.resolution_u = int(min(256, steps)) if steps > 8 else 8
        mesh = holder.to_mesh()
        if not (mesh and mesh.polygons):
            return np.zeros((0, 2, 2, 3))
        rings = array_of(mesh.loops, "vertex_index", 1, np.int32).reshape(-1, 4)[:, :2] // 2
        return array_of(mesh.vertices, "co", 3, np.float32).reshape(-1, 2, 3)[rings].astype(np.float64)
    finally:
        bpy.data.batch_remove([holder, curve])


def _modified_line(obj: Any) -> Array | None:
    """[segment, end]: the line that modifiers leave, unless there are none or they make a surface of it."""
    if not any(modifier.show_viewport for modifier in obj.modifiers):
        return None
    mesh = obj.to_mesh()
    line = None
    if mesh and mesh.edges and not mesh.polygons:
        line = array_of(mesh.vertices, "co", 3, np.float32)[array_of(mesh.edges, "vertices", 2, np.int32)]
    obj.to_mesh_clear()
    return line


def _segments(obj: Any, depsgraph: Any) -> Array:
    line = _modified_line(obj)
    ribbon = _ribbon(obj, depsgraph, refined=line is None)
    centres = ribbon.mean(axis=2)
    ups = (ribbon[:, :, 1] - ribbon[:, :, 0]) / 2
    ahead = centres[:, 1:] - centres[:, :1]
    left = np.cross((0, 0, 1), ahead)
    level_up = np.cross(ahead, left) / np.maximum(np.linalg.norm(ahead, axis=2, keepdims=True), 1e-30)
    profile = np.dstack(
        [np.linalg.norm(ups, axis=2), np.arctan2(-(ups * left).sum(axis=2), (ups * level_up).sum(axis=2))]
    )
    if line is None:
        return np.dstack([centres, profile])
    # A line that was only moved or repeated keeps the curve's radius and tilt.
    kept = len(profile) and len(line) % len(profile) == 0
    return np.dstack([line, np.resize(profile if kept else (1.0, 0.0), (len(line), 2, 2))])


def curve_geometry(objects: list[Any], into: Array, depsgraph: Any) -> Geometry:
    """An object's scale moves the curve's points, and leaves its radius alone."""
    if not (curves := [obj for obj in objects if obj.type == "CURVE"]):
        raise KarstError("a road, river or tunnel needs a curve object.")
    parts = []
    for obj in curves:
        segments = _segments(obj, depsgraph)
        matrix = into @ np.array(obj.matrix_world)
        segments[..., :3] = segments[..., :3] @ matrix[:3, :3].T + matrix[:3, 3]
        segments[..., 4] *= np.sign(np.linalg.det(matrix[:2, :2]))
        parts.append(segments)
    return Geometry(np.concatenate(parts))
