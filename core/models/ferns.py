"""Ferns: a rosette of arching fronds, whose leaflets are real triangles."""

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .atlas import PLAIN_UV
from .blades import blades
from .fronds import Fronds, leaflets, paired_stalks, rib_paths
from .model import GOLDEN_ANGLE, UP, Model, Random, Surface, blend, directions, heading, joined, swaying, unit

_YOUNG, _OLD, _DEAD = (0.085, 0.155, 0.04), (0.05, 0.1, 0.035), (0.17, 0.11, 0.045)
_COUNT = 18


def _widths(along: Array) -> Array:
    return np.interp(along, (0, 0.15, 0.4, 0.75, 1), (0.01, 0.09, 0.15, 0.09, 0.012))[:, None]


def _leaflets(rng: Random, fronds: Fronds, pairs: int, steps: int, cover: float) -> Model:
    """`cover` is about the share of the frond that they fill."""
    along, stalks, ahead, sides = paired_stalks(fronds, pairs, 0.15)
    spans = unit(sides + 0.3 * ahead + 0.07 * directions(rng, *stalks.shape[:2])) * _widths(along)
    tips = stalks + spans - UP * _widths(along) * rng.uniform(0.05, 0.4, (*stalks.shape[:2], 1))
    normals = np.cross(fronds.sides, ahead) + 0.5 * UP + 0.3 * directions(rng, *stalks.shape[:2])
    colours = fronds.colours * rng.uniform(0.8, 1.2, (*stalks.shape[:2], 1))
    colours *= np.interp(along, (0, 1), (0.75, 1.25))[:, None]  # a frond is palest where it is still growing
    return leaflets((stalks, stalks + 0.6 * spans, tips), steps, ahead * 0.3 * cover / pairs, normals, colours)


def _whole(fronds: Fronds, widths: Array, every: int = 1) -> Model:
    paths, normals = rib_paths(fronds, np.linspace(0, 1, len(widths)), 0.5)
    halves = fronds.sides * widths
    return blades(Surface.LEAVES, paths[::every], halves[::every], normals[::every], PLAIN_UV, fronds.colours[::every])


def fern(rng: Random, kind: Kind) -> list[Model]:
    """The youngest fronds stand in the middle, and the oldest lie outermost."""
    ages = np.linspace(0, 1, _COUNT)[:, None]
    outward = heading(np.arange(_COUNT) * GOLDEN_ANGLE + rng.normal(0, 0.2, _COUNT))
    reach = outward * kind.crown * (0.35 + 0.7 * ages**0.7) * rng.uniform(0.85, 1.1, (_COUNT, 1))
    rise = UP * kind.height * (1.05 - 0.75 * ages) * rng.uniform(0.85, 1.1, (_COUNT, 1))
    ribs = 0.03 * outward - 0.08 * UP, 0.35 * reach + rise + 0.3 * kind.height * UP, reach + 0.85 * rise
    sides = unit(np.cross(outward, UP) + rng.normal(0, 0.25, (_COUNT, 1)) * UP)[:, None]
    colours = blend(blend(_YOUNG, _OLD, ages[:, 0] * 1.3), _DEAD, ages[:, 0] * 14 - 13)[:, None]
    fronds = Fronds(ribs, sides, colours)
    levels = [
        [_leaflets(rng, fronds, 32, 4, 0.74), _whole(fronds, np.full((8, 1), 0.004))],
        [_leaflets(rng, fronds, 17, 2, 1.0), _whole(fronds, np.full((4, 1), 0.01))],
        [_whole(fronds, 0.6 * _widths(np.linspace(0, 1, 4)))],
        [_whole(fronds, 1.4 * _widths(np.linspace(0, 1, 3)), every=3)],
    ]
    return [swaying(joined(parts), kind.height, 0.04, 0.03) for parts in levels]
