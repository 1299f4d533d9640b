"""The step that shows a change to the field.

All that a change touches must swap at once, or seams would open. Where that would take too long,
the fine levels under it are dropped in the same step, and come back nearest first.
"""

import functools
import math

import numpy as np

from ..base.arrays import Array
from ..chunks.keys import Z_BITS, column_place
from ..field.edits.shape_stack import Stage
from ..field.snapshot import Field
from .lod_steps import Goal, Layout, Step, Touched, columns_near, jump, step_to
from .octree import Tree, among, child_columns, merged, supports

_DAB_COLUMNS = 6
_MOST_SURVEYED = 1500
_PREVIEW_COLUMNS = 200
_MIN_CELLS_ACROSS = 20


def step_for_preview(empty: Layout, goal: Goal) -> Step:
    """The whole view, as fine as can be built in a moment."""
    for floor in range(goal.tree.lattice.top + 1):
        step = jump(empty, goal, floor)
        if len(step.columns) <= _PREVIEW_COLUMNS:
            break
    return step


def step_for_edits(layout: Layout, before: Field, after: Field) -> tuple[Step, bool] | None:
    """The step that shows the difference, and whether it gives up detail."""
    boxes = after.edits.changed_boxes(before.edits)
    if not len(boxes):
        return None
    touched, wide, split = columns_near(layout, boxes), np.isinf(boxes[:, 1, 2]), layout.tree.split
    if wide.any():
        under = np.array(list(touched), np.int64)
        touched = _near_the_surface(touched, layout.tree, boxes, before, after)
        if floor := _floor_for(layout, under, np.ptp(boxes[wide, :, :2], axis=(0, 1)).min()):
            return _coarsened(layout, under, floor, np.array(list(touched), np.int64)), True
    dirty = np.array(list(touched), np.int64)
    step = step_to(layout, split, layout.shown, dirty) if len(layout.stale) else Step(layout, dirty, touched)
    return (step, False) if len(step.columns) else None


def _near_the_surface(touched: Touched, tree: Tree, boxes: Array, *fields: Field) -> Touched:
    """A change of height has no top or bottom, but a level's chunks differ only where its own samples find ground."""
    size, narrowed = tree.lattice.voxel_size, {}
    corners = boxes[:, 0, :2].min(axis=0) / size, boxes[:, 1, :2].max(axis=0) / size
    solids = [shape.span for field in fields for shape in field.edits.shapes.list if shape.form.stage == Stage.VOLUME]
    spans = [*solids, *(field.edits.brick_span for field in fields if field.edits.bricks)]

    @functools.cache
    def span_of(level: int) -> tuple[float, float]:
        fine = 1 << level - 1
        (x0, y0), (x1, y1) = (
            (np.floor(ends / fine).astype(np.int64) + rim).tolist() for ends, rim in zip(corners, (-5, 6), strict=True)
        )
        if (x1 - x0) * (y1 - y0) > _MOST_SURVEYED or max(-x0, -y0, x1, y1) * fine * size > fields[0].reach:
            return -math.inf, math.inf
        surveys = [field.grid_columns(x0 * fine, y0 * fine, fine, (x1 - x0 + 1, y1 - y0 + 1)) for field in fields]
        lows, highs = zip(*spans, *((each.low * size, each.high * size) for each in surveys), strict=True)
        return min(lows) - 4 * fine * size, max(highs) + 4 * fine * size

    for column, span in touched.items():
        level = column_place(column)[0]
        low, high = span_of(level) if level and span[1] == math.inf else span
        if high == math.inf or tree.leaves(column, low, high):
            narrowed[column] = low, high
    return narrowed


def _floor_for(layout: Layout, under: Array, across: float) -> int:
    """The finest level to keep under a change `across` metres wide, so that it rebuilds few columns of ground."""
    lattice, levels = layout.tree.lattice, column_place(under)[0]
    # A column with split nodes is mostly empty, until its children are dropped.
    is_split, floor = among(under, merged(layout.tree.split >> Z_BITS)), 0
    while (
        floor < lattice.top
        and across / _MIN_CELLS_ACROSS >= lattice.voxel_size * 2 ** (floor + 1)
        and np.count_nonzero((levels == floor) | ((levels > floor) & ~is_split)) > _DAB_COLUMNS
    ):
        floor += 1
    return floor if (is_split & (levels == floor)).any() else 0


def _coarsened(layout: Layout, under: Array, floor: int, dirty: Array) -> Step:
    """With nothing finer than `floor` in the columns `under` a change, and the tree around them kept balanced."""
    split, shown = layout.tree.split, layout.shown
    levels = column_place(split >> Z_BITS)[0]
    kept = split[(levels > floor) | ((levels == floor) & ~among(split >> Z_BITS, under))]
    for level in range(floor - 1, 0, -1):
        finer = split[levels == level]
        kept = merged(finer[among(supports(finer), kept).all(axis=1)], kept)
    needed = (column_place(shown)[0] >= floor) | among(shown, merged(child_columns(merged(kept >> Z_BITS))))
    return step_to(layout, kept, shown[needed], dirty)
