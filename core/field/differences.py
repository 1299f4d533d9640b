"""Finding where two fields differ."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.boxes import Bounds
from ..settings.landforms import Landform
from .caves.passages import rim_for
from .height.drained import DrainedGround
from .snapshot import Field
from .volume.arches import arch_reach
from .volume.section import section_rim

_SPLINE_CELLS = 2  # how far a sample of drained ground acts


def changed_ground(before: Field, after: Field) -> Array | None:
    """(n, 2, 3): boxes in metres that hold all differences but edits, water and caves. None if all may differ."""
    old, new = before.landscape, after.landscape
    if after.same_landscape(before):
        return np.zeros((0, 2, 3))
    if before.resolution != after.resolution or before.shown_mask or after.shown_mask:
        return None
    if old.replace(landforms=(), rivers=new.rivers, caves=new.caves) != new.replace(landforms=()):
        return None
    drained = _changed_samples(before.drained, after.drained)
    if drained is None:
        return None
    bounds = [*drained, *(form.bounds() for form in _changed_landforms(old.landforms, new.landforms))]
    # An added lake's shore is laid only on the ground that it was added on.
    lakes = [lake for lake in after.waters.added_lakes if lake.ground_key in (old.ground_key, new.ground_key)]
    bounds += [tuple(lake.box.ravel()) for lake in lakes if old.ground_key != new.ground_key]
    margin = arch_reach(new) + new.biomes.curvature_scale / 2
    boxes = np.full((len(bounds), 2, 3), [[-np.inf], [np.inf]])
    boxes[:, :, :2] = np.reshape(bounds, (-1, 2, 2)) + [[-margin], [margin]]
    return boxes


def changed_hollows(before: Field, after: Field) -> Array:
    """(n, 2, 3): boxes in metres that hold every difference in the caves and the section's cut."""
    sides = np.array([[-1], [1]])
    boxes = [np.zeros((0, 2, 3))]
    if after.caves is not before.caves:
        boxes.append(after.caves.changed_boxes(before.caves) + sides * (rim_for(after.voxel_size) + 1))
    if after.cut != before.cut:
        boxes += [cut.box[None] + sides * section_rim(after.voxel_size) for cut in (before.cut, after.cut) if cut]
    return np.concatenate(boxes)


def _changed_landforms(old: Sequence[Landform], new: Sequence[Landform]) -> list[Landform]:
    """Their order counts, so these are all that lie between the first difference and the last."""
    start = _equal_count(old, new)
    old, new = old[start:][::-1], new[start:][::-1]
    end = _equal_count(old, new)
    return [*old[end:], *new[end:]]


def _equal_count(old: Sequence[Landform], new: Sequence[Landform]) -> int:
    return sum(itertools.takewhile(bool, (one == other for one, other in zip(old, new, strict=False))))


def _changed_samples(old: DrainedGround | None, new: DrainedGround | None) -> list[Bounds] | None:
    """Only a sketch has the maps of another ground, and so may differ from it in part."""
    if old is new:
        return []
    if old is None or new is None or old.maps is not new.maps:
        return None
    differs = old.heights != new.heights
    columns, rows = np.flatnonzero(differs.any(axis=0)), np.flatnonzero(differs.any(axis=1))
    if not len(rows):
        return []
    corner = np.subtract(new.center, new.size / 2)
    x0, y0 = corner + (np.array([columns[0], rows[0]]) - _SPLINE_CELLS) * new.cell
    x1, y1 = corner + (np.array([columns[-1], rows[-1]]) + _SPLINE_CELLS) * new.cell
    return [(x0, y0, x1, y1)]


def changed_boxes(before: Field, after: Field) -> Array | None:
    """(n, 2, 3): boxes in metres that hold every difference. None if any place may differ."""
    edited = np.concatenate([after.edits.changed_boxes(before.edits), changed_hollows(before, after)])
    if after.same_landscape(before) and after.waters is before.waters:
        return edited
    ground, water = changed_ground(before, after), after.waters.changed_boxes(before.waters)
    if ground is None or water is None:
        return None
    return np.concatenate([ground, water, edited])
