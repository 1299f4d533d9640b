"""What a world that Karst has made stores: `World.karst_sky`."""

from typing import Any

import bpy
from bpy.props import PointerProperty, StringProperty

from ...core.settings.sky import SkySettings
from ...shaders.daylight import is_sky
from .generate import with_settings


def _on_setting(sky: Any, _context: Any) -> None:
    """Without this, a script's change would not reach the drivers."""
    sky.id_data.update_tag()


@with_settings(_on_setting, [], SkySettings())
class KarstSky(bpy.types.PropertyGroup):
    sun: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    # What removing the sky puts back. The pointer also keeps the user's world in the file.
    earlier_world: PointerProperty(type=bpy.types.World, options={"HIDDEN"})
    earlier_transform: StringProperty(options={"HIDDEN"})


CLASSES = (KarstSky,)


def sky_of(scene: Any) -> Any:
    """Its settings, if the scene's world is one of Karst's."""
    return scene.world.karst_sky if is_sky(scene.world) else None
