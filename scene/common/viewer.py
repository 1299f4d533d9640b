"""Where the viewer is, in a terrain's own space."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Vector

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.field.raycast import crossing
from ...core.field.snapshot import Field
from .viewports import Viewport, leading_viewport, look_at, look_from

_FRUSTUM_MARGIN = 1.15  # for motion blur, stereo and reflections


def is_plain(obj: Any) -> bool:
    """Whether nothing but its own location, rotation and scale place it."""
    return obj.parent is None and not obj.constraints and obj.animation_data is None and obj.rigid_body is None


def world_matrix(obj: Any) -> Array:
    """Up to date even before the depsgraph has seen a script's move, where that can be known."""
    return np.array(obj.matrix_basis if is_plain(obj) else obj.matrix_world, np.float64)


def inverse(name: str, matrix: Array) -> Array:
    if not np.isfinite(matrix).all() or abs(np.linalg.det(matrix)) < 1e-18:
        raise KarstError(f"{name} is scaled to nothing, so there is no ground to show.")
    return np.linalg.inv(matrix)


def transformed(matrix: Array, point: Any) -> Array:
    return matrix[:3, :3] @ np.asarray(point, np.float64) + matrix[:3, 3]


def _backed_off(field: Field, into: Array, pivot: Any, forward: Any, zoom: float, behind: float) -> Array:
    """An orthographic view has no eye. Its viewer hovers over the ground at its centre, by its zoom."""
    start = transformed(into, pivot)
    step = into[:3, :3] @ np.asarray(forward, np.float64)
    scale = float(np.linalg.norm(step))
    step /= scale
    origin = start - step * behind * scale
    found = crossing(field, origin, step, 2 * behind * scale + 4 * field.max_z * abs(step[2]), 0.01)
    return (start if found is None else origin + step * found) - step * zoom * scale / 4


def camera_viewer(field: Field, into: Array, camera: Any, matrix: Array) -> Array:
    if camera.type == "CAMERA" and camera.data.type == "ORTHO":
        return _backed_off(field, into, matrix[:3, 3], -matrix[:3, 2], camera.data.ortho_scale, 0)
    return transformed(into, matrix[:3, 3])


def camera_frustum(depsgraph: Any, camera: Any, matrix: Array) -> Array | None:
    """Planes a little outside what a render sees, in the space that a matrix places. None for a panorama."""
    if camera.type != "CAMERA" or camera.data.type not in ("PERSP", "ORTHO"):
        return None
    render = depsgraph.scene_eval.render
    size = {"x": render.resolution_x, "y": render.resolution_y}
    aspect = {"scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
    projection = np.array(camera.calc_matrix_camera(depsgraph, **size, **aspect))
    x, y, _, w = projection @ inverse(camera.name, np.array(camera.matrix_world.normalized())) @ matrix
    return np.array([w, *(_FRUSTUM_MARGIN * w + side for side in (x, -x, y, -y))])


def line_of_sight(viewport: Viewport, into: Array) -> tuple[Array, Array]:
    """The eye, and the unit vector from it through the middle of the view."""
    view = viewport.view
    forward = view.view_rotation @ Vector((0, 0, -1))
    direction = into[:3, :3] @ np.array(forward)
    return transformed(into, view.view_location - forward * view.view_distance), direction / np.linalg.norm(direction)


class Viewer:
    """Given a viewport's line of sight, `focus` may name a place to take instead of its eye."""

    def __init__(self, focus: Callable[[Array, Array], Array | None]) -> None:
        self._focus = focus
        self._ortho: tuple[object, Array] | None = None  # its ray cast is not repeated while idle

    def find(self, obj: Any, scene: Any, field: Field, matrix: Array | None = None) -> Array:
        """The chosen viewer, or where that is missing the next best. `matrix` places an instance of the terrain."""
        into = inverse(obj.name, world_matrix(obj) if matrix is None else matrix)
        settings = obj.karst
        followed = {"object": settings.viewer_object, "camera": scene.camera}.get(settings.viewer)
        viewport = None if followed else leading_viewport()
        if not followed and (viewport is None or viewport.view.view_perspective == "CAMERA"):
            followed = (viewport and viewport.space.camera) or scene.camera
        if followed:
            return camera_viewer(field, into, followed, world_matrix(followed))
        if viewport is None:
            return np.zeros(3)
        view = viewport.view
        eye, direction = line_of_sight(viewport, into)
        if (focus := self._focus(eye, direction)) is not None:
            return focus
        if view.view_perspective != "ORTHO":
            return eye
        forward = view.view_rotation @ Vector((0, 0, -1))
        state = view.view_location.copy(), forward, view.view_distance, into.tobytes()
        if self._ortho is None or self._ortho[0] != state:
            behind = view.view_distance + max(map(abs, field.z_bounds)) * abs(forward.z) * float(
                np.linalg.norm(obj.scale)
            )
            self._ortho = state, _backed_off(field, into, view.view_location, forward, view.view_distance, behind)
        return self._ortho[1]


def go_to(viewport: Viewport, obj: Any, field: Field, place: tuple[float, float], farthest: float) -> None:
    """Look at a place from the side that the view has, from no further than this, and from above the ground."""
    view, matrix = viewport.view, world_matrix(obj)
    scale = float(np.linalg.norm(matrix[:3, 0]))
    ground = field.heights(np.array(place[:1]), np.array(place[1:])).item()
    if field.landscape.water:
        ground = max(ground, field.landscape.sea_level)
    target = transformed(matrix, (*place, ground))
    if view.view_perspective == "ORTHO":
        view.view_location = target
        return
    back = np.array(view.view_matrix.inverted().col[2].xyz.normalized())
    eye = transformed(inverse(obj.name, matrix), target + back * min(view.view_distance, farthest * scale))
    x, y = np.clip(eye[:2], -field.max_xy, field.max_xy)
    clearance = max(float(np.hypot(x - place[0], y - place[1])) / 5, 2)
    eye[2] = max(eye[2], field.heights(np.array([x]), np.array([y])).item() + clearance)
    look_from(viewport, transformed(matrix, eye), target)


def frame(obj: Any, field: Field, view_distance: float) -> None:
    """Point the views at the ground by the terrain's origin, from the side with the clearest view."""
    land = field.landscape
    relief = abs(land.placement.high - land.placement.low) if land.elevation else land.relief
    distance = min(max(1.5 * relief, 150), view_distance / 2.5)
    pitch = math.radians(15)
    headings = np.radians(np.arange(30, 390, 30))
    steps = np.linspace(0.05, 1, 20)[:, None] * distance
    heights = field.heights(np.sin(headings) * steps * math.cos(pitch), -np.cos(headings) * steps * math.cos(pitch))
    ground = max(float(field.heights(np.zeros(1), np.zeros(1))[0]), land.sea_level if land.water else -math.inf)
    blocked = np.maximum((heights - ground - steps * math.sin(pitch))[8:].max(axis=0) + distance / 10, 0)
    best = int(np.argmin(blocked))
    matrix = world_matrix(obj)
    target = transformed(matrix, (0, 0, ground + blocked[best]))
    look_at(target, distance * float(np.linalg.norm(matrix[:3, 0])), headings[best], pitch)
