"""Drawing lines over the viewport."""

from typing import Any

import gpu
from gpu_extras.batch import batch_for_shader

LINE_COLOURS = {"road": (1.0, 0.8, 0.3, 1), "river": (0.3, 0.7, 1.0, 1), "tunnel": (1.0, 0.45, 0.3, 1)}


def draw_segments(ends: Any, colour: Any, width: float) -> None:
    """`ends` has two (x, y, z) rows for each segment. `colour` is a tuple, or an array with a row for each end."""
    if len(ends):
        is_uniform = isinstance(colour, tuple)
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR" if is_uniform else "POLYLINE_SMOOTH_COLOR")
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width)
        if is_uniform:
            shader.uniform_float("color", colour)
        batch_for_shader(shader, "LINES", {"pos": ends} if is_uniform else {"pos": ends, "color": colour}).draw(shader)


def draw_on_terrain(terrain: Any, ends: Any, colour: Any, width: float) -> None:
    """In a terrain's space, in front of everything, and with a dark outline."""
    gpu.state.blend_set("ALPHA")
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(terrain.matrix_world)
        draw_segments(ends, (0, 0, 0, 0.5), width + 2)
        draw_segments(ends, colour, width)
    gpu.state.blend_set("NONE")
