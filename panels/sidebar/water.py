"""Rivers, lakes and the sea."""

from typing import Any

from ...operators.widgets.fields import greyed
from ...scene.runtime import registry
from ..base import Panel, draw_properties, section
from ..open_panels import note_open
from ..toolbar.drawing_tools import WATER_TOOLS
from .brushes import draw_summary, draw_tool_buttons


def _summary(obj: Any) -> str:
    live = registry.running.get(obj.session_uid)
    if not live or live.problem or live.rivers.is_searching:
        return "Looking for rivers and lakes..."
    if live.rivers.is_stopped:
        return "The search was stopped."
    waters = live.state.stored.waters
    rivers, lakes = len(waters.rivers.spans), len(waters.lakes)
    if waters.network and not (rivers or lakes):
        return "None found. Raise the Density."
    return f"{rivers:,} river{'s' * (rivers != 1)} and {lakes:,} lake{'s' * (lakes != 1)}"


class KARST_PT_water(Panel):
    bl_label = "Water"

    def show(self, layout: Any, obj: Any) -> None:
        land = obj.karst.landscape
        draw_tool_buttons(layout, "add_lake", "draw_river")
        draw_tool_buttons(layout, "remove_water", columns=1)
        draw_summary(layout, WATER_TOOLS, "Choose one, then click")
        layout.label(text=_summary(obj), translate=False)
        draw_properties(layout, land, ("water", "sea_level"))
        if body := section(layout, "Natural Rivers and Lakes", is_open=True):
            note_open("water")
            row = body.row(align=True)
            row.operator("karst.find_water", icon="MOD_OCEAN")
            row.operator("karst.clear_water", text="", icon="X")
            draw_properties(body, land.rivers, "automatic", ("density", "width", "wander"), "most_lakes")
        if body := section(layout, "Sea Shore"):
            draw_properties(greyed(body, not land.water), obj.karst.palette, ("wet_band", "surf"))
