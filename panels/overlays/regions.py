"""Outlines on the ground: the level's bounds, and the region of whatever has its panel open."""

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

import bpy

from ...core.base.boxes import Bounds
from ...core.base.errors import KarstError
from ...operators.erosion import square_around_cursor
from ...scene.properties.active import active_object
from ...scene.properties.level import level_bounds, rectangle
from ...scene.runtime import registry
from ...scene.runtime.warm_up import warm_up
from ..open_panels import open_in


class Outline(NamedTuple):
    label: str
    colour: tuple[float, float, float]
    bounds: Callable[[Any], Bounds | None]


def _square(settings: Any) -> Bounds | None:
    return rectangle(settings.size, settings.size, settings.center_x, settings.center_y) if settings.enabled else None


def _heightmap(obj: Any) -> Bounds | None:
    return level_bounds(obj) if obj.karst.elevation else None


def _photo(obj: Any) -> Bounds | None:
    photo = obj.karst.photo
    return rectangle(photo.size[0], photo.size[1], photo.center[0], photo.center[1]) if photo.image else None


def _water(obj: Any) -> Bounds | None:
    network = registry.live_terrain_of(obj).state.stored.waters.network
    return network.region if network else None


LEVEL = "level"
OUTLINES = {
    LEVEL: Outline("", (1.0, 1.0, 1.0), level_bounds),
    "drainage": Outline("Drained", (0.3, 0.9, 0.9), lambda obj: _square(obj.karst.landscape.drainage)),
    "caves": Outline("Caves", (0.85, 0.45, 1.0), lambda obj: _square(obj.karst.landscape.caves)),
    "erosion": Outline("To erode", (1.0, 0.4, 0.15), lambda obj: square_around_cursor(bpy.context, obj)),
    "heightmap": Outline("Heightmap", (0.6, 1.0, 0.4), _heightmap),
    "photo": Outline("Photo", (1.0, 0.6, 0.7), _photo),
    "water": Outline("Searched for water", (0.3, 0.55, 1.0), _water),
}


def overlaid_terrain(context: Any) -> Any:
    """The active terrain, if it has ground and the view shows overlays."""
    if not (registry.running and context.space_data.overlay.show_overlays):
        return None
    obj = active_object(context)
    live = obj and obj.visible_get() and registry.running.get(obj.session_uid)
    return obj if live and not live.problem and warm_up.can_show(obj) else None


def draw(as_labels: bool) -> None:
    context = bpy.context
    if (obj := overlaid_terrain(context)) is None:
        return
    names = open_in(context.area) | ({LEVEL} if obj.karst_overlays.bounds else set())
    for name in (name for name in OUTLINES if name in names):
        from .outlines import draped, draw_label, draw_outline

        label, colour, bounds_of = OUTLINES[name]
        with contextlib.suppress(KarstError):  # the Terrain panel says why there is no ground
            if bounds := bounds_of(obj):
                points = draped(name, registry.live_terrain_of(obj).state.stored, tuple(bounds))
                if not as_labels:
                    draw_outline(obj, points, colour, hidden_alpha=0.1 if name == LEVEL else 0.6)
                elif label:
                    draw_label(context, obj, points, label, colour)
