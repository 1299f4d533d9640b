"""Keeping a field's caves those of its landscape, and the caves as scripts see them."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, spans_of
from ..base.lru import Lru
from ..base.progress import part
from ..base.units import METRE
from ..field.caves.network import NO_CAVES, WAY_NUMBER, WAY_RADIUS, CaveNetwork, caves_key
from ..field.edits.edits import Edits
from ..field.ground import heights_at
from ..field.raycast import hit_distance
from ..field.snapshot import Field
from ..field.water.waters import NO_WATERS
from ..water.network import with_rivers
from .building import build_network

_UP = np.array([0.0, 0.0, 1.0])
_COVER, _SKY = 3.0, 200.0  # metres
_built: Lru[CaveNetwork] = Lru(32 << 20)  # so that an undo finds its caves at once


class Passage(NamedTuple):
    """It runs from one end or junction to the next. Passages that meet share the point where they do."""

    points: Array  # (n, 3), along the middle of its open space
    radius: Array  # (n,): a ball so large fits there


def has_its_caves(field: Field) -> bool:
    return field.caves.key == caves_key(field.landscape)


def known_caves(field: Field) -> CaveNetwork | None:
    """Those that the field should have, if they need not be laid out."""
    if has_its_caves(field):
        return field.caves
    key = caves_key(field.landscape)
    return _built.get(key) if key else NO_CAVES


def current_caves(field: Field) -> CaveNetwork:
    """The caves that a field should have, laid out now if they are not cached. Its drainage must be solved."""
    if (network := known_caves(field)) is None:
        # The key names the landscape alone, so the rivers are those that it has by itself.
        with part(0, 0.1):
            bare = with_rivers(field.with_edits(Edits()).with_waters(NO_WATERS).with_caves(NO_CAVES))
        with part(0.1, 1):
            network = build_network(bare)
        _built.put(network.key, network, 3 * network.sections.nbytes)
    return network


def with_caves(field: Field) -> Field:
    return field.with_caves(current_caves(field))


def covered_mouths(field: Field) -> int:
    """How many have had ground raised over them, and have not been dug open again."""
    if field.edits.is_empty:
        return 0
    points = field.caves.mouths[:, :3] / METRE
    now, before = (heights_at(each, points[:, :2]) for each in (field, field.with_edits(Edits())))
    return sum(hit_distance(field, point, _UP, _SKY) is not None for point in points[now > before + _COVER])


def passages_of(network: CaveNetwork) -> list[Passage]:
    ways = network.ways
    return [Passage(ways[span, :3] / METRE, ways[span, WAY_RADIUS] / METRE) for span in spans_of(ways[:, WAY_NUMBER])]
