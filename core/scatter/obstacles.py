"""What instances keep out of: water, roads and pads."""

import numpy as np

from ..base.arrays import Array
from ..base.polylines import segments_of
from ..base.units import METRE
from ..field.edits.shape_sampling import FULL, WEIGHT
from ..field.edits.shape_stack import Shape, ShapeBlock, ShapeStage
from ..field.ground import open_ground
from ..field.snapshot import Field
from ..jit.annotations import Doubles, Flags
from ..jit.decorators import entry_point
from ..water.standing import all_rivers, river_levels, standing_lakes, still_levels

_VERGE = 0.75  # metres that are kept clear beside a road
_ROOF = 1.0  # metres of rock that keep a lake or a river out of a cave
_HEADROOM = 3.0  # metres under a road, within which a cave's floor is not told from the road


def _box_of(points: Array) -> Array:
    return np.array([[points[:, 0].min(), points[:, 1].min()], [points[:, 0].max(), points[:, 1].max()]])


def water_depths(field: Field, points: Array, is_open: Array) -> Array:
    """How far under the water (n, 3) points lie; negative where they are dry."""
    places = points[:, :2]
    lakes = standing_lakes(field, _box_of(points)) if field.waters.lakes else {}
    levels = still_levels(field, list(lakes.values()), places)
    for rivers in all_rivers(field):
        levels = np.maximum(levels, river_levels(rivers, places)[0])
    if len(covered := np.flatnonzero(~is_open & (levels > points[:, 2]))):
        roofed = covered[open_ground(field, places[covered]) > points[covered, 2] + _ROOF]
        levels[roofed] = still_levels(field, [], places[roofed])  # the sea comes into caves
    return levels - points[:, 2]


@entry_point
def mark_near_road(line: Doubles, xs: Doubles, ys: Doubles, margins: Doubles, is_near: Flags) -> None:
    """`line` has the x, y and half width of each end of each segment, one after another."""
    for at in range(0, len(line), 6):
        x, y, half = line[at], line[at + 1], max(line[at + 2], line[at + 5])
        dx, dy = line[at + 3] - x, line[at + 4] - y
        inverse = 1 / max(dx * dx + dy * dy, 1e-12)
        for i in range(len(xs)):
            t = min(max(((xs[i] - x) * dx + (ys[i] - y) * dy) * inverse, 0.0), 1.0)
            is_near[i] |= (xs[i] - x - t * dx) ** 2 + (ys[i] - y - t * dy) ** 2 < (half + margins[i]) ** 2


def _on_road(line: Array, box: Array, points: Array, margins: Array) -> Array:
    segments = segments_of(line)[..., [0, 1, 3]]
    reach = line[:, 3].max() + margins.max()
    meets = (segments[..., :2].max(axis=1) > box[0] - reach) & (segments[..., :2].min(axis=1) < box[1] + reach)
    is_near = np.zeros(len(points), bool)
    mark_near_road(segments[meets.all(axis=1)].ravel(), points[:, 0].copy(), points[:, 1].copy(), margins, is_near)
    return is_near


def _on_pad(shape: Shape, block: ShapeBlock, points: Array) -> Array:
    weights = block.data[WEIGHT]
    x, y = np.floor(points[:, :2] / shape.step - block.low[:2]).astype(np.int64).T
    return np.maximum.reduce([weights[x + i, y + j] for i in (0, 1) for j in (0, 1)]) == FULL


def _is_built(shape: Shape) -> bool:
    """A shape that only raises or lowers the ground, or that brushes may reshape, is a part of the land."""
    is_pad = shape.form.operation == "set" and shape.form.stage == ShapeStage.OVER and not shape.rivers
    return bool(shape.roads) or is_pad


def on_roads_or_pads(field: Field, points: Array, trunks: Array) -> Array:
    """Whether instances at (n, 3) points, with these trunk radii, would stand on a road or a pad."""
    shapes = field.edits.shapes
    is_on = np.zeros(len(points), bool)
    if not shapes:
        return is_on
    near = shapes.near(*np.rint(_box_of(points) * METRE).ravel())
    for shape, block in (*shapes.at(ShapeStage.UNDER, near), *shapes.at(ShapeStage.OVER, near)):
        if not _is_built(shape):
            continue
        box = (block.low[:2] + np.array([[0], [1]]) * np.subtract(block.data.shape[1:], 1)) * shape.step
        inside = np.flatnonzero(((points[:, :2] >= box[0]) & (points[:, :2] < box[1])).all(axis=1))
        for line in shape.roads if len(inside) else ():
            is_on[inside] |= _on_road(line, box, points[inside], trunks[inside] + _VERGE)
        if not shape.roads:
            is_on[inside] |= _on_pad(shape, block, points[inside])
    is_on[is_on] = points[is_on, 2] > field.heights(points[is_on, 0], points[is_on, 1]) - _HEADROOM
    return is_on
