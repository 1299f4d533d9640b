"""Where a terrain's roads are steeper than their grade."""

import weakref
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.field.edits.shape_stack import Shape
from ...core.shapes.roads import steep_segments
from ..storage.terrain_state import TerrainState

_measured: weakref.WeakKeyDictionary[Shape, tuple[object, Array]] = weakref.WeakKeyDictionary()


def steep_stretches(state: TerrainState, item: Any) -> Array:
    """(n, 2, 3): the ends of the steep segments of an entry of the list of shapes."""
    field = state.stored
    shape = state.shapes.shape_of(item)
    if shape is None or not shape.roads or item.frozen or shape not in field.edits.shapes.list:
        return np.zeros((0, 2, 3))
    seen = item.grade, id(field.edits.shapes), item.over_edits or id(field.edits)
    if _measured.get(shape, (None,))[0] != seen:
        _measured[shape] = seen, np.concatenate([steep_segments(field, line, item.grade) for line in shape.roads])
    return _measured[shape][1]


def steep_length(state: TerrainState, item: Any) -> float:
    return float(np.linalg.norm(np.diff(steep_stretches(state, item)[..., :2], axis=1), axis=2).sum())
