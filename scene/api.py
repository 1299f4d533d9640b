"""The public functions that need Blender."""

import bpy

from ..core.errors import KarstError
from . import registry
from .creation import new_terrain
from .settings import terrain_objects
from .terrain import Terrain


def _check_registered() -> None:
    if not hasattr(bpy.types.Object, "karst"):
        raise KarstError("Karst is not registered; call karst.register(), or enable the add-on.")


def add_terrain(preset: str = "alpine", seed: int = 0) -> Terrain:
    """Add a terrain to the current scene."""
    _check_registered()
    return Terrain(new_terrain(preset, seed))


def terrains() -> list[Terrain]:
    """The terrains of the current scene."""
    _check_registered()
    registry.prune_if_changed()
    return [Terrain(obj) for obj in terrain_objects(bpy.context.scene)]
