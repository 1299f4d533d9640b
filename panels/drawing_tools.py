"""The toolbar tools for roads, tunnels, rivers and lakes."""

from pathlib import Path
from typing import Any

import bpy

from ..operators.drawing import OPTIONS

_ICONS = Path(__file__).with_name("icons")


def _tool(name: str, tip: str, operator: str, mode: str = "") -> type:
    def draw_settings(_context: Any, layout: Any, tool: Any) -> None:
        for option in OPTIONS.get(mode, ()):
            layout.prop(tool.operator_properties(operator), option)

    properties = [("mode", mode)] if operator == "karst.draw_curve" else []
    members = {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": f"karst.{name}",
        "bl_label": name.replace("_", " ").title(),
        "bl_description": tip,
        "bl_icon": str(_ICONS / name),
        "bl_cursor": "CROSSHAIR",
        "bl_keymap": ((operator, {"type": "LEFTMOUSE", "value": "PRESS"}, {"properties": properties}),),
        "draw_settings": draw_settings,
    }
    return type(f"KARST_TL_{name}", (bpy.types.WorkSpaceTool,), members)


GROUPS = [
    [
        _tool("draw_road", "Click or drag along the ground. Enter finishes", "karst.draw_curve", "road"),
        _tool("route", "Click two places, and Karst finds a road between them", "karst.route", "road"),
        _tool("draw_tunnel", "Click on one hillside, then on another. Enter finishes", "karst.draw_curve", "tunnel"),
    ],
    [
        _tool("add_lake", "Click a hollow to fill it. Drag up or down to set the level", "karst.add_lake"),
        _tool("draw_river", "Click or drag along the ground. Enter finishes", "karst.draw_curve", "river"),
        _tool("remove_water", "Click a lake, or a river that Karst has found", "karst.remove_water"),
    ],
]
