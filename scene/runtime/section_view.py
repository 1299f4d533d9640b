"""Section view: the cut that a terrain's plane asks for, and the field as the viewport shows it."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.field.snapshot import Field
from ...core.field.volume.section import SectionCut
from ..properties.handle_lists import handle_matrix
from ..properties.section_plane import ARROW, shown_plane
from ..storage.terrain_state import TerrainState

_HALF_WIDTHS = 4.0, 1000.0  # metres. A change rebuilds all the ground under it at once
_HEADROOM = 64.0  # over the highest ground that is found
_ACROSS = np.linspace(-1.5, 1.5, 24)  # where that is looked for, in half widths
_FOCUS_MARGIN = 1.3  # a view that is aimed just past the plane still looks at it
_FARTHEST_FOCUS = 8  # half widths
_KEPT_FIELDS = 3  # a stroke picks on one field and shows another


class PlaneHit(NamedTuple):
    position: Array
    distance: float


def plane_hit(cut: SectionCut, origin: Array, direction: Array, margin: float = 1.0) -> PlaneHit | None:
    """Where a ray from the open side meets the section's plane."""
    normal = np.array(cut.axes[2])
    above = float((origin - cut.middle) @ normal) + cut.halves[2]
    sinking = -float(direction @ normal)
    if above <= 0 or sinking <= 1e-6:
        return None
    position = origin + direction * (above / sinking)
    is_within = (np.abs(np.array(cut.axes[:2]) @ (position - cut.middle)) <= margin * np.array(cut.halves[:2])).all()
    return PlaneHit(position, above / sinking) if is_within else None


def frame_of(cut: SectionCut) -> Array:
    """The ends of the four segments around the section's plane."""
    corners = np.array([(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1)]) * cut.halves @ cut.axes + cut.middle
    return corners[[0, 1, 1, 2, 2, 3, 3, 0]].astype(np.float32)


def _cut_for(field: Field, matrix: Any, size: float) -> SectionCut | None:
    """It reaches from the plane to above the ground, or if that is upright, as far as the plane is wide."""
    middle, turn, scale = matrix.decompose()
    if not np.isfinite(matrix).all() or not matrix.determinant():
        return None
    wide, long = np.clip(np.abs(scale[:2]) * size, *_HALF_WIDTHS).tolist()
    reach = max(wide, long)
    if max(map(abs, middle.xy)) + 4 * reach > field.max_xy or abs(middle.z) > field.max_z:
        return None
    across, along, normal = np.transpose(turn.to_matrix()).round(6) + 0.0
    normal *= np.sign(normal @ matrix.col[2].xyz)  # a negative scale may have turned it against its arrow
    top = field.heights(middle.x + reach * _ACROSS[:, None], middle.y + reach * _ACROSS).max()
    depth = _HEADROOM + max(top - middle.z, 0) * max(normal[2], 0) + 2 * reach * math.hypot(*normal[:2])
    centre = np.array(middle) + normal * depth / 2
    return SectionCut(tuple(centre), (tuple(across), tuple(along), tuple(normal)), (wide, long, float(depth) / 2))


class SectionView:
    def __init__(self, state: TerrainState) -> None:
        self._state = state
        self._cut: SectionCut | None = None
        self._cut_from: object = None
        self._fields: list[tuple[Field, Field]] = []  # plain, and with the cut

    @property
    def cut(self) -> SectionCut | None:
        terrain = self._state.object
        if plane := shown_plane(terrain):
            field = self._state.stored
            placing = handle_matrix(terrain, plane), plane.empty_display_size / ARROW
            if self._cut_from != (wanted := (placing, field.landscape.ground_key, field.drained and field.drained.key)):
                self._cut = _cut_for(field, *placing)
                self._cut_from = wanted
            return self._cut
        self._fields.clear()
        return None

    def shown(self, field: Field) -> Field:
        """The same object for as long as neither the field nor the cut changes."""
        if (cut := self.cut) is None:
            return field
        found = next((shown for plain, shown in self._fields if plain is field and shown.cut == cut), None)
        others = [pair for pair in self._fields if pair[0] is not field]
        self._fields = [(field, found or field.with_cut(cut)), *others][:_KEPT_FIELDS]
        return self._fields[0][1]

    def focus(self, eye: Array, direction: Array) -> Array | None:
        """The point of the section that a view looks at, where the finest detail is wanted."""
        cut = self.cut
        hit = cut and plane_hit(cut, eye, direction, _FOCUS_MARGIN)
        return hit.position if cut and hit and hit.distance < _FARTHEST_FOCUS * max(cut.halves[:2]) else None
