"""How much of the sky's light reaches a surface, for engines that would light a cave as they light the open ground."""

import numpy as np

from ..base.arrays import Array
from ..base.easing import ramp
from ..base.units import METRE
from ..field.evaluate import evaluate_climate
from ..field.ground import has_volume_features, open_ground
from ..field.material.stage import DEPTH, POINT_DAYLIGHT, POINT_ROWS, POINT_X, POINT_Z
from ..field.snapshot import Field

_HALF_LIT = 7.0  # metres from daylight
_THINNEST_ROOF, _THICK_ROOF = 1.0, 5.0
_ROOF_SHADE = 0.4  # the share of the sky that is lost even in a mouth
_UNDERCUT = 4.0  # metres by which ledges and blocks stand out from a cliff


def daylight_reach(field: Field) -> float:
    """How far from a point the ground is looked at, in metres."""
    return _UNDERCUT + 2 * field.landscape.volume.overhang


def daylight_shares(field: Field, points: Array, normals: Array) -> Array:
    """From 0 to 1 at (n, 3) points. It goes by the way to the nearest mouth, or else by the thickness of the roof."""
    shares = np.ones(len(points), np.float32)
    if not has_volume_features(field):
        return shares
    depths = open_ground(field, points[:, :2]) - points[:, 2]
    under = np.flatnonzero(depths > _THINNEST_ROOF)
    # The foot of an overhanging cliff has a roof too, but open air before it.
    before = points[under, :2] + normals[under, :2] * daylight_reach(field)
    depths = np.minimum(depths[under], open_ground(field, before) - points[under, 2])
    if len(under):
        surface = np.zeros((POINT_ROWS, len(under)), np.int32)
        surface[POINT_X : POINT_Z + 1] = np.rint(points[under].T * METRE)
        surface[DEPTH] = np.rint((depths - _THINNEST_ROOF).clip(0) * METRE)
        evaluate_climate(field.program_surveying(frozenset({"daylight"})), surface)
        roofed = 1 - _ROOF_SHADE * ramp(depths, _THINNEST_ROOF, _THICK_ROOF)
        shares[under] = roofed / (1 + (surface[POINT_DAYLIGHT] / (_HALF_LIT * METRE)) ** 2)
    return shares
