"""The brush ring, lying on the ground."""

from typing import Any

import gpu
import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import KarstError
from ..core.field.snapshot import Field
from ..core.settings.brush import VOLUME_KINDS
from .base import active_stream
from .brushes import KARST_OT_adjust_brush, brush_settings, family_of
from .lines import draw_segments
from .picking import Picker

_COLOURS = {
    "volume": (1.0, 0.45, 0.3),
    "surface": (0.4, 0.8, 1.0),
    "paint": (1.0, 0.9, 0.3),
    "scatter": (0.5, 1.0, 0.4),
}
_TURNS = np.linspace(0, 2 * np.pi, 65)


def _ring(field: Field, centre: Array, radius: float, square: bool, draped: bool) -> Array:
    x, y = np.cos(_TURNS), np.sin(_TURNS)
    x, y = np.array([x, y]) * radius / (np.maximum(np.abs(x), np.abs(y)) if square else 1)
    if draped:
        return np.column_stack([centre[0] + x, centre[1] + y, field.heights(centre[0] + x, centre[1] + y)])
    normal = field.gradient(centre[None])[0]
    across = np.cross((0, 1, 0) if abs(normal[2]) > 0.7 else (0, 0, 1), normal)
    across /= np.linalg.norm(across)
    return centre + x[:, None] * across + y[:, None] * np.cross(normal, across)


def _draw_line(pixels: Array, colour: tuple[float, ...], width: float) -> None:
    ends = np.stack([pixels[:-1], pixels[1:]], axis=1)
    ends = ends[np.isfinite(ends).all(axis=(1, 2))].reshape(-1, 2)
    draw_segments([(x, y, 0) for x, y in ends], colour, width)


def draw_ring(context: Any, kind: str, mouse: tuple[int, int]) -> None:
    """`mouse` and the drawing are in window coordinates."""
    corner = np.array([context.region.x, context.region.y])
    settings = brush_settings(context, kind)
    try:
        state = active_stream(context).state
        field = state.field
        aim = Picker(context, state.object)
        spot = aim.spot(field, (KARST_OT_adjust_brush.pinned or mouse) - corner)
    except KarstError:
        return  # the panel says why there is no ground
    if spot is None:
        return
    on_top = abs(field.heights(*spot.position[:2]) - spot.position[2]) < settings.radius / 4
    draped = kind not in VOLUME_KINDS and (on_top or family_of(kind) in ("surface", "scatter"))
    gpu.state.blend_set("ALPHA")
    for share, alpha in (1, 1), (settings.strength, 0.45):
        ring = _ring(field, spot.position, settings.radius * share, settings.tip == "box" or kind == "stamp", draped)
        pixels = aim.pixels(ring) + corner
        _draw_line(pixels, (0, 0, 0, alpha / 2), 4)
        _draw_line(pixels, (*_COLOURS[family_of(kind)], alpha), 2)
    gpu.state.blend_set("NONE")
