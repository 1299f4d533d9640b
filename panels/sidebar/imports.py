"""What comes from files: a heightmap, and the masks and the photo that lie over it."""

from typing import Any

import bpy

from ...operators.widgets.fields import draw_message, greyed
from ...scene.materials.photo_blocks import has_photo
from ..base import Panel, draw_properties, section
from ..layers import layer_icon
from ..open_panels import note_open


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


class KARST_PT_heightmap(Panel):
    bl_label = "Heightmap"
    bl_parent_id = "KARST_PT_landscape"

    def show(self, layout: Any, obj: Any) -> None:
        note_open("heightmap")
        row = layout.row(align=True)
        row.operator("karst.import_heightmap", text="File", icon="IMPORT")
        row.menu("KARST_MT_images", icon="IMAGE_DATA")
        greyed(row, not obj.karst.elevation).operator("karst.remove_heightmap", text="", icon="X")
        if obj.karst.elevation:
            runs = ("size_x", "size_y"), ("low", "high"), "erosion", ("edge", "edge_level", "edge_width")
            draw_properties(layout, obj.karst.landscape.placement, *runs)


class KARST_PT_masks(Panel):
    bl_label = "Masks and Photo"
    bl_parent_id = "KARST_PT_materials"

    def show(self, layout: Any, obj: Any) -> None:
        note_open("photo")
        photo = obj.karst.photo
        layout.operator("karst.paint_from_image", icon="BRUSH_DATA")
        layout.operator("karst.scatter_from_image", icon="OUTLINER_OB_POINTCLOUD")
        row = layout.row(align=True)
        row.operator("karst.drape_photo", icon="IMAGE_DATA")
        greyed(row, not photo.image).operator("karst.remove_photo", text="", icon="X")
        if photo.image is None:
            return
        draw_properties(layout, photo, "image", ("strength", "brightness"), ("steepest", "edge_fade"), "center", "size")
        if body := section(layout, "Tinted Layers"):
            grid = body.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
            grid.use_property_split = False
            for layer in obj.karst.palette.layers:
                grid.prop(photo, "layers", index=layer.number, text=layer.name, translate=False, **layer_icon(layer))
        if not has_photo(obj):
            draw_message(layout, f"Cannot read {photo.image.name}; its file may be missing.", "ERROR")
