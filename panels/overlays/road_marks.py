"""Marks in the viewport on the stretches of road that are too steep."""

import contextlib
from typing import Any

import bpy

from ...core.base.errors import KarstError
from ...scene.runtime import registry

_RED = (1.0, 0.08, 0.05, 1)


def draw() -> None:
    if not bpy.context.space_data.overlay.show_overlays:
        return
    for live in registry.running.values():
        if not live.problem and any(shape.roads for shape in live.state.shapes.shown.list):
            with contextlib.suppress(KarstError):  # the panel says why there is no ground
                _draw_marks(live.state)


def _draw_marks(state: Any) -> None:
    from ...operators.widgets.lines import draw_on_terrain
    from ...scene.runtime.steep_roads import steep_stretches

    terrain = state.object
    if terrain.visible_get():
        ends = [end for item in terrain.karst.shapes for end in steep_stretches(state, item).reshape(-1, 3).tolist()]
        draw_on_terrain(terrain, ends, _RED, 6)
