"""Keeping surface brushes off the ground that a shape holds.

A shape with Over Edits hides the surface edits under it. What a dab stored there would not show until the
shape was moved or turned off, so it is taken back at once.
"""

import math

import numpy as np

from ..base.arrays import Array
from ..base.units import HEIGHT_METRE, METRE
from ..field.edits.shape_stack import Shapes, ShapeStage
from ..field.evaluate import evaluate_heights
from ..field.height.stage import HEIGHT
from ..field.program import Program
from ..field.snapshot import Field
from .dab import Dab, dab_boxes, dab_step
from .edit_region import SQUARE, EditRegion, square_regions
from .surface_edits import HeightChange, lay_heights

_MOST_SAMPLES = 100_000  # a very wide dab over very many shapes is taken back more coarsely
_NOTICEABLE = 0.01  # metres


def keep_shaped_ground(before: Field, after: Field, dab: Dab) -> tuple[Field, set[str]]:
    """The field `after` a dab, without what shapes hide of the dab; and the names of those shapes."""
    shapes = before.edits.shapes
    if not shapes:
        return after, set()
    step = dab_step(before, dab.brush)
    boxes, steps = _overlaps(shapes, dab_boxes(dab, 4 * SQUARE * step) + [[-2 * step], [2 * step]])
    if not len(boxes):
        return after, set()
    area = float(np.prod(boxes[:, 1] - boxes[:, 0], axis=1).sum())
    finest = min(step, max(min(steps), math.sqrt(area / _MOST_SAMPLES)))
    fields = before.under_shapes(), after.under_shapes()
    changes = []
    names = set()
    for region in square_regions(after.edits, finest, boxes):
        hidden, hiders = _hidden_change(shapes, fields, region)
        if hidden.any():
            changes.append(HeightChange(region, -_spline_weights(hidden)[..., None]))
            names |= hiders
    return after.with_edits(lay_heights(after, *changes)), names


def _overlaps(shapes: Shapes, reach: Array) -> tuple[Array, list[float]]:
    """The boxes where shapes that lie over edits meet any of the boxes in `reach`, and those shapes' steps."""
    boxes, steps = [], []
    for low, high in reach:
        near = shapes.near(*(round(each * METRE) for each in (*low, *high)))
        for shape, block in shapes.at(ShapeStage.OVER, near):
            first = np.multiply(block.low[:2], shape.step)
            last = first + np.subtract(block.data.shape[1:], 1) * shape.step
            boxes.append((np.maximum(first, low), np.minimum(last, high)))
            steps.append(shape.step)
    return np.array(boxes), steps


def _hidden_change(shapes: Shapes, fields: tuple[Field, Field], region: EditRegion) -> tuple[Array, set[str]]:
    """Metres that the height has changed by without showing, with a rim of one sample; and what hides them."""
    x, y, _ = region.low
    side = SQUARE + 2
    xs, ys, _ = region.moved((x - 1, y - 1, 0), (side, side, 1)).axes()
    metres = np.reshape(np.broadcast_arrays(xs, ys), (2, -1))
    old, new = (field.columns_between(metres).table for field in fields)
    stored = shown = new[HEIGHT] - old[HEIGHT]
    near = shapes.near(*(round(each * METRE) for each in (*metres[:, 0], *metres[:, -1])))
    names = set()
    for shape in dict.fromkeys(shape for shape, _ in shapes.at(ShapeStage.OVER, near)):
        alone = Program(fields[0].scale, [shape.operations])
        for table in old, new:
            evaluate_heights(alone, table)
        earlier = shown
        shown = new[HEIGHT] - old[HEIGHT]
        if np.abs(earlier - shown).max() > _NOTICEABLE * HEIGHT_METRE:
            names.add(shape.name)
    return (stored - shown).reshape(side, side) / HEIGHT_METRE, names


def _spline_weights(values: Array) -> Array:
    """Samples whose quadratic B-spline passes through `values`, where those are smooth. The rim is used up."""
    for _ in range(2):
        values = ((10 * values[1:-1] - values[:-2] - values[2:]) / 8).T
    return values
