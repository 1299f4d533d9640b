"""The keys of the tool in hand, in the status bar."""

from typing import Any, NamedTuple

import bpy

from ...core.settings.brush import BRUSH_KINDS, SCATTER_BRUSH
from ...operators.sculpt.brushes import INVERSES, SMOOTHERS, family_of, uses_layer
from ...operators.tool_choice import TOOLS, KarstShownTool


class Hint(NamedTuple):
    keys: tuple[str, ...]  # icons, or _UP_TO between two
    text: str


_UP_TO = "to"
_DIGITS = "EVENT_ONEKEY", _UP_TO, "EVENT_ZEROKEY"
_WITH_CTRL = {"level": "Pick Height", "stamp": "Invert", SCATTER_BRUSH: "Clear"}
_LINE_HINTS = [
    Hint(("EVENT_RETURN",), "Finish"),
    Hint(("EVENT_BACKSPACE",), "Take a Point Back"),
    Hint(("EVENT_ESC",), "Cancel"),
]
_OTHER_HINTS = {
    "pick": [Hint(_DIGITS, "Layer")],
    "draw_road": _LINE_HINTS,
    "draw_tunnel": _LINE_HINTS,
    "draw_river": _LINE_HINTS,
    "route": [Hint(("MOUSE_LMB",), "Start, Then End"), Hint(("EVENT_ESC",), "Cancel")],
    "add_lake": [Hint(("MOUSE_LMB_DRAG",), "Set the Level"), Hint(("EVENT_ESC",), "Cancel")],
}
_WIDE_KEYS = "EVENT_CTRL", "EVENT_ESC", "EVENT_BACKSPACE"  # Blender leaves too little room for these
# While one of these runs, the status bar has its keys instead.
_MODAL_OWNERS = "KARST_OT", "TRANSFORM_OT", "VIEW3D_OT"


def hints_of(shared: Any, tool: str) -> list[Hint]:
    """Only the keys that do something for this tool. Blender adds the mouse's buttons."""
    if tool not in BRUSH_KINDS:
        return _OTHER_HINTS.get(tool, [])
    hints = []
    if with_ctrl := TOOLS[INVERSES[tool]].label if tool in INVERSES else _WITH_CTRL.get(tool):
        hints.append(Hint(("EVENT_CTRL",), with_ctrl))
    if (smoother := SMOOTHERS.get(family_of(tool), tool)) != tool:
        hints.append(Hint(("EVENT_SHIFT",), TOOLS[smoother].label))
    if tool == SCATTER_BRUSH:
        hints.append(Hint(("EVENT_SHIFT",), "Bring Back"))
    hints.append(Hint(("EVENT_F",), "Radius"))
    hints.append(Hint(("EVENT_SHIFT", "EVENT_F"), "Height" if tool == "stamp" else "Strength"))
    hints.append(Hint(("EVENT_LEFTBRACKET", "EVENT_RIGHTBRACKET"), "Smaller, Larger"))
    if tool == SCATTER_BRUSH:
        hints.append(Hint(_DIGITS, "Rule"))
    elif tool == "build" or uses_layer(shared, tool):
        hints.append(Hint(_DIGITS, "Layer"))
    return hints


def _draw(header: Any, context: Any) -> None:
    manager = context.window_manager
    if not manager.karst_shown_tool.is_over_viewport:
        return
    if any(each.bl_idname.startswith(_MODAL_OWNERS) for each in context.window.modal_operators if each):
        return
    for hint in hints_of(manager.karst, manager.karst_shown_tool.tool):
        row = header.layout.row(align=True)
        for key in hint.keys:
            if key == _UP_TO:
                row.label(text=key)
            else:
                row.label(icon=key)
        if hint.keys[-1] in _WIDE_KEYS:
            row.separator(factor=1.5)
        row.label(text=hint.text)


def _keep_after_status_texts() -> None:
    """`status_text_set(None)` goes back to the draw function that its first call found, which may be without ours."""
    header = bpy.types.STATUSBAR_HT_header
    header.draw = getattr(header, "_draw_orig", header.draw)
    header.prepend(_draw)
    header._draw_orig = header.draw


def register() -> None:
    bpy.types.WindowManager.karst_shown_tool = bpy.props.PointerProperty(type=KarstShownTool)
    _keep_after_status_texts()


def unregister() -> None:
    header = bpy.types.STATUSBAR_HT_header
    header.draw = header._draw_orig
    header.remove(_draw)
    del bpy.types.WindowManager.karst_shown_tool
