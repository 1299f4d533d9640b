"""The manual's picture of the built-in plants and rocks."""

from collections.abc import Iterator
from typing import Any

import bpy
from sheets import render_sheet
from staging import aim, new_scene

from karst.core.settings.scatter_kinds import LODS
from karst.scene.display.model_meshes import MODEL, write_models
from karst.scene.materials.plants import ground_albedos, plant_materials
from karst.shaders.ground_looks import GROUND, PLACE, TINT

# Each kind's variant, and where it stands.
_TALL = {
    "pine": (2, -23.5, 0),
    "spruce": (1, -14.5, 0),
    "broadleaf": (1, -2.5, 0),
    "birch": (2, 9, 0),
    "palm": (2, 18, 0),
    "cactus": (1, 25, -2),
}
_LOW = {
    "shrub": (0, -3.9, 2),
    "grass": (0, -2.7, -1.6),
    "flowers": (2, -0.8, -1.8),
    "log": (1, -0.2, 1),
    "stones": (0, 0.9, -1.9),
    "reeds": (0, 2.2, 2.6),
    "boulder": (1, 3.6, -0.2),
}


def _stand(owner: Any, kind: str, variant: int, x: float, y: float) -> None:
    """One model, at its finest. Shaders read an object's own properties where it has no instancer."""
    mesh = bpy.data.meshes.new(kind)
    write_models(mesh, kind)
    for material in plant_materials(owner, kind):
        mesh.materials.append(material)
    numbers = mesh.attributes[MODEL].data
    others = {
        vertex for face in mesh.polygons if numbers[face.index].value != variant * LODS for vertex in face.vertices
    }
    for vertex in others:
        mesh.vertices[vertex].co = 0, 0, -1  # out of sight
    obj = bpy.data.objects.new(kind, mesh)
    obj.location = x, y, 0
    obj[TINT], obj[PLACE] = 0.5, obj.location
    obj[GROUND] = ground_albedos(owner)[owner.karst.landscape.biomes.grass.layer]
    bpy.context.scene.collection.objects.link(obj)


def library() -> None:
    def shots() -> Iterator[None]:
        for kinds, eye, target in (_TALL, (0, -90, 2), (0, 0, 10)), (_LOW, (0, -15.5, 3.6), (0, 0, 0.55)):
            terrain = new_scene("flat", 0, sun_heading=-45, sun_height=36)
            bpy.context.scene.camera.data.lens = 52
            for kind, (variant, x, y) in kinds.items():
                _stand(terrain.settings.id_data, kind, variant, x, y)
            aim(eye, target)
            yield

    render_sheet("library", 1, 1280, 500, shots())
