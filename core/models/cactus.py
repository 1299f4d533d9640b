"""Saguaros: ribbed columns with upturned arms."""

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .feet import foot
from .model import GOLDEN_ANGLE, UP, Model, Random, blend, curves, heading, joined
from .stems import tubes

SKIN = (0.095, 0.14, 0.06)
RIBS = 14
_CORK = (0.15, 0.125, 0.08)
# For each level of detail: sides, rings along a stem, and the angles of the rings on its domed tip.
_DETAIL = (2 * RIBS, 10, (0.5, 1.0, 1.5)), (8, 5, (0.8, 1.5)), (4, 3, (1.3,)), (3, 2, ())


def _stems(curve: tuple[Array, Array, Array], radius: float, lod: int) -> Model:
    sides, rings, dome = _DETAIL[lod]
    steps = np.linspace(0, 1, rings)
    paths = curves(*curve, steps)
    radii = radius * (np.interp(steps, (0, 0.45, 1), (0.75, 1.05, 0.9)) + 0.03 * np.sin(17 * steps))
    paths = np.concatenate([paths, paths[:, -1:] + np.sin(dome)[:, None] * radius * UP], axis=1)
    radii = np.append(radii, radii[-1] * np.cos(dome)) * (1 + 4.5 / sides**2)  # few sides look thinner
    colours = blend(_CORK, SKIN, paths[..., 2] / 0.7 + 0.2 + lod)[:, :, None]
    relief = 1.06 - 0.17 * (np.arange(sides + 1) % 2) if lod == 0 else 1.0
    return tubes(paths, radii, sides, "cactus", colours, relief)


def cactus(rng: Random, kind: Kind) -> list[Model]:
    radius = 0.25
    root, top = np.array([[0, 0, -0.6]]), np.array([[*rng.normal(0, 0.06, 2), kind.height - radius]])
    count = int(rng.integers(2, 5))
    outward = heading(np.arange(count) * GOLDEN_ANGLE + rng.normal(0, 0.3, count))
    starts = UP * kind.height * rng.uniform(0.28, 0.52, (count, 1))
    elbows = starts + outward * kind.crown * rng.uniform(0.75, 0.95, (count, 1)) - 0.15 * UP
    tips = elbows + UP * kind.height * rng.uniform(0.2, 0.42, (count, 1))
    trunk, arms = (root, (root + top) / 2, top), (starts, elbows, tips)
    levels = [[_stems(trunk, radius, lod), _stems(arms, 0.7 * radius, lod)] for lod in range(3)]
    # The coarsest has no domes and no elbows, so its straight arms start halfway out.
    straight = ((starts + elbows) / 2)[:3], elbows[:3], tips[:3]
    levels.append([_stems((root, top / 2, top + 0.8 * radius * UP), radius, 3), _stems(straight, 0.7 * radius, 3)])
    feet = foot(rng, 0.6, len(levels))
    return [joined(parts + below) for parts, below in zip(levels, feet, strict=True)]
