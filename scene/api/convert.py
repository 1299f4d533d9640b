"""Turning the chunks that are shown into ordinary objects."""

from typing import Any

import bpy

from ..common.viewer import world_matrix
from ..runtime.live_terrain import LiveTerrain


def convert_to_mesh(live: LiveTerrain, scene: Any) -> Any:
    """Copies in a new collection, under an Empty that stands in for the terrain. Returns that Empty."""
    terrain, display = live.state.object, live.display
    collection = bpy.data.collections.new(f"{terrain.name} Mesh")
    scene.collection.children.link(collection)
    root = bpy.data.objects.new(collection.name, None)
    root.matrix_world = world_matrix(terrain).T.tolist()
    collection.objects.link(root)
    names = {slot: f"{terrain.name} LOD{slot.lod}" for slot in display.shown.values()}
    names |= {slot: name.replace("Karst", terrain.name) for name, slot in display.pool.extras.items()}
    for slot, name in names.items():
        mesh = slot.obj.data.copy()
        mesh.name, mesh.is_runtime_data = name, False
        mesh.id_properties_clear()
        obj = bpy.data.objects.new(name, mesh)
        obj.parent = root
        obj.location = slot.obj.location
        obj.scale = slot.obj.scale
        obj.color = slot.obj.color
        obj.visible_shadow = slot.obj.visible_shadow
        collection.objects.link(obj)
    return root
