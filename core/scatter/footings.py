"""Whether a cave formation has rock behind its whole base. On the edge of a block, its open root would show."""

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE
from ..field.snapshot import Field
from .poses import fitted_sites, scales_of
from .rules import RuleSet
from .sites import Sites

BASE_RADIUS = 0.75  # as a share of the crown
_ROOT = 0.5  # metres into the rock at which a footing is tested, at a scale of 1. Models reach a little further
_RIM = np.array([(1, 0), (0.5, 0.87), (-0.5, 0.87), (-1, 0), (-0.5, -0.87), (0.5, -0.87)])


def _has_air_at(field: Field, rims: Array) -> Array:
    return (field.sample(rims.reshape(-1, 3)).reshape(-1, len(_RIM)) > 0).any(axis=1)


def lacks_footing(field: Field, rules: RuleSet, sites: Sites, is_wanted: Array) -> Array:
    """Only the wanted sites are looked at. A column needs a footing in the roof too."""
    lacks = np.zeros(len(is_wanted), bool)
    fitted = fitted_sites(rules, sites)
    if not len(fitted := fitted[is_wanted[fitted]]):
        return lacks
    own, normals, scales = sites.rules[fitted], sites.normals[fitted], scales_of(rules, sites)[fitted]
    offsets = _RIM * (BASE_RADIUS * rules.values["formation_crown"][own] * scales)[:, None, None]
    slopes = -normals[:, :2] / normals[:, 2:] * rules.values["align"][own, None]
    rises = (offsets * slopes[:, None]).sum(axis=2) - (np.sign(normals[:, 2]) * _ROOT * scales)[:, None]
    rims = sites.metres[fitted, None] + np.dstack([offsets, rises])
    lacks[fitted] = _has_air_at(field, rims)
    is_column = rules.values["source"][own] == "column"
    rims[..., 2] += (np.sign(normals[:, 2]) * (np.abs(sites.headrooms[fitted]) / METRE + 2 * _ROOT * scales))[:, None]
    lacks[fitted[is_column]] |= _has_air_at(field, rims[is_column])
    return lacks
