"""What a terrain object stores: `Object.karst`."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.base.errors import KarstError
from ...core.settings.declaration import Settings, setting
from ...core.settings.erosion import ErosionOptions
from ...core.settings.landscape import Landscape
from ...core.settings.resolution import Resolution
from ...core.settings.scatter import ScatterSettings
from ...core.settings.streaming import GpuSettings, LodSettings, StreamingSettings
from ..common.change_tracking import on_setting
from . import landforms
from .cave_places import KarstCavePlace
from .collider import on_collision
from .generate import group_of, with_settings
from .palette import KarstLayer, KarstPalette, on_look
from .photo import KarstPhoto
from .scatter import KarstScatterRule
from .shapes import KarstShape

CLASSES: list[type] = [KarstLayer, KarstPalette, KarstPhoto, KarstShape, KarstScatterRule, KarstCavePlace]
CLASSES += landforms.CLASSES


@dataclass(frozen=True)
class Presentation(Settings):
    viewer: str = setting(
        "viewport", "Viewer", "What the detail gathers around", choices=("viewport", "camera", "object")
    )
    smooth_shading: bool = setting(True, "Smooth Shading", "Shade by the field's normals instead of by faces")
    # "never" keeps the look of a file that lacks this setting. `new_terrain` chooses another value.
    sharp_crests: str = setting(
        "never",
        "Sharp Crests",
        "When far meshes get vertices on their ridges, so that skylines have no saw teeth",
        choices=("never", "renders", "always"),
    )
    lod_tint: bool = setting(False, "LOD Tint", "Colour chunks by their level of detail")
    paused: bool = setting(False, "Pause", "Stop following the viewer. Edits and settings still show")
    fade_time: float = setting(0.35, "Fade Time", "How long chunks take to dither in and out", 0, 5, "s")
    edge_fade: float = setting(0.12, "Edge Fade", "Share of the view distance over which the ground dissolves", 0, 1)
    collision_lod: int = setting(1, "Up to LOD", "The coarsest chunks that rigid bodies collide with", 0, 11)
    render_detail: float = setting(
        4.0, "Render Detail", "What View Detail is to the viewport, for final renders", 0.5, 12
    )


class KarstHolder(bpy.types.PropertyGroup):
    mesh: PointerProperty(type=bpy.types.Mesh)


class KarstPathPlace(bpy.types.PropertyGroup):
    position: FloatVectorProperty(options={"HIDDEN"})


_LandscapeGroup = group_of(
    "KarstLandscape", Landscape(), on_setting, CLASSES, landforms=landforms.KarstLandform, places=KarstCavePlace
)
_ErosionGroup = group_of("KarstErosion", ErosionOptions(), None, CLASSES)

_ScatterGroup = group_of("KarstScatter", ScatterSettings(), on_setting, CLASSES)


@with_settings(on_setting, CLASSES, Resolution(), LodSettings(), StreamingSettings(), GpuSettings(), Presentation())
class KarstSettings(bpy.types.PropertyGroup):
    # 0 on an object that is not a terrain.
    version: IntProperty(options={"HIDDEN"})
    # Names this terrain's materials and node groups.
    key: StringProperty(options={"HIDDEN"})
    holders: CollectionProperty(type=KarstHolder, options={"HIDDEN"})
    elevation: PointerProperty(type=bpy.types.Mesh, options={"HIDDEN"}, update=on_setting)
    landscape: PointerProperty(type=_LandscapeGroup, name="Landscape")
    preset: StringProperty(options={"HIDDEN"})  # the name of the one that was chosen last
    level_size: FloatVectorProperty(size=2, min=0.01, options={"HIDDEN"})  # see `level`
    stamps: CollectionProperty(type=KarstHolder, options={"HIDDEN"})
    active_landform: IntProperty(
        name="Landform",
        description="The landform whose settings are shown",
        get=lambda settings: max(landforms.active_index(settings.id_data), 0),
        set=lambda settings, index: landforms.choose_landform(settings.id_data, index),
    )
    chosen_landform: IntProperty(options={"HIDDEN"}, min=0)
    active_rule: IntProperty(name="Rule", description="The biome rule whose settings are shown", min=0)
    # What the viewport shows in place of the layers: see `shown_masks`.
    shown_mask: StringProperty(options={"HIDDEN"})
    show_section: BoolProperty(options={"HIDDEN"})  # it also takes an object: see `section_plane`
    show_caves: BoolProperty(
        name="Show Network", description="Draw the passages and mouths through the rock, from blue below to red above"
    )
    palette: PointerProperty(type=KarstPalette, name="Palette")
    photo: PointerProperty(type=KarstPhoto, name="Aerial Photo")
    shapes: CollectionProperty(type=KarstShape, name="Shapes")
    active_shape: IntProperty(name="Shape", description="The shape whose settings are shown", min=0)
    scatter_rules: CollectionProperty(type=KarstScatterRule, name="Scatter Rules")
    active_scatter_rule: IntProperty(name="Rule", description="The scatter rule that is shown and painted", min=0)
    scatter: PointerProperty(type=_ScatterGroup, name="Scatter")
    erosion: PointerProperty(type=_ErosionGroup, name="Erosion")
    erosion_size: FloatProperty(
        name="Square Width",
        description="Width of the square to erode",
        default=1000,
        min=1,
        max=1e6,
        step=1000,
        unit="LENGTH",
    )
    viewer_object: PointerProperty(
        type=bpy.types.Object, name="Object", description="The object that detail gathers around"
    )
    # Where the camera goes, if renders hold their detail along its path.
    camera_path: CollectionProperty(type=KarstPathPlace, options={"HIDDEN"})
    collision: BoolProperty(
        name="Collision",
        description="Let rigid bodies land on the ground near the viewer",
        update=on_collision,
    )
    show_statistics: BoolProperty(name="In Viewport", description="Show the statistics over the 3-D viewport")
    collider: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    material: PointerProperty(
        type=bpy.types.Material,
        name="Custom Material",
        description="Use this material in place of the palette's",
        update=on_look,
    )


CLASSES += [KarstHolder, KarstPathPlace, KarstSettings]


def check_registered() -> None:
    if not hasattr(bpy.types.Object, "karst"):
        raise KarstError("Karst is not registered; call karst.register(), or enable the add-on.")


def is_terrain(obj: Any) -> bool:
    return obj is not None and obj.type == "EMPTY" and obj.karst.version > 0


def all_terrains() -> list[Any]:
    """Those of every scene, and those that are in none."""
    return [obj for obj in bpy.data.objects if is_terrain(obj)]


def terrain_with(session_uid: int) -> Any:
    obj = next((obj for obj in bpy.data.objects if obj.session_uid == session_uid), None)
    if not is_terrain(obj):
        raise KarstError(
            "This terrain has been deleted, or its file closed; ask karst.terrains() for those that exist."
        )
    return obj


def terrain_objects(scene: Any) -> list[Any]:
    return [obj for obj in scene.objects if is_terrain(obj)]
