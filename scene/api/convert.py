"""Turning the chunks that are shown into ordinary objects."""

from typing import Any

import bpy

from ..common import runtime_data
from ..common.matrices import world_matrix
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
    points = {slot for slot, _ in display.scatter.shown.values()}
    names |= dict.fromkeys(points, f"{terrain.name} Scatter")
    instancing = display.scatter.models.permanent_copy(terrain.name) if points else None
    for slot, name in names.items():
        obj = bpy.data.objects.new(name, runtime_data.permanent_copy(slot.obj.data, name))
        if slot in points:
            obj.modifiers.new("Instances", "NODES").node_group = instancing
        obj.parent = root
        obj.location = slot.obj.location
        obj.scale = slot.obj.scale
        obj.color = slot.obj.color
        obj.visible_shadow = slot.obj.visible_shadow
        collection.objects.link(obj)
    return root
