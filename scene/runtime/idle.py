"""When the interface may look at a terrain's field: only once it has been solved, and no stroke is under way."""

from typing import TYPE_CHECKING, Any

from ...core.base.errors import KarstError
from . import registry
from .warm_up import warm_up
from .work import stopped_stage, work_under_way

if TYPE_CHECKING:
    from .live_terrain import LiveTerrain


def idle_terrain(obj: Any) -> "LiveTerrain | None":
    live = registry.running.get(obj.session_uid)
    if live is None or live.problem or warm_up.status or work_under_way(obj) or live.state.unfinished:
        return None
    try:
        return live if live.state.is_settled or stopped_stage(live) else None
    except KarstError:
        return None  # the next tick says which setting is refused
