"""The step that shows a change to the field.

All that a change touches must swap at once, or seams would open. Where that would take too long,
the fine levels under it are dropped in the same step, and come back nearest first.
"""

import functools
import math

import numpy as np

from ..base.arrays import Array
from ..chunks.keys import Z_BITS, column_place
from ..field.edits.shape_stack import ShapeStage
from ..field.snapshot import Field
from .lod_steps import DirtyRanges, LodStep, TargetTree, VisibleTree, columns_near, jump, step_to
from .octree import Tree, child_columns, isin_sorted, required_parents, union_sorted

_DAB_COLUMNS = 6
_MOST_SAMPLED = 1500
_PREVIEW_COLUMNS = 200
_MIN_CELLS_ACROSS = 20


def step_for_preview(empty: VisibleTree, target: TargetTree) -> LodStep:
    """The whole view, as fine as can be built in a moment."""
    for floor in range(target.tree.geometry.top + 1):
        step = jump(empty, target, floor)
        if len(step.columns) <= _PREVIEW_COLUMNS:
            break
    return step


def step_for_boxes(visible: VisibleTree, boxes: Array, before: Field, after: Field) -> tuple[LodStep, bool] | None:
    """The step that shows a difference within them, and whether it gives up detail."""
    if not len(boxes):
        return None
    dirty_ranges = columns_near(visible, boxes)
    wide = np.isinf(boxes[:, 1, 2])
    split = visible.tree.split
    if wide.any():
        under = np.array(list(dirty_ranges), np.int64)
        dirty_ranges = _near_the_surface(dirty_ranges, visible.tree, boxes, before, after)
        if floor := _floor_for(visible, under, np.ptp(boxes[wide, :, :2], axis=(0, 1)).min()):
            return _coarsened(visible, under, floor, np.array(list(dirty_ranges), np.int64)), True
    dirty = np.array(list(dirty_ranges), np.int64)
    step = (
        step_to(visible, split, visible.shown, dirty) if len(visible.stale) else LodStep(visible, dirty, dirty_ranges)
    )
    return (step, False) if len(step.columns) else None


def _near_the_surface(dirty_ranges: DirtyRanges, tree: Tree, boxes: Array, *fields: Field) -> DirtyRanges:
    """A change of height has no top or bottom, but a level's chunks differ only where its own samples find ground."""
    size = tree.geometry.voxel_size
    narrowed = {}
    corners = boxes[:, 0, :2].min(axis=0) / size, boxes[:, 1, :2].max(axis=0) / size
    solids = [
        shape.span for field in fields for shape in field.edits.shapes.list if shape.form.stage == ShapeStage.VOLUME
    ]
    spans = [*solids, *(field.edits.brick_span for field in fields if field.edits.bricks)]
    spans += [field.caves.span_over(corners[0] * size, corners[1] * size) for field in fields]
    spans += [tuple(field.cut.box[:, 2]) for field in fields if field.cut]

    @functools.cache
    def span_of(level: int) -> tuple[float, float]:
        fine = 1 << (level - 1)
        (x0, y0), (x1, y1) = (
            (np.floor(ends / fine).astype(np.int64) + rim).tolist() for ends, rim in zip(corners, (-5, 6), strict=True)
        )
        if (x1 - x0) * (y1 - y0) > _MOST_SAMPLED or max(-x0, -y0, x1, y1) * fine * size > fields[0].max_xy:
            return -math.inf, math.inf
        grids = [field.grid_columns(x0 * fine, y0 * fine, fine, (x1 - x0 + 1, y1 - y0 + 1)) for field in fields]
        lows, highs = zip(*spans, *((each.low * size, each.high * size) for each in grids), strict=True)
        return min(lows) - 4 * fine * size, max(highs) + 4 * fine * size

    for column, span in dirty_ranges.items():
        level = column_place(column)[0]
        low, high = span_of(level) if level and span[1] == math.inf else span
        if high == math.inf or tree.has_leaves(column, low, high):
            narrowed[column] = low, high
    return narrowed


def _floor_for(visible: VisibleTree, under: Array, across: float) -> int:
    """The finest level to keep under a change `across` metres wide, so that it rebuilds few columns of ground."""
    geometry = visible.tree.geometry
    levels = column_place(under)[0]
    # A column with split nodes is mostly empty, until its children are dropped.
    is_split = isin_sorted(under, union_sorted(visible.tree.split >> Z_BITS))
    floor = 0
    while (
        floor < geometry.top
        and across / _MIN_CELLS_ACROSS >= geometry.voxel_size * 2 ** (floor + 1)
        and np.count_nonzero((levels == floor) | ((levels > floor) & ~is_split)) > _DAB_COLUMNS
    ):
        floor += 1
    return floor if (is_split & (levels == floor)).any() else 0


def _coarsened(visible: VisibleTree, under: Array, floor: int, dirty: Array) -> LodStep:
    """With nothing finer than `floor` in the columns `under` a change, and the tree around them kept balanced."""
    split, shown = visible.tree.split, visible.shown
    levels = column_place(split >> Z_BITS)[0]
    kept = split[(levels > floor) | ((levels == floor) & ~isin_sorted(split >> Z_BITS, under))]
    for level in range(floor - 1, 0, -1):
        finer = split[levels == level]
        kept = union_sorted(finer[isin_sorted(required_parents(finer), kept).all(axis=1)], kept)
    needed = (column_place(shown)[0] >= floor) | isin_sorted(
        shown, union_sorted(child_columns(union_sorted(kept >> Z_BITS)))
    )
    return step_to(visible, kept, shown[needed], dirty)
