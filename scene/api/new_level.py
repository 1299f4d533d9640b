"""A terrain that is ready to work on: framed, lit and planted. This needs no kernel, so it never waits."""

import math
from typing import Any

from mathutils import Euler, Vector

from ...core.settings.landscape import Landscape
from ...core.settings.presets.shaped import SHAPED_PRESETS
from ..common.framing import add_camera, look_at
from ..common.shading import show_sky
from ..common.viewports import fit_clipping
from ..properties.level import level_bounds
from .creation import new_terrain
from .sky import light_scene

_HEADING, _PITCH = math.radians(20), math.radians(19)  # low enough to show the sky
_VIEW_DISTANCE = 1.4  # of the level's width: its corners then just fit Blender's usual viewport
_REACH = 2.5  # of the level's width
_CAMERA_LENS, _CAMERA_DISTANCE, _CAMERA_PITCH = 24, 0.7, math.radians(17)
_FACTORY_CAMERA = Vector((7.3589, -6.9258, 4.9583))


def new_level(scene: Any, preset: str, size: float, with_sky: bool) -> Any:
    obj = new_terrain(preset, 0, size)
    obj.karst.sharp_crests = "always"
    obj.karst_export.engine = "generic"
    show_level(obj)
    land = Landscape.preset(preset, 0, size)
    lowland = 0.0 if preset in SHAPED_PRESETS else max(land.base_height, land.sea_level if land.water else -math.inf)
    middle = 0.0 if preset in SHAPED_PRESETS else land.base_height + land.relief / 3
    if with_sky:
        light_scene(scene, lowland)
        show_sky(True)
    _place_camera(scene, Vector((0, 0, middle + size / 20)), size)
    reach_the_level(obj, scene)
    frame_level(obj, middle)
    return obj


def show_level(obj: Any) -> None:
    obj.karst_overlays.bounds = obj.karst_overlays.map = True


def _width_of(obj: Any) -> float:
    west, south, east, north = level_bounds(obj)
    return max(east - west, north - south)


def sees_the_level(obj: Any) -> bool:
    """Whether the ground reaches far enough for the view that frames the level."""
    return bool(obj.karst.view_distance >= _REACH * _width_of(obj))


def reach_the_level(obj: Any, scene: Any) -> None:
    if not sees_the_level(obj):
        obj.karst.view_distance = math.ceil(_REACH * _width_of(obj))
    fit_clipping(scene, obj)


def frame_level(obj: Any, height: float) -> None:
    size = _width_of(obj)
    # The sidebar covers the right of the view, so the view aims a little to that side.
    aside = Vector((math.cos(_HEADING), math.sin(_HEADING), 0)) * size / 12
    target = obj.matrix_world @ (aside + Vector((0, 0, height)))
    look_at(target, _VIEW_DISTANCE * size * max(obj.matrix_world.to_scale()), _HEADING, _PITCH)


def _place_camera(scene: Any, target: Vector, size: float) -> None:
    """So that a first render shows the level. A camera that the user has placed stays."""
    if scene.camera is None:
        add_camera(scene)
    elif scene.camera.type != "CAMERA" or (scene.camera.location - _FACTORY_CAMERA).length > 0.01:
        return
    turn = Euler((math.pi / 2 - _CAMERA_PITCH, 0, _HEADING))
    scene.camera.rotation_euler = turn
    scene.camera.location = target + turn.to_matrix() @ Vector((0, 0, _CAMERA_DISTANCE * size))
    scene.camera.data.lens = _CAMERA_LENS
