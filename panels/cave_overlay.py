"""The cave network, drawn in the viewport through the rock."""

import contextlib
from typing import Any

import bpy

from ..core.base.errors import KarstError
from ..scene.runtime import registry

_WIDTH = 2.5
_handlers: list[Any] = []


def _draw() -> None:
    for live in registry.running.values() if bpy.context.space_data.overlay.show_overlays else ():
        with contextlib.suppress(KarstError):  # the panel says why there is no ground
            terrain = live.state.object
            if not live.problem and terrain.karst.show_caves and terrain.visible_get():
                from ..operators.lines import draw_on_terrain
                from ..scene.runtime.cave_map import cave_map

                draw_on_terrain(terrain, *cave_map(live.state.stored.caves), _WIDTH)


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
