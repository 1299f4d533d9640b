"""Giving a scene its sun, sky and haze, and taking them away again."""

import contextlib
from typing import Any

import bpy
import numpy as np

from ...core.base.errors import KarstError
from ...core.settings.sky import SkySettings
from ...core.settings.streaming import LodSettings
from ..common.viewer import transformed, world_matrix
from ..common.viewports import CLIP_PER_VIEW_DISTANCE, fit_clipping
from ..materials.materials import Materials
from ..materials.sky import new_sun, new_world
from ..properties.generate import write_settings
from ..properties.sky import sky_of
from ..properties.terrain import all_terrains, terrain_objects
from ..runtime.live_terrain import LiveTerrain
from .creation import reach_the_horizon

_VIEW_TRANSFORM = "Khronos PBR Neutral"  # AgX, which is the default, turns a daylit sky grey
# That transform takes away the sheen that it expects of every surface, which turns the shade of matt ground black.
_BLACK_LEVEL = (-0.018,) * 3
_LOWLAND_PERCENTILE = 10


def add_sky(live: LiveTerrain, scene: Any, **options: Any) -> Any:
    """A scene that has Karst's sky keeps it, and only takes the options."""
    if scene.library:
        raise KarstError(f"The scene {scene.name} is linked from another file, so its world cannot be changed.")
    settings = SkySettings(haze_base=_lowland_height(live)).replace(**options)
    sky = sky_of(scene)
    if sky is None and (earlier := _sky_set_aside(scene)):
        sky = _use_world(scene, earlier)
    elif sky is None or scene.world.library:
        sky = _use_world(scene, new_world())
        write_settings(sky, settings)
    for name in options:
        setattr(sky, name, getattr(settings, name))
    sky.sun = sky.sun or new_sun(scene.world)
    if scene not in sky.sun.users_scene:
        scene.collection.objects.link(sky.sun)
    for terrain in terrain_objects(scene):
        if not terrain.library:
            reach_the_horizon(terrain)
            fit_clipping(scene, terrain.karst.view_distance * CLIP_PER_VIEW_DISTANCE)
    for terrain in all_terrains():  # now, and not from the timer, so that the undo step holds the new groups
        Materials(terrain).add_haze()
    return sky


def remove_sky(scene: Any) -> None:
    """The world and the view transform that the scene had come back."""
    sky, world = sky_of(scene), scene.world
    if sky is None:
        raise KarstError(f"The scene {scene.name} has no sky from Karst.")
    if sky.earlier_transform:
        _restore_view(scene.view_settings, sky.earlier_transform)
    scene.world, sun = sky.earlier_world, sky.sun
    if sun and sun.name in scene.collection.objects:
        scene.collection.objects.unlink(sun)
    if not world.library and all(each.world != world for each in bpy.data.scenes):
        bpy.data.batch_remove([world, sun, sun.data] if sun else [world])


def _sky_set_aside(scene: Any) -> Any:
    """A world of Karst's that the user has swapped for another, and whose sun still lights the scene."""
    suns = ((world, world.karst_sky.sun) for world in bpy.data.worlds if not world.library)
    return next((world for world, sun in suns if sun and scene in sun.users_scene), None)


def _use_world(scene: Any, world: Any) -> Any:
    sky = world.karst_sky
    sky.earlier_world, scene.world = scene.world, world
    view = scene.view_settings
    if (view.view_transform, view.look, view.use_curve_mapping) == ("AgX", "None", False):
        with contextlib.suppress(TypeError):  # a studio's own colour configuration may lack it
            view.view_transform, sky.earlier_transform = _VIEW_TRANSFORM, "AgX"
            _lift_shade(view)
    return sky


def _lift_shade(view: Any) -> None:
    view.use_curve_mapping = True
    if _are_straight(view.curve_mapping, (0, 0, 0)):
        view.curve_mapping.black_level = _BLACK_LEVEL
        view.curve_mapping.update()
    else:
        view.use_curve_mapping = False  # the user has drawn them, and turned them off


def _restore_view(view: Any, transform: str) -> None:
    """But for what the user has changed since."""
    if view.view_transform == _VIEW_TRANSFORM:
        view.view_transform = transform
    if view.use_curve_mapping and _are_straight(view.curve_mapping, _BLACK_LEVEL):
        view.curve_mapping.black_level = 0, 0, 0
        view.curve_mapping.update()
        view.use_curve_mapping = False


def _are_straight(mapping: Any, black_level: tuple[float, ...]) -> bool:
    points = {tuple(point.location) for curve in mapping.curves for point in curve.points}
    levels = mapping.black_level, mapping.white_level
    return points == {(0, 0), (1, 1)} and np.allclose(levels, (black_level, (1, 1, 1)))


def _lowland_height(live: LiveTerrain) -> float:
    """In the world's space."""
    field = live.current_field()
    along = np.linspace(-1, 1, 16) * min(LodSettings().view_distance, field.max_xy)
    height = np.percentile(field.heights(along[:, None], along), _LOWLAND_PERCENTILE)
    if field.landscape.water:
        height = max(height, field.landscape.sea_level)
    in_world = transformed(world_matrix(live.state.object), (0, 0, height))[2]
    return float(np.clip(round(in_world), -12_000, 12_000))
