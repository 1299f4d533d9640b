"""The fronds of palms and ferns: curved ribs, with pairs of leaflets along them."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from .atlas import PLAIN_UV
from .blades import blades
from .model import UP, Model, Surface, curves, unit


class Fronds(NamedTuple):
    ribs: tuple[Array, Array, Array]  # the starts, controls and ends of their curves
    sides: Array  # [frond, 1, axis]
    colours: Array  # [frond, 1, channel]


class Stalks(NamedTuple):
    """Where leaflets leave their ribs. All but the first are [frond, leaflet, axis]."""

    along: Array  # from 0 to 1
    places: Array
    ahead: Array
    outward: Array


def paired_stalks(fronds: Fronds, pairs: int, bare: float) -> Stalks:
    """`bare` is the share of a rib that has none."""
    along = np.repeat(bare + (1 - bare) * (np.arange(pairs) + 0.5) / pairs, 2)
    places = curves(*fronds.ribs, along)
    ahead = unit(curves(*fronds.ribs, along + 0.01) - places)
    return Stalks(along, places, ahead, fronds.sides * np.tile([-1, 1], pairs)[:, None])


def leaflets(curve: tuple[Array, Array, Array], steps: int, halves: Array, normals: Array, colours: Array) -> Model:
    """Each array is [frond, leaflet, 3]."""
    starts, knees, tips = (each.reshape(-1, 3) for each in curve)
    paths = curves(starts, knees, tips, np.linspace(0, 1, steps))
    halves, normals, colours = (each.reshape(-1, 1, 3) for each in (halves, normals, colours))
    return blades(Surface.LEAVES, paths, halves, normals, PLAIN_UV, colours)


def rib_paths(fronds: Fronds, along: Array, lift: float) -> tuple[Array, Array]:
    """Their points and normals. `lift` turns the normals towards the sky."""
    paths = curves(*fronds.ribs, along)
    return paths, np.cross(fronds.sides, unit(np.gradient(paths, axis=1))) + lift * UP
