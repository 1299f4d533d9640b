"""The first panel: which terrain the others act on, and what it is doing."""

from typing import Any

import bpy

from ...operators.widgets.fields import draw_message
from ...scene.properties.active import active_object
from ...scene.properties.section_plane import shown_plane
from ...scene.runtime import registry
from ...scene.runtime.warm_up import warm_up
from ...scene.runtime.work import DRAINING, FINDING_WATER, LAYING_OUT_CAVES, stage_of, stopped_stage, work_under_way
from ..base import Panel, draw_mask_toggle
from ..open_panels import begin_sidebar

_FINISH_LABELS = {DRAINING: "Finish Draining", FINDING_WATER: "Finish Finding Water", LAYING_OUT_CAVES: "Finish Caves"}


def _message(obj: Any) -> tuple[str, str]:
    """What the terrain has to say, and its icon."""
    live = registry.running.get(obj.session_uid)
    if error := warm_up.error or (live and live.error):
        return error, "ERROR"
    return live.notice if live else "", "INFO"


def _draw_status(row: Any, obj: Any) -> None:
    """Always one row, so that nothing below it moves."""
    message, icon = _message(obj)
    live = registry.running.get(obj.session_uid)
    work = work_under_way(obj)
    if message and (icon == "ERROR" or not work):
        row.alert = icon == "ERROR"
        row.popover(KARST_PT_message.__name__, text=message, icon=icon, translate=False)
    elif work:
        row.progress(factor=work.share or 0, text=f"{work.name}...")
        if live and stage_of(live):
            row.operator("karst.stop_stage", text="", icon="X")
    elif live and (stopped := stopped_stage(live)):
        row.operator("karst.resume_stage", text=_FINISH_LABELS[stopped], icon="PLAY")
    elif obj.karst.shown_mask:
        draw_mask_toggle(row, obj, obj.karst.shown_mask, f"Stop Showing {obj.karst.shown_mask.title()}")
    elif shown_plane(obj):
        row.operator("karst.section_view", text="Leave Section View", depress=True)
    elif live and live.is_refining:
        row.active = False
        row.label(text="Refining the view...", icon="TIME")
    else:
        row.active = False
        row.label(text="Paused" if obj.karst.paused else "Ready", icon="CHECKMARK")


class KARST_PT_message(bpy.types.Panel):
    """Click to read all of it"""

    bl_label = "Message"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 18

    def draw(self, context: Any) -> None:
        obj = active_object(context)
        draw_message(self.layout, *_message(obj), letters=50)
        live = registry.running.get(obj.session_uid)
        if live and (live.warning or live.render_error):
            self.layout.operator("karst.dismiss_message", icon="X")


class KARST_PT_terrain(Panel):
    bl_label = "Terrain"
    bl_options: set[str] = set()

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return True

    def draw_header(self, context: Any) -> None:
        """This is drawn first, and also while the panel is closed."""
        begin_sidebar(context.area)

    def show(self, layout: Any, obj: Any) -> None:
        if obj is None:
            column = layout.column()
            column.scale_y = 1.5
            column.operator("karst.new_level", text="Add Terrain", icon="ADD")
            layout.operator("karst.import_heightmap", icon="IMPORT")
            return
        row = layout.row(align=True)
        row.use_property_split = False
        row.label(text=obj.name, icon="RNDCURVE", translate=False)
        row.prop(obj.karst_overlays, "map", text="", icon="WORLD")
        row.operator("karst.frame", text="", icon="VIEWZOOM")
        row.prop(obj.karst, "paused", text="", icon="PAUSE")
        _draw_status(layout.row(align=True), obj)
