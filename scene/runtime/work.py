"""What a terrain is working on in the background. Asking loads no kernel."""

import time
from collections.abc import Generator
from typing import TYPE_CHECKING, Any, NamedTuple

from . import registry
from .warm_up import warm_up

if TYPE_CHECKING:
    from .live_terrain import LiveTerrain

DRAINING, FINDING_WATER, LAYING_OUT_CAVES = "Draining", "Finding rivers and lakes", "Laying out caves"
_TURN_SECONDS = 0.005  # for which a wait leaves the GIL to the thread that it waits for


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
        return Work(FINDING_WATER, live.rivers.share)
    return Work(LAYING_OUT_CAVES, live.caves.share) if live.caves.is_under_way else None


def stopped_stage(live: "LiveTerrain") -> str:
    """The name of the stage that the user has stopped, if there is one."""
    if live.drainage.is_stopped:
        return DRAINING
    if live.rivers.is_stopped:
        return FINDING_WATER
    return LAYING_OUT_CAVES if live.caves.is_stopped else ""


def compiled() -> Generator[Work | None, None, None]:
    """Wait in steps for the first compile."""
    while warm_up.is_under_way and (work := compiling()):
        time.sleep(_TURN_SECONDS)
        yield work


def is_caught_up(live: "LiveTerrain") -> bool:
    """Whether `catch_up` would return at once."""
    return not (live.follow_sources() or stopped_stage(live))


def catching_up(live: "LiveTerrain") -> Generator[Work | None, None, None]:
    """Wait in steps for what `catch_up` blocks for. If this is cancelled, a stage that was stopped stops again."""
    was_stopped = stopped_stage(live)
    live.resume_stages()
    try:
        while live.follow_sources():
            time.sleep(_TURN_SECONDS)
            yield stage_of(live)
    except GeneratorExit:
        if was_stopped:
            live.stop_stages()
        raise
