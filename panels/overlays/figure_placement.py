"""Where the figure for scale stands, and the reading beside it."""

import math
from typing import Any

import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...core.base.arrays import Array
from ...core.field.raycast import hit_distance
from ...core.field.snapshot import Field
from ...operators.common.picking import Picker
from ...operators.sculpt.brush_keys import KARST_OT_adjust_brush
from ...scene.common.matrices import inverse, transformed, world_matrix
from ...scene.runtime.live_terrain import LiveTerrain
from .figure import HEIGHT, draw_figure

_HIDDEN_OPACITY = 0.35
_LONGEST_DROP = 200.0  # metres, from a roof to its floor
_WHITE = 1, 1, 1, 1
_PURPLE = 1, 0.65, 1, 1
_PLATE = 0, 0, 0, 0.7


def draw_under_mouse(context: Any, live: LiveTerrain, mouse: tuple[int, int]) -> None:
    """`mouse` and the drawing are in window coordinates."""
    corner = np.array([context.region.x, context.region.y])
    picker = Picker(context, live.state.object)
    if hit := picker.pick(live.state.field, (KARST_OT_adjust_brush.pinned or mouse) - corner):
        feet = footing(picker.shown(live.state.field), hit.position)
        _draw(context, live, picker, feet, corner, 1)


def draw_at_3d_cursor(context: Any, live: LiveTerrain) -> None:
    terrain = live.state.object
    picker = Picker(context, terrain)
    feet = transformed(inverse(terrain.name, world_matrix(terrain)), context.scene.cursor.location)
    opacity = _HIDDEN_OPACITY if _is_hidden(context, live, picker, feet) else 1
    _draw(context, live, picker, feet, np.zeros(2), opacity)


def footing(field: Field, point: Array) -> Array:
    """The point itself, or if that is on a roof or an overhang, the floor under it."""
    normal = field.gradient(point[None])[0]
    if normal[2] >= 0:
        return point
    start = point + normal * field.voxel_size / 2
    down = np.array([0.0, 0.0, -1.0])
    drop = hit_distance(field, start, down, _LONGEST_DROP)
    return point if drop is None else start + drop * down


def slope_at(field: Field, to_world: Array, point: Array) -> float | None:
    """In degrees from the world's level. None if the point is not on the ground."""
    if max(abs(point[:2])) > field.max_xy - field.voxel_size or abs(field.sample(point[None])[0]) > field.voxel_size:
        return None
    normal = field.gradient(point[None])[0] @ np.linalg.inv(to_world[:3, :3])
    return math.degrees(math.atan2(math.hypot(*normal[:2]), normal[2]))


def _is_hidden(context: Any, live: LiveTerrain, picker: Picker, feet: Array) -> bool:
    """Whether there is ground between the eye and the figure's head."""
    to_world = world_matrix(live.state.object)
    head = feet + np.linalg.inv(to_world)[:3, 2] * HEIGHT
    pixel = picker.pixels(head[None])[0]
    if not np.isfinite(pixel).all() or (hit := picker.pick(live.state.field, pixel)) is None:
        return False
    towards_eye = np.array(context.region_data.view_matrix)[2, :3]
    return bool(towards_eye @ to_world[:3, :3] @ (hit.position - head) > 0)


def _draw(context: Any, live: LiveTerrain, picker: Picker, feet: Array, corner: Array, opacity: float) -> None:
    """`feet` is in the terrain's space, but the figure has its size and stands upright in the world's."""
    terrain = live.state.object
    to_world = world_matrix(terrain)
    into = np.linalg.inv(to_world)[:3, :3]
    right = into @ np.array(context.region_data.view_matrix)[0, :3]
    head = feet + into[:, 2] * HEIGHT
    waist = (feet + head) / 2
    pixels = picker.pixels(np.array([feet, head, waist, waist + right])) + corner
    if not np.isfinite(pixels).all():
        return
    ui_scale = context.preferences.system.ui_scale or 1
    low, high = draw_figure(pixels[0], pixels[3] - pixels[2], (pixels[1] - pixels[0]) / HEIGHT, ui_scale, opacity)

    slope = slope_at(picker.shown(live.state.field), to_world, feet)
    lines: list[tuple[str, tuple[float, ...]]] = [(f"Height {round(feet[2], 1) + 0.0:,.1f} m", _WHITE)]
    if slope is not None:
        lines.append((f"Slope {slope:.0f}°", _PURPLE if slope > terrain.karst_overlays.max_slope else _WHITE))
    # Clear of the mouse pointer, however small the figure is.
    left = max(high[0], pixels[0, 0] + 14 * ui_scale) + 4 * ui_scale
    _draw_reading(lines, left, (low[1] + high[1]) / 2, ui_scale)


def _draw_reading(lines: list[tuple[str, tuple[float, ...]]], left: float, middle: float, ui_scale: float) -> None:
    """On a dark plate, since small outlined text is muddy over the ground."""
    blf.size(0, 11 * ui_scale)
    line_height, margin = 14 * ui_scale, 4 * ui_scale
    right = left + max(blf.dimensions(0, text)[0] for text, _ in lines) + 2 * margin
    top = middle + (len(lines) * line_height + margin) / 2
    corners = [(round(x), round(y)) for y in (2 * middle - top, top) for x in (left, right)]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", _PLATE)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")
    for number, (text, colour) in enumerate(lines, 1):
        blf.color(0, *colour)
        blf.position(0, round(left + margin), round(top - number * line_height + ui_scale), 0)
        blf.draw(0, text)
