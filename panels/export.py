"""Taking terrain out of Karst: the panel, and the region's grid in the viewport."""

import functools
from typing import Any

import bpy

from ..export.preview import Preview, previews
from ..export.settings import region_box
from ..operators.bake import draw_detailed_settings, draw_main_settings, last_bakes
from ..scene.common.viewports import redraw_viewports
from ..scene.properties.active import active_object
from .base import Panel, draw_message, section

_GRID_COLOUR = 1.0, 0.75, 0.2, 0.9
_LARGE_MEGABYTES = 4000
_handlers: list[Any] = []
_open_in: set[int] = set()  # the areas whose sidebar showed the panel open when it was last drawn


def _rounded(number: float) -> str:
    """To two figures, since it is an estimate."""
    value = float(f"{number:.2g}")
    return f"{value / 1e6:g} million" if value >= 1e6 else f"{value:,.0f}" if value >= 10 else f"{value:g}"


def _draw_estimate(layout: Any, preview: Preview, settings: Any) -> None:
    if preview.problem:
        draw_message(layout, preview.problem, "ERROR")
    if not (estimate := preview.estimate):
        return
    about = "up to" if settings.kind == "tiles" and settings.tiles.simplify else "about"
    rows = {"Tiles": f"{estimate.tiles:,}", "Samples": f"{estimate.spacing:.3g} m apart"}
    if settings.kind == "tiles":
        rows["Triangles"] = f"{about} {_rounded(estimate.triangles)}"
        rows["Instances"] = f"about {_rounded(estimate.instances)}" if estimate.instances else "none"
    rows["On Disk"] = f"{about} {_rounded(estimate.megabytes)} MB"
    column = layout.box().column(align=True)
    for name, text in rows.items():
        row = column.split(factor=0.36)
        row.label(text=name)
        row.label(text=text, translate=False)
    if estimate.megabytes > _LARGE_MEGABYTES:
        draw_message(layout, "That is a large bake. Try a smaller region first.")


def _follow_panel(area: int, was_open: bool) -> None:
    """Opening or closing a panel redraws only the sidebar."""
    if (area in _open_in) != was_open:
        redraw_viewports()


class KARST_PT_export(Panel):
    bl_label = "Export"

    def draw_header(self, context: Any) -> None:
        """Only the header is drawn while the panel is closed."""
        was_open = context.area.as_pointer() in _open_in
        _open_in.discard(area := context.area.as_pointer())
        bpy.app.timers.register(functools.partial(_follow_panel, area, was_open))

    def show(self, layout: Any, obj: Any) -> None:
        _open_in.add(bpy.context.area.as_pointer())
        draw_main_settings(layout, obj)
        if region_box(obj) is None:
            layout.operator("karst.add_region_box", icon="CUBE")
        if body := section(layout, "Options", "export"):
            draw_detailed_settings(body, obj)
        _draw_estimate(layout, previews.of(obj), obj.karst_export)
        layout.operator("karst.bake", icon="EXPORT")
        if last := last_bakes.get(obj.session_uid):
            draw_message(layout, last.next_step, "CHECKMARK")
            layout.operator("wm.path_open", text="Open the Folder", icon="FILE_FOLDER").filepath = last.folder
        layout.separator()
        layout.operator("karst.export_world", text="Save .karst File", icon="FILE")
        layout.operator("karst.convert_to_mesh", icon="MESH_DATA")


def _shows_the_panel(area: Any) -> bool:
    sidebar = next(region for region in area.regions if region.type == "UI")
    is_on_tab = area.spaces.active.show_region_ui and sidebar.active_panel_category == Panel.bl_category
    return bool(is_on_tab and area.as_pointer() in _open_in)


def _draw_grid() -> None:
    context = bpy.context
    if not (context.space_data.overlay.show_overlays and (obj := active_object(context)) and obj.visible_get()):
        return
    box = region_box(obj)
    if (_shows_the_panel(context.area) or (box and box.select_get())) and (grid := previews.of(obj).grid) is not None:
        from ..operators.lines import draw_on_terrain

        draw_on_terrain(obj, grid, _GRID_COLOUR, 1)


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw_grid, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    previews.close()
    _open_in.clear()
    last_bakes.clear()
