"""All the water that a world stores, but that of its shapes, as one immutable value."""

import functools
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...base.boxes import Bounds
from ...base.cached import cached_property
from ...base.hashing import hash_of, key_of
from ...base.units import METRE
from ...settings.landscape import Landscape
from ...settings.rivers import RiverSettings
from .lakes import LakeMask
from .rivers import NO_RIVERS, RIVER_NUMBER, Rivers

_SEGMENTS_A_BOX = 32
_MOST_CHANGED = 20  # rivers; more are likely to change the whole view


def network_key(land: Landscape) -> str:
    return _key_for(land.ground_key, land.rivers)


@functools.lru_cache(16)  # every tick asks
def _key_for(ground_key: str, settings: RiverSettings) -> str:
    return key_of(ground_key, settings.replace(automatic=True).changed_from(RiverSettings.defaults()))


@dataclass(frozen=True, eq=False)
class RiverNetwork:
    """The rivers and lakes that Karst has found, less those that the user has removed."""

    key: str  # the `network_key` of the landscape that they were found on
    region: Bounds
    is_asked_for: bool  # by Find Rivers and Lakes, which takes the edits into account; else by drainage
    rivers: Rivers
    lakes: tuple[LakeMask, ...]

    @cached_property
    def content_key(self) -> str:
        return key_of(self.key, self.region, self.is_asked_for, self.rivers.hash, [lake.key for lake in self.lakes])


@dataclass(frozen=True, eq=False)
class Waters:
    network: RiverNetwork | None = None  # that of an earlier landscape, while a new one is being found
    added_lakes: tuple[LakeMask, ...] = ()

    @property
    def rivers(self) -> Rivers:
        return self.network.rivers if self.network else NO_RIVERS

    @property
    def lakes(self) -> tuple[LakeMask, ...]:
        return (*self.network.lakes, *self.added_lakes) if self.network else self.added_lakes

    @cached_property
    def key(self) -> str:
        return key_of(self.network and self.network.content_key, [lake.key for lake in self.added_lakes])

    def changed_boxes(self, other: "Waters") -> Array | None:
        """(n, 2, 3): boxes in metres that hold every difference in the ground. None if there are too many."""
        bounds = [np.zeros((0, 2, 2))]
        if self.rivers.hash != other.rivers.hash:
            ours, theirs = _by_content(self.rivers), _by_content(other.rivers)
            changed = ours.keys() ^ theirs.keys()
            if len(changed) > _MOST_CHANGED:
                return None
            both = ours | theirs
            for boxes in (Rivers(both[key]).boxes / METRE for key in changed):
                starts = np.arange(0, len(boxes), _SEGMENTS_A_BOX)
                ends = np.minimum.reduceat(boxes[:, 0], starts), np.maximum.reduceat(boxes[:, 1], starts)
                bounds.append(np.stack(ends, axis=1))
        shared = {lake.key for lake in self.lakes} & {lake.key for lake in other.lakes}
        bounds += [lake.box[None] for lake in (*self.lakes, *other.lakes) if lake.key not in shared]
        flat = np.concatenate(bounds)
        return np.dstack([flat, np.full((len(flat), 2), (-np.inf, np.inf))])


def _by_content(rivers: Rivers) -> dict[int, Array]:
    return {hash_of(rivers.rows[span, :RIVER_NUMBER].tobytes()): rivers.rows[span] for span in rivers.spans}


NO_WATERS = Waters()
