"""Ferns: a rosette of arching fronds, whose leaflets are real triangles."""

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .atlas import PLAIN_UV
from .blades import blades
from .model import GOLDEN_ANGLE, UP, Model, Random, Surface, blend, curves, heading, joined, swaying, unit

_YOUNG, _OLD, _DEAD = (0.085, 0.155, 0.04), (0.05, 0.1, 0.035), (0.17, 0.11, 0.045)
_COUNT = 18
Ribs = tuple[Array, Array, Array]  # the starts, controls and ends of their curves


def _widths(along: Array) -> Array:
    return np.interp(along, (0, 0.15, 0.4, 0.75, 1), (0.01, 0.09, 0.15, 0.09, 0.012))[:, None]


def _leaflets(rng: Random, ribs: Ribs, sides: Array, colours: Array, pairs: int, steps: int) -> Model:
    along = np.repeat(0.15 + 0.85 * (np.arange(pairs) + 0.5) / pairs, 2)
    stalks = curves(*ribs, along)
    ahead = unit(curves(*ribs, along + 0.01) - stalks)
    spans = unit(sides * np.tile([-1, 1], pairs)[:, None] + 0.3 * ahead) * _widths(along)
    tips = stalks + spans - UP * _widths(along) * rng.uniform(0.05, 0.4, (*stalks.shape[:2], 1))
    starts, knees, ends = (each.reshape(-1, 3) for each in (stalks, stalks + 0.6 * spans, tips))
    paths = curves(starts, knees, ends, np.linspace(0, 1, steps))
    tones = colours * rng.uniform(0.85, 1.15, (*stalks.shape[:2], 1))
    halves, normals, tones = (
        each.reshape(-1, 1, 3) for each in (ahead * 0.3 / pairs, np.cross(sides, ahead) + 0.5 * UP, tones)
    )
    return blades(Surface.LEAVES, paths, halves, normals, PLAIN_UV, tones)


def _whole(ribs: Ribs, sides: Array, colours: Array, steps: int, widths: Array, every: int = 1) -> Model:
    paths = curves(*ribs, np.linspace(0, 1, steps))
    normals = np.cross(sides, unit(np.gradient(paths, axis=1))) + 0.5 * UP
    halves = sides * widths
    return blades(Surface.LEAVES, paths[::every], halves[::every], normals[::every], PLAIN_UV, colours[::every])


def fern(rng: Random, kind: Kind) -> list[Model]:
    """The youngest fronds stand in the middle, and the oldest lie outermost."""
    ages = np.linspace(0, 1, _COUNT)[:, None]
    outward = heading(np.arange(_COUNT) * GOLDEN_ANGLE + rng.normal(0, 0.2, _COUNT))
    reach = outward * kind.crown * (0.35 + 0.7 * ages**0.7) * rng.uniform(0.85, 1.1, (_COUNT, 1))
    rise = UP * kind.height * (1.05 - 0.75 * ages) * rng.uniform(0.85, 1.1, (_COUNT, 1))
    ribs = 0.03 * outward - 0.08 * UP, 0.35 * reach + rise + 0.3 * kind.height * UP, reach + 0.85 * rise
    sides = unit(np.cross(outward, UP) + rng.normal(0, 0.25, (_COUNT, 1)) * UP)[:, None]
    colours = blend(blend(_YOUNG, _OLD, ages[:, 0] * 1.3), _DEAD, ages[:, 0] * 14 - 13)[:, None]
    fronds = ribs, sides, colours
    levels = [
        [_leaflets(rng, *fronds, 21, 3), _whole(*fronds, 8, np.full((8, 1), 0.004))],
        [_leaflets(rng, *fronds, 14, 2), _whole(*fronds, 4, np.full((4, 1), 0.01))],
        [_whole(*fronds, 4, 0.7 * _widths(np.linspace(0, 1, 4)))],
        [_whole(*fronds, 3, 1.6 * _widths(np.linspace(0, 1, 3)), every=3)],
    ]
    return [swaying(joined(parts), kind.height, 0.04, 0.03) for parts in levels]
