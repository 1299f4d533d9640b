"""What the Export panel stores on a terrain object: `Object.karst_export`."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatVectorProperty, PointerProperty, StringProperty

from ..scene.properties.generate import group_of, read_settings
from .options import HeightmapOptions, MeshOptions, Region

CLASSES: list[type] = []
_Meshes = group_of("KarstMeshOptions", MeshOptions(), None, CLASSES)
_Heightmaps = group_of("KarstHeightmapOptions", HeightmapOptions(), None, CLASSES)


_ENGINES = [
    ("generic", "Any Other Tool", "One GLB of the whole region, beside its tiles"),
    ("unity", "Unity", "FBX tiles, and an editor script that builds the level"),
    ("unreal", "Unreal", "FBX tiles, and an editor script that builds the level"),
    ("godot", "Godot", "GLB tiles, and a scene that opens as the level"),
]
_FOR_AN_ENGINE = {"lods": 3, "collision": 0, "material": "weights", "ground_cover": True, "one_file": False}
# Most viewers make an object of each instance, and would stall on a meadow.
_FOR_OTHER_TOOLS = {"lods": 1, "collision": -1, "material": "colours", "ground_cover": False, "one_file": True}


def _engine_index(export: Any) -> int:
    return [name for name, _, _ in _ENGINES].index(getattr(export, export.kind).engine)


def _choose_engine(export: Any, index: int) -> None:
    """The engines of `tiles` and `heightmaps` are what is stored. A script that sets those changes nothing else."""
    engine = _ENGINES[index][0]
    for options in export.tiles, export.heightmaps:
        options.engine, options.format = engine, "auto"
    for name, value in (_FOR_OTHER_TOOLS if engine == "generic" else _FOR_AN_ENGINE).items():
        setattr(export.tiles, name, value)
    export.heightmaps.size, export.heightmaps.match_voxels = 0, True


class KarstExport(bpy.types.PropertyGroup):
    engine: EnumProperty(
        name="Engine",
        description="Where the level is going. Choosing one sets the options that suit it",
        items=_ENGINES,
        get=_engine_index,
        set=_choose_engine,
    )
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


def options_of(obj: Any) -> MeshOptions | HeightmapOptions:
    export = obj.karst_export
    if export.kind == "tiles":
        return read_settings(MeshOptions, export.tiles)
    return read_settings(HeightmapOptions, export.heightmaps)


def region_box(obj: Any) -> Any:
    box = obj.karst_export.box
    return box if box and box.users_scene else None


def region_of(obj: Any) -> Region:
    return Region(*(region_of_box(obj) if region_box(obj) else (*obj.karst_export.low, *obj.karst_export.high)))


def region_of_box(obj: Any) -> tuple[float, ...]:
    from mathutils import Vector

    box = region_box(obj)
    size = box.empty_display_size
    corners = (
        [(x, y, z) for x in (-size, size) for y in (-size, size) for z in (-size, size)]
        if box.type == "EMPTY"
        else box.bound_box
    )
    into = obj.matrix_world.inverted_safe() @ box.matrix_world
    xs, ys, _ = zip(*(into @ Vector(corner) for corner in corners), strict=True)
    return tuple(round(each, 3) for each in (min(xs), min(ys), max(xs), max(ys)))
