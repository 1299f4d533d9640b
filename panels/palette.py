"""The palette: its list of layers, and how they blend."""

from typing import Any

import bpy

from ..scene.materials.palette import active_layer, missing_images
from ..shaders.dither import can_fade
from ..shaders.packing import GREY_MAPS, MAPS
from .base import Panel, draw_message, draw_properties, section


class KARST_UL_layers(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, layer: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        preview = layer.packed_colour and layer.packed_colour.preview
        icon = {"icon_value": preview.icon_id} if preview else {"icon": "MATERIAL"}
        row = layout.split(factor=0.65)
        row.prop(layer, "name", text="", emboss=False, **icon)
        row = row.row()
        row.prop(layer, "colour", text="")
        row.label(text=str(layer.number))


class KARST_PT_palette(Panel):
    bl_label = "Palette"

    def show(self, layout: Any, obj: Any) -> None:
        palette = obj.karst.palette
        row = layout.row()
        row.template_list("KARST_UL_layers", "", palette, "layers", palette, "active", rows=6)
        buttons = row.column(align=True)
        for operator, icon in (
            ("add_layer", "ADD"),
            ("add_layer_from_folder", "FILE_FOLDER"),
            ("remove_layer", "REMOVE"),
        ):
            buttons.operator(f"karst.{operator}", text="", icon=icon)
        buttons.separator()
        for direction in "UP", "DOWN":
            buttons.operator("karst.move_layer", text="", icon=f"TRIA_{direction}").direction = direction
        if missing := [name for each in palette.layers for name in missing_images(each)]:
            draw_message(layout, f"Cannot find {', '.join(missing)}.", "ERROR")
        if not palette.layers:
            return
        layer = active_layer(obj)
        draw_properties(layout, layer, "source", "tint", "scale", "roughness")
        if layer.source == "images":
            for name in MAPS:
                layout.template_ID(layer, f"{name}_map", open="image.open", text=name.title())
                if name in GREY_MAPS and getattr(layer, f"{name}_map"):
                    row = layout.row(align=True)
                    row.prop(layer, f"{name}_channel", text="Channel")
                    row.prop(layer, f"{name}_invert", text="Invert", toggle=True)
            layout.prop(layer, "normal_format")
            layout.operator("karst.reload_layer", icon="FILE_REFRESH")
        if body := section(layout, "Strengths"):
            draw_properties(
                body,
                layer,
                ("normal_strength", "occlusion_strength", "height_strength"),
                "parallax_depth",
                ("variation", "mottle"),
                "two_scales",
                "facets",
                *["facet_strength"] * layer.facets,
            )
        if body := section(layout, "Blending"):
            draw_properties(
                body,
                palette,
                ("blend_sharpness", "height_blend"),
                ("variation_scale", "wet_band", "surf"),
                "far_maps",
                ("triplanar", "triplanar_sharpness"),
            )
            draw_properties(
                body, palette, ("parallax", "parallax_min_steps", "parallax_max_steps", "parallax_distance")
            )
        if body := section(layout, "Custom Material"):
            body.template_ID(obj.karst, "material", new="karst.new_material")
            if obj.karst.material and not can_fade(obj.karst.material):
                draw_message(body, "Chunks switch at once, since it has no Karst Dither Clip group.")
