"""The public functions that need Blender."""

import bpy

from ..properties.terrain import check_registered, terrain_objects
from ..runtime import registry
from .creation import new_terrain
from .terrain import Terrain


def add_terrain(preset: str = "alpine", seed: int = 0, size: float | None = None) -> Terrain:
    """Add a terrain to the current scene. `size` fits the preset to a level of so many metres across."""
    check_registered()
    return Terrain(new_terrain(preset, seed, size))


def terrains() -> list[Terrain]:
    """The terrains of the current scene."""
    check_registered()
    registry.prune_if_changed()
    return [Terrain(obj) for obj in terrain_objects(bpy.context.scene)]
