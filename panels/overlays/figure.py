"""The drawing of a person: tapered capsules, so that it has a body from above too."""

import functools
from typing import Any

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...core.base.arrays import Array

HEIGHT = 1.8
_HALF_WIDTH = 0.36
# Half of a body. Each end of a capsule is its distance from the middle, its height and its radius, in metres.
_CAPSULES = (
    ((0.0, 1.705, 0.095), (0.0, 1.65, 0.078)),  # head
    ((0.0, 1.6, 0.045), (0.0, 1.5, 0.055)),  # neck
    ((0.0, 1.46, 0.06), (0.185, 1.435, 0.062)),  # shoulder
    ((0.06, 1.37, 0.115), (0.045, 1.1, 0.1)),  # chest
    ((0.045, 1.1, 0.1), (0.075, 0.93, 0.095)),  # hip
    ((0.195, 1.42, 0.055), (0.25, 1.13, 0.042)),  # upper arm
    ((0.25, 1.13, 0.042), (0.285, 0.82, 0.032)),  # forearm
    ((0.09, 0.9, 0.082), (0.11, 0.5, 0.058)),  # thigh
    ((0.11, 0.48, 0.058), (0.12, 0.08, 0.04)),  # shin
    ((0.115, 0.04, 0.04), (0.17, 0.032, 0.032)),  # foot
)

_VERTEX = """
void main()
{
    from_feet = corner - feet;
    gl_Position = to_clip * vec4(corner, 0.0, 1.0);
}
"""

_FRAGMENT = """
float to_capsule(vec2 pixel, vec3 first, vec3 last, float side)
{
    vec2 start = side * first.x * across + first.y * up;
    vec2 axis = side * last.x * across + last.y * up - start;
    float along = clamp(dot(pixel - start, axis) / max(dot(axis, axis), 1e-9), 0.0, 1.0);
    return length(pixel - start - along * axis) - mix(first.z, last.z, along) * length(across);
}

void main()
{
    float away = 1e9;
    for (int index = 0; index < 2; index++) {
        float side = index == 0 ? -1.0 : 1.0;
        CAPSULES
    }
    float body = clamp(0.5 - away, 0.0, 1.0);
    float outlined = clamp(0.5 + outline - away, 0.0, 1.0);
    frag_colour = vec4(vec3(1.0, 0.97, 0.9) * body, mix(0.75 * outlined, 1.0, body)) * opacity;
}
"""


@functools.cache
def figure_shader() -> Any:
    varyings = gpu.types.GPUStageInterfaceInfo("karst_figure")
    varyings.smooth("VEC2", "from_feet")
    info = gpu.types.GPUShaderCreateInfo()
    info.push_constant("MAT4", "to_clip")
    for name in "feet", "across", "up":
        info.push_constant("VEC2", name)
    for name in "outline", "opacity":
        info.push_constant("FLOAT", name)
    info.vertex_in(0, "VEC2", "corner")
    info.vertex_out(varyings)
    info.fragment_out(0, "VEC4", "frag_colour")
    info.vertex_source(_VERTEX)
    capsules = (f"away = min(away, to_capsule(from_feet, vec3{first}, vec3{last}, side));" for first, last in _CAPSULES)
    info.fragment_source(_FRAGMENT.replace("CAPSULES", "\n".join(capsules)))
    return gpu.shader.create_from_info(info)


def draw_figure(feet: Array, across: Array, up: Array, outline: float, opacity: float) -> tuple[Array, Array]:
    """In pixels. `across` and `up` are what a metre spans. Returns the low and high corners of the drawing."""
    ends = np.array([feet, feet + HEIGHT * up])
    margin = _HALF_WIDTH * np.linalg.norm(across) + outline + 1
    low, high = ends.min(axis=0) - margin, ends.max(axis=0) + margin
    shader = figure_shader()
    shader.bind()
    shader.uniform_float("to_clip", gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix())
    for name, value in {"feet": feet, "across": across, "up": up, "outline": outline, "opacity": opacity}.items():
        shader.uniform_float(name, value)
    corners = [(x, y) for y in (low[1], high[1]) for x in (low[0], high[0])]
    gpu.state.blend_set("ALPHA_PREMULT")
    batch_for_shader(shader, "TRI_STRIP", {"corner": corners}).draw(shader)
    gpu.state.blend_set("NONE")
    return low, high
