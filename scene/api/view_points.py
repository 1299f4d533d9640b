"""Standing the scene's camera where there is a view."""

import functools
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.base.checks import Spec, checked
from ...core.base.errors import KarstError
from ...core.base.steps import Steps, finished, on_thread
from ...core.field.snapshot import Field
from ...core.settings.sizing import USUAL_SIZE
from ...core.view_points import find_view_points
from ..common.framing import add_camera
from ..common.matrices import inverse, transformed, world_matrix
from ..common.viewports import fit_clipping
from ..materials.sky import SUN
from ..properties.level import has_level, level_bounds
from ..properties.sky import sky_of
from ..runtime.live_terrain import LiveTerrain

EYE_HEIGHT = 1.7
_NUMBER = Spec("Number", "Which view point", 0, 1_000_000)
_HEIGHT = Spec("Height", "Above the ground", 0.1, 10_000, "m")
_DEFAULT_LENS, _LANDSCAPE_LENS = 50, 28  # millimetres


def _level_size(field: Field) -> float:
    land = field.landscape
    if land.elevation:
        return min(land.placement.size_x, land.placement.size_y)
    return land.drainage.size if land.drainage.enabled else USUAL_SIZE / 2


def _own_camera(scene: Any) -> Any:
    if scene.camera is None:
        add_camera(scene)
    if scene.camera.library:
        raise KarstError(f"The camera {scene.camera.name} is linked from another file, so it cannot be moved.")
    return scene.camera


def camera_to_view_point(live: LiveTerrain, scene: Any, number: int, height: float) -> Any:
    return finished(going_to_view_point(live, scene, number, height))


def going_to_view_point(live: LiveTerrain, scene: Any, number: int, height: float = EYE_HEIGHT) -> Steps[Any]:
    """The camera. Numbers past the last view point start again at the first."""
    number, height = checked("number", number, 0, _NUMBER), checked("height", height, 0.0, _HEIGHT)
    bpy.context.view_layer.update()  # for the sun's drivers
    obj, field = live.state.object, live.current_field()
    matrix = world_matrix(obj)
    sun = inverse(obj.name, matrix)[:3, :3] @ np.array(scene.world.node_tree[SUN]) if sky_of(scene) else None
    size = min(_level_size(field), field.max_xy / 2)
    farthest = max(min(live.state.view.view_distance, size), 200)
    reach, faces_middle = 0.3 * size, has_level(obj)
    if faces_middle:
        reach = min(reach, 0.8 * min(level_bounds(obj)[2:]))
    search = functools.partial(find_view_points, field, reach, farthest, height, sun, faces_middle)
    found = yield from on_thread("view-points", search)
    ground, direction = found[number % len(found)]
    camera = _own_camera(scene)
    rotation = Vector(matrix[:3, :3] @ direction).to_track_quat("-Z", "Y")
    eye = transformed(matrix, ground + np.array([0, 0, height]))
    camera.matrix_world = Matrix.LocRotScale(Vector(eye), rotation, None)
    if camera.type == "CAMERA" and not camera.data.library and camera.data.lens == _DEFAULT_LENS:
        camera.data.lens = _LANDSCAPE_LENS
    fit_clipping(scene, obj)
    return camera
