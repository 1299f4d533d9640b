"""The step that shows a change to the field.

All that a change touches must swap at once, or seams would open. Where that would take too long,
the fine levels are dropped in the same step, and come back nearest first.
"""

import numpy as np

from ..field.edits import Edits
from .layout import Goal, Layout, Step, columns_near, jump, step_to
from .octree import Z_BITS, Tree, column_place

_DAB_COLUMNS = 24
_PREVIEW_COLUMNS = 200
_MIN_CELLS_ACROSS = 24


def step_for_preview(empty: Layout, goal: Goal) -> Step:
    """The whole view, as fine as can be built in a moment."""
    for floor in range(goal.tree.lattice.top + 1):
        step = jump(empty, goal, floor)
        if len(step.columns) <= _PREVIEW_COLUMNS:
            break
    return step


def step_for_edits(layout: Layout, before: Edits, after: Edits) -> tuple[Step, bool] | None:
    """The step that shows the difference, and whether it gives up detail."""
    boxes = after.changed_boxes(before)
    if not len(boxes):
        return None
    dirty, split, lattice = columns_near(layout, boxes), layout.tree.split, layout.tree.lattice
    step = step_to(layout, split, layout.shown, dirty)
    wide = boxes[np.isinf(boxes[:, 1, 2]), :, :2]
    across = np.ptp(wide, axis=(0, 1)).min() if len(wide) else 0
    floor = 0
    while (
        floor < lattice.top
        and _cost(step) > _DAB_COLUMNS
        and across / _MIN_CELLS_ACROSS >= lattice.voxel_size * 2 ** (floor + 1)
    ):
        floor += 1
        kept = split[column_place(split >> Z_BITS)[0] > floor]
        coarse = step_to(layout, kept, layout.shown[column_place(layout.shown)[0] >= floor], dirty)
        if _cost(coarse) < _cost(step):
            step = coarse
    return (step, step.layout.tree is not layout.tree) if len(step.columns) else None


def _cost(step: Step) -> int:
    """About how many columns of ground a step rebuilds. Those with split nodes are mostly empty."""
    tree: Tree = step.layout.tree
    rebuilt = step.columns[np.isin(step.columns, step.layout.shown)]
    return int(np.count_nonzero(~np.isin(rebuilt, tree.split >> Z_BITS)))
