"""The Sculpt and Paint panel, and the buttons that take a tool in hand."""

from collections.abc import Iterable
from typing import Any

import bpy

from ...core.settings.brush import PAINT_KINDS, SCATTER_BRUSH
from ...operators.tool_choice import TOOLS, tool_in_hand
from ..base import Panel
from ..toolbar.brush_settings import draw_in_sidebar
from ..toolbar.icons import button_icon

# Each row of two is a pair that belongs together.
_FAMILIES = {
    "Rock: Caves, Overhangs": ("dig", "build", "smooth", "roughen", "flatten", "restore"),
    "Land Height: Wide Areas": ("lower", "raise", "soften", "erode", "level", "ramp", "terrace", "stamp"),
    "Paint and Plant": (*PAINT_KINDS, "pick", SCATTER_BRUSH),
}


def draw_tool_buttons(layout: Any, *names: str, columns: int = 2) -> None:
    """A button for each of these tools, of which the one in hand is pressed."""
    in_hand = tool_in_hand(bpy.context)
    grid = layout.grid_flow(row_major=True, columns=columns, even_columns=True, align=True)
    for name in names:
        look = {"text": TOOLS[name].label, "icon_value": button_icon(name), "depress": name == in_hand}
        grid.operator("karst.use_tool", **look).tool = name


def draw_summary(layout: Any, names: Iterable[str], otherwise: str) -> None:
    """A line on the tool in hand, if it is one of these. There is always a line, so that nothing moves."""
    in_hand = tool_in_hand(bpy.context)
    layout.label(text=TOOLS[in_hand].summary if in_hand and in_hand in names else otherwise)


class KARST_PT_sculpt(Panel):
    bl_label = "Sculpt and Paint"

    def show(self, layout: Any, obj: Any) -> None:
        column = layout.column(align=True)
        for heading, names in _FAMILIES.items():
            column.label(text=heading)
            draw_tool_buttons(column, *names)
        in_hand = tool_in_hand(bpy.context)
        brushes = [name for names in _FAMILIES.values() for name in names]
        draw_summary(column, brushes, "Choose one, then drag")
        if in_hand and in_hand in brushes:
            draw_in_sidebar(column, bpy.context, in_hand)
