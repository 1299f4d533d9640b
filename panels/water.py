"""Rivers and lakes."""

from typing import Any

from ..scene.runtime import registry
from .base import Panel, draw_message, draw_properties


def _summary(live: Any) -> str:
    if live.rivers.is_searching:
        return "Finding rivers and lakes..."
    waters = live.state.stored.waters
    rivers, lakes = len(waters.rivers.spans), len(waters.lakes)
    if not (rivers or lakes):
        return "None were found. A higher Density finds smaller ones." if waters.network else ""
    return f"{rivers:,} river{'s' * (rivers != 1)} and {lakes:,} lake{'s' * (lakes != 1)}."


class KARST_PT_water(Panel):
    bl_label = "Rivers and Lakes"

    def show(self, layout: Any, obj: Any) -> None:
        row = layout.row(align=True)
        row.operator("karst.find_water", icon="MOD_OCEAN")
        row.operator("karst.clear_water", text="", icon="X")
        draw_properties(layout, obj.karst.landscape.rivers, "automatic", ("density", "width", "wander"), "most_lakes")
        tools = layout.grid_flow(columns=2, align=True)
        for name, label in ("add_lake", "Add Lake"), ("draw_river", "Draw River"), ("remove_water", "Remove"):
            tools.operator("wm.tool_set_by_id", text=label).name = f"karst.{name}"
        live = registry.running.get(obj.session_uid)
        if summary := live and not live.problem and _summary(live):
            draw_message(layout, summary)
