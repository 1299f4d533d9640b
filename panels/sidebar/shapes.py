"""Roads, tunnels, and the other curves and meshes that shape the ground."""

from typing import Any

import bpy

from ...core.settings.shapes import CURVE_MODES, MESH_MODES, VOLUME_MODES, ShapeOptions
from ...operators.shapes import MODE_ITEMS
from ...operators.widgets.fields import draw_message, labelled
from ...scene.properties.active import active_object
from ...scene.properties.generate import read_settings
from ...scene.properties.shapes import ABSENT, active_shape, members_of, shaping_objects
from ...scene.runtime import registry
from ..base import Panel, draw_list, draw_properties, section
from ..layers import draw_layer_menu
from ..open_panels import note_open
from ..toolbar.drawing_tools import ROAD_TOOLS
from .brushes import draw_summary, draw_tool_buttons

_LOOKS = {mode: (label, icon) for mode, label, _, icon, _ in MODE_ITEMS}
_CONTROLS = {
    "project": ("effect", "side", "margin"),
    "pad": (("apron", "margin"), "effect"),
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


def _shown_mode(item: Any) -> str:
    """A pad is stored as a projection of the mesh's base."""
    return "pad" if (item.mode, item.side) == ("project", "base") else item.mode


def modes_for(objects: list[Any]) -> list[str]:
    """Those that suit some objects. A curve counts as a mesh too if it has faces."""
    curves = [obj.data for obj in objects if obj.type == "CURVE"]
    has_faces = len(curves) < len(objects) or any(
        each.bevel_depth or each.extrude or each.bevel_object or (each.dimensions == "2D" and each.fill_mode != "NONE")
        for each in curves
    )
    return [*["pad", *MESH_MODES] * has_faces, *CURVE_MODES * bool(curves)]


class KARST_MT_add_shape(bpy.types.Menu):
    """Let the selected meshes or curves shape the ground"""

    bl_label = "Use Selected Objects"

    def draw(self, context: Any) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        modes = modes_for(shaping_objects(context.selected_objects))
        for mode in modes:
            label, icon = _LOOKS[mode]
            self.layout.operator("karst.add_shape", text=label, icon=icon).mode = mode
        if not modes:
            self.layout.label(text="Select a mesh or a curve first")


class KARST_MT_shape_mode(bpy.types.Menu):
    """What the source does to the ground"""

    bl_label = "Mode"

    def draw(self, context: Any) -> None:
        item = active_shape(active_object(context))
        for mode in modes_for(members_of(item)) if item else ():
            label, icon = _LOOKS[mode]
            self.layout.operator("karst.set_shape_mode", text=label, icon=icon).mode = mode


class KARST_UL_shapes(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        row = layout.row()
        row.active = item.enabled and not item.get(ABSENT)
        source = item.object or item.collection or item
        row.label(text=source.name, icon=_LOOKS[_shown_mode(item)][1], translate=False)
        layout.prop(item, "enabled", text="", icon="HIDE_OFF" if item.enabled else "HIDE_ON", emboss=False)


class KARST_PT_shapes(Panel):
    bl_label = "Roads and Shapes"

    def show(self, layout: Any, obj: Any) -> None:
        note_open("shapes")
        draw_tool_buttons(layout, "draw_road", "route")
        split = layout.split(align=True)
        draw_tool_buttons(split, "draw_tunnel", columns=1)
        split.operator("karst.place_shape", text="Place Chamber", icon="SPHERE").kind = "chamber"
        layout.operator("karst.place_shape", text="Place Pad", icon="HOME").kind = "pad"
        layout.menu("KARST_MT_add_shape", icon="ADD")
        draw_summary(layout, ROAD_TOOLS, "Each stays an object to move")
        if (item := active_shape(obj)) is None:
            return
        draw_list(layout, "KARST_UL_shapes", (obj.karst, "shapes"), (obj.karst, "active_shape"), "shape")
        if not item.frozen:
            _draw_options(layout, item)
        if body := section(layout, "More"):
            _draw_more(body, item)
        if remark := _remark(obj, item):  # last, so that no control moves under the mouse when it appears
            draw_message(layout, *remark)


def _remark(obj: Any, item: Any) -> tuple[str, str] | None:
    live = registry.running.get(obj.session_uid)
    if item.frozen:
        return "It came from a .karst file, and has no source to follow.", "INFO"
    if item.get(ABSENT):
        return "Its source is deleted, disabled or excluded.", "INFO"
    if problem := live and live.shapes.problems.get(item.key):
        return problem, "ERROR"
    if live and not live.problem and item.mode == "road":
        from ...scene.runtime.steep_roads import steep_length

        if length := steep_length(live.state, item):
            return f"{length:,.0f} m is too steep, and is marked in red.", "INFO"
    return None


def _is_fitted(item: Any) -> bool:
    return read_settings(ShapeOptions, item).follows_ground


def _draw_options(layout: Any, item: Any) -> None:
    """What every mode has comes first, so that it stays put."""
    mode = _shown_mode(item)
    row = labelled(layout, "Mode")
    row.menu("KARST_MT_shape_mode", text=_LOOKS[mode][0], icon=_LOOKS[mode][1])
    draw_layer_menu(layout, item)
    layout.prop(item, "offset")
    if mode in CURVE_MODES:
        halves = labelled(layout, "").split(factor=0.5)
        halves.prop(item, "drape")
        if mode != "tunnel" and not item.drape:
            halves.prop(item, "graded")
    draw_properties(layout, item, *(_FITTED_CONTROLS if _is_fitted(item) else _CONTROLS)[mode])


def _draw_more(layout: Any, item: Any) -> None:
    if not item.frozen:
        layout.prop(item, "collection" if item.collection else "object")
        if item.mode not in VOLUME_MODES:
            draw_properties(layout, item, ("min_height", "max_height"), "over_edits")
        draw_properties(layout, item, "resolution", ("automatic", "wire"))
        layout.operator("karst.update_shape", icon="FILE_REFRESH")
    layout.operator("karst.apply_shape", icon="SCULPTMODE_HLT")
