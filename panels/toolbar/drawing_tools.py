"""The keys and settings of the tools for roads, tunnels, rivers and lakes."""

from typing import Any

from ...operators.drawing import OPTIONS

GROUPS = ROAD_TOOLS, WATER_TOOLS = ("draw_road", "route", "draw_tunnel"), ("add_lake", "draw_river", "remove_water")
# The operator that a click starts, and what it draws.
_ACTIONS = {
    "draw_road": ("karst.draw_curve", "road"),
    "route": ("karst.route", "road"),
    "draw_tunnel": ("karst.draw_curve", "tunnel"),
    "add_lake": ("karst.add_lake", ""),
    "draw_river": ("karst.draw_curve", "river"),
    "remove_water": ("karst.remove_water", ""),
}
NAMES = tuple(_ACTIONS)


def keys(name: str) -> tuple[Any, ...]:
    operator, mode = _ACTIONS[name]
    properties = [("mode", mode)] if operator == "karst.draw_curve" else []
    return ((operator, {"type": "LEFTMOUSE", "value": "PRESS"}, {"properties": properties}),)


def draw_settings(layout: Any, name: str, tool: Any) -> None:
    operator, mode = _ACTIONS[name]
    for option in OPTIONS.get(mode, ()):
        layout.prop(tool.operator_properties(operator), option)
