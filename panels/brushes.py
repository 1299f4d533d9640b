"""The Sculpt and Paint panel, and the buttons that take a tool in hand."""

from pathlib import Path
from typing import Any

import bpy
from bl_ui.space_toolsystem_common import ToolSelectPanelHelper

from ..operators.tool_choice import TOOLS, tool_in_hand
from .base import Panel

_ICONS = Path(__file__).with_name("icons")


def draw_tool_buttons(layout: Any, *names: str, columns: int = 2) -> None:
    """A button for each of these tools, of which the one in hand is pressed."""
    in_hand = tool_in_hand(bpy.context)
    grid = layout.grid_flow(row_major=True, columns=columns, even_columns=True, align=True)
    for name in names:
        icon = ToolSelectPanelHelper._icon_value_from_icon_handle(str(_ICONS / name))
        grid.operator("karst.use_tool", text=TOOLS[name].label, icon_value=icon, depress=name == in_hand).tool = name


class KARST_PT_sculpt(Panel):
    bl_label = "Sculpt and Paint"

    def show(self, layout: Any, obj: Any) -> None:
        pass
