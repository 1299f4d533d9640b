"""The manual's picture of the built-in plants and rocks."""

import math
from collections.abc import Iterator
from typing import Any

import bpy
from sheets import render_sheet
from staging import aim, new_scene

from karst.core.settings.scatter_kinds import LODS, SCATTER_KINDS
from karst.scene.display.model_meshes import MODEL, write_models
from karst.scene.materials.albedos import ground_albedos
from karst.scene.materials.plants import plant_materials
from karst.scene.materials.preset_layers import match_preset
from karst.shaders.instancing import GROUND_COLOUR, PLACE, TINT

# Each kind's variant, and where it stands.
_TALL = {
    "pine": (2, -26, 0),
    "spruce": (1, -18, 0),
    "broadleaf": (1, -7.5, 0),
    "birch": (2, 3, 0),
    "palm": (2, 11, 0),
    "mesquite": (0, 20.5, 0),
    "cactus": (1, 27.5, -2),
}
_LOW = {
    "shrub": (0, -3.9, 2),
    "sagebrush": (1, 2.3, -2.6),
    "tussock": (0, 3.7, -2.9),
    "fern": (0, -4.3, -1.2),
    "grass": (0, -2.7, -1.6),
    "flowers": (2, -0.8, -1.8),
    "log": (1, -0.2, 1),
    "stones": (0, 0.6, -2.2),
    "reeds": (0, 2.2, 2.6),
    "boulder": (1, 3.6, -0.2),
}
_CAVE = (
    ("stalagmite", 1, -4.6, -2),
    ("stalagmite", 2, -2.6, 0),
    ("stalactite", 0, -4, -1.5),
    ("column", 2, 0, -0.5),
    ("stalactite", 1, 2.6, -2),
    ("stalactite", 2, 5.2, 0),
    ("rubble", 0, 3.9, -1.5),
)
_CAVE_Z = -20.0


def _stand(owner: Any, kind: str, variant: int, x: float, y: float) -> Any:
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
    obj[GROUND_COLOUR] = ground_albedos(owner)[owner.karst.landscape.biomes.grass.layer]
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _lamp(place: tuple[float, float, float], watts: float) -> None:
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    lamp.location, lamp.data.energy, lamp.data.shadow_soft_size = place, watts, 0.5
    bpy.context.scene.collection.objects.link(lamp)


def _cave() -> None:
    """A chamber of limestone with a floor of silt."""
    terrain = new_scene("flat", 0, sun_heading=0)
    owner, world = terrain.settings.id_data, terrain.world
    match_preset(owner, "karst")
    terrain.settings.view_distance = 60
    terrain.settings.palette.parallax = False  # slow, and unseen from so far
    for row in range(-13, 4):
        world.sculpt("dig", [(-9, row, _CAVE_Z), (9, row, _CAVE_Z)], 2.5)
    layers = owner.karst.palette.layers
    for row in range(-13, 7, 2):
        world.paint([(-12, row, _CAVE_Z + 2), (12, row, _CAVE_Z + 2)], 4, material=layers["Limestone"].number)
    for row in range(-13, 5):
        world.paint([(-10, row, _CAVE_Z - 3), (10, row, _CAVE_Z - 3)], 1.5, material=layers["Silt"].number)
    for kind, variant, x, y in _CAVE:
        floor, roof = (world.raycast((x, y, _CAVE_Z), (0, 0, way)).position[2] for way in (-1, 1))
        obj = _stand(owner, kind, variant, x, y)
        obj.location.z = floor
        if SCATTER_KINDS[kind].surface == "ceiling":
            obj.location.z, obj.rotation_euler.x = roof, math.pi
        if kind == "column":
            obj.scale = ((roof - floor) / SCATTER_KINDS[kind].height,) * 3
    _lamp((-5, -6.5, _CAVE_Z), 1100)
    _lamp((4.5, -5, _CAVE_Z + 0.3), 600)
    _lamp((0.5, 1.8, _CAVE_Z), 300)
    bpy.context.scene.camera.data.lens = 26
    aim((0, -13, _CAVE_Z), (0, 0, _CAVE_Z))


def library() -> None:
    def shots() -> Iterator[None]:
        for kinds, eye, target in (_TALL, (0, -90, 2), (0, 0, 10)), (_LOW, (0, -15.5, 3.6), (0, 0, 0.55)):
            terrain = new_scene("flat", 0, sun_heading=-45, sun_height=36)
            bpy.context.scene.camera.data.lens = 52
            for kind, (variant, x, y) in kinds.items():
                _stand(terrain.settings.id_data, kind, variant, x, y)
            aim(eye, target)
            yield
        _cave()
        yield

    render_sheet("library", 1, 1280, 500, shots())
