"""Contours, the tint of steep ground and the figure. Their code is loaded only once one is turned on."""

import contextlib
import sys
from typing import Any

import bpy

from ...core.base.errors import KarstError
from ...operators.tool_choice import tool_in_hand
from ...scene.properties.active import active_object
from ...scene.runtime import registry
from ...scene.runtime.warm_up import warm_up


def _has_ground_overlay(live: Any) -> bool:
    try:
        settings = live.state.object.karst_overlays
    except KarstError:
        return False  # it has been deleted since the last tick
    return bool(settings.contours or settings.walkable_slope)


def release_batches() -> None:
    if batches := sys.modules.get(f"{__package__}.ground_batches"):
        batches.keep_only(())


def release_shaders() -> None:
    """After a script's `sys.exit`, Blender closes the GPU before Python ends, and crashes on a shader that is left."""
    if ground_shader := sys.modules.get(f"{__package__}.ground_shader"):
        ground_shader.overlay_shader.cache_clear()
    if figure := sys.modules.get(f"{__package__}.figure"):
        figure.figure_shader.cache_clear()


def draw_on_ground() -> None:
    if terrains := [live for live in registry.running.values() if _has_ground_overlay(live)]:
        from .ground import draw_ground_overlays

        draw_ground_overlays(bpy.context, terrains)
    else:
        release_batches()


def _terrain_with_figure(context: Any) -> Any:
    if warm_up.status or not (registry.running and context.space_data.overlay.show_overlays):
        return None
    obj = active_object(context)
    is_wanted = obj and obj.karst_overlays.figure and obj.visible_get()
    return registry.running.get(obj.session_uid) if is_wanted else None


def draw_figure_at_cursor() -> None:
    context = bpy.context
    if (live := _terrain_with_figure(context)) and tool_in_hand(context) is None:
        from .figure_placement import draw_at_3d_cursor

        with contextlib.suppress(KarstError):  # the panel says why there is no ground
            draw_at_3d_cursor(context, live)


def draw_figure_at_mouse(context: Any, mouse: tuple[int, int]) -> None:
    """For a tool's cursor. `mouse` and the drawing are in window coordinates."""
    if live := _terrain_with_figure(context):
        from .figure_placement import draw_under_mouse

        with contextlib.suppress(KarstError):
            draw_under_mouse(context, live, mouse)
