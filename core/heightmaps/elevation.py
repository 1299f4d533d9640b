"""Elevation data as a world stores it."""

from typing import Any, NamedTuple

from ..base.arrays import Array
from ..base.cached import cached_property
from ..base.hashing import hash_of

MAX_ELEVATION_SAMPLES = 16_385**2


class Georeference(NamedTuple):
    """Where elevation data lay on its map, so that photos and masks can be laid over it."""

    crs: str | None  # as WKT
    bounds: tuple[float, float, float, float]  # west, south, east and north, of the outermost samples
    whole: tuple[float, float, float, float]  # the same of the files that it is a part of
    is_on_map: bool  # or else those count their samples


class Elevation:
    """levels[row, column], north row first, from 0 at the lowest sample to `top` at the highest."""

    def __init__(self, levels: Array, top: int, name: str, georeference: Georeference | None = None) -> None:
        levels.flags.writeable = False
        self.levels, self.top, self.name = levels, top, name
        self.georeference = georeference

    def __reduce__(self) -> tuple[Any, ...]:
        return Elevation, (self.levels, self.top, self.name, self.georeference)

    @cached_property
    def hash(self) -> int:
        return hash_of(self.levels) ^ self.top ^ (self.levels.shape[0] << 32)

    @property
    def key(self) -> str:
        """The hash as text."""
        return f"{self.hash & (2**64 - 1):x}"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Elevation):
            return False
        return self is other or (self.hash, self.georeference) == (other.hash, other.georeference)

    def __hash__(self) -> int:
        return hash(self.levels.shape)
