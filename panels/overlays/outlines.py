"""Drawing a rectangle of the map as a line that follows the ground."""

import weakref
from typing import Any

import blf
import gpu
import numpy as np

from ...core.base.arrays import Array
from ...core.base.polylines import segments_of
from ...core.field.snapshot import Field
from ...operators.widgets.lines import draw_segments

_STEPS = 96  # along a side
_LIFT = 0.003  # of the width, since far ground is coarser than the line
_last: dict[str, tuple[weakref.ref[Field], tuple[float, ...], Array]] = {}


def draped(name: str, field: Field, bounds: tuple[float, ...]) -> Array:
    """(n, 3) points, the last of which is the first. They are kept under their name until the ground changes."""
    if name in _last and (_last[name][0](), _last[name][1]) == (field, bounds):
        return _last[name][2]
    west, south, east, north = np.clip(bounds, -field.max_xy, field.max_xy)
    along = np.linspace(0, 4, 4 * _STEPS + 1)
    xs = np.interp(along, range(5), [west, east, east, west, west])
    ys = np.interp(along, range(5), [south, south, north, north, south])
    heights = field.heights(xs, ys)
    if field.landscape.water:
        heights = np.maximum(heights, field.landscape.sea_level)
    points = np.column_stack([xs, ys, heights + _LIFT * (east - west)]).astype(np.float32)
    _last[name] = weakref.ref(field), bounds, points
    return points


def draw_outline(terrain: Any, points: Array, colour: tuple[float, ...], hidden_alpha: float) -> None:
    """It is fainter where something is in front of it."""
    ends = segments_of(points).reshape(-1, 3)
    gpu.state.blend_set("ALPHA")
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(terrain.matrix_world)
        for test, alpha in ("LESS_EQUAL", 0.95), ("GREATER", hidden_alpha):
            gpu.state.depth_test_set(test)
            draw_segments(ends, (*colour, alpha), 2.5)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_label(context: Any, terrain: Any, points: Array, text: str, colour: tuple[float, ...]) -> None:
    """On the point of the line that is nearest to the middle of the view."""
    matrix = np.array(context.region_data.perspective_matrix @ terrain.matrix_world)
    clip = points @ matrix[:, :3].T + matrix[:, 3]
    ahead = clip[clip[:, 3] > 0]
    if not len(ahead):
        return
    shares = ahead[:, :2] / ahead[:, 3:]
    x, y = (shares[np.abs(shares).max(axis=1).argmin()] + 1) / 2 * (context.region.width, context.region.height)
    blf.size(0, 13 * context.preferences.system.ui_scale)
    blf.color(0, *colour, 1)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    blf.position(0, x + 6, y + 6, 0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
