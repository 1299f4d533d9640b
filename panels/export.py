"""Taking terrain out of Karst."""

from typing import Any

from .base import Panel


class KARST_PT_export(Panel):
    bl_label = "Export"

    def show(self, layout: Any, _obj: Any) -> None:
        layout.operator("karst.bake", icon="EXPORT")
        layout.operator("karst.export_world", text="Save .karst File", icon="FILE")
        layout.operator("karst.convert_to_mesh", icon="MESH_DATA")
