"""Spruces: whorls of sagging branches, with sprays that fan out and hang from them."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .foliage import card_corners, cards, mass
from .model import GOLDEN_ANGLE, UP, Model, Random, curves, directions, heading, joined, swaying, unit
from .stems import Trunk, bends, dead_branches, tubes

NEEDLES = (0.046, 0.084, 0.026)
_WOOD = (0.17, 0.13, 0.1), (0.09, 0.068, 0.048)
_WHORLS, _IN_A_WHORL = 26, 5
_GAINS = 1.0, 0.86, 0.82, 0.8  # coarser levels shade themselves less, so they are darker to match


class Branches(NamedTuple):
    """From the bottom up."""

    starts: Array
    controls: Array
    ends: Array
    outward: Array
    lengths: Array
    tones: Array

    def subset(self, which: Array | slice) -> "Branches":
        return Branches(*(each[which] for each in self))

    def points(self, steps: Array) -> Array:
        return curves(self.starts, self.controls, self.ends, steps)


def _grow(rng: Random, kind: Kind, trunk: Trunk) -> Branches:
    count = _WHORLS * _IN_A_WHORL
    whorls = np.arange(count) // _IN_A_WHORL
    levels = np.clip((whorls + rng.uniform(0, 0.6, count)) / _WHORLS, 0, 1) ** 0.9
    bottom = kind.height * rng.uniform(0.11, 0.2)
    starts = trunk.points(bottom + levels * (0.975 * kind.height - bottom))
    angles = np.arange(count) * 2 * np.pi / _IN_A_WHORL + whorls * GOLDEN_ANGLE + rng.normal(0, 0.22, count)
    profile = (1 - levels) ** rng.uniform(0.66, 0.82) * np.minimum(0.8 + 2 * levels, 1) + 0.05
    vigour = rng.uniform(0.68, 1.12, count) * rng.uniform(0.88, 1.1, _WHORLS)[whorls]
    lengths = (kind.crown * profile * vigour)[:, None]
    # Young branches point up. Old ones sag, and lift only their tips.
    slopes = (-0.42 + 0.9 * levels**2.2 + rng.normal(0, 0.07, count))[:, None]
    outward = heading(angles)
    ends = starts + (outward + slopes * UP) * lengths
    controls = starts + (0.6 * outward + (0.6 * slopes - 0.2) * UP) * lengths
    tones = np.exp(rng.normal(0, 0.09, (count, 1)) * (1.4, 1.0, 0.6)) * (0.85 + 0.3 * levels[:, None])
    return Branches(starts, controls, ends, outward, lengths, tones)


def _dressed(rng: Random, branches: Branches, corners: Array, faces: Array, lod: int, size: int) -> Model:
    """One card for each of the branches, which may repeat."""
    outward = branches.outward[:, None]
    reach = ((corners - branches.starts[:, None]) * outward).sum(axis=-1, keepdims=True) / branches.lengths[:, None]
    # Growth at the tips is young and pale.
    light = np.clip(0.55 + 0.65 * reach, 0.55, 1.25) ** np.array([1.25, 1.0, 0.7])
    light *= np.exp(rng.normal(0, 0.07, (len(corners), 1, 1))) * _GAINS[lod]
    normals = 0.55 * unit(faces)[:, None] + 0.6 * outward + 0.35 * UP
    return cards(corners, normals, light * branches.tones[:, None] * NEEDLES, "spruce", size)


def _sprays(rng: Random, branches: Branches, total: int, length: float, lod: int) -> Model:
    """Along each branch they go left, right and down in turn, from one that carries on its tip."""
    weights = branches.lengths[:, 0] ** 1.2 + (0.35, 1.2)[lod]
    counts = np.maximum(weights / weights.sum() * total, 1).astype(int)
    owners = np.repeat(np.arange(len(counts)), counts)
    ranks = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    own = branches.subset(owners)
    lengths = np.minimum(length, 0.36 * length + 0.45 * own.lengths) * rng.uniform(0.8, 1.2, own.lengths.shape)
    last = np.clip(1 - 0.7 * lengths / own.lengths, 0.05, 1)
    steps = last * (1 - (ranks / counts[owners])[:, None] ** 1.35)
    stalks, ahead = own.points(np.hstack([steps, steps + 0.2])).transpose(1, 0, 2)
    turns = np.where(ranks == 0, 0, np.array([0, -1, 1])[ranks % 3])[:, None]
    hanging = ((ranks % 3 == 0) & (ranks > 0))[:, None]
    side = np.cross(own.outward, UP)
    fanned = unit(ahead - stalks) + turns * side * 0.75 - np.abs(turns) * rng.uniform(0.1, 0.7, turns.shape) * UP
    spans = unit(np.where(hanging, 0.45 * own.outward - UP, fanned) + 0.2 * directions(rng, len(owners))) * lengths
    curtain = side * rng.choice([-1, 1], turns.shape) + 0.6 * own.outward
    faces = np.where(hanging, curtain, UP + 0.6 * turns * side) + 0.35 * directions(rng, len(owners))
    return _dressed(rng, own, card_corners(stalks, spans, faces, 0.72, 0.14), faces, lod, lod)


def _boughs(rng: Random, branches: Branches, count: int) -> Model:
    """One tent-shaped card stands for a whole branch."""
    own = branches.subset(np.linspace(0, len(branches.starts) - 1, count).astype(int))
    stalks = own.starts + 0.6 * UP - 0.2 * own.outward * own.lengths
    spans = (own.ends - 0.35 * UP + 0.2 * own.outward - stalks) * 1.08
    faces = UP + 0.3 * directions(rng, count)
    return _dressed(rng, own, card_corners(stalks, spans, faces, 0.85, 0.33), faces, 2, 2)


def _leader(rng: Random, branches: Branches, trunk: Trunk, lod: int) -> Model:
    faces = heading(np.array([0, np.pi / 2]))
    stalks = trunk.points(np.full(2, trunk.height - 1.3))
    corners = card_corners(stalks, np.tile(1.6 * UP, (2, 1)), faces, 0.3, 0)
    return _dressed(rng, branches.subset(slice(-2, None)), corners, faces, lod, 1)


def _skirts(rng: Random, branches: Branches, trunk: Trunk) -> Model:
    """Overlapping tiers with ragged hems, and one triangle for each bough."""
    tiers = np.array_split(np.arange(len(branches.starts)), (25, 55, 88))
    positions, normals, colours = [], [], []
    for number, tier in enumerate(tiers):
        lowest = branches.subset(tier[:12])
        outward = heading((np.arange(5) + number / 2 + rng.uniform(-0.2, 0.2, 5)) * 2 * np.pi / 5)
        radius = lowest.lengths.mean()
        hem = trunk.points(lowest.ends[:, 2].mean() + rng.uniform(-0.8, 0.5, 5))
        hem += outward * radius * rng.uniform(0.9, 1.25, (5, 1))
        peak = min(branches.starts[tier[-1], 2] + 2.2 * radius, trunk.height + 0.3)
        positions.append(np.vstack([hem, trunk.points(np.array([peak]))]))
        normals.append(np.vstack([outward + 0.6 * UP, UP]))
        light = np.append(rng.uniform(0.95, 1.25, 5), 1.0 if number == len(tiers) - 1 else 0.45)
        colours.append(light[:, None] * lowest.tones.mean(axis=0) * NEEDLES * _GAINS[3])
    triangles = [(side, (side + 1) % 5, 5) for side in range(5)]
    return mass(np.array(positions), triangles, np.array(normals), np.array(colours), "spruce")


def _wood(rng: Random, branches: Branches, trunk: Trunk) -> list[Model]:
    """The lower branches, and the dead ones under them."""
    lower = branches.subset(slice(80))
    living = tubes(lower.points(np.array([0, 0.4, 0.85])), lower.lengths * (0.014, 0.01, 0.003), 3, "plated", _WOOD[0])
    return [living, dead_branches(rng, trunk, 1.2, branches.starts[0, 2] + 0.5, 1.7)]


def spruce(rng: Random, kind: Kind) -> list[Model]:
    trunk = Trunk(kind.height - 0.3, 0.25, "plated", _WOOD, bends(rng, 0.15, 0.06), taper=0.98)
    branches = _grow(rng, kind, trunk)
    levels = [
        [_sprays(rng, branches, 3700, 0.85, 0), _leader(rng, branches, trunk, 0), *_wood(rng, branches, trunk)],
        [_sprays(rng, branches, 690, 1.95, 1), _leader(rng, branches, trunk, 1)],
        [_boughs(rng, branches, 92), _leader(rng, branches, trunk, 2)],
        [_skirts(rng, branches, trunk)],
    ]
    models = [joined([*parts, trunk.model(rng, lod)]) for lod, parts in enumerate(levels)]
    return [swaying(model, kind.height, 0.2, 0.02) for model in models]
