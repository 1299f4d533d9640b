"""Where the viewer is, in a terrain's own space."""

from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Vector

from ...core.base.arrays import Array
from ...core.field.raycast import hit_distance
from ...core.field.snapshot import Field
from .matrices import inverse, transformed, world_matrix
from .viewports import Viewport, leading_viewport

_FRUSTUM_MARGIN = 1.15  # for motion blur, stereo and reflections


def _backed_off(field: Field, into: Array, pivot: Any, forward: Any, zoom: float, behind: float) -> Array:
    """An orthographic view has no eye. Its viewer hovers over the ground at its centre, by its zoom."""
    start = transformed(into, pivot)
    step = into[:3, :3] @ np.asarray(forward, np.float64)
    scale = float(np.linalg.norm(step))
    step /= scale
    origin = start - step * behind * scale
    found = hit_distance(field, origin, step, 2 * behind * scale + 4 * field.max_z * abs(step[2]), 0.01)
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
