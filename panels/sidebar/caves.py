"""The cave network, and the ways to look into it."""

from typing import Any

import bpy

from ...operators.widgets.fields import draw_message, greyed, labelled
from ...scene.common.cave_lighting import has_cave_lighting
from ...scene.properties.active import active_object
from ...scene.properties.cave_places import active_place
from ...scene.properties.handle_lists import has_had_handle
from ...scene.properties.section_plane import shown_plane
from ...scene.runtime import registry
from ...scene.runtime.warm_up import warm_up
from ..base import Panel, draw_properties, section
from ..open_panels import note_open

_STEP = 2.0  # metres
_STRIDE = 10.0


def _status(obj: Any) -> tuple[str, str]:
    """A line that sums up the network, and its notice."""
    if not obj.karst.landscape.caves.enabled:
        return "There is no network.", ""
    live = registry.running.get(obj.session_uid)
    if live is None or live.problem or not warm_up.can_show(obj):
        return "Waiting for the ground...", ""
    from ...core.caves.network import covered_mouths, has_its_caves
    from ...scene.runtime.cave_map import passage_length

    field = live.state.stored
    if live.caves.is_stopped:
        return "The layout was stopped.", ""
    if not has_its_caves(field):
        return "Laying out passages..." if live.caves.is_searching else "Waiting for the ground...", ""
    length, mouths = passage_length(field.caves), len(field.caves.mouths)
    notice = field.caves.notice
    if covered := covered_mouths(field):
        notice += f" Sculpting covers {covered} of the entrances, since caves are laid out under it. Dig opens them."
    return f"{length:,.0f} m of passage, {mouths} entrance{'s' * (mouths != 1)}", notice.strip()


def _draw_places(layout: Any, obj: Any) -> None:
    if not all(map(has_had_handle, obj.karst.landscape.caves.places)):
        layout.operator("karst.restore_place_objects", icon="EMPTY_AXIS")
    if item := active_place(obj):
        box = layout.box()
        box.prop(item, "kind", text="Place")
        box.prop(item, "radius", text="Half Width")
        greyed(box, item.kind != "chamber").prop(item, "z", text="Floor")


class KARST_PT_caves(Panel):
    bl_label = "Caves"
    bl_parent_id = "KARST_PT_landscape"

    def draw_header(self, context: Any) -> None:
        self.layout.prop(active_object(context).karst.landscape.caves, "enabled", text="")

    def show(self, layout: Any, obj: Any) -> None:
        caves = obj.karst.landscape.caves
        note_open("caves")
        summary, notice = _status(obj)
        layout.label(text=summary, translate=False)
        text = "Move Caves Here" if caves.enabled else "Make Caves Here"
        layout.operator("karst.center_caves", text=text, icon="VIEWZOOM").on = "view"
        row = labelled(layout, "Lead Them to")
        for kind in "entrance", "chamber":
            row.operator("karst.add_cave_place", text=kind.title()).kind = kind
        layout.operator("karst.go_to_cave", icon="VIEW_CAMERA")
        controls = layout.column()
        controls.active = caves.enabled
        draw_properties(
            controls, caves, "seed", ("length", "entrances"), ("radius", "clear_width"), ("depth", "levels")
        )
        draw_properties(controls, caves, ("maze", "chambers", "roughness"), "water")
        if body := section(layout, "Square", "caves"):
            draw_properties(body, caves, "size", ("center_x", "center_y"))
            body.operator("karst.center_caves", text="Center on 3D Cursor", icon="PIVOT_CURSOR").on = "cursor"
        # Last, so that no control moves under the mouse when they appear.
        _draw_places(layout, obj)
        if notice:
            draw_message(layout, notice)


def _draw_section_controls(layout: Any, obj: Any) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    row.operator("karst.turn_section", text="Level").upright = False
    row.operator("karst.turn_section", text="Upright").upright = True
    for label, icon, sign in ("Up", "TRIA_UP", 1), ("Down", "TRIA_DOWN", -1):
        row = column.row(align=True)
        for step in _STEP, _STRIDE:
            row.operator("karst.step_section", text=f"{label} {step:g} m", icon=icon).distance = sign * step
    row = column.row(align=True)
    row.operator("karst.move_section")
    row.operator("karst.face_section")
    draw_message(layout, "G, R and S place the plane. Dig on it to make a passage.")
    if obj.karst.collision:
        draw_message(layout, "The collider catches up with edits when this is turned off.")


class KARST_PT_cave_view(Panel):
    bl_label = "Look Inside"
    bl_parent_id = "KARST_PT_terrain"

    def show(self, layout: Any, obj: Any) -> None:
        layout.use_property_split = False
        row = layout.row(align=True)
        row.prop(obj.karst, "show_caves", toggle=True)
        row.operator("karst.cave_lighting", depress=has_cave_lighting(bpy.context.space_data))
        is_cut = shown_plane(obj) is not None
        layout.operator("karst.section_view", icon="MOD_BOOLEAN", depress=is_cut)
        if is_cut:
            _draw_section_controls(layout, obj)
