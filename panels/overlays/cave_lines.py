"""The cave network and the section's frame, drawn in the viewport through the rock."""

import contextlib
from typing import Any

import bpy

from ...core.base.errors import KarstError
from ...scene.runtime import registry

_WIDTH = 2.5
_FRAME_COLOUR = 1.0, 0.6, 0.2, 1.0


def draw() -> None:
    if not bpy.context.space_data.overlay.show_overlays:
        return
    for live in registry.running.values():
        with contextlib.suppress(KarstError):  # the panel says why there is no ground
            if not live.problem and live.state.object.visible_get():
                _draw_for(live)


def _draw_for(live: Any) -> None:
    from ...operators.widgets.lines import draw_on_terrain
    from ...scene.runtime.cave_map import cave_map
    from ...scene.runtime.section_view import frame_of

    terrain = live.state.object
    if terrain.karst.show_caves:
        draw_on_terrain(terrain, *cave_map(live.state.stored.caves), _WIDTH)
    if live.streamer and (cut := live.section.cut):  # so that a drag shows before the ground has followed
        draw_on_terrain(terrain, frame_of(cut), _FRAME_COLOUR, 1)
