"""The Overlays panel, and the draw handlers of its overlays. Their code is loaded only once one is turned on."""

import contextlib
import sys
from typing import Any

import bpy

from ..core.base.errors import KarstError
from ..scene.common.viewports import redraw_viewports
from ..scene.properties.active import active_object
from ..scene.properties.overlays import KarstOverlays
from ..scene.runtime import registry
from ..scene.runtime.warm_up import warm_up
from .base import Panel

_handlers: list[Any] = []


class KARST_PT_overlays(Panel):
    bl_label = "Overlays"
    bl_parent_id = "KARST_PT_terrain"

    def show(self, layout: Any, obj: Any) -> None:
        settings = obj.karst_overlays
        viewport_overlay = bpy.context.space_data.overlay
        layout.use_property_split = False
        layout.prop(viewport_overlay, "show_overlays", icon="OVERLAY")
        column = layout.column()
        column.active = viewport_overlay.show_overlays
        column.prop(settings, "map")
        column.prop(settings, "bounds")
        for toggle, value in ("contours", "contour_interval"), ("walkable_slope", "max_slope"):
            column.prop(settings, toggle)
            row = column.row()
            row.active = getattr(settings, toggle)
            row.separator(factor=2)
            row.prop(settings, value)
        column.prop(settings, "figure")


def _has_ground_overlay(live: Any) -> bool:
    try:
        settings = live.state.object.karst_overlays
    except KarstError:
        return False  # it has been deleted since the last tick
    return bool(settings.contours or settings.walkable_slope)


def _release_batches() -> None:
    if batches := sys.modules.get(f"{__package__}.overlay_batches"):
        batches.keep_only(())


def draw_on_ground() -> None:
    if terrains := [live for live in registry.running.values() if _has_ground_overlay(live)]:
        from .ground_overlay import draw_ground_overlays

        draw_ground_overlays(bpy.context, terrains)
    else:
        _release_batches()


def _terrain_with_figure(context: Any) -> Any:
    if warm_up.status or not (registry.running and context.space_data.overlay.show_overlays):
        return None
    obj = active_object(context)
    is_wanted = obj and obj.karst_overlays.figure and obj.visible_get()
    return registry.running.get(obj.session_uid) if is_wanted else None


def _uses_karst_tool(context: Any) -> bool:
    tool = context.workspace.tools.from_space_view3d_mode(context.mode)
    return bool(tool and tool.idname.startswith("karst."))


def draw_figure_at_cursor() -> None:
    context = bpy.context
    if (live := _terrain_with_figure(context)) and not _uses_karst_tool(context):
        from .figure_overlay import draw_at_3d_cursor

        with contextlib.suppress(KarstError):  # the panel says why there is no ground
            draw_at_3d_cursor(context, live)


def draw_figure_at_mouse(context: Any, mouse: tuple[int, int]) -> None:
    """For a tool's cursor. `mouse` and the drawing are in window coordinates."""
    if live := _terrain_with_figure(context):
        from .figure_overlay import draw_under_mouse

        with contextlib.suppress(KarstError):
            draw_under_mouse(context, live, mouse)


def register() -> None:
    bpy.types.Object.karst_overlays = bpy.props.PointerProperty(type=KarstOverlays)
    for draw, stage in (draw_on_ground, "POST_VIEW"), (draw_figure_at_cursor, "POST_PIXEL"):
        _handlers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    if bpy.app.timers.is_registered(redraw_viewports):
        bpy.app.timers.unregister(redraw_viewports)
    _release_batches()
    del bpy.types.Object.karst_overlays
