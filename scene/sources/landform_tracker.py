"""Keeping landforms in step with their objects: moved, edited, duplicated or deleted."""

import json
import math
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.settings.landforms import MOST_LANDFORMS, MOST_PATH_POINTS
from ..common import change_tracking
from ..common.linking import is_linked
from ..properties.handle_lists import handle_matrix
from ..properties.landform_handles import LANDFORMS, item_matrix, path_of, set_transform, transform_curve
from ..storage.landform_list import copy_item, remove_unused_images

_NOISE = 3e-6  # a relative change so small is only float32's rounding
_POINT_SPACING = 0.25  # radii between the points that stand for a smooth curve
_MOST_RESAMPLED = 64


def _is_same(old: Any, new: Any, size: float) -> bool:
    return np.shape(old) == np.shape(new) and np.allclose(old, new, _NOISE, _NOISE * size)


def _follow_transform(item: Any, matrix: Array) -> None:
    radius, across, height = np.linalg.norm(matrix[:3, :3], axis=0)
    angle = math.degrees(math.atan2(matrix[1, 0], matrix[0, 0]))
    turn = (angle - item.rotation + 180) % 360 - 180
    values = {
        "center": (matrix[:2, 3], 1),
        "base": (matrix[2, 3], 1),
        "radius": (radius, 0),
        "height": (height, 100),
        "stretch": (across / max(radius, 1e-9), 0),
        "rotation": (angle if abs(turn) > 1e-3 else item.rotation, 0),
    }
    for name, (value, size) in values.items():
        if not _is_same(np.array(getattr(item, name)), value, size):
            setattr(item, name, value)


def _follow_curve(item: Any, curve: Any, matrix: Array, depsgraph: Any) -> None:
    """The path is the curve's first spline, as seen from above."""
    from .curve_geometry import curve_geometry  # it loads Numba, which enabling the add-on must not

    if not abs(np.linalg.det(curve.matrix_world)) > 1e-12:
        return
    segments = curve_geometry([curve], matrix @ np.linalg.inv(curve.matrix_world), depsgraph).points[..., :2]
    breaks = np.flatnonzero((segments[1:, 0] != segments[:-1, 1]).any(axis=1))
    chain = segments[: breaks[0] + 1] if len(breaks) else segments
    points = np.concatenate([chain[:, 0], chain[-1:, 1]])
    if len(points) > MOST_PATH_POINTS:
        along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
        stations = np.linspace(0, along[-1], min(int(along[-1] / (_POINT_SPACING * item.radius)) + 2, _MOST_RESAMPLED))
        points = np.column_stack([np.interp(stations, along, values) for values in points.T])
    cos, sin = math.cos(math.radians(item.rotation)), math.sin(math.radians(item.rotation))
    path = (points - matrix[:2, 3]) @ np.array([[cos, -sin], [sin, cos]])
    size = 10 * (np.abs(points).max(initial=0) + item.radius)
    if not _is_same(np.reshape(path_of(item), (-1, 2)), path, size):
        item.path = json.dumps(path.round(3).tolist())


def _restore_applied(item: Any, handle: Any) -> None:
    """Apply Transform is meant to change nothing, so put back the transform that is the landform."""
    wanted = item_matrix(item)
    if tuple(handle.scale) != (1, 1, 1) or np.allclose(wanted.to_scale(), 1) or handle.mode == "EDIT":
        return
    if handle.type == "CURVE":
        transform_curve(handle, wanted.inverted() @ handle_matrix(item.id_data, handle))
    handle.empty_display_size = 1
    set_transform(item, handle)
    bpy.context.view_layer.update()


def match_entries(terrain: Any) -> list[tuple[int, Any]]:
    """Catch up with duplicated and deleted objects. Returns each object after its entry's index."""
    before = change_tracking.revision(terrain)
    handles = LANDFORMS.match(terrain, MOST_LANDFORMS, copy_item)
    if change_tracking.revision(terrain) != before:
        remove_unused_images(terrain)
    return handles


class LandformTracker:
    def __init__(self) -> None:
        self.is_watching = False
        self._looked_at: object = None
        self._seen: dict[int, object] = {}

    def follow(self, terrain: Any) -> None:
        self.is_watching = bool(terrain.karst.landscape.landforms) and not is_linked(terrain)
        if not self.is_watching:
            return
        depsgraph = bpy.context.evaluated_depsgraph_get()
        if self._looked_at == (change_tracking.activity(), change_tracking.revision(terrain)):
            return
        for index, handle in match_entries(terrain):
            _restore_applied(terrain.karst.landscape.landforms[index], handle)
            matrix = handle_matrix(terrain, handle)
            seen = matrix, change_tracking.geometry_activity(handle), change_tracking.revision()
            if self._seen.get(handle.session_uid) != seen:
                self._seen[handle.session_uid] = seen
                _follow(terrain.karst.landscape.landforms[index], handle.evaluated_get(depsgraph), matrix, depsgraph)
        self._looked_at = change_tracking.activity(), change_tracking.revision(terrain)

    def follow_render(self, terrain: Any, depsgraph: Any) -> None:
        """Take the places that this frame gives them. The next `follow` takes those of the scene again."""
        if not terrain.karst.landscape.landforms or is_linked(terrain):
            return
        for index, handle in match_entries(terrain):
            evaluated = handle.evaluated_get(depsgraph)
            matrix = handle_matrix(terrain.evaluated_get(depsgraph) if evaluated.is_evaluated else terrain, evaluated)
            _follow(terrain.karst.landscape.landforms[index], evaluated, matrix, depsgraph)
        self._seen.clear()
        self._looked_at = None


def _follow(item: Any, handle: Any, matrix: Any, depsgraph: Any) -> None:
    values = np.array(matrix, np.float64)
    # A scale of 0 is what typing 0.5 begins with.
    if not np.isfinite(values).all() or not np.linalg.norm(values[:3, :2], axis=0).all():
        return
    with change_tracking.quietly():
        _follow_transform(item, values)
        if handle.type == "CURVE" and handle.is_evaluated:
            _follow_curve(item, handle, values, depsgraph)
