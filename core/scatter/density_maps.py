"""How many instances each rule gives the open ground, at chosen places."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE
from ..sparse.block_index import Box
from .pattern import Found
from .placer import Placer
from .rules import Prepared
from .sites import chosen


def densities_at(placer: Placer, rules: Sequence[Prepared], places: Array) -> Array:
    """[rule, place], in instances a hectare. The rules must be for open ground. Trunks are not allowed for."""
    densities = np.zeros((len(rules), len(places)))
    xs, ys = np.rint(places.T * METRE).astype(np.int32, "C")
    sheets = placer.sheets_near(Box(int(xs.min()), int(ys.min()), 0, int(xs.max()), int(ys.max()), 0))
    # A place has no luck, so that column carries its index.
    found = Found(xs, ys, np.zeros(len(xs)), np.arange(len(xs)))
    ground = None
    for row, rule in zip(densities, rules, strict=True):
        spots = placer.spots(rule, found, sheets)
        ground = ground or placer.on_surfaces(spots)  # which is the same for every rule
        sites = ground._replace(
            rules=spots.rules[ground.luck], own=spots.own[ground.luck], painted=spots.painted[ground.luck]
        )
        sites = placer.judged(chosen(sites, sites.densities > 0))
        row[sites.luck] = sites.densities
    return densities
