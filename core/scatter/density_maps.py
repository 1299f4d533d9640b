"""How many instances each rule gives the open ground, at chosen places."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE
from ..field.material.stage import POINT_IN_THE_WAY
from ..sparse.block_index import Box
from .masks import apply_masks, layers_at, surface_table
from .pattern import Found
from .placer import Placer
from .rules import PreparedRule
from .sites import NO_SITES, chosen


def densities_at(placer: Placer, rules: Sequence[PreparedRule], places: Array) -> Array:
    """[rule, place], in instances a hectare. The rules must be for open ground. Trunks are not allowed for."""
    densities = np.zeros((len(rules), len(places)))
    xs, ys = np.rint(places.T * METRE).astype(np.int32, "C")
    sheets = placer.sheets_near(Box(int(xs.min()), int(ys.min()), 0, int(xs.max()), int(ys.max()), 0))
    # These places need no random bits, so that column holds their index.
    found = Found(xs, ys, np.zeros(len(xs)), np.arange(len(xs)))
    spots = [placer.spots(rule, found, sheets) for rule in rules]
    # The ground and its layers are the same for every rule, and they take most of the time.
    ground = placer.on_surfaces(spots[0]) if rules else NO_SITES
    if not len(ground.xs):
        return densities
    surface = surface_table(ground)
    layers = layers_at(placer.field.landscape, placer.program, surface)
    is_free = surface[POINT_IN_THE_WAY] == 0
    for row, rule, each in zip(densities, rules, spots, strict=True):
        own, painted = each.own[ground.random_bits] * is_free, each.painted[ground.random_bits] * is_free
        apply_masks(rule, surface, layers, slice(None), own, painted)
        sites = chosen(
            ground._replace(rules=each.rules[ground.random_bits], own=own, painted=painted), own + painted > 0
        )
        if len(sites.xs):
            row[sites.random_bits] = placer.unbarred(sites).densities
    return densities
