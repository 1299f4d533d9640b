"""Taking terrain out of Karst."""

from typing import Any

from ..export.settings import region_box
from ..operators.bake import draw_bake_settings
from .base import Panel


class KARST_PT_export(Panel):
    bl_label = "Export"

    def show(self, layout: Any, obj: Any) -> None:
        draw_bake_settings(layout, obj)
        if region_box(obj) is None:
            layout.operator("karst.add_region_box", icon="CUBE")
        layout.operator("karst.bake", icon="EXPORT")
        layout.separator()
        layout.operator("karst.export_world", text="Save .karst File", icon="FILE")
        layout.operator("karst.convert_to_mesh", icon="MESH_DATA")
