"""Keeping the rivers and lakes that Karst finds in step with the landscape."""

from ...core.field.snapshot import Field
from ...core.field.water.waters import RiverNetwork, network_key
from ...core.water.network import current_network, is_current
from ..storage.terrain_state import TerrainState
from .background_stage import BackgroundStage


class RiverTracker(BackgroundStage[RiverNetwork | None]):
    def __init__(self, state: TerrainState) -> None:
        super().__init__(state, "karst-rivers", current_network, state.keep_network)

    def _request_of(self, field: Field) -> object:
        return network_key(field.landscape), field.landscape.rivers.automatic, field.waters.network

    def _can_start(self) -> bool:
        return self._state.is_drained

    def _is_current(self, field: Field) -> bool:
        return is_current(field)

    def _has_any(self, field: Field) -> bool:
        return field.waters.network is not None
