"""The settings of the brush in hand: in the header, in its popover and in the sidebar.

What every brush has comes first, so that it stays where it is when another is chosen.
"""

from typing import Any

import bpy

from ...core.settings.brush import SCATTER_BRUSH
from ...operators.sculpt.brushes import (
    BUILDING_KINDS,
    FAMILIES,
    PLACED_KINDS,
    brush_settings,
    family_of,
    tool_settings,
    uses_layer,
)
from ...operators.tool_choice import tool_in_hand
from ...scene.materials.palette import active_layer
from ...scene.properties.active import active_object
from ...scene.properties.generate import is_off
from ...scene.properties.scatter import active_scatter_rule
from ..base import draw_properties
from ..layers import draw_active_layer_menu, layer_icon, with_key
from .stamp_chooser import draw_stamp_chooser

_IN_HEADER = {"bl_space_type": "VIEW_3D", "bl_region_type": "HEADER"}


def _draw_size(layout: Any, context: Any, kind: str) -> None:
    shared, own = context.window_manager.karst, tool_settings(context, kind)
    layout.prop(own, "radius")
    if kind == "stamp":
        layout.prop(shared, "stamp_height")
    else:
        row = layout.row(align=True)
        row.prop(own, "strength")
        row.prop(shared, "pressure", text="", icon="STYLUS_PRESSURE")


def _draw_scatter_options(layout: Any, obj: Any, shared: Any, is_header: bool) -> None:
    if (rule := active_scatter_rule(obj)) is None:
        layout.operator("wm.call_menu", text="Add Rule", icon="ADD").name = "KARST_MT_add_scatter"
    elif is_header:
        layout.popover("KARST_PT_scatter_rules_menu", text=rule.label, translate=False)
    else:
        layout.menu("KARST_MT_scatter_rules", text=rule.label, translate=False)
    layout.prop(shared, "density_share")
    layout.prop(shared, "all_trees")
    if rule and not is_off(rule, "slope_max"):  # paint obeys this limit, and would seem to do nothing
        layout.prop(rule, "slope_max")


def _draw_stamp_options(layout: Any, context: Any, is_header: bool) -> None:
    shared = context.window_manager.karst
    beside = draw_stamp_chooser(layout, context, is_header)
    beside.prop(shared, "random_turn")
    row = beside.row()
    row.active = not shared.random_turn
    row.prop(shared.surface, "angle")
    if shared.stamp_shape == "image":
        layout.prop(shared, "stamp", text="")


def _draw_options(layout: Any, context: Any, kind: str, is_header: bool) -> None:
    """What this brush has and others lack."""
    shared, brush, obj = context.window_manager.karst, brush_settings(context, kind), active_object(context)
    if kind in BUILDING_KINDS:
        layout.prop(shared, "build_up")
    elif kind == "dig":
        layout.prop(brush, "rock")
        layout.prop(brush, "flat_floor")
    elif kind == "build":
        layout.prop(brush, "rock")
        layout.prop(shared, "build_with_layer")
    elif kind == "roughen":
        layout.row().prop(brush, "relief", text="")
        row = layout.row()
        row.ui_units_x = 8 if is_header else 0
        draw_properties(row, brush, "size")
    elif kind == "flatten":
        layout.row().prop(shared, "plane", expand=True)
    elif kind == "level":
        layout.prop(shared, "fixed_height")
        if shared.fixed_height:
            layout.prop(shared, "height")
    elif kind == "terrace":
        layout.prop(brush, "step")
    elif kind == "stamp":
        _draw_stamp_options(layout, context, is_header)
    elif kind == "erase":
        layout.prop(shared, "erase_all")
    elif kind == SCATTER_BRUSH:
        _draw_scatter_options(layout, obj, shared, is_header)
    if uses_layer(shared, kind):
        _draw_layer(layout, obj, is_header)


def _draw_layer(layout: Any, obj: Any, is_header: bool) -> None:
    if not obj.karst.palette.layers:
        return
    if is_header:
        layer = active_layer(obj)
        text = with_key(list(obj.karst.palette.layers).index(layer), layer.name)
        layout.popover("KARST_PT_layers_menu", text=f" {text}", translate=False, **layer_icon(layer))
    else:
        draw_active_layer_menu(layout, obj)


def _draw_steady(layout: Any, context: Any, kind: str) -> None:
    row = layout.row()
    row.active = kind not in PLACED_KINDS
    row.prop(context.window_manager.karst, "steady", toggle=True)


def draw_in_header(layout: Any, context: Any, kind: str) -> None:
    if (obj := active_object(context)) is None:
        layout.operator("karst.new_level", text="Add Terrain", icon="ADD")
    elif kind == "pick":
        _draw_layer(layout, obj, is_header=True)
    else:
        _draw_size(layout, context, kind)
        layout.popover(f"KARST_PT_{family_of(kind)}_brush", text="Brush")
        _draw_options(layout, context, kind, is_header=True)


def draw_in_sidebar(layout: Any, context: Any, kind: str) -> None:
    layout.use_property_split = False
    if kind == "pick":
        _draw_layer(layout, active_object(context), is_header=False)
        return
    _draw_size(layout, context, kind)
    layout.separator(factor=0.6)
    row = layout.row(align=True)
    _draw_steady(row, context, kind)
    row.popover(f"KARST_PT_{family_of(kind)}_brush", text="Brush")
    layout.separator(factor=0.6)
    _draw_options(layout, context, kind, is_header=False)


def _draw_popover(layout: Any, context: Any, family: str) -> None:
    shared = context.window_manager.karst
    brush = getattr(shared, family)
    layout.use_property_split = True
    layout.use_property_decorate = False
    draw_properties(layout, brush, "tip", "falloff", "spacing")
    row = layout.row(align=True, heading="Mirror")
    row.prop(brush, "mirror_x", toggle=True)
    row.prop(brush, "mirror_y", toggle=True)
    row = layout.row(align=True, heading="Steady")
    row.active = tool_in_hand(context) not in PLACED_KINDS
    row.prop(shared, "steady", text="")
    length = row.row()
    length.active = shared.steady
    length.prop(shared, "steady_length", text="")
    if family == "paint":
        draw_properties(layout, brush, ("slope_min", "slope_max"), ("height_min", "height_max"))


def _popover(family: str) -> type:
    members = {
        "bl_label": "Brush",
        "bl_description": "The tip, the falloff, mirroring and steadying",
        "bl_ui_units_x": 12,
        "draw": lambda panel, context: _draw_popover(panel.layout, context, family),
    }
    return type(f"KARST_PT_{family}_brush", (bpy.types.Panel,), _IN_HEADER | members)


def _menu_popover(menu: str, label: str) -> type:
    """Blender draws a menu in a header as plain text, but a popover with a frame and an arrow."""

    def draw(panel: Any, _context: Any) -> None:
        column = panel.layout.column(align=True)
        column.emboss = "PULLDOWN_MENU"
        column.menu_contents(f"KARST_MT_{menu}")

    members = {"bl_label": label, "bl_description": "The number keys choose it too", "bl_ui_units_x": 8, "draw": draw}
    return type(f"KARST_PT_{menu}_menu", (bpy.types.Panel,), _IN_HEADER | members)


CLASSES = *map(_popover, FAMILIES), _menu_popover("layers", "Layer"), _menu_popover("scatter_rules", "Rule")
