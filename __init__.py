"""Karst: large, editable voxel terrain for Blender.

Importing this loads neither bpy nor Numba; each public name loads what it needs when first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core.base.errors import KarstError
    from .core.caves.network import Passage
    from .core.field.raycast import Hit
    from .core.heightmaps.heightmap import Heightmap
    from .core.heightmaps.read import read_heightmap
    from .core.meshing.chunk_mesh import ChunkMesh
    from .core.meshing.mesh_volume import mesh_volume
    from .core.scatter.instances import Instances
    from .core.settings.biomes import BiomeRule
    from .core.settings.caves import CavePlace
    from .core.settings.landforms import Landform
    from .core.settings.landscape import Landscape
    from .core.settings.scatter import ScatterRule
    from .core.water.features import Lake, River
    from .core.world import World
    from .scene.api.functions import add_terrain, terrains

__all__ = [
    "BiomeRule",
    "CavePlace",
    "ChunkMesh",
    "Heightmap",
    "Hit",
    "Instances",
    "KarstError",
    "Lake",
    "Landform",
    "Landscape",
    "Passage",
    "River",
    "ScatterRule",
    "World",
    "add_terrain",
    "mesh_volume",
    "read_heightmap",
    "register",
    "terrains",
    "unregister",
]

_HOMES = {
    "BiomeRule": "core.settings.biomes",
    "CavePlace": "core.settings.caves",
    "ChunkMesh": "core.meshing.chunk_mesh",
    "Heightmap": "core.heightmaps.heightmap",
    "Hit": "core.field.raycast",
    "Instances": "core.scatter.instances",
    "KarstError": "core.base.errors",
    "Lake": "core.water.features",
    "Landform": "core.settings.landforms",
    "Landscape": "core.settings.landscape",
    "Passage": "core.caves.network",
    "River": "core.water.features",
    "ScatterRule": "core.settings.scatter",
    "World": "core.world",
    "add_terrain": "scene.api.functions",
    "mesh_volume": "core.meshing.mesh_volume",
    "read_heightmap": "core.heightmaps.read",
    "terrains": "scene.api.functions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
