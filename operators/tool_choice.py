"""What each tool is called and what it does, and taking one in hand."""

from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..core.base.errors import KarstError
from .common.base import Operator, is_in_object_mode


class Tool(NamedTuple):
    label: str
    tip: str
    summary: str  # one line of a narrow sidebar, which says how it is used, or how it differs from others


TOOLS = {
    "dig": Tool(
        "Dig",
        "Carve into the rock from any side, for caves and tunnels. Hold still to bore on.\n"
        "Lower only sinks the land, but over a far wider area",
        "Cuts caves; Lower only sinks land",
    ),
    "build": Tool(
        "Build",
        "Add rock on any side, for arches and overhangs.\nRaise only lifts the land, but over a far wider area",
        "Can overhang; Raise only lifts land",
    ),
    "smooth": Tool(
        "Smooth",
        "Round off edges and bumps on any surface, walls and cave roofs too.\n"
        "Soften only evens out the land's height, but over a far wider area",
        "For walls and caves; Soften is for hills",
    ),
    "flatten": Tool(
        "Flatten",
        "Press the rock onto a plane at any tilt, for a wall or a cave's floor.\n"
        "Level only makes horizontal land, but over a far wider area",
        "At any tilt; Level is only horizontal",
    ),
    "roughen": Tool("Roughen", "Carve rocky relief, scallops or lumps into any surface", "Carves relief into rock"),
    "restore": Tool(
        "Restore",
        "Take sculpting back, to the generated ground. Paint stays.\nErase takes paint off instead",
        "Undoes sculpting; Erase undoes paint",
    ),
    "raise": Tool(
        "Raise",
        "Lift the land into hills, up to kilometres wide.\nBuild adds rock on any side instead, and can overhang",
        "Lifts wide land; Build can overhang",
    ),
    "lower": Tool(
        "Lower",
        "Sink the land into hollows, up to kilometres wide.\nDig carves from any side instead, and makes caves",
        "Sinks wide land; Dig cuts caves",
    ),
    "soften": Tool(
        "Soften",
        "Even out the land's height over a wide area.\nSmooth works close up instead, on walls and in caves too",
        "For wide hills; Smooth is for walls",
    ),
    "level": Tool(
        "Level",
        "Bring the land to one height, for a pad or a plateau. Ctrl-click picks the height.\n"
        "Flatten works close up instead, at any tilt and in caves too",
        "One height for land; Flatten can tilt",
    ),
    "ramp": Tool("Ramp", "Drag from one place to another, to lay an even slope between them", "Drag out an even slope"),
    "terrace": Tool("Terrace", "Cut the land's slopes into steps", "Cuts slopes into steps"),
    "stamp": Tool(
        "Stamp",
        "Click to add a mountain, a crater, rocks, or a height image of your own",
        "Click the ground to add this shape",
    ),
    "erode": Tool("Erode", "Let water and weather cut gullies into the land", "Cuts gullies into slopes"),
    "paint": Tool("Paint", "Paint the chosen layer. The number keys choose it", "Lays down the chosen layer"),
    "erase": Tool(
        "Erase",
        "Take paint off, down to the biomes. The ground keeps its shape.\nRestore takes sculpting back instead",
        "Undoes paint; Restore, sculpting",
    ),
    "pick": Tool("Pick Layer", "Click the ground to choose the layer that is there", "Click to choose a layer"),
    "scatter": Tool(
        "Scatter",
        "Plant the chosen rule. The number keys choose it, Ctrl clears, and Shift brings back what the rule gives",
        "Plants the chosen rule",
    ),
    "draw_road": Tool(
        "Draw Road", "Click or drag along the ground to lay a road. Enter finishes", "Click along it, then Enter"
    ),
    "route": Tool("Route", "Click two places, and Karst finds a road between them", "Click its two ends"),
    "draw_tunnel": Tool(
        "Draw Tunnel",
        "Click on one hillside, then on the other. The tunnel runs straight between them",
        "Click both sides of a hill, then Enter",
    ),
    "add_lake": Tool(
        "Add Lake", "Click a hollow to fill it. Drag up or down to set the level", "Click a hollow. Drag for the level"
    ),
    "draw_river": Tool(
        "Draw River", "Click or drag along the ground to cut a river. Enter finishes", "Click along it, then Enter"
    ),
    "remove_water": Tool(
        "Remove Water", "Click a lake, or a river that Karst has found", "Click a lake or a natural river"
    ),
}


def tool_in_hand(context: Any) -> str | None:
    """Its name in TOOLS, or None if it is not one of Karst's."""
    if context.workspace is None or context.mode != "OBJECT":
        return None
    tool = context.workspace.tools.from_space_view3d_mode("OBJECT")
    owner, _, name = (tool.idname if tool else "").partition(".")
    return name if owner == "karst" else None


class KARST_OT_use_tool(Operator):
    """Take one of Karst's tools in hand"""

    bl_idname = "karst.use_tool"
    bl_label = "Use Tool"
    bl_options = {"INTERNAL"}
    tool: EnumProperty(
        name="Tool", description="Which one", items=[(name, tool.label, tool.tip) for name, tool in TOOLS.items()]
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_in_object_mode(cls, context)

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return TOOLS[properties.tool].tip

    def run(self, context: Any) -> None:
        if context.area is None or context.area.type != "VIEW_3D":
            raise KarstError("A tool is chosen in a 3-D viewport, and this is not one.")
        bpy.ops.wm.tool_set_by_id(name=f"karst.{self.tool}")
        context.space_data.show_region_tool_header = True  # its settings are there
        context.area.tag_redraw()


def _tool_and_mouse(context: Any) -> tuple[str, bool]:
    area, region = context.area, context.region
    tool = tool_in_hand(context) or ""
    return tool, bool(tool and area and region and area.type == "VIEW_3D" and region.type == "WINDOW")


def _redraw(_shown: Any, _context: Any) -> None:
    """Blender redraws every editor after an update. Nothing else reaches the status bar and leaves its text alone."""


class KarstShownTool(bpy.types.PropertyGroup):
    """What the status bar and the sidebar's buttons were last drawn for."""

    tool: StringProperty(update=_redraw)
    is_over_viewport: BoolProperty()


class KARST_OT_follow_mouse(bpy.types.Operator):
    """Show the tool's keys in the status bar while the mouse is over the viewport"""

    bl_idname = "karst.follow_mouse"
    bl_label = "Show Karst's Keys"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        """Every move of the mouse asks, so it runs only when there is something new to show."""
        shown = context.window_manager.karst_shown_tool
        return _tool_and_mouse(context) != (shown.tool, shown.is_over_viewport)

    def invoke(self, context: Any, _event: Any) -> set[str]:
        shown = context.window_manager.karst_shown_tool
        shown.tool, shown.is_over_viewport = _tool_and_mouse(context)
        return {"PASS_THROUGH"}


CLASSES = KarstShownTool, KARST_OT_use_tool, KARST_OT_follow_mouse
