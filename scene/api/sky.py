"""Giving a scene its sun, sky and haze, and taking them away again."""

from typing import TYPE_CHECKING, Any

import bpy
import numpy as np

from ...core.base.errors import KarstError
from ...core.settings.sky import SkySettings
from ...core.settings.streaming import LodSettings
from ..common.matrices import transformed, world_matrix
from ..common.viewports import fit_clipping
from ..materials.materials import Materials
from ..materials.sky import new_sun, new_world
from ..materials.view_transform import restore_view, suit_view
from ..properties.generate import write_settings
from ..properties.sky import sky_of
from ..properties.terrain import all_terrains, terrain_objects
from .creation import reach_the_horizon

if TYPE_CHECKING:
    from ..runtime.live_terrain import LiveTerrain

_LOWLAND_PERCENTILE = 10


def add_sky(live: "LiveTerrain", scene: Any, **options: Any) -> Any:
    return light_scene(scene, _lowland_height(live), **options)


def light_scene(scene: Any, lowland: float, /, **options: Any) -> Any:
    """A scene that has Karst's sky keeps it, and only takes the options."""
    if scene.library:
        raise KarstError(f"The scene {scene.name} is linked from another file, so its world cannot be changed.")
    settings = SkySettings(haze_base=lowland).replace(**options)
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
            fit_clipping(scene, terrain)
    for terrain in all_terrains():  # now, and not from the timer, so that the undo step holds the new groups
        Materials(terrain).add_haze()
    return sky


def remove_sky(scene: Any) -> None:
    """The world and the view transform that the scene had come back."""
    sky, world = sky_of(scene), scene.world
    if sky is None:
        raise KarstError(f"The scene {scene.name} has no sky from Karst.")
    restore_view(scene.view_settings, sky)
    scene.world, sun = sky.earlier_world, sky.sun
    if sun and sun.name in scene.collection.objects:
        scene.collection.objects.unlink(sun)
    if world.library or world.use_fake_user or any(each.world == world for each in bpy.data.scenes):
        return
    bpy.data.worlds.remove(world)
    if sun:
        lamp = sun.data
        bpy.data.objects.remove(sun)
        if not lamp.users:  # a linked duplicate of the sun shares it
            bpy.data.lights.remove(lamp)


def _sky_set_aside(scene: Any) -> Any:
    """A world of Karst's that the user has swapped for another, and whose sun still lights the scene."""
    suns = ((world, world.karst_sky.sun) for world in bpy.data.worlds if not world.library)
    return next((world for world, sun in suns if sun and scene in sun.users_scene), None)


def _use_world(scene: Any, world: Any) -> Any:
    sky = world.karst_sky
    sky.earlier_world, scene.world = scene.world, world
    suit_view(scene.view_settings, sky)
    return sky


def _lowland_height(live: "LiveTerrain") -> float:
    """In the world's space."""
    field = live.current_field()
    along = np.linspace(-1, 1, 16) * min(LodSettings().view_distance, field.max_xy)
    height = np.percentile(field.heights(along[:, None], along), _LOWLAND_PERCENTILE)
    if field.landscape.water:
        height = max(height, field.landscape.sea_level)
    in_world = transformed(world_matrix(live.state.object), (0, 0, height))[2]
    return float(np.clip(round(in_world), -12_000, 12_000))
