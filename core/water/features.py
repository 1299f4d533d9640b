"""Rivers and lakes as scripts see them."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..field.ground import open_ground
from ..field.snapshot import Field
from ..field.water.lakes import WET, LakeMask
from ..field.water.rivers import RIVER_HALF, RIVER_LEVEL
from .standing import all_rivers, standing_lakes, still_levels

_HALVINGS = 8
_WAYS = (1, 0), (0, 1), (-1, 0), (0, -1)


class River(NamedTuple):
    points: Array  # (n, 3), on the water, from the source to the mouth
    width: Array  # (n,)


class Lake(NamedTuple):
    level: float
    outline: Array  # (n, 2), anticlockwise round its shore


def rivers_of(field: Field) -> list[River]:
    lakes = list(standing_lakes(field).values())
    found = []
    for table in (table for rivers in all_rivers(field) for table in rivers.tables()):
        # A lake that was added later may have drowned a stretch.
        levels = np.maximum(table[:, RIVER_LEVEL], still_levels(field, lakes, table[:, :2]))
        levels = np.maximum.accumulate(levels[::-1])[::-1]
        found.append(River(np.column_stack([table[:, :2], levels]), 2 * table[:, RIVER_HALF]))
    return found


def _shore_pairs(lake: LakeMask) -> Array:
    """(n, 2, 2): each wet sample along the longest shore, and the dry one to its right."""
    is_wet = lake.mask == WET
    left = {
        (x, y, way)
        for way, (east, north) in enumerate(_WAYS)
        for y, x in np.argwhere(is_wet & ~np.roll(is_wet, (-north, -east), (0, 1))).tolist()
    }
    loops = []
    for x, y, way in sorted(left):
        loop = []
        while (x, y, way) in left:
            left.remove((x, y, way))
            (east, north), (ahead_x, ahead_y) = _WAYS[way], _WAYS[(way + 1) % 4]
            loop.append([(x, y), (x + east, y + north)])
            if is_wet[y + ahead_y + north, x + ahead_x + east]:
                x, y, way = x + ahead_x + east, y + ahead_y + north, (way - 1) % 4
            elif is_wet[y + ahead_y, x + ahead_x]:
                x, y = x + ahead_x, y + ahead_y
            else:
                way = (way + 1) % 4
        loops.append(loop)
    return np.array(max(loops, key=len)) * lake.cell + lake.corner


def lake_of(field: Field, lake: LakeMask) -> Lake:
    wet, dry = _shore_pairs(lake).transpose(1, 0, 2)
    for _ in range(_HALVINGS):
        middles = (wet + dry) / 2
        is_wet = (open_ground(field, middles) < lake.level)[:, None]
        wet, dry = np.where(is_wet, middles, wet), np.where(is_wet, dry, middles)
    return Lake(lake.level, dry)


def lakes_of(field: Field) -> list[Lake]:
    return [lake_of(field, lake) for lake in standing_lakes(field).values()]
