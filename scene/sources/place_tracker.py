"""Keeping entrances and chambers in step with their objects: moved, scaled, duplicated or deleted."""

import math
from typing import TYPE_CHECKING, Any

import bpy

from ...core.settings.caves import MOST_CAVE_PLACES
from ..common import change_tracking
from ..common.linking import is_linked
from ..properties.cave_places import PLACES
from ..properties.handle_lists import handle_matrix, set_handle_matrix
from ..storage.place_list import copy_place

if TYPE_CHECKING:
    from ..storage.terrain_state import TerrainState

_NOISE = 1e-5  # a change so small is only float32's rounding, and must not have the network laid out again
_OFF_THE_GROUND = 0.5  # metres


def _has_places(terrain: Any) -> bool:
    return bool(PLACES.entries_of(terrain)) and not is_linked(terrain)


def follow_places(terrain: Any, depsgraph: Any = None) -> list[tuple[Any, Any]]:
    """Returns each entry that has an object, with that. A render gives its depsgraph."""
    matches = PLACES.match(terrain, MOST_CAVE_PLACES, copy_place) if _has_places(terrain) else []
    pairs = [(PLACES.entries_of(terrain)[index], handle) for index, handle in matches]
    for item, handle in pairs:
        is_rendered = depsgraph and handle.evaluated_get(depsgraph).is_evaluated
        matrix = handle_matrix(*(each.evaluated_get(depsgraph) if is_rendered else each for each in (terrain, handle)))
        values = dict(zip("xy" if item.kind == "entrance" else "xyz", matrix.translation, strict=False))
        values["radius"] = max(map(abs, matrix.to_scale())) * handle.empty_display_size  # Apply moves it to the last
        for name, value in values.items():
            limits = item.bl_rna.properties[name]
            value = min(max(value, limits.hard_min), limits.hard_max)
            if math.isfinite(value) and not math.isclose(value, getattr(item, name), rel_tol=_NOISE, abs_tol=_NOISE):
                with change_tracking.quietly():
                    setattr(item, name, value)
    return pairs


class PlaceTracker:
    def __init__(self, state: "TerrainState") -> None:
        self.is_watching = False
        self._state = state
        self._looked_at: object = None

    def follow(self) -> None:
        terrain = self._state.object
        self.is_watching = _has_places(terrain)
        if not self.is_watching:
            return
        bpy.context.evaluated_depsgraph_get()  # so that a script's changes are heard of
        if self._looked_at != (change_tracking.activity(), change_tracking.revision(terrain)):
            for item, handle in follow_places(terrain):
                if item.kind == "entrance":
                    self._put_on_the_ground(item, handle)
            self._looked_at = change_tracking.activity(), change_tracking.revision(terrain)

    def follow_render(self, depsgraph: Any) -> None:
        """Take the places that this frame gives them. The next `follow` takes those of the scene again."""
        follow_places(self._state.object, depsgraph)
        self._looked_at = None

    def _put_on_the_ground(self, item: Any, handle: Any) -> None:
        """In the air or in the rock, it would seem to be elsewhere. The entry's z means nothing, and is left."""
        field = self._state.stored
        matrix = handle_matrix(item.id_data, handle)
        if max(abs(item.x), abs(item.y)) < field.max_xy:
            height = field.height_at(item.x, item.y)
            if abs(matrix.translation.z - height) > _OFF_THE_GROUND:
                matrix.translation.z = height
                set_handle_matrix(item.id_data, handle, matrix)
