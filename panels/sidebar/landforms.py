"""The stack of landforms, and drainage."""

import functools
from typing import Any

import bpy

from ...core.settings.landforms import CURVE_KINDS, LANDFORM_KINDS
from ...operators.widgets.fields import draw_message, greyed
from ...operators.widgets.pictures import pictures
from ...scene.properties.active import active_object
from ...scene.properties.handle_lists import has_had_handle
from ...scene.properties.landforms import active_landform
from ...scene.storage.landform_list import lacks_image
from ..base import Panel, draw_list, draw_mask_toggle, draw_properties, section
from ..open_panels import note_open
from .limits import draw_limits

_OWN_CONTROLS = {"terraces": ("step_height",), "stamp": (), "dunes": ("roughness", "frequency", "brink")}


def _picture(kind: str) -> int:
    return pictures.of_file(f"{kind}.png")


@functools.cache
def _kind_items() -> list[tuple[str, str, str, int, int]]:
    """Blender needs these kept alive."""
    return [
        (kind, kind.title(), tip, _picture(kind), number) for number, (kind, tip) in enumerate(LANDFORM_KINDS.items())
    ]


def _place_chosen(manager: Any, _context: Any) -> None:
    if bpy.ops.karst.add_landform.poll():
        bpy.ops.karst.add_landform("INVOKE_DEFAULT", True, kind=manager.karst_landform_kind)


def register() -> None:
    bpy.types.WindowManager.karst_landform_kind = bpy.props.EnumProperty(
        name="Add Landform",
        description="Choose a landform, and then click on the ground",
        items=lambda _manager, _context: _kind_items(),
        update=_place_chosen,
    )


def unregister() -> None:
    del bpy.types.WindowManager.karst_landform_kind
    _kind_items.cache_clear()


class KARST_MT_add_landform(bpy.types.Menu):
    bl_label = "Karst Landform"

    def draw(self, _context: Any) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for kind in LANDFORM_KINDS:
            self.layout.operator("karst.add_landform", text=kind.title(), icon_value=_picture(kind)).kind = kind


class KARST_UL_landforms(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        row = layout.row()
        row.active = not item.muted
        row.prop(item, "name", text="", emboss=False, icon_value=_picture(item.kind))
        if item.id_data.karst.landscape.drainage.enabled:
            layout.prop(
                item, "after_drainage", text="", icon="LOCKED" if item.after_drainage else "MOD_FLUIDSIM", emboss=False
            )
        layout.prop(item, "muted", text="", icon="HIDE_ON" if item.muted else "HIDE_OFF", emboss=False)


class KARST_PT_landforms(Panel):
    bl_label = "Landforms"
    bl_parent_id = "KARST_PT_landscape"

    def show(self, layout: Any, obj: Any) -> None:
        manager = bpy.context.window_manager
        chooser = layout.column(align=True)
        chooser.template_icon_view(manager, "karst_landform_kind", show_labels=True, scale=3.5, scale_popup=5.5)
        kind = manager.karst_landform_kind
        chooser.operator("karst.add_landform", text=f"Place {kind.title()}", icon="ADD").kind = kind
        if (item := active_landform(obj)) is None:
            return
        draw_list(
            layout, "KARST_UL_landforms", (obj.karst.landscape, "landforms"), (obj.karst, "active_landform"), "landform"
        )
        draw_properties(layout, item, ("radius", "height"), "seed", ("blend", "strength"))
        draw_properties(greyed(layout, item.blend == "add"), item, "base")
        draw_properties(greyed(layout, not obj.karst.landscape.drainage.enabled), item, "after_drainage")
        draw_properties(greyed(layout, not item.from_preset), item, "from_preset")
        if not has_had_handle(item):
            layout.operator("karst.restore_landform_object", icon="EMPTY_AXIS")
        if item.kind == "stamp":
            layout.operator("karst.choose_stamp", icon="FILE_IMAGE")
        if lacks_image(item):
            draw_message(layout, "This stamp has no image yet.")
        if body := section(layout, "Form"):
            stretch = [] if item.kind in CURVE_KINDS and item.path else ["stretch"]
            own = _OWN_CONTROLS.get(item.kind, ("roughness", "frequency"))
            draw_properties(body, item, "kind", own, ("edge_softness", "raggedness"), "center", ("rotation", *stretch))
        if body := section(layout, "Mask"):
            draw_mask_toggle(body, obj, "landform")
            draw_limits(body, item.mask)


class KARST_PT_drainage(Panel):
    bl_label = "Drainage"
    bl_parent_id = "KARST_PT_landscape"

    def draw_header(self, context: Any) -> None:
        self.layout.prop(active_object(context).karst.landscape.drainage, "enabled", text="")

    def show(self, layout: Any, obj: Any) -> None:
        drainage = obj.karst.landscape.drainage
        note_open("drainage")
        layout.active = drainage.enabled
        draw_properties(layout, drainage, "age", ("hardness", "talus_angle", "slope_length"), "sediment", "basins")
        if body := section(layout, "Square"):
            draw_properties(body, drainage, "size", ("center_x", "center_y"), "samples", "basin_size", "gullies")
