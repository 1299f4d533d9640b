"""Keeping the cave network in step with the landscape."""

from ...core.caves.network import current_caves, has_its_caves
from ...core.field.caves.network import CaveNetwork, caves_key
from ...core.field.snapshot import Field
from ..storage.terrain_state import TerrainState
from .background_stage import BackgroundStage


class CaveTracker(BackgroundStage[CaveNetwork]):
    def __init__(self, state: TerrainState) -> None:
        super().__init__(state, "karst-caves", current_caves, state.keep_caves)

    def _request_of(self, field: Field) -> object:
        return caves_key(field.landscape)

    def _can_start(self) -> bool:
        return self._state.is_settled

    def _is_current(self, field: Field) -> bool:
        return has_its_caves(field)

    def _has_any(self, field: Field) -> bool:
        return bool(field.caves.key)
