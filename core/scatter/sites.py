"""Tables of the places where instances may stand, with an array for each property."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE


class Spots(NamedTuple):
    """Points of the map. Densities are in instances a hectare."""

    rules: Array  # the index of each one's rule. Those of one rule lie together
    xs: Array  # positions
    ys: Array
    thresholds: Array
    random_bits: Array  # 64 random bits
    own: Array  # the rule's density, before the masks that need the ground
    painted: Array


class Sites(NamedTuple):
    """Spots on a surface."""

    rules: Array
    xs: Array
    ys: Array
    thresholds: Array
    random_bits: Array
    own: Array
    painted: Array
    zs: Array
    depths: Array  # under the top of the soil
    headrooms: Array  # from a floor to its ceiling, and negative if that is steep
    normals: Array

    @property
    def metres(self) -> Array:
        """(n, 3), with each axis together in memory, which is far quicker to work on."""
        return (np.stack([self.xs, self.ys, self.zs]) * (1 / METRE)).T

    @property
    def densities(self) -> Array:
        return self.own + self.painted


T = TypeVar("T", Spots, Sites)
_INTS, _DOUBLES = np.zeros(0, np.int32), np.zeros(0)
NO_SPOTS = Spots(_INTS, _INTS, _INTS, _DOUBLES, np.zeros(0, np.int64), _DOUBLES, _DOUBLES)
NO_SITES = Sites(*NO_SPOTS, _INTS, _INTS, _INTS, np.zeros((0, 3)))


def chosen(table: T, which: Array) -> T:
    """By flags, or by indexes."""
    if which.dtype == bool:
        if which.all():
            return table
        which = np.flatnonzero(which)
    return type(table)(*(each.take(which, axis=0) for each in table))


def joined(tables: Sequence[T]) -> T:
    filled = [table for table in tables if len(table.xs)] or tables[:1]
    return filled[0] if len(filled) == 1 else type(filled[0])(*map(np.concatenate, zip(*filled, strict=True)))


def runs(rules: Array) -> Iterator[tuple[int, slice]]:
    """Each rule's index, and its part of a table."""
    starts = [0, *(np.flatnonzero(rules[1:] != rules[:-1]) + 1).tolist()] if len(rules) else []
    for start, end in zip(starts, [*starts[1:], len(rules)], strict=False):
        yield int(rules[start]), slice(start, end)
