"""Trunks, branches and stalks, as tubes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array, Colour
from .atlas import bark_uvs
from .model import (
    GOLDEN_ANGLE,
    UP,
    Model,
    Random,
    Surface,
    across,
    blend,
    curves,
    directions,
    heading,
    pieces,
    strip_triangles,
    unit,
)

ROOT_DEPTH = 1.2
# For each level of detail: a trunk's sides, the rings near its foot in metres, and how many rings lie above those.
_TRUNK_DETAIL = (14, (0.0, 0.15, 0.4, 0.8, 1.5), 11), (6, (0.0, 0.9), 5), (3, (), 2)


def tubes(paths: Array, radii: ArrayLike, sides: int, bark: str, colours: ArrayLike, relief: ArrayLike = 1.0) -> Model:
    """Paths are [tube, ring, axis] and radii [tube, ring]. Colours and `relief`, a factor, may vary by side too."""
    radii = np.broadcast_to(radii, paths.shape[:2])
    tangents = unit(np.gradient(paths, axis=1))
    # Stems bend mostly in an upright plane, so frames made from its normal do not twist.
    level = np.cross(paths[:, -1:] - paths[:, :1] + (1e-4, 0, 0), UP)
    first = across(unit(level), tangents)
    second = np.cross(tangents, first)
    around = np.linspace(0, 1, sides + 1)
    cosines, sines, _ = heading(2 * np.pi * around).T
    normals = first[:, :, None] * cosines[:, None] + second[:, :, None] * sines[:, None]
    positions = paths[:, :, None] + normals * (radii[..., None] * relief)[..., None]
    if np.ndim(relief):
        rings = positions[:, :, :-1]
        sideways = np.roll(rings, -1, axis=2) - np.roll(rings, 1, axis=2)
        normals = np.cross(sideways, np.gradient(rings, axis=1))[:, :, np.arange(sides + 1) % sides]
    steps = np.linalg.norm(np.diff(paths, axis=1, prepend=paths[:, :1]), axis=-1)
    girths = 2 * np.pi * np.maximum(radii, 0.6 * radii.max(axis=1, keepdims=True))
    uvs = bark_uvs(bark, around, np.cumsum(steps / girths, axis=1)[..., None])
    return pieces(Surface.BARK, positions, strip_triangles(paths.shape[1], sides + 1), normals, uvs, colours)


class Trunk(NamedTuple):
    height: float
    radius: float
    bark: str
    colours: tuple[Colour, Colour]  # low down and high up
    bends: Array  # [wave, axis], in metres
    taper: float = 0.93  # the share of its radius that it has lost at its top
    roots: float = 0.7  # how far they stand out from its foot, in radii

    def points(self, heights: Array) -> Array:
        t = np.maximum(heights, 0) / self.height
        waves = np.stack([t, np.sin(np.pi * t), 0.5 * np.sin(2.3 * np.pi * t), 0.25 * np.sin(4.7 * np.pi * t)], axis=-1)
        return waves @ self.bends + heights[..., None] * UP

    def radii(self, heights: Array) -> Array:
        return self.radius * (1 - self.taper * np.clip(heights / self.height, 0, 1) ** 1.15)

    def colours_at(self, heights: Array) -> Array:
        return blend(*self.colours, heights / self.height * 3 - 0.5)

    def model(self, rng: Random, lod: int) -> Model:
        if lod == len(_TRUNK_DETAIL):
            return self._spike()
        sides, foot, count = _TRUNK_DETAIL[lod]
        heights = np.array([-ROOT_DEPTH, *foot, *np.linspace(max(foot, default=0), self.height, count + 1)[1:]])
        flare = np.exp(-np.maximum(heights, -0.15) / 0.45)
        # Three sides look thinner than the circle through their corners.
        radii = self.radii(heights) * (1 + 0.3 * flare if foot else 1.25)
        colours = self.colours_at(heights)
        if foot:
            colours = blend(colours, (0.045, 0.05, 0.028), 0.65 * flare)  # damp and moss
        relief: ArrayLike = 1.0
        if lod == 0:
            roots = np.where(np.arange(sides) % 3 == 0, rng.uniform(0.4, 1, sides), rng.uniform(-0.1, 0.2, sides))
            lumps = 1 + self.roots * flare[:, None] * roots + rng.normal(0, 0.03, (len(heights), sides))
            relief = lumps[:, np.arange(sides + 1) % sides]
        return tubes(self.points(heights)[None], radii, sides, self.bark, colours[:, None], relief)

    def _spike(self) -> Model:
        outward = heading(np.arange(3) * 2 * np.pi / 3)
        positions = np.vstack([outward * self.radius * 1.7 - ROOT_DEPTH * UP, self.points(np.array([self.height]))])
        uvs = bark_uvs(self.bark, np.array([0, 0.5, 1, 0.5]), np.array([0, 0, 0, 6]))
        triangles = (0, 1, 3), (1, 2, 3), (2, 0, 3)
        colours = self.colours_at(positions[:, 2])
        return pieces(Surface.BARK, positions[None], triangles, np.vstack([outward, UP]), uvs, colours)


def dead_branches(rng: Random, trunk: Trunk, low: float, high: float, longest: float) -> Model:
    """Those that a conifer keeps below its crown."""
    count = 12
    starts = trunk.points(rng.uniform(low, high, count))
    spans = (heading(np.arange(count) * GOLDEN_ANGLE) - 0.25 * UP) * rng.uniform(0.3, 1, (count, 1)) * longest
    knees = starts + spans * (0.5, 0.5, 0) + 0.15 * longest * directions(rng, count)
    paths = curves(starts, knees, starts + spans, np.linspace(0, 1, 3))
    return tubes(paths, (0.03, 0.017, 0.006), 3, trunk.bark, (0.12, 0.105, 0.085))


def bends(rng: Random, lean: float, wander: float) -> Array:
    """For a trunk whose top is about `lean` metres aside."""
    return heading(rng.uniform(0, 2 * np.pi, 4)) * np.array([[lean], [wander], [wander], [wander]])
