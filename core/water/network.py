"""Keeping a field's rivers and lakes those of its landscape, and the changes that a user makes to them."""

import dataclasses

import numpy as np

from ..base.arrays import Array
from ..base.boxes import Bounds
from ..base.checks import Spec
from ..base.errors import KarstError
from ..base.lru import Lru
from ..base.units import METRE
from ..field.edits.edits import Edits
from ..field.snapshot import Field
from ..field.water.lakes import LakeMask
from ..field.water.rivers import RIVER_HALF, RIVER_NUMBER, Rivers
from ..field.water.waters import NO_WATERS, RiverNetwork, Waters, network_key
from ..settings.landscape import Landscape
from ..settings.sizing import USUAL_SIZE
from .finding import find_network
from .nearest import nearest_rows
from .standing import river_levels, standing_lakes

REGION_SIZE = Spec("Size", "Width of the square to search", 100, 400_000, "m")
MOST_ADDED_LAKES = 1000
_DRAINED_SAMPLES, _USUAL_SAMPLES, _MOST_SAMPLES = 513, 1025, 2049
_generated: Lru[RiverNetwork] = Lru(64 << 20)  # so that an undo finds its rivers at once


def usual_region(land: Landscape, middle: tuple[float, float] = (0, 0)) -> Bounds:
    """The drained square, else the heightmap, else a level's width around a place."""
    if land.drainage.acts:
        return square(land.drainage.center_x, land.drainage.center_y, land.drainage.size)
    if land.elevation is not None:
        east, north = land.placement.size_x / 2, land.placement.size_y / 2
        return -east, -north, east, north
    return square(*middle, USUAL_SIZE)


def square(x: float, y: float, size: float) -> Bounds:
    return x - size / 2, y - size / 2, x + size / 2, y + size / 2


def asked_network(field: Field, region: Bounds) -> RiverNetwork:
    """Search a region of the ground as it now is. A heightmap is searched at its own samples, unless too many."""
    field.check_reach("The region", np.reshape(region, (2, 2)))
    land = field.landscape
    samples = _USUAL_SAMPLES
    if land.elevation is not None and region == usual_region(land):
        samples = min(max(*land.elevation.levels.shape, samples), _MOST_SAMPLES)
    return find_network(field, region, samples, True)


def is_current(field: Field) -> bool:
    """Whether it has the network that it should have, or rightly none."""
    land, network = field.landscape, field.waters.network
    if (network and network.is_asked_for) or (land.drainage.acts and land.rivers.automatic):
        return network is not None and network.key == network_key(land)
    return network is None


def is_quick(field: Field) -> bool:
    """Whether `current_network` has nothing to search."""
    land, network = field.landscape, field.waters.network
    if network and network.is_asked_for:
        return is_current(field)
    return not (land.drainage.acts and land.rivers.automatic) or any(_generated.get_all([network_key(land)]))


def current_network(field: Field) -> RiverNetwork | None:
    """The network that a field should have, found now if it is not cached. Its drainage must be solved."""
    land, network = field.landscape, field.waters.network
    if is_current(field):
        return network
    if network and network.is_asked_for:
        return asked_network(field, network.region)
    if not (land.drainage.acts and land.rivers.automatic):
        return None
    if (network := _generated.get(network_key(land))) is None:
        unedited = field.with_edits(Edits()).with_waters(NO_WATERS)
        network = find_network(unedited, usual_region(land), min(land.drainage.cells + 1, _DRAINED_SAMPLES), False)
        size = 3 * network.rivers.rows.nbytes + sum(2 * lake.mask.nbytes for lake in network.lakes)
        _generated.put(network.key, network, size)
    return network


def with_network(field: Field, network: RiverNetwork | None) -> Field:
    waters = field.waters
    return field if network is waters.network else field.with_waters(Waters(network, waters.added_lakes))


def with_rivers(field: Field) -> Field:
    return with_network(field, current_network(field))


def _without_lakes(field: Field, gone: set[LakeMask]) -> Waters:
    network = field.waters.network
    if network and gone & set(network.lakes):
        network = dataclasses.replace(network, lakes=tuple(lake for lake in network.lakes if lake not in gone))
    return Waters(network, tuple(lake for lake in field.waters.added_lakes if lake not in gone))


def with_lake(field: Field, lake: LakeMask) -> Field:
    """In place of any other in its hollow."""
    others = standing_lakes(field, lake.box)
    waters = _without_lakes(field, {stored for stored, other in others.items() if lake.overlaps(other)})
    if len(waters.added_lakes) >= MOST_ADDED_LAKES:
        raise KarstError(f"{MOST_ADDED_LAKES:,} lakes have been added, which is the limit; remove one first.")
    return field.with_waters(Waters(waters.network, (*waters.added_lakes, lake)))


def lake_at(field: Field, place: Array) -> tuple[LakeMask, LakeMask] | None:
    """As it is stored, and as it stands."""
    lakes = standing_lakes(field, np.array([place, place]))
    return next(((stored, lake) for stored, lake in lakes.items() if lake.is_wet(place[None])[0]), None)


def without_water_at(field: Field, place: Array, reach: float = 0.0) -> Field:
    """Without the lake there, or else the nearest river of the network, if that is within reach of its shore."""
    if found := lake_at(field, place):
        return field.with_waters(_without_lakes(field, {found[0]}))
    for shape in field.edits.shapes.list:
        if river_levels(shape.rivers, place[None])[1][0] >= 0:
            raise KarstError(f"That river is the shape {shape.name}; remove it in the list of shapes.")
    if (network := field.waters.network) and network.rivers:
        rows = network.rivers.rows
        (nearest,), (distance,) = nearest_rows(place[None] * METRE, rows)
        number = river_levels(network.rivers, place[None])[1][0]
        if number >= 0 or distance - nearest[RIVER_HALF] <= reach * METRE:
            kept = rows[rows[:, RIVER_NUMBER] != (number if number >= 0 else nearest[RIVER_NUMBER])]
            return with_network(field, dataclasses.replace(network, rivers=Rivers(kept)))
    if dry := {lake for lake in field.waters.added_lakes if lake.is_wet(place[None])[0]}:
        return field.with_waters(_without_lakes(field, dry))
    raise KarstError(f"There is no river or lake at ({place[0]:,.0f}, {place[1]:,.0f}).")
