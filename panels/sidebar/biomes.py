"""The climate, and the biome rules."""

from typing import Any

import bpy

from ...core.settings.biomes import NAMED_RULES, SHOWN_INPUTS
from ..base import Panel, draw_list, draw_mask_toggle, draw_properties, section
from ..layers import draw_layer_menu, layer_icon, layer_name, layer_numbered
from .limits import draw_limits

_INPUT_LABELS = {"water": "Near Water", "daylight": "To Daylight"}
_NOISE = "seed", "scale", ("octaves", "persistence", "lacunarity"), ("offset_x", "offset_y")


class KARST_UL_rules(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        obj = item.id_data
        layout.label(text=layer_name(obj, item.layer), translate=False, **layer_icon(layer_numbered(obj, item.layer)))
        if item.surface != "ground":
            layout.label(text=item.surface.title())


def _draw_rule(layout: Any, obj: Any, rule: Any, name: str) -> None:
    draw_mask_toggle(layout, obj, name)
    draw_layer_menu(layout, rule)
    draw_properties(layout, rule, *["surface"] * (name not in NAMED_RULES), "clearing")
    draw_limits(layout, rule)


class KARST_PT_biomes(Panel):
    bl_label = "Biomes"
    bl_parent_id = "KARST_PT_materials"

    def show(self, layout: Any, obj: Any) -> None:
        land, manager = obj.karst.landscape, bpy.context.window_manager
        draw_properties(layout, land.biomes, ("warmth", "wetness"), "lapse", "soil_depth")
        if body := section(layout, "Show an Input"):
            grid = body.grid_flow(columns=2, align=True)
            for name in SHOWN_INPUTS:
                draw_mask_toggle(grid, obj, name, _INPUT_LABELS.get(name, name.title()))
            body.prop(land.biomes, "curvature_scale")
        if body := section(layout, "Climate Noise"):
            _draw_tabs(body, "karst_climate")
            draw_properties(body, getattr(land, manager.karst_climate), *_NOISE)
        if body := section(layout, "Where Layers Lie", is_open=True):
            _draw_tabs(body, "karst_biome")
            rules = land.biomes.rules
            if (name := manager.karst_biome) in NAMED_RULES:
                _draw_rule(body, obj, getattr(land.biomes, name), name)
                return
            draw_list(body, "KARST_UL_rules", (land.biomes, "rules"), (obj.karst, "active_rule"), "rule", can_add=True)
            if obj.karst.active_rule < len(rules):
                _draw_rule(body, obj, rules[obj.karst.active_rule], "rule")


def _draw_tabs(layout: Any, name: str) -> None:
    row = layout.row(align=True)
    row.use_property_split = False
    row.prop(bpy.context.window_manager, name, expand=True)


def register() -> None:
    """One rule and one noise are shown at a time, since their fields have the same names."""
    named = [(name, name.title(), f"Where {name} lies") for name in ("grass", "sand", "rock", "snow")]
    bpy.types.WindowManager.karst_biome = bpy.props.EnumProperty(
        name="Rule",
        description="The rule whose settings are shown. Each lies over those to its left",
        items=[*named, ("more", "More", "Any number of further rules, for scree, shores or cave floors")],
    )
    bpy.types.WindowManager.karst_climate = bpy.props.EnumProperty(
        name="Noise",
        description="The noise whose settings are shown",
        items=[(name, name.title(), f"How the {name} varies") for name in ("moisture", "temperature")],
    )


def unregister() -> None:
    del bpy.types.WindowManager.karst_biome, bpy.types.WindowManager.karst_climate
