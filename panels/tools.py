"""The toolbar tools, their keys and their headers."""

import itertools
from pathlib import Path
from typing import Any

import bpy

from ..core.settings.brush import KINDS, PAINT_KINDS, SCATTER_KIND, SURFACE_KINDS, VOLUME_KINDS
from ..operators import tool_choice
from ..operators.brushes import FAMILIES, brush_settings, family_of, tool_settings
from ..scene.materials.palette import active_layer
from ..scene.properties.active import active_object
from ..scene.properties.scatter import active_scatter_rule
from ..scene.runtime.warm_up import warm_up
from . import drawing_tools
from .overlays import draw_figure_at_mouse

_ICONS = Path(__file__).with_name("icons")
_DIGITS = "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "ZERO"
_TIPS = {
    "dig": "Carve into the ground. Hold still to bore a tunnel; Ctrl builds, Shift smooths",
    "build": "Add ground. Ctrl digs, Shift smooths",
    "smooth": "Round off edges and bumps",
    "flatten": "Press the ground onto a plane",
    "roughen": "Carve rocky relief, scallops or lumps into the ground",
    "restore": "Bring back the generated ground",
    "raise": "Lift the land, up to kilometres at a time. Ctrl lowers, Shift softens",
    "lower": "Sink the land. Ctrl raises, Shift softens",
    "soften": "Smooth the land over a wide area",
    "level": "Bring the land to one height. Ctrl-click picks the height",
    "ramp": "Drag an even slope from one point to another",
    "terrace": "Cut slopes into steps",
    "stamp": "Press a height image into the land. Ctrl inverts it",
    "erode": "Let water and weather work on the land",
    "paint": "Paint the chosen layer. Number keys choose it, Ctrl erases",
    "erase": "Take paint off, down to the biomes",
    "scatter": "Plant the chosen rule. Number keys choose it, Ctrl clears, Shift brings back what the rule gives",
    "pick": "Choose the layer that is under the mouse",
}


def _keys(kind: str) -> tuple[Any, ...]:
    def key(operator: str, event: str, modifiers: dict[str, bool] | None = None, **values: Any) -> Any:
        return (
            f"karst.{operator}",
            {"type": event, "value": "PRESS", **(modifiers or {})},
            {"properties": list(values.items())},
        )

    chooser = "choose_scatter" if kind == SCATTER_KIND else "choose_layer"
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


def _draw_scatter_settings(layout: Any, obj: Any, shared: Any) -> None:
    if rule := active_scatter_rule(obj):
        layout.menu("KARST_MT_scatter_rules", text=rule.label, icon="DOWNARROW_HLT", translate=False)
    else:
        layout.menu("KARST_MT_add_scatter", icon="ADD")
    layout.prop(shared, "density_share")
    layout.prop(shared, "all_trees")


def _draw_settings(kind: str, context: Any, layout: Any) -> None:
    if (obj := active_object(context)) is None:
        layout.operator("karst.add_terrain", text="Add Terrain", icon="ADD")
        return
    shared = context.window_manager.karst
    brush = brush_settings(context, kind)
    if kind in ("build", "erase"):
        layout.prop(shared, "build_with_layer" if kind == "build" else "erase_all")
    uses_layer = {"paint": True, "pick": True, "build": shared.build_with_layer, "erase": not shared.erase_all}
    if uses_layer.get(kind) and obj.karst.palette.layers:
        layout.menu("KARST_MT_layers", text=active_layer(obj).name, icon="MATERIAL")
    if kind == "pick":
        return
    if kind == SCATTER_KIND:
        _draw_scatter_settings(layout, obj, shared)
    own = tool_settings(context, kind)
    layout.prop(own, "radius")
    row = layout.row(align=True)
    row.prop(own, "strength")
    row.prop(shared, "pressure", text="", icon="STYLUS_PRESSURE")
    if kind == "level":
        row = layout.row(align=True)
        row.prop(shared, "fixed_height", text="", icon="PINNED" if shared.fixed_height else "UNPINNED")
        row.prop(shared, "height")
    for owner, name in {
        "dig": [(brush, "rock"), (brush, "flat_floor")],
        "build": [(brush, "rock")],
        "roughen": [(brush, "relief"), (brush, "size")],
        "flatten": [(shared, "plane")],
        "terrace": [(brush, "step")],
        "stamp": [(shared, "stamp"), (brush, "angle")],
    }.get(kind, []):
        layout.prop(owner, name)
    layout.popover(f"KARST_PT_{family_of(kind)}_brush", text="Brush")
    row = layout.row(align=True, heading="Mirror")
    row.prop(brush, "mirror_x", toggle=True)
    row.prop(brush, "mirror_y", toggle=True)


def _draw_cursor(kind: str, context: Any, mouse: tuple[int, int]) -> None:
    enabled = hasattr(context.window_manager, "karst")  # Blender keeps a tool's cursor after its add-on has gone
    if enabled and not warm_up.status and context.region_data and context.region.type == "WINDOW":
        from ..operators.cursor import draw_ring

        if kind in KINDS:
            draw_ring(context, kind, mouse)
        draw_figure_at_mouse(context, mouse)


def _with_cursor(tool: Any) -> type:
    kind = tool.bl_idname.removeprefix("karst.")
    tool.draw_cursor = lambda context, _tool, mouse: _draw_cursor(kind, context, mouse)
    return tool


def _tool(kind: str) -> type:
    members: dict[str, Any] = {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": f"karst.{kind}",
        "bl_label": "Pick Layer" if kind == "pick" else kind.title(),
        "bl_description": _TIPS[kind],
        "bl_icon": str(_ICONS / kind),
        "bl_cursor": "EYEDROPPER" if kind == "pick" else "PAINT_CROSS",
        "bl_keymap": _keys(kind),
        "draw_settings": lambda context, layout, _tool: _draw_settings(kind, context, layout),
    }
    return type(f"KARST_TL_{kind}", (bpy.types.WorkSpaceTool,), members)


def _popover(family: str) -> type:
    def draw(panel: Any, context: Any) -> None:
        layout = panel.layout
        brush = getattr(context.window_manager.karst, family)
        layout.use_property_split = True
        layout.use_property_decorate = False
        for name in (
            "tip",
            "falloff",
            "spacing",
            *(("slope_min", "slope_max", "height_min", "height_max") if family == "paint" else ()),
        ):
            layout.prop(brush, name)

    members = {
        "bl_label": "Brush",
        "bl_space_type": "VIEW_3D",
        "bl_region_type": "HEADER",
        "bl_ui_units_x": 12,
        "draw": draw,
    }
    return type(f"KARST_PT_{family}_brush", (bpy.types.Panel,), members)


class KARST_MT_layers(bpy.types.Menu):
    bl_label = "Layer"

    def draw(self, context: Any) -> None:
        for index, layer in enumerate(active_object(context).karst.palette.layers):
            self.layout.operator("karst.choose_layer", text=layer.name, translate=False).index = index


CLASSES = KARST_MT_layers, *tool_choice.CLASSES, *map(_popover, FAMILIES)
_GROUPS = [list(map(_tool, kinds)) for kinds in (VOLUME_KINDS, SURFACE_KINDS, (*PAINT_KINDS, "pick"), (SCATTER_KIND,))]
_GROUPS = [list(map(_with_cursor, group)) for group in (*_GROUPS, *drawing_tools.GROUPS)]


def register_tools() -> None:
    for group in _GROUPS:
        bpy.utils.register_tool(group[0], separator=group is _GROUPS[0], group=True)
        for before, tool in itertools.pairwise(group):
            bpy.utils.register_tool(tool, after={before.bl_idname})  # type: ignore[attr-defined]


def unregister_tools() -> None:
    for group in reversed(_GROUPS):
        for tool in reversed(group):
            bpy.utils.unregister_tool(tool)
