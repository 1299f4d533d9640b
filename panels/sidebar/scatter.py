"""Plants and rocks."""

from typing import Any

import bpy

from ...core.settings.scatter_kinds import BUILT_IN, OWN_SOURCE
from ...operators.scatter import COLLECTION, SELECTED
from ...operators.widgets.fields import draw_message
from ...scene.properties.active import active_object
from ...scene.properties.scatter import active_scatter_rule, rule_problem
from ..base import Panel, draw_list, draw_properties, section
from ..layers import layer_icon, layer_name, layer_numbered
from .brushes import draw_tool_buttons
from .limits import draw_limits


class KARST_MT_add_scatter(bpy.types.Menu):
    bl_label = "Add Scatter Rule"

    def draw(self, _context: Any) -> None:
        self.layout.label(text="It grows everywhere. For the brush alone, set its Density to 0")
        self.layout.separator()
        for kind in BUILT_IN:
            self.layout.operator("karst.add_scatter", text=kind.title()).source = kind
        self.layout.separator()
        self.layout.operator("karst.add_scatter", text="Selected Object", icon="OBJECT_DATA").source = SELECTED
        entry = self.layout.operator("karst.add_scatter", text="Active Collection", icon="OUTLINER_COLLECTION")
        entry.source = COLLECTION


class KARST_MT_scatter_rules(bpy.types.Menu):
    bl_label = "Rule"

    def draw(self, context: Any) -> None:
        for index, item in enumerate(active_object(context).karst.scatter_rules):
            self.layout.operator("karst.choose_scatter", text=item.label, translate=False).index = index


class KARST_UL_scatter(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        icon = "ERROR" if item.enabled and rule_problem(item) else "NONE"
        layout.prop(item, "name", text="", emboss=False, icon=icon, placeholder=item.label)
        layout.prop(item, "enabled", text="", emboss=False, icon="CHECKBOX_HLT" if item.enabled else "CHECKBOX_DEHLT")


def _draw_source(layout: Any, rule: Any) -> None:
    layout.prop(rule, "source")
    if rule.source == OWN_SOURCE:
        draw_properties(layout, rule, ("object", "collection"), *["whole_collection"] * bool(rule.collection))


def _draw_where(layout: Any, obj: Any, rule: Any) -> None:
    layout.prop(rule, "surface")
    layout.label(text="Only on these layers:" if rule.layers else "On any layer, or only on:")
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    grid.use_property_split = False
    numbers = [layer.number for layer in obj.karst.palette.layers]
    # A rule that is kept to removed layers stands nowhere, until they are switched off.
    for number in numbers if set(numbers) & set(rule.layers) else [*numbers, *rule.layers]:
        look = {"text": layer_name(obj, number), "translate": False, **layer_icon(layer_numbered(obj, number))}
        grid.prop(rule, "on_layers", index=number, toggle=True, **look)
    draw_properties(layout, rule, "wading", "on_roads", "in_pits", "trunk", "clearing")
    draw_limits(layout, rule)


def _draw_rule(layout: Any, obj: Any, rule: Any) -> None:
    _draw_source(layout, rule)
    draw_properties(layout, rule, "density", ("clumping", "clump_size"), ("scale_min", "scale_max"), "seed")
    layout.operator("karst.clear_scatter_paint", text="Take Back What Was Painted")
    if body := section(layout, "Where It Stands"):
        _draw_where(body, obj, rule)
    if body := section(layout, "Turn and Tilt"):
        draw_properties(body, rule, ("turn_min", "turn_max"), ("tilt_min", "tilt_max"), "align", "sink")
    if body := section(layout, "Distance", "scatter"):
        draw_properties(body, rule, "view_distance", "crown")


class KARST_PT_scatter(Panel):
    bl_label = "Plants and Rocks"

    def show(self, layout: Any, obj: Any) -> None:
        settings = obj.karst
        split = layout.split()
        split.menu("KARST_MT_add_scatter", text="Add", icon="ADD")
        draw_tool_buttons(split, "scatter", columns=1)
        if rule := active_scatter_rule(obj):
            draw_list(
                layout, "KARST_UL_scatter", (settings, "scatter_rules"), (settings, "active_scatter_rule"), "scatter"
            )
            _draw_rule(layout, obj, rule)
            layout.prop(settings.scatter, "wind")
            for item in settings.scatter_rules:
                if item.enabled and (problem := rule_problem(item)):
                    draw_message(layout, problem, "ERROR")


CLASSES = KARST_MT_add_scatter, KARST_MT_scatter_rules, KARST_UL_scatter
