"""The sun and sky, and what else a first render needs."""

from typing import Any

import bpy

from ...operators.widgets.fields import greyed
from ...scene.properties.sky import sky_of
from ..base import Panel, draw_properties, section


class KARST_PT_sky(Panel):
    bl_label = "Sky and Render"

    def show(self, layout: Any, obj: Any) -> None:
        scene = bpy.context.scene
        sky = sky_of(scene)
        layout.operator("karst.camera_to_view_point", icon="VIEW_CAMERA")
        row = layout.row(align=True)
        row.use_property_split = False
        row.prop_enum(bpy.context.space_data.shading, "type", "SOLID", text="Solid")
        row.prop_enum(bpy.context.space_data.shading, "type", "MATERIAL", text="Preview")
        row.operator("render.render", text="Render", icon="RENDER_STILL")
        row = layout.row(align=True)
        is_lit = bool(sky and sky.sun and scene in sky.sun.users_scene)
        greyed(row, is_lit).operator("karst.add_sky", icon="LIGHT_SUN")
        row.operator("karst.remove_sky", text="", icon="X")
        if sky:
            keyed = layout.column()
            keyed.use_property_decorate = True
            draw_properties(keyed, sky, ("time", "direction"), "cloud", ("haze", "haze_base"))
            layout.label(text="The sun shows in Preview and renders")
        if body := section(layout, "Render Quality"):
            draw_properties(body, obj.karst, "render_detail")
            draw_properties(body, obj.karst.scatter, "render_instances")
            row = body.row(align=True)
            row.operator("karst.hold_detail", icon="RENDER_ANIMATION", depress=bool(obj.karst.camera_path))
            greyed(row, not obj.karst.camera_path).operator("karst.release_detail", icon="X", text="")
