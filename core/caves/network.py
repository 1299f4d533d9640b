"""Keeping a field's caves those of its landscape, and the caves as scripts see them."""

from typing import NamedTuple

from ..base.arrays import Array
from ..base.lru import Lru
from ..base.units import METRE
from ..field.caves.network import NO_CAVES, WAY_NUMBER, WAY_RADIUS, CaveNetwork, caves_key, spans_of
from ..field.edits.edits import Edits
from ..field.snapshot import Field
from ..field.water.waters import Waters
from .building import build_network

_built: Lru[CaveNetwork] = Lru(32 << 20)  # so that an undo finds its caves at once


class Passage(NamedTuple):
    """It runs from one end or junction to the next. Passages that meet share the point where they do."""

    points: Array  # (n, 3), along the middle of its open space
    radius: Array  # (n,): a ball so large fits there


def has_its_caves(field: Field) -> bool:
    return field.caves.key == caves_key(field.landscape)


def known_caves(field: Field) -> CaveNetwork | None:
    """Those that the field should have, if they need not be laid out."""
    key = caves_key(field.landscape)
    return field.caves if has_its_caves(field) else _built.get_all([key])[0] if key else NO_CAVES


def current_caves(field: Field) -> CaveNetwork:
    """For a field whose drainage and rivers are settled, however long that takes."""
    if (network := known_caves(field)) is None:
        network = build_network(
            field.with_edits(Edits()).with_waters(Waters(field.waters.network)).with_caves(NO_CAVES)
        )
        _built.put_all([(network.key, network, 3 * network.sections.nbytes)])
    return network


def with_caves(field: Field) -> Field:
    return field.with_caves(current_caves(field))


def passages_of(network: CaveNetwork) -> list[Passage]:
    ways = network.ways
    return [Passage(ways[span, :3] / METRE, ways[span, WAY_RADIUS] / METRE) for span in spans_of(ways[:, WAY_NUMBER])]
