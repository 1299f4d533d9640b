"""The water that stands on a field now: its lakes, the rivers of its network and its shapes, and the sea."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.boxes import box_of, meets
from ..base.lru import Lru
from ..base.units import METRE
from ..field.ground import open_ground
from ..field.snapshot import Field
from ..field.water.beds import DRY, water_in_rivers
from ..field.water.lakes import LakeMask
from ..field.water.rivers import Rivers
from .filling import edits_key, refilled
from .hollows import Hollow

_fitted: Lru[list[LakeMask]] = Lru(32 << 20)


def as_it_stands(field: Field, lake: LakeMask) -> LakeMask | None:
    """A stored lake, on the ground as it is now. None if that holds no water."""
    ground = field.landscape.ground_key
    if lake.ground_key == ground and lake.edits_key == edits_key(field, lake.box):
        return lake
    key = lake.key, ground, field.drained and field.drained.key, edits_key(field, lake.reach)
    found = _fitted.get(key)
    if found is None:
        fitted = refilled(field, lake) if lake.ground_key == ground else _on_other_ground(field, lake)
        found = [fitted] if fitted else []
        _fitted.put(key, found, sum(2 * each.mask.nbytes for each in found))
    return found[0] if found else None


def _on_other_ground(field: Field, lake: LakeMask) -> LakeMask | None:
    """As deep as it was, if it can be: edits move up and down with the ground, and so does what they hold."""
    hollow = Hollow(field, np.array(lake.bottom))
    return hollow.up_to(hollow.floor + lake.level - lake.bottom[2]) or hollow.brimful


def standing_lakes(field: Field, box: Array | None = None) -> dict[LakeMask, LakeMask]:
    """By the stored lake, those that may reach a (2, 2) box. An added lake replaces any other in its hollow."""
    waters = field.waters
    lakes: dict[LakeMask, LakeMask] = {}
    for stored in waters.lakes:
        if box is not None and not meets(stored.reach, box):
            continue
        if stored not in waters.added_lakes:
            # A network's lakes are soon replaced if the landscape has changed, so they are not filled again.
            is_current = stored.ground_key == field.landscape.ground_key
            lake = as_it_stands(field, stored) if is_current else stored
        elif lake := as_it_stands(field, stored):
            lakes = {key: other for key, other in lakes.items() if not lake.overlaps(other)}
        if lake:
            lakes[stored] = lake
    return lakes


def lakes_meeting(field: Field, box: Array) -> list[LakeMask]:
    """As they stand, those that reach a (2, 2) box."""
    return [lake for lake in standing_lakes(field, box).values() if meets(lake.box, box)]


def all_rivers(field: Field) -> list[Rivers]:
    every = field.waters.rivers, *(shape.rivers for shape in field.edits.shapes.list)
    return [rivers for rivers in every if rivers]


def river_levels(rivers: Rivers, places: Array) -> tuple[Array, Array]:
    """The surface at (n, 2) places whatever the ground, or minus infinity; and the river's number, or -1."""
    xs, ys = np.ascontiguousarray(np.rint(places.T * METRE), np.int64)
    levels, numbers = np.full(len(places), DRY, np.int64), np.full(len(places), -1, np.int64)
    if rivers:
        water_in_rivers(*rivers.index, xs, ys, levels, numbers)
    return np.where(numbers < 0, -np.inf, levels / METRE), numbers


def still_levels(field: Field, lakes: Sequence[LakeMask], places: Array) -> Array:
    """The surface of the sea or a lake at (n, 2) places whatever the ground, or minus infinity."""
    land = field.landscape
    levels = np.full(len(places), land.sea_level if land.water else -np.inf, np.float64)
    bounds = box_of(places)
    for lake in lakes:
        if meets(lake.box, bounds):
            levels[lake.covers(places) & (levels < lake.level)] = lake.level
    return levels


def water_levels(field: Field, places: Array, of_rivers: bool = True) -> Array:
    """The surface of the water at (n, 2) places, or NaN where the ground is dry."""
    box = box_of(places)
    levels = still_levels(field, list(standing_lakes(field, box).values()), places)
    for rivers in all_rivers(field) if of_rivers else ():
        levels = np.maximum(levels, river_levels(rivers, places)[0])
    is_wet = np.isfinite(levels)
    is_wet[is_wet] = open_ground(field, places[is_wet]) < levels[is_wet]
    return np.where(is_wet, levels, np.nan)
