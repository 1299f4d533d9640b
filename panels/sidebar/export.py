"""Taking terrain out of Karst."""

from typing import Any

from ...export.preview import preview_of
from ...export.settings import region_box
from ...operators.bake import draw_detailed_settings, draw_main_settings, last_bakes
from ...operators.widgets.fields import draw_message, greyed
from ...scene.properties.level import has_level
from ..base import Panel, draw_properties, section
from ..open_panels import note_open

_LARGE_MEGABYTES = 4000


def _rounded(number: float) -> str:
    """To two figures, since it is an estimate."""
    value = float(f"{number:.2g}")
    return f"{value / 1e6:g} million" if value >= 1e6 else f"{value:,.0f}" if value >= 10 else f"{value:g}"


def _estimate_rows(estimate: Any, settings: Any) -> dict[str, str]:
    about = "up to" if settings.kind == "tiles" and settings.tiles.simplify else "about"
    is_meshed = settings.kind == "tiles"
    return {
        "Tiles": f"{estimate.tiles:,}",
        "Spacing": f"{estimate.spacing:.3g} m",
        "Triangles": f"{about} {_rounded(estimate.triangles)}" if is_meshed else "none",
        "Instances": f"about {_rounded(estimate.instances)}" if is_meshed and estimate.instances else "none",
        "On Disk": f"{about} {_rounded(estimate.megabytes)} MB",
        "Time": f"about {_duration(estimate.seconds)}",
    }


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{_rounded(max(seconds, 1))} s"
    return f"{_rounded(seconds / 60)} minutes" if seconds < 5400 else f"{_rounded(seconds / 3600)} hours"


def _draw_estimate(layout: Any, estimate: Any, settings: Any) -> None:
    """It has its full height before the figures arrive."""
    rows = _estimate_rows(estimate, settings) if estimate else {}
    column = layout.box().column(align=True)
    for name in "Tiles", "Spacing", "Triangles", "Instances", "On Disk", "Time":
        row = column.split(factor=0.36)
        row.label(text=name)
        row.label(text=rows.get(name, "..."), translate=False)


class KARST_PT_export(Panel):
    bl_label = "Export"

    def show(self, layout: Any, obj: Any) -> None:
        note_open("export")
        draw_main_settings(layout, obj)
        row = layout.row(align=True)
        if region_box(obj) is None:
            row.operator("karst.add_region_box", icon="CUBE")
        else:
            row.operator("karst.remove_region_box", text="Show as Box", icon="CUBE", depress=True)
        greyed(row, not has_level(obj)).operator("karst.region_to_level", text="Whole Level")
        preview = preview_of(obj)
        _draw_estimate(layout, preview.estimate, obj.karst_export)
        button = layout.row()
        button.scale_y = 1.5
        button.operator("karst.bake", icon="EXPORT")
        # What comes and goes is below the button, so that it stays put.
        if preview.problem:
            draw_message(layout, preview.problem, "ERROR")
        elif preview.estimate and preview.estimate.megabytes > _LARGE_MEGABYTES:
            draw_message(layout, "That is a large bake. Try a smaller region first.")
        if last := last_bakes.get(obj.session_uid):
            layout.operator("wm.path_open", text="Open the Folder", icon="FILE_FOLDER").filepath = last.folder
            draw_message(layout, last.next_step, "CHECKMARK")
        if body := section(layout, "Options", "export"):
            draw_detailed_settings(body, obj)
        if body := section(layout, "Other Uses"):
            body.operator("karst.export_world", text="Save .karst File", icon="FILE")
            body.operator("karst.convert_to_mesh", icon="MESH_DATA")
            body.prop(obj.karst, "collision")
            draw_properties(greyed(body, not obj.karst.collision), obj.karst, "collision_lod")
