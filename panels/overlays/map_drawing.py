"""Drawing the map of the level, and the view's place in it."""

import math
from typing import Any

import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from gpu_extras.presets import draw_texture_2d
from mathutils import Vector

from ...core.base.arrays import Array
from ...scene.properties.level import length_text, level_bounds

_MARK = 1.0, 0.25, 0.1
_REACH = 0.2  # of the map's width: how long the wedge of the view is
textures: list[tuple[Array, Any]] = []  # the last picture


def _fill(points: Any, colour: tuple[float, ...]) -> None:
    """A convex polygon."""
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    triangles = [(0, at, at + 1) for at in range(1, len(points) - 1)]
    batch_for_shader(shader, "TRIS", {"pos": np.array(points, np.float32)}, indices=triangles).draw(shader)


def _fill_box(left: float, bottom: float, right: float, top: float, colour: tuple[float, ...]) -> None:
    _fill([(left, bottom), (right, bottom), (right, top), (left, top)], colour)


def _arc(middle: Array, radius: float, first: float = 0, last: float = math.tau) -> Array:
    angles = np.linspace(first, last, 20)
    return middle + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _texture_of(picture: Array) -> Any:
    if not textures or textures[0][0] is not picture:
        shown = picture.clip(0, 1) ** (1 / 2.2)  # Blender draws an image's values as they are
        pixels = np.dstack([shown, np.ones(picture.shape[:2])]).astype(np.float32).reshape(-1)
        data = gpu.types.Buffer("FLOAT", len(pixels), pixels)
        textures[:] = [(picture, gpu.types.GPUTexture(picture.shape[1::-1], format="RGBA16F", data=data))]
    return textures[0][1]


def view_on_map(view: Any, terrain: Any) -> tuple[Array, float]:
    """Where the eye is, from 0 to 1 across the level, and its heading anticlockwise from east."""
    matrix = terrain.matrix_world.inverted_safe() @ view.view_matrix.inverted()
    eye = matrix.translation if view.is_perspective else terrain.matrix_world.inverted_safe() @ view.view_location
    ahead = matrix.to_3x3() @ Vector((0, 0.2, -1))  # a view straight down faces the top of the screen
    west, south, east, north = level_bounds(terrain)
    return (np.array(eye.xy) - (west, south)) / (east - west, north - south), math.atan2(ahead.y, ahead.x)


def _draw_view(context: Any, terrain: Any, frame: tuple[float, ...], scale: float) -> None:
    """An eye that is outside the level is marked on its edge."""
    shares, heading = view_on_map(context.region_data, terrain)
    eye = np.array(frame[:2]) + shares.clip(0, 1) * frame[2:]
    half = math.atan(1 / context.region_data.window_matrix[0][0]) if context.region_data.is_perspective else 0.5
    _fill([eye, *_arc(eye, _REACH * max(frame[2:]), heading - half, heading + half)], (1, 1, 1, 0.35))
    _fill(_arc(eye, 5.5 * scale), (1, 1, 1, 1))
    _fill(_arc(eye, 4 * scale), (*_MARK, 1))


def draw_map(context: Any, terrain: Any, frame: tuple[float, ...], picture: Array | None, is_hovered: bool) -> None:
    left, bottom, width, height = frame
    scale = context.preferences.system.ui_scale
    rim, title = 2 * scale, 19 * scale
    gpu.state.blend_set("ALPHA")
    _fill_box(left - rim, bottom - rim, left + width + rim, bottom + height + title, (0.1, 0.1, 0.1, 0.92))
    if picture is not None:
        draw_texture_2d(_texture_of(picture), (left, bottom), width, height)
    _draw_view(context, terrain, frame, scale)
    gpu.state.blend_set("NONE")
    west, _, east, _ = level_bounds(terrain)
    blf.size(0, 11 * scale)
    blf.color(0, 0.9, 0.9, 0.9, 1)
    blf.position(0, left + 3 * scale, bottom + height + 5 * scale, 0)
    blf.draw(0, "Click or drag to go there" if is_hovered else f"{length_text(east - west)} across, north up")
