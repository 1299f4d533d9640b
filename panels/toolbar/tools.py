"""The toolbar tools and their keys."""

import itertools
from typing import Any

import bpy

from ...core.settings.brush import BRUSH_KINDS, PAINT_KINDS, SCATTER_BRUSH, SURFACE_KINDS, VOLUME_KINDS
from ...operators import tool_choice
from ...operators.sculpt.brushes import family_of
from ...operators.tool_choice import TOOLS
from ...scene.runtime.warm_up import warm_up
from ..overlays.optional import draw_figure_at_mouse
from . import brush_settings, drawing_tools, hints, stamp_chooser
from .icons import icon_path, remove_icons

_DIGITS = "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "ZERO"


def _keys(kind: str) -> tuple[Any, ...]:
    def key(operator: str, event: str, modifiers: dict[str, bool] | None = None, **values: Any) -> Any:
        return (
            f"karst.{operator}",
            {"type": event, "value": "PRESS", **(modifiers or {})},
            {"properties": list(values.items())},
        )

    chooser = "choose_scatter" if kind == SCATTER_BRUSH else "choose_layer"
    layers = tuple(key(chooser, digit, index=index) for index, digit in enumerate(_DIGITS))
    if kind == "pick":
        return key("pick", "LEFTMOUSE", what="layer"), *layers
    whose: dict[str, Any] = {"family": family_of(kind), "tool": kind}
    ctrl = {"ctrl": True}
    shift = {"shift": True}
    return (
        key("stroke", "LEFTMOUSE", kind=kind),
        key("pick", "LEFTMOUSE", ctrl, what="height")
        if kind == "level"
        else key("stroke", "LEFTMOUSE", ctrl, kind=kind, mode="invert"),
        key("stroke", "LEFTMOUSE", shift, kind=kind, mode="smooth"),
        key("adjust_brush", "F", setting="radius", **whose),
        key("adjust_brush", "F", shift, setting="strength", **whose),
        key("scale_brush", "LEFT_BRACKET", {"repeat": True}, factor=0.9, **whose),
        key("scale_brush", "RIGHT_BRACKET", {"repeat": True}, factor=1 / 0.9, **whose),
        *layers,
    )


def _draw_cursor(name: str, context: Any, mouse: tuple[int, int]) -> None:
    enabled = hasattr(context.window_manager, "karst")  # Blender keeps a tool's cursor after its add-on has gone
    if enabled and not warm_up.status and context.region_data and context.region.type == "WINDOW":
        from ...operators.sculpt.cursor import draw_cursor

        if name in BRUSH_KINDS:
            draw_cursor(context, name, mouse)
        draw_figure_at_mouse(context, mouse)


def _draw_header(name: str, context: Any, layout: Any, tool: Any) -> None:
    if context.region.type == "TOOL_HEADER":  # elsewhere, Blender names the tool itself
        row = layout.row()
        row.ui_units_x = 4 if name in BRUSH_KINDS else 5  # so that the radius of every brush is in the same place
        row.label(text=TOOLS[name].label)
    if name in drawing_tools.NAMES:
        drawing_tools.draw_settings(layout, name, tool)
    else:
        brush_settings.draw_in_header(layout, context, name)


def _tool(name: str) -> type:
    is_drawing = name in drawing_tools.NAMES
    members: dict[str, Any] = {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": f"karst.{name}",
        "bl_label": TOOLS[name].label,
        "bl_description": TOOLS[name].tip,
        "bl_icon": str(icon_path(name)),
        "bl_cursor": "CROSSHAIR" if is_drawing else "EYEDROPPER" if name == "pick" else "PAINT_CROSS",
        "bl_keymap": drawing_tools.keys(name) if is_drawing else _keys(name),
        "draw_settings": lambda context, layout, tool: _draw_header(name, context, layout, tool),
        "draw_cursor": lambda context, _tool, mouse: _draw_cursor(name, context, mouse),
    }
    return type(f"KARST_TL_{name}", (bpy.types.WorkSpaceTool,), members)


CLASSES = *tool_choice.CLASSES, *brush_settings.CLASSES
_BRUSH_GROUPS = VOLUME_KINDS, SURFACE_KINDS, (*PAINT_KINDS, "pick"), (SCATTER_BRUSH,)
_GROUPS = [list(map(_tool, names)) for names in (*_BRUSH_GROUPS, *drawing_tools.GROUPS)]


def register_tools() -> None:
    for group in _GROUPS:
        bpy.utils.register_tool(group[0], separator=group is _GROUPS[0], group=True)
        for before, tool in itertools.pairwise(group):
            bpy.utils.register_tool(tool, after={before.bl_idname})  # type: ignore[attr-defined]
    stamp_chooser.register()
    hints.register()


def unregister_tools() -> None:
    hints.unregister()
    stamp_chooser.unregister()
    remove_icons()
    for group in reversed(_GROUPS):
        for tool in reversed(group):
            bpy.utils.unregister_tool(tool)
