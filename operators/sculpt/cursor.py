"""The brush ring, lying on the ground, and the line that a steadied stroke pulls it by."""

from typing import Any

import gpu
import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.polylines import segments_of
from ...core.field.snapshot import Field
from ...core.settings.brush import VOLUME_KINDS
from ..common.base import active_live_terrain
from ..common.picking import Picker, PickHit
from ..widgets.lines import draw_segments
from .brush_keys import KARST_OT_adjust_brush
from .brushes import brush_settings, family_of, tool_settings
from .stroke import KARST_OT_stroke

_COLOURS = {
    "volume": (1.0, 0.45, 0.3),
    "surface": (0.4, 0.8, 1.0),
    "paint": (1.0, 0.9, 0.3),
    "scatter": (0.5, 1.0, 0.4),
}
_TURNS = np.linspace(0, 2 * np.pi, 65)


def _outline(context: Any, kind: str) -> Array:
    """(2, n): the x and y of a ring of radius 1."""
    shared, brush = context.window_manager.karst, brush_settings(context, kind)
    circle = np.array([np.cos(_TURNS), np.sin(_TURNS)])
    square = circle / np.abs(circle).max(axis=0)
    if kind != "stamp":
        return square if brush.tip == "box" else circle
    if shared.stamp_shape != "image" or shared.random_turn:
        return circle
    cos, sin = np.cos(np.radians(brush.angle)), np.sin(np.radians(brush.angle))
    return np.array([[cos, -sin], [sin, cos]]) @ square


def _ring(field: Field, hit: PickHit, outline: Array, draped: bool) -> Array:
    centre = hit.position
    x, y = outline
    if draped:
        return np.column_stack([centre[0] + x, centre[1] + y, field.heights(centre[0] + x, centre[1] + y)])
    normal = np.array(field.cut.axes[2]) if field.cut and hit.is_on_section else field.gradient(centre[None])[0]
    across = np.cross((0, 1, 0) if abs(normal[2]) > 0.7 else (0, 0, 1), normal)
    across /= np.linalg.norm(across)
    return centre + x[:, None] * across + y[:, None] * np.cross(normal, across)


def _draw_line(pixels: Array, colour: tuple[float, ...], width: float) -> None:
    ends = segments_of(pixels)
    ends = ends[np.isfinite(ends).all(axis=(1, 2))].reshape(-1, 2)
    draw_segments([(x, y, 0) for x, y in ends], colour, width)


def draw_cursor(context: Any, kind: str, mouse: tuple[int, int]) -> None:
    """`mouse` and the drawing are in window coordinates."""
    corner = np.array([context.region.x, context.region.y])
    drag = KARST_OT_stroke.under_way
    pixel = np.array(drag.leash.brush) if drag else (KARST_OT_adjust_brush.pinned or mouse) - corner
    gpu.state.blend_set("ALPHA")
    if drag and drag.leash.length:
        _draw_outlined(np.array([pixel + corner, mouse]), kind, 1)
    _draw_rings(context, kind, pixel, corner)
    gpu.state.blend_set("NONE")


def _draw_outlined(pixels: Array, kind: str, alpha: float) -> None:
    _draw_line(pixels, (0, 0, 0, alpha / 2), 4)
    _draw_line(pixels, (*_COLOURS[family_of(kind)], alpha), 2)


def _draw_rings(context: Any, kind: str, pixel: Array, corner: Array) -> None:
    settings = tool_settings(context, kind)
    drag = KARST_OT_stroke.under_way
    try:
        state = active_live_terrain(context).state
        picker = Picker(context, state.object)
        field = picker.shown(state.field)
        if drag and family_of(kind) == "surface":
            hit = drag.hit  # a hill that grows under the mouse hides the place where it is being raised
        else:
            hit = picker.pick(state.field, pixel, settings.radius if kind == "dig" else 0)
    except KarstError:
        return  # the panel says why there is no ground
    if hit is None:
        return
    on_top = abs(field.heights(*hit.position[:2]) - hit.position[2]) < settings.radius / 4
    draped = (
        kind not in VOLUME_KINDS and not hit.is_on_section and (on_top or family_of(kind) in ("surface", "scatter"))
    )
    outline = _outline(context, kind) * settings.radius
    rings = [(1, 1)] if kind == "stamp" else [(1, 1), (settings.strength, 0.45)]
    for share, alpha in rings:
        _draw_outlined(picker.pixels(_ring(field, hit, outline * share, draped)) + corner, kind, alpha)
