"""Grass, tussocks, flowers and reeds. Coarser levels keep some of the blades, and widen them to cover as much."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .blades import blades
from .model import (
    GOLDEN_ANGLE,
    UP,
    Model,
    Random,
    Surface,
    across,
    blend,
    curves,
    heading,
    joined,
    pieces,
    swaying,
    unit,
)

GRASS = (0.16, 0.27, 0.07)  # as Solid view shows the ground. In renders, the ground's own colour takes its place
_STRAW = (0.4, 0.36, 0.16)
_REED, _PLUME = (0.13, 0.19, 0.05), (0.2, 0.15, 0.08)
_PETALS = (0.75, 0.75, 0.7), (0.75, 0.55, 0.02), (0.22, 0.14, 0.55), (0.6, 0.035, 0.02)
_POLLEN = (0.6, 0.38, 0.02)
_DEPTH = 0.06


class Leaves(NamedTuple):
    """In no order, so that the first few are a fair sample."""

    roots: Array
    controls: Array
    tips: Array
    sides: Array
    colours: Array


def _scattered(rng: Random, count: int, radius: float) -> Array:
    """Even, but thinner towards the rim, where patches overlap."""
    distances = radius * ((np.arange(count) + 0.5) / count) ** 0.58
    return rng.permutation(heading(np.arange(count) * GOLDEN_ANGLE + rng.normal(0, 0.3, count)) * distances[:, None])


def _arching(rng: Random, roots: Array, heights: Array, lean: float, colours: Array) -> Leaves:
    count = len(roots)
    angles = rng.uniform(0, 2 * np.pi, count)
    leans = lean * rng.uniform(0.3, 1.3, (count, 1)) ** 2
    reach = heading(angles) * leans * heights
    tips = roots + reach + UP * heights / np.sqrt(1 + leans**2)
    controls = roots + 0.22 * reach + 0.8 * UP * heights
    return Leaves(roots, controls, tips, heading(angles + np.pi / 2 + rng.normal(0, 0.5, count)), colours)


def _drawn(leaves: Leaves, count: int, steps: int, width: float, grounded: float, foot: float = 0.6) -> Model:
    """`grounded` is the share of their colour that follows the ground, and `foot` their brightness at the root."""
    roots, controls, tips, sides, colours = (each[:count] for each in leaves)
    along = np.linspace(0, 1, steps) ** 0.85
    paths = curves(roots, controls, tips, along)
    widths = width * (1 - 0.5 * along**2)[:, None]
    faces = unit(np.cross(sides[:, None], np.gradient(paths, axis=1)))
    normals = 0.35 * UP + faces * np.where(faces[..., 2:] < 0, -1, 1)
    light = (foot + (1.2 - foot) * along)[:, None] ** np.array([1.25, 1.0, 1.0])
    return blades(Surface.GRASS, paths, sides[:, None] * widths / 2, normals, (grounded, 0), colours[:, None] * light)


def _darker(model: Model, gain: float) -> Model:
    """Fewer blades shade each other less."""
    return model._replace(colours=model.colours * gain)


def _sward(rng: Random, count: int, radius: float, height: float) -> Leaves:
    """Tufts of different heights and colours."""
    tufts = count // 9
    owners = np.arange(count) % tufts
    roots = _scattered(rng, tufts, radius)[owners] + rng.normal(0, 0.04, (count, 3)) * (1, 1, 0) - _DEPTH * UP
    heights = height * (rng.uniform(0.55, 1, tufts)[owners] * rng.uniform(0.5, 1.1, count))[:, None] + _DEPTH
    warmth = rng.normal(0, 0.1, tufts)[owners] + rng.normal(0, 0.1, count)
    colours = blend(np.exp(warmth[:, None] * (1.4, 0.9, 0.6)) * GRASS, _STRAW, rng.random(count) * 9 - 8)
    return _arching(rng, roots, heights, 0.6, colours)


def _ears(stalks: Leaves, count: int, length: float, width: float, colour: tuple[float, ...]) -> Model:
    """Seed heads, as two crossed spindles on the tip of each stalk."""
    ahead = unit(unit(stalks.tips - stalks.controls) + 0.6 * UP)[:count]
    paths = stalks.tips[:count, None] + ahead[:, None] * length * np.array([-0.35, 0.05, 0.65])[:, None]
    first = across(stalks.sides[:count], ahead)
    halves = np.vstack([first, np.cross(ahead, first)])[:, None] * width * np.array([0.08, 0.5, 0])[:, None]
    return blades(Surface.GRASS, np.vstack([paths, paths]), halves, UP, (0, 0), colour)


def grass(rng: Random, kind: Kind) -> list[Model]:
    leaves = _sward(rng, 900, 0.9 * kind.crown, kind.height)
    heights = kind.height * rng.uniform(0.9, 1.25, (14, 1))
    stalks = _arching(rng, leaves.roots[:14], heights, 0.25, blend(GRASS, _STRAW, rng.uniform(0.3, 0.8, 14)))
    straw = 0.24, 0.23, 0.09
    levels = [
        [_drawn(leaves, 900, 3, 0.011, 1), _drawn(stalks, 14, 4, 0.004, 1), _ears(stalks, 14, 0.08, 0.011, straw)],
        [_darker(_drawn(leaves, 640, 2, 0.02, 1), 0.92)],
        [_darker(_drawn(leaves, 150, 2, 0.075, 1), 0.85)],
        [_darker(_drawn(leaves, 24, 2, 0.36, 1), 0.82)],
    ]
    return [swaying(joined(parts), kind.height, 0.06) for parts in levels]


def _fountain(rng: Random, count: int, radius: float, height: float) -> Leaves:
    """Dry blades that arch out from one root."""
    spread = rng.random((count, 1)) ** 0.7
    outward = heading(rng.uniform(0, 2 * np.pi, count))
    roots = outward * spread * 0.22 * radius - _DEPTH * UP
    lengths = rng.uniform(0.55, 1.05, (count, 1))
    reach = unit(outward + rng.normal(0, 0.3, (count, 3)) * (1, 1, 0)) * spread * lengths * 0.9 * radius
    rise = UP * (height * lengths * (1 - 0.6 * spread**2) + _DEPTH)
    colours = blend((0.19, 0.22, 0.09), (0.42, 0.35, 0.19), spread[:, 0] + rng.normal(0.1, 0.3, count))
    return Leaves(roots, roots + 0.35 * reach + 0.85 * rise, roots + reach + rise, np.cross(outward, UP), colours)


def dry_tufts(rng: Random, places: Array, counts: list[int]) -> list[Model]:
    """A small fountain at each place, drawn with each of these numbers of blades."""
    total = max(counts) * len(places)
    leaves = _fountain(rng, total, 0.42, 0.46)
    owners = np.arange(total) % len(places)
    sizes = rng.uniform(0.7, 1.25, (len(places), 1))[owners]
    roots, controls, tips = (points * sizes + places[owners] for points in leaves[:3])
    leaves = leaves._replace(roots=roots, controls=controls, tips=tips)
    return [_drawn(leaves, count * len(places), 3 if count == max(counts) else 2, 0.4 / count, 0) for count in counts]


def tussock(rng: Random, kind: Kind) -> list[Model]:
    """It keeps its own colour, since it stands on bare ground."""
    count = 420
    leaves = _fountain(rng, count, kind.crown, kind.height)
    levels = (count, 4, 0.007), (190, 3, 0.016), (70, 2, 0.055), (20, 2, 0.2)
    return [swaying(_drawn(leaves, *level, 0), kind.height, 0.06) for level in levels]


def _blooms(centres: Array, faces: Array, radii: Array, colours: Array, petals: int) -> Model:
    """Rings of petals round an eye, or plain triangles if there are to be no petals."""
    first = across(np.array([1.0, 0, 0]), faces)
    frames = np.stack([first, np.cross(faces, first), faces], axis=1) * radii[:, None]

    def placed(shape: Array, triangles: list[tuple[int, int, int]], tints: Array) -> Model:
        return pieces(Surface.GRASS, centres[:, None] + shape @ frames, triangles, (faces + UP)[:, None], (0, 0), tints)

    if not petals:
        return placed(heading(np.arange(3) * 2 * np.pi / 3) * 1.3, [(0, 1, 2)], colours[:, None])
    angles = (np.arange(petals)[:, None] + (-0.43, 0, 0.43)) * 2 * np.pi / petals
    rim = (heading(angles) * np.array([0.8, 1.05, 0.8])[:, None]).reshape(-1, 3) + 0.3 * UP
    fans = [(0, 3 * petal + half, 3 * petal + half + 1) for petal in range(petals) for half in (1, 2)]
    eye = heading(np.arange(5) * 2 * np.pi / 5) * 0.28 + 0.16 * UP
    ring = placed(np.vstack([0 * UP, rim]), fans, colours[:, None])
    return joined([ring, placed(eye, [(0, 1, 2), (0, 2, 3), (0, 3, 4)], np.array(_POLLEN))])


def flowers(rng: Random, kind: Kind, variant: int) -> list[Model]:
    """Each variant is mostly of one colour."""
    count = 44
    roots = _scattered(rng, count, 0.85 * kind.crown) - _DEPTH * UP
    heights = kind.height * rng.uniform(0.6, 1.1, (count, 1)) + _DEPTH
    stalks = _arching(rng, roots, heights, 0.2, np.tile(GRASS, (count, 1)) * 0.85)
    leaves = _sward(rng, 90, 0.8 * kind.crown, 0.6 * kind.height)
    species = np.where(rng.random(count) < 0.8, variant % len(_PETALS), rng.integers(0, 2, count))
    colours = np.array(_PETALS)[species] * rng.uniform(0.8, 1.05, (count, 1))
    faces = unit(UP + heading(rng.uniform(0, 2 * np.pi, count)) * rng.uniform(0.2, 1.1, (count, 1)))
    radii = rng.uniform(0.017, 0.03, (count, 1))

    def blooms(kept: int, petals: int) -> Model:
        return _blooms(stalks.tips[:kept], faces[:kept], radii[:kept] * (count / kept) ** 0.5, colours[:kept], petals)

    levels = [
        [blooms(count, 6), _drawn(stalks, count, 4, 0.006, 1), _drawn(leaves, 90, 4, 0.026, 1)],
        [blooms(count, 0), _drawn(stalks, count, 2, 0.012, 1), _drawn(leaves, 40, 3, 0.05, 1)],
        [blooms(22, 0), _drawn(leaves, 20, 2, 0.1, 1)],
        [blooms(10, 0), _drawn(leaves, 8, 2, 0.22, 1)],
    ]
    return [swaying(joined(parts), kind.height, 0.07) for parts in levels]


def reeds(rng: Random, kind: Kind) -> list[Model]:
    count, each = 70, 5
    roots = _scattered(rng, count, 0.6 * kind.crown) - 0.25 * UP
    colours = blend(_REED, _STRAW, rng.random(count) ** 4 * 0.8) * rng.uniform(0.8, 1.15, (count, 1))
    stalks = _arching(rng, roots, kind.height * rng.uniform(0.7, 1.08, (count, 1)), 0.09, colours)
    nodes = curves(*stalks[:3], rng.uniform(0.1, 0.7, (count, each))).reshape(-1, 3)
    leaves = _arching(rng, nodes, rng.uniform(0.22, 0.42, (len(nodes), 1)), 0.9, np.repeat(colours, each, axis=0))
    splayed = stalks._replace(tips=stalks.tips * (1.4, 1.4, 1.05))  # to fill the room of the leaves and plumes
    levels = [
        [_drawn(stalks, count, 5, 0.014, 0.3), _drawn(leaves, 350, 4, 0.024, 0.3, 0.9)],
        [_drawn(stalks, count, 3, 0.022, 0.3), _drawn(leaves, 220, 2, 0.048, 0.3, 0.9)],
        [_drawn(splayed, 50, 3, 0.085, 0.3)],
        [_drawn(splayed, 24, 2, 0.24, 0.3)],
    ]
    levels[0].append(_ears(stalks, 36, 0.28, 0.045, _PLUME))
    levels[1].append(_ears(stalks, 20, 0.28, 0.06, _PLUME))
    return [swaying(joined(parts), kind.height, 0.2) for parts in levels]
