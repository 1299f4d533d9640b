"""What the Export panel stores on a terrain object: `Object.karst_export`."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatVectorProperty, PointerProperty, StringProperty

from ..scene.properties.generate import group_of
from .options import HeightmapOptions, MeshOptions, Region

CLASSES: list[type] = []
_Meshes = group_of("KarstMeshOptions", MeshOptions(), None, CLASSES)
_Heightmaps = group_of("KarstHeightmapOptions", HeightmapOptions(), None, CLASSES)


class KarstExport(bpy.types.PropertyGroup):
    kind: EnumProperty(
        name="Bake",
        description="What to write",
        items=[
            ("tiles", "Meshes", "Mesh tiles, with caves"),
            ("heightmaps", "Heights", "Heightmaps of the top surface"),
        ],
    )
    low: FloatVectorProperty(
        name="From",
        description="The region's south-west corner",
        size=2,
        subtype="XYZ",
        unit="LENGTH",
        default=(-64, -64),
    )
    high: FloatVectorProperty(
        name="To", description="The region's north-east corner", size=2, subtype="XYZ", unit="LENGTH", default=(64, 64)
    )
    box: PointerProperty(
        type=bpy.types.Object, name="Box", description="An object whose extent over the map is the region"
    )
    folder: StringProperty(name="Folder", description="Where the last bake went")
    tiles: PointerProperty(type=_Meshes)
    heightmaps: PointerProperty(type=_Heightmaps)


CLASSES.append(KarstExport)


def region_box(obj: Any) -> Any:
    box = obj.karst_export.box
    return box if box and box.users_scene else None


def region_of(obj: Any) -> Region:
    if (box := region_box(obj)) is None:
        return Region(*obj.karst_export.low, *obj.karst_export.high)
    from mathutils import Vector

    size = box.empty_display_size
    corners = (
        [(x, y, z) for x in (-size, size) for y in (-size, size) for z in (-size, size)]
        if box.type == "EMPTY"
        else box.bound_box
    )
    into = obj.matrix_world.inverted_safe() @ box.matrix_world
    xs, ys, _ = zip(*(into @ Vector(corner) for corner in corners), strict=True)
    return Region(*(round(each, 3) for each in (min(xs), min(ys), max(xs), max(ys))))
