"""The list of shapes, and erosion."""

from typing import Any

import bpy

from ..core.settings.shapes import CURVE_MODES, VOLUME_MODES, ShapeOptions
from ..operators.shapes import MODE_ITEMS
from ..scene.properties.generate import read_settings
from ..scene.properties.shapes import ABSENT, active_shape
from ..scene.runtime import registry
from .base import Panel, draw_layer_number, draw_list, draw_message, draw_properties, section

_ICONS = {mode: icon for mode, _, _, icon, _ in MODE_ITEMS}
_CONTROLS = {
    "project": ("effect", "side", "margin"),
    "add": ("blend",),
    "subtract": ("blend",),
    "road": (("width", "margin"), "effect"),
    "river": (("width", "depth", "margin"),),
    "tunnel": ("section", ("width", "variation"), ("roughness", "blend"), "flat_floor"),
}
_FITTED_CONTROLS = _CONTROLS | {
    "road": (("width", "verge"), ("grade", "deepest"), ("cut_angle", "fill_angle")),
    "river": (("width", "depth"),),
}


class KARST_UL_shapes(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        row = layout.row()
        row.active = item.enabled and not item.get(ABSENT)
        row.label(text=(item.object or item.collection or item).name, icon=_ICONS[item.mode], translate=False)
        layout.prop(item, "enabled", text="", icon="HIDE_OFF" if item.enabled else "HIDE_ON", emboss=False)


class KARST_PT_shapes(Panel):
    bl_label = "Shapes"

    def show(self, layout: Any, obj: Any) -> None:
        layout.operator_menu_enum("karst.add_shape", "mode", text="Add from Selection", icon="ADD")
        if (item := active_shape(obj)) is None:
            return
        draw_list(layout, "KARST_UL_shapes", (obj.karst, "shapes"), (obj.karst, "active_shape"), "shape")
        live = registry.running.get(obj.session_uid)
        if item.frozen:
            draw_message(layout, "It came from a .karst file, and has no source to follow.")
        else:
            if item.get(ABSENT):
                draw_message(layout, "Its source is deleted, disabled or excluded.")
            elif problem := live and live.tracker.problems.get(item.key):
                draw_message(layout, problem, "ERROR")
            elif live and not live.problem and item.mode == "road":
                from ..scene.runtime.steep_roads import steep_length

                if length := steep_length(live.state, item):
                    draw_message(layout, f"{length:,.0f} m is too steep, and is marked in red.")
            _draw_options(layout, obj, item)
        row = layout.row(align=True)
        if not item.frozen and (not item.automatic or _is_fitted(item)):
            row.operator("karst.update_shape", icon="FILE_REFRESH")
        row.operator("karst.apply_shape", icon="CHECKMARK")


def _is_fitted(item: Any) -> bool:
    return read_settings(ShapeOptions, item).follows_ground


def _draw_options(layout: Any, obj: Any, item: Any) -> None:
    draw_properties(layout, item, "mode", *(_FITTED_CONTROLS if _is_fitted(item) else _CONTROLS)[item.mode], "offset")
    if item.mode in CURVE_MODES:
        draw_properties(layout, item, ("drape", *["graded"] * (item.mode != "tunnel" and not item.drape)))
    draw_layer_number(layout, obj, item)
    if body := section(layout, "More"):
        body.prop(item, "collection" if item.collection else "object")
        if item.mode not in VOLUME_MODES:
            draw_properties(body, item, ("min_height", "max_height"), "over_edits")
        draw_properties(body, item, "resolution", ("automatic", "wire"))


class KARST_PT_erosion(Panel):
    bl_label = "Erosion"

    def show(self, layout: Any, obj: Any) -> None:
        layout.prop(obj.karst, "erosion_size")
        draw_properties(layout, obj.karst.erosion, ("strength", "deposition"), ("thermal", "talus_angle"))
        layout.operator("karst.erode", text="Erode Around 3D Cursor", icon="MOD_FLUIDSIM")
        if body := section(layout, "Simulation"):
            draw_properties(body, obj.karst.erosion, "iterations", "resolution", "edge", "seed")
