"""The draw handlers of all overlays, in the order in which they are drawn."""

import functools
from collections.abc import Callable
from typing import Any

import bpy

from ...scene.common.viewports import redraw_viewports
from . import bake_grid, cave_lines, curve_marks, level_map, optional, regions, road_marks, statistics

_STAGES: dict[str, tuple[Callable[[], None], ...]] = {
    "POST_VIEW": (
        optional.draw_on_ground,
        functools.partial(regions.draw, as_labels=False),
        curve_marks.draw,
        road_marks.draw,
        bake_grid.draw,
        cave_lines.draw,
    ),
    "POST_PIXEL": (statistics.draw, optional.draw_figure_at_cursor, functools.partial(regions.draw, as_labels=True)),
}
_handlers: list[Any] = []


def register() -> None:
    for stage, functions in _STAGES.items():
        for draw in functions:
            _handlers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    if bpy.app.timers.is_registered(redraw_viewports):
        bpy.app.timers.unregister(redraw_viewports)
    optional.release_batches()
    optional.release_shaders()
    level_map.release_texture()
