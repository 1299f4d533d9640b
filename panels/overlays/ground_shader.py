"""The shader that lays contours and the tint of steep ground over a chunk."""

import functools
from typing import Any, NamedTuple

import gpu
import numpy as np


class OverlayLook(NamedTuple):
    """What all the chunks of a terrain share, in the order of the shader's struct."""

    up: Any  # the world's, along the terrain's axes
    light: Any  # the direction that the tint is shaded from, likewise
    scale: Any  # the terrain's
    max_slope: float  # in radians; 0 for no tint
    interval: float  # 0 for no contours
    depth_bias: float
    ui_scale: float
    view_distance: float
    edge_band: float  # over which the ground dissolves; 0 for none

    def uniform_buffer(self) -> Any:
        values = [*self.up, 0, *self.light, 0, *self.scale, 0, *self[3:], 0, 0]
        return gpu.types.GPUUniformBuf(np.array(values, np.float32).tobytes())


# Every backend lays this out alike only while it has no vec3, and fills a whole number of vec4s.
_LOOK = """
struct OverlayLook {
    vec4 up;
    vec4 light;
    vec4 scale;
    float max_slope;
    float interval;
    float depth_bias;
    float ui_scale;
    float view_distance;
    float edge_band;
    float padding_0;
    float padding_1;
};
"""

_VERTEX = """
void main()
{
    height = position.z + base_height;
    ground_normal = normal;
    ground_share = is_ground;
    presence = look.edge_band > 0.0 ? (look.view_distance - length(position.xy - viewer)) / look.edge_band : 1.0;
    gl_Position = to_clip * vec4(position, 1.0);
    /* Far away, a few steps of the depth buffer are more than the bias. */
    gl_Position.z -= look.depth_bias + 6e-7 * gl_Position.w;
}
"""

_FRAGMENT = """
float per_pixel(float value)
{
    return max(length(vec2(dFdx(value), dFdy(value))), 1e-9);
}

/* Lines where `steps` is a whole number. They fade before they are close enough to make moire. */
float contour(float steps, float width)
{
    float spacing = 1.0 / per_pixel(steps);
    float pixels_away = abs(steps - floor(steps + 0.5)) * spacing;
    float coverage = clamp(0.5 * width * look.ui_scale + 0.5 - pixels_away, 0.0, 1.0);
    return coverage * smoothstep(2.0 * width + 1.0, 4.0 * width + 4.0, spacing / look.ui_scale);
}

vec4 over(vec4 below, vec3 colour, float alpha)
{
    return mix(below, vec4(colour, 1.0), alpha);
}

void main()
{
    vec4 result = vec4(0.0);
    if (look.max_slope > 0.0) {
        vec3 facing = normalize(ground_normal / look.scale.xyz);
        float excess = cos(look.max_slope) - dot(facing, look.up.xyz);
        float pixels_inside = excess / per_pixel(excess);
        float steep = clamp(pixels_inside + 0.5, 0.0, 1.0) * smoothstep(0.4, 0.6, ground_share);
        float rim = clamp(1.5 * look.ui_scale + 0.5 - pixels_inside, 0.0, 1.0);
        /* Red would turn to the brown of soil over grass, and a flat colour would hide the form. */
        float lit = 0.7 + 0.3 * dot(facing, look.light.xyz);
        result = over(result, vec3(0.3, 0.02, 0.3) * lit * lit, steep * mix(0.55, 0.85, rim));
    }
    if (look.interval > 0.0) {
        float steps = height / look.interval;
        float ink = max(0.7 * contour(steps, 1.0), 0.88 * contour(steps / 5.0, 2.0));
        /* Level ground at a contour's very height would be all line. */
        float sloping = smoothstep(0.001, 0.004, length(ground_normal.xy));
        result = over(result, vec3(0.012, 0.007, 0.004), ink * sloping);
    }
    frag_colour = result * clamp(presence, 0.0, 1.0);
}
"""


@functools.cache
def overlay_shader() -> Any:
    """Its colours are premultiplied."""
    varyings = gpu.types.GPUStageInterfaceInfo("karst_ground_overlay")
    varyings.smooth("VEC3", "ground_normal")
    for name in "height", "ground_share", "presence":
        varyings.smooth("FLOAT", name)
    info = gpu.types.GPUShaderCreateInfo()
    info.typedef_source(_LOOK)
    info.uniform_buf(0, "OverlayLook", "look")
    info.push_constant("MAT4", "to_clip")
    info.push_constant("VEC2", "viewer")  # from the chunk's origin
    info.push_constant("FLOAT", "base_height")  # of that origin, over a strong contour
    info.vertex_in(0, "VEC3", "position")
    info.vertex_in(1, "VEC3", "normal")
    info.vertex_in(2, "FLOAT", "is_ground")
    info.vertex_out(varyings)
    info.fragment_out(0, "VEC4", "frag_colour")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    return gpu.shader.create_from_info(info)
