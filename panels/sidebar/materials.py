"""The palette: its layers, and how they blend."""

from typing import Any

from ...operators.widgets.fields import draw_message, greyed, setter
from ...operators.widgets.pictures import draw_picture_button
from ...scene.materials.palette import active_layer, missing_images
from ...shaders.dither import can_fade
from ...shaders.packing import GREY_MAPS, MAPS
from ..base import Panel, draw_properties, section
from ..layers import layer_picture, with_key


def _draw_palette(layout: Any, palette: Any) -> None:
    """Its buttons come first, since it grows."""
    buttons = layout.row(align=True)
    buttons.operator("karst.add_layer", text="New", icon="ADD")
    buttons.operator("karst.add_layer_from_folder", text="Textures", icon="FILE_FOLDER")
    buttons.operator("karst.remove_layer", text="", icon="REMOVE")
    for direction, icon in ("UP", "TRIA_LEFT"), ("DOWN", "TRIA_RIGHT"):
        buttons.operator("karst.move_layer", text="", icon=icon).direction = direction
    grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
    for index, layer in enumerate(palette.layers):
        button = setter(palette, "active", index, f"Edit {layer.name}, and paint with it")
        draw_picture_button(grid, layer_picture(layer), 2.6, with_key(index, layer.name), button)


def _draw_images(layout: Any, layer: Any) -> None:
    for name in MAPS:
        layout.template_ID(layer, f"{name}_map", open="image.open", text=f"{name.title()} Map")
        if name in GREY_MAPS:
            row = greyed(layout, not getattr(layer, f"{name}_map")).row(align=True)
            row.prop(layer, f"{name}_channel", text=" ")
            row.prop(layer, f"{name}_invert", text="", icon="IMAGE_ALPHA")
    layout.prop(layer, "normal_format")
    layout.operator("karst.reload_layer", icon="FILE_REFRESH")


class KARST_PT_materials(Panel):
    bl_label = "Materials"

    def show(self, layout: Any, obj: Any) -> None:
        palette = obj.karst.palette
        _draw_palette(layout, palette)
        if not palette.layers:
            return
        layer = active_layer(obj)
        draw_properties(layout, layer, "name", "source", "tint", "scale", "roughness")
        if body := section(layout, "More of This Layer"):
            runs = (
                "colour",
                ("normal_strength", "occlusion_strength", "height_strength"),
                "parallax_depth",
                ("variation", "mottle"),
                ("two_scales", "facets"),
            )
            draw_properties(body, layer, *runs)
            draw_properties(greyed(body, not layer.facets), layer, "facet_strength")
        if layer.source == "images" and (body := section(layout, "Images of This Layer", is_open=True)):
            _draw_images(body, layer)
        if missing := [name for each in palette.layers for name in missing_images(each)]:
            draw_message(layout, f"Cannot find {', '.join(missing)}.", "ERROR")


class KARST_PT_blending(Panel):
    bl_label = "Blending of All Layers"
    bl_parent_id = "KARST_PT_materials"

    def show(self, layout: Any, obj: Any) -> None:
        runs = (
            ("blend_sharpness", "height_blend"),
            "variation_scale",
            "far_maps",
            ("triplanar", "triplanar_sharpness"),
            ("parallax", "parallax_min_steps", "parallax_max_steps", "parallax_distance"),
        )
        draw_properties(layout, obj.karst.palette, *runs)


class KARST_PT_custom_material(Panel):
    bl_label = "Custom Material"
    bl_parent_id = "KARST_PT_materials"

    def show(self, layout: Any, obj: Any) -> None:
        layout.template_ID(obj.karst, "material", new="karst.new_material")
        if obj.karst.material and not can_fade(obj.karst.material):
            draw_message(layout, "Chunks switch at once, since it has no Karst Dither Clip group.")
