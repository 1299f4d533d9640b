"""Coconut palms: a curved trunk, and arching fronds whose leaflets are real triangles."""

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .atlas import PLAIN_UV
from .blades import blades
from .feet import foot
from .fronds import Fronds, leaflets, paired_stalks, rib_paths
from .model import GOLDEN_ANGLE, UP, Model, Random, Surface, blend, directions, heading, joined, swaying, unit
from .stems import Trunk, bends, tubes

FRONDS = (0.07, 0.125, 0.022)
_OLD, _DEAD = (0.13, 0.135, 0.028), (0.12, 0.085, 0.04)
_WOOD = (0.22, 0.19, 0.15), (0.2, 0.155, 0.105)
_COUNT = 26


def _grow(rng: Random, kind: Kind, top: Array) -> Fronds:
    """From the youngest, which stands upright, to the oldest, which hangs."""
    ages = np.linspace(0, 1, _COUNT)
    outward = heading(np.arange(_COUNT) * GOLDEN_ANGLE + rng.normal(0, 0.15, _COUNT))
    pitches = (1.4 - 2.1 * ages + rng.normal(0, 0.08, _COUNT))[:, None]
    lengths = kind.crown * rng.uniform(0.95, 1.15, (_COUNT, 1)) * (0.75 + 0.35 * np.sin(np.pi * ages[:, None]))
    starts = top + 0.1 * outward - 0.4 * ages[:, None] * UP
    controls = starts + (outward * np.cos(pitches) + UP * np.sin(pitches)) * 0.55 * lengths
    ends = controls + (outward * np.cos(pitches - 0.95) + UP * np.sin(pitches - 0.95)) * 0.55 * lengths
    colours = blend(blend(FRONDS, _OLD, ages * 2.5 - 1.5), _DEAD, ages * 12 - 10.5)
    sides = unit(np.cross(outward, UP) + rng.normal(0, 0.25, (_COUNT, 1)) * UP)
    return Fronds((starts, controls, ends), sides[:, None], (colours * rng.uniform(0.8, 1.15, (_COUNT, 1)))[:, None])


def _leaflets(rng: Random, fronds: Fronds, pairs: int, steps: int, width: float) -> Model:
    along, stalks, ahead, sides = paired_stalks(fronds, pairs, 0.14)
    lengths = np.interp(along, (0.1, 0.35, 0.7, 1), (0.55, 0.95, 0.8, 0.4))[:, None]
    spans = unit(sides + ahead * (0.2 + along[:, None] ** 2) + 0.1 * directions(rng, *stalks.shape[:2])) * lengths
    tips = stalks + 0.85 * spans - UP * lengths * rng.uniform(0.35, 0.65, (*stalks.shape[:2], 1))
    normals = np.cross(fronds.sides, ahead) + 0.45 * sides + 0.4 * UP
    colours = fronds.colours * rng.uniform(0.85, 1.15, (*stalks.shape[:2], 1))
    return leaflets((stalks, stalks + 0.6 * spans, tips), steps, ahead * width / 2, normals, colours)


def _whole_fronds(
    fronds: Fronds, which: slice | list[int], along: tuple[float, ...], widths: tuple[float, ...]
) -> Model:
    paths, normals = rib_paths(fronds, np.array(along), 0.4)
    # Rolled, so that they are not mere lines from the side.
    rolls = np.resize([0.7, -0.7, 0.5], _COUNT)[:, None, None]
    halves = unit(fronds.sides + rolls * normals) * np.array(widths)[:, None] / 2
    return blades(Surface.LEAVES, paths[which], halves[which], normals[which], PLAIN_UV, 0.9 * fronds.colours[which])


def _nuts(rng: Random, top: Array) -> Model:
    centres = top + heading(np.arange(7) * GOLDEN_ANGLE) * 0.27 - UP * rng.uniform(0.45, 0.75, (7, 1))
    paths = centres[:, None] + np.array([-0.15, -0.1, 0, 0.1, 0.15])[:, None] * UP
    return tubes(paths, (0.005, 0.095, 0.13, 0.1, 0.005), 6, "cactus", (0.14, 0.13, 0.035))


def palm(rng: Random, kind: Kind) -> list[Model]:
    curve = bends(rng, rng.uniform(0.4, 1.1), 0.05)
    curve[1] += 0.45 * curve[0]  # it leans at its foot, and straightens towards the light
    trunk = Trunk(kind.height - 0.66 * kind.crown, 0.21, "palm", _WOOD, curve, taper=0.38, roots=0.3)
    top = trunk.points(np.array(trunk.height))
    fronds = _grow(rng, kind, top)
    ribs = _whole_fronds(fronds, slice(None), tuple(np.linspace(0, 1, 9)), tuple(np.linspace(0.11, 0.02, 9)))
    levels = [
        [_leaflets(rng, fronds, 42, 3, 0.062), ribs, _nuts(rng, top)],
        [_leaflets(rng, fronds, 23, 2, 0.19)],
        [_whole_fronds(fronds, slice(None), (0, 0.3, 0.6, 0.85, 1.05), (0.05, 0.8, 0.85, 0.55, 0))],
        [_whole_fronds(fronds, [3, 7, 8, 9, 13, 14, 18], (0, 0.5, 1.05), (0.9, 2.4, 0))],
    ]
    models = [joined([*parts, trunk.model(rng, lod)]) for lod, parts in enumerate(levels)]
    models = [swaying(model, kind.height, 0.25, 0.06) for model in models]
    feet = foot(rng, 0.85, len(levels))
    return [joined([model, *below]) for model, below in zip(models, feet, strict=True)]
