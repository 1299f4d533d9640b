"""The Overlays panel."""

from typing import Any

import bpy

from ..base import Panel


class KARST_PT_overlays(Panel):
    bl_label = "Overlays"
    bl_parent_id = "KARST_PT_terrain"

    def show(self, layout: Any, obj: Any) -> None:
        settings = obj.karst_overlays
        viewport_overlay = bpy.context.space_data.overlay
        layout.use_property_split = False
        layout.prop(viewport_overlay, "show_overlays", icon="OVERLAY")
        column = layout.column()
        column.active = viewport_overlay.show_overlays
        column.prop(settings, "map")
        column.prop(settings, "bounds")
        for toggle, value in ("contours", "contour_interval"), ("walkable_slope", "max_slope"):
            column.prop(settings, toggle)
            row = column.row()
            row.active = getattr(settings, toggle)
            row.separator(factor=2)
            row.prop(settings, value)
        column.prop(settings, "figure")
