"""Turning a shape into edits, in steps."""

from typing import Any

from ...core.base.errors import KarstError
from ...core.base.steps import Steps
from ...core.sculpt.apply_shape import apply_shape
from ..common.linking import check_editable
from ..runtime.live_terrain import LiveTerrain
from ..sources.shape_sampling import name_of
from ..storage.shape_list import remove_item
from .long_edits import working_out


def applying(live: LiveTerrain, item: Any) -> Steps[None]:
    """Turn an entry of the list of shapes into edits."""
    state = live.state
    check_editable(state.object)
    shown = live.current_field().edits.shapes.list
    shape = state.shapes.shape_of(item)
    if shape is None or shape not in shown:
        raise KarstError(f"{name_of(item)} is not shaping the ground, so there is nothing to apply.")
    applied = yield from working_out(state, "apply", lambda field: apply_shape(field, shape).edits)
    remove_item(state.object, item)
    state.store(applied)
