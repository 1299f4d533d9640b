"""The landscape: presets, shaping, and a heightmap."""

from typing import Any

import bpy

from ..core.settings.presets import NOISE_PRESETS
from ..core.settings.shaped_presets import SHAPED_PRESETS
from ..operators.terrain import PRESET_FOLDER
from ..scene.api.saved_presets import prepare_for_saved_preset
from ..scene.properties.active import active_object
from .base import NOISE_CONTROLS, Panel, draw_message, draw_properties, section
from .photo import draw_photo

_SHAPING = (
    ("ridges", "damping", "valleys", "plateau"),
    ("warp", "warp_scale"),
    ("gullies", "gully_scale", "gully_octaves"),
    ("terraces", "terrace_height"),
    ("detail", "detail_scale"),
    "island_radius",
)
_HOLES = {"cave_radius": "Hole Radius", "cave_scale": "Hole Spacing", "cave_depth": "Hole Depth"}


def _draw_volume(layout: Any, volume: Any) -> None:
    draw_message(layout, "These holes wander at random. For passages with floors and mouths, use the Caves panel.")
    column = layout.column(align=True)
    for name, label in _HOLES.items():
        column.prop(volume, name, text=label)
    draw_properties(layout, volume, ("overhang", "overhang_scale"), ("arches", "arch_size"))


class KARST_MT_presets(bpy.types.Menu):
    bl_label = "Presets"
    preset_subdir = PRESET_FOLDER
    preset_operator = "script.execute_preset"

    @staticmethod
    def reset_cb(context: Any, _filepath: str) -> None:
        prepare_for_saved_preset(active_object(context))

    def draw(self, context: Any) -> None:
        for name in (*SHAPED_PRESETS, None, *NOISE_PRESETS):
            if name:
                self.layout.operator("karst.apply_preset", text=name.title()).preset = name
            else:
                self.layout.separator()
        if bpy.utils.preset_paths(PRESET_FOLDER):
            self.layout.separator()
            self.draw_preset(context)


class KARST_MT_images(bpy.types.Menu):
    """Use an image in this file as the heightmap"""

    bl_label = "Image"

    def draw(self, _context: Any) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        images = [
            image
            for image in bpy.data.images
            if image.type not in ("RENDER_RESULT", "COMPOSITING") and image.name[0] != "."
        ]
        for image in images:
            self.layout.operator("karst.import_heightmap", text=image.name, translate=False).image = image.name
        if not images:
            self.layout.label(text="This file has no images")


class KARST_PT_landscape(Panel):
    bl_label = "Landscape"
    bl_options: set[str] = set()

    def show(self, layout: Any, obj: Any) -> None:
        land = obj.karst.landscape
        row = layout.row(align=True)
        row.menu("KARST_MT_presets", text=KARST_MT_presets.bl_label)
        row.operator("karst.save_preset", text="", icon="ADD")
        row.operator("karst.save_preset", text="", icon="REMOVE").remove_active = True
        draw_properties(layout, land, "seed", ("relief", "base_height"), ("sea_level", "water"))
        if body := section(layout, "Heightmap"):
            row = body.row(align=True)
            row.operator("karst.import_heightmap", text="File", icon="IMPORT")
            row.menu("KARST_MT_images", icon="IMAGE_DATA")
            if obj.karst.elevation:
                row.operator("karst.remove_heightmap", text="", icon="X")
                draw_properties(
                    body,
                    land.placement,
                    ("size_x", "size_y"),
                    ("low", "high"),
                    "erosion",
                    ("edge", "edge_level", "edge_width"),
                )
        if body := section(layout, "Masks and Photo"):
            body.operator("karst.paint_from_image", icon="BRUSH_DATA")
            body.operator("karst.scatter_from_image", icon="OUTLINER_OB_POINTCLOUD")
            row = body.row(align=True)
            row.operator("karst.drape_photo", icon="IMAGE_DATA")
            if obj.karst.photo.image:
                row.operator("karst.remove_photo", text="", icon="X")
            draw_photo(body, obj)
        for title, owner, runs in (
            ("Height Noise", land.height, NOISE_CONTROLS),
            ("Shaping", land.shaping, _SHAPING),
        ):
            if body := section(layout, title):
                draw_properties(body, owner, *runs)
        if body := section(layout, "Noise Holes and Arches"):
            _draw_volume(body, land.volume)
