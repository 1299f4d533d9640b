"""Elevation data as a world stores it."""

import functools
from typing import Any

from ..base.arrays import Array
from ..base.hashing import hash_of

MAX_ELEVATION_SAMPLES = 16_385**2


class Elevation:
    """levels[row, column], north row first, from 0 at the lowest sample to `top` at the highest."""

    def __init__(self, levels: Array, top: int, name: str) -> None:
        levels.flags.writeable = False
        self.levels, self.top, self.name = levels, top, name

    def __reduce__(self) -> tuple[Any, ...]:
        return Elevation, (self.levels, self.top, self.name)

    @functools.cached_property
    def hash(self) -> int:
        return hash_of(self.levels) ^ self.top ^ (self.levels.shape[0] << 32)

    @property
    def key(self) -> str:
        """The hash as text."""
        return f"{self.hash & (2**64 - 1):x}"

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Elevation) and self.hash == other.hash)

    def __hash__(self) -> int:
        return hash(self.levels.shape)
