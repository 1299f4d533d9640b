"""The sun and sky, and what else a first render needs."""

from typing import Any

import bpy

from ..scene.properties.sky import sky_of
from .base import Panel, draw_properties


class KARST_PT_sky(Panel):
    bl_label = "Sky and Render"
    bl_options: set[str] = set()

    def show(self, layout: Any, obj: Any) -> None:
        scene = bpy.context.scene
        sky = sky_of(scene)
        if sky is None or not (sky.sun and scene in sky.sun.users_scene):
            layout.operator("karst.add_sky", icon="LIGHT_SUN")
        if sky:
            keyed = layout.column()
            keyed.use_property_decorate = True
            draw_properties(keyed, sky, ("time", "direction"), "cloud", ("haze", "haze_base"))
            layout.operator("karst.remove_sky", icon="X")
        layout.operator("karst.camera_to_view_point", icon="VIEW_CAMERA")
        draw_properties(layout, obj.karst, "render_detail")
        row = layout.row(align=True)
        row.operator("karst.hold_detail", icon="RENDER_ANIMATION", depress=bool(obj.karst.camera_path))
        if obj.karst.camera_path:
            row.operator("karst.release_detail", icon="X", text="")
