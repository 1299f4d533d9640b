"""Karst: large, editable voxel terrain for Blender.

Importing this loads neither bpy nor Numba; each public name loads what it needs when first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core.errors import KarstError
    from .core.field.landscape import Landscape
    from .core.field.raycast import Hit
    from .core.formats.heightmap import Heightmap
    from .core.formats.reading import read_heightmap
    from .core.meshing.chunk_mesh import ChunkMesh
    from .core.meshing.volume import mesh_volume
    from .core.world import World
    from .scene.api import add_terrain, terrains

__all__ = [
    "ChunkMesh",
    "Heightmap",
    "Hit",
    "KarstError",
    "Landscape",
    "World",
    "add_terrain",
    "mesh_volume",
    "read_heightmap",
    "register",
    "terrains",
    "unregister",
]

_HOMES = {
    "ChunkMesh": "core.meshing.chunk_mesh",
    "Heightmap": "core.formats.heightmap",
    "Hit": "core.field.raycast",
    "KarstError": "core.errors",
    "Landscape": "core.field.landscape",
    "World": "core.world",
    "add_terrain": "scene.api",
    "mesh_volume": "core.meshing.volume",
    "read_heightmap": "core.formats.reading",
    "terrains": "scene.api",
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
