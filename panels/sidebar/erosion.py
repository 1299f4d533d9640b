"""Eroding a square of ground."""

from typing import TYPE_CHECKING, Any

import bpy

from ...core.settings.erosion import ErosionOptions
from ...operators.erosion import square_around_cursor
from ...operators.widgets.fields import draw_message
from ...operators.widgets.pictures import pictures
from ...scene.common.latest import Latest
from ...scene.common.viewports import redraw_sidebars
from ...scene.properties.generate import read_settings
from ...scene.runtime.idle import idle_terrain
from ..base import Panel, draw_properties, section
from ..open_panels import note_open

if TYPE_CHECKING:
    from ...core.base.arrays import Array

_PIXELS = 128


def _overviews(field: Any, region: Any, options: ErosionOptions) -> "tuple[Array, Array]":
    from ...core.overview import erosion_overviews

    return erosion_overviews(field, region, options, _PIXELS)


erosion_pictures = Latest(_overviews, redraw_sidebars)


def _draw_preview(layout: Any, obj: Any) -> None:
    if live := idle_terrain(obj):
        options = read_settings(ErosionOptions, obj.karst.erosion)
        erosion_pictures.ask(obj.session_uid, live.state.stored, square_around_cursor(bpy.context, obj), options)
    drawn = erosion_pictures.result(obj.session_uid) or (None, None)
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True)
    for title, picture in zip(("Now", "Eroded"), drawn, strict=True):
        column = grid.column(align=True)
        column.template_icon(pictures.of_array(f"erosion {title}", picture), scale=5.2)
        caption = column.row()
        caption.alignment = "CENTER"
        caption.label(text=title)


class KARST_PT_erosion(Panel):
    bl_label = "Erosion"
    bl_parent_id = "KARST_PT_sculpt"

    def show(self, layout: Any, obj: Any) -> None:
        note_open("erosion")
        layout.operator("karst.place_erosion", icon="RESTRICT_SELECT_OFF")
        layout.prop(obj.karst, "erosion_size")
        layout.operator_menu_enum("karst.erosion_preset", "preset", text="Kind of Weather")
        draw_properties(layout, obj.karst.erosion, ("strength", "deposition"), ("thermal", "talus_angle"))
        _draw_preview(layout, obj)
        layout.operator("karst.erode", text="Erode the Square", icon="MOD_FLUIDSIM")
        if body := section(layout, "Simulation"):
            draw_properties(body, obj.karst.erosion, "iterations", "resolution", "edge", "seed")
        if problem := erosion_pictures.problem(obj.session_uid):
            draw_message(layout, problem, "ERROR")
