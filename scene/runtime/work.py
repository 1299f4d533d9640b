"""What a terrain is working on in the background. Asking loads no kernel."""

from typing import TYPE_CHECKING, Any, NamedTuple

from . import registry
from .warm_up import warm_up

if TYPE_CHECKING:
    from .live_terrain import LiveTerrain

DRAINING = "Draining"


class Work(NamedTuple):
    name: str
    share: float | None  # from 0 to 1, or None if there is no telling


def work_under_way(obj: Any) -> Work | None:
    live = registry.running.get(obj.session_uid)
    return compiling() or (stage_of(live) if live else None)


def compiling() -> Work | None:
    status = warm_up.status
    return Work(status, warm_up.share) if status and not warm_up.error else None


def stage_of(live: "LiveTerrain") -> Work | None:
    """The stage of the landscape that is being solved."""
    if (share := live.drainage.share) is not None:
        return Work(DRAINING, share)
    if live.rivers.is_under_way:
        return Work("Finding rivers and lakes", None)
    return Work("Laying out caves", None) if live.caves.is_under_way else None
