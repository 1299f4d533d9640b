"""Boulders: blocks of rock whose edges have weathered, lying on their broad side."""

import functools

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .model import (
    GOLDEN_ANGLE,
    SOIL_U,
    UP,
    Model,
    Random,
    Surface,
    blend,
    directions,
    face_normals,
    heading,
    joined,
    pieces,
    unit,
)
from .rocks import ROCK, fracture_planes

_SPLITS = 4, 3, 1, 0  # of an icosahedron, for each level of detail
_SHARPNESS = 34  # of the edges between planes
_LICHEN = 1.55, 1.6, 1.3  # times the rock's colour
_FRAGMENTS = 5
_TAPER = 0.3  # it narrows upwards, or it would seem to perch


@functools.cache
def _sphere(splits: int) -> tuple[Array, Array]:
    """The vertices and triangles of an icosahedron, each of whose triangles is split in four so many times."""
    if not splits:
        rings = heading(np.arange(10) * np.pi / 5) + np.resize([0.5, -0.5], (10, 1)) * UP
        here = np.arange(10)
        band = np.column_stack([here, (here + 1) % 10, (here + 2) % 10])
        band[1::2] = band[1::2, ::-1]
        caps = np.column_stack([band[:, 0], band[:, 2], 10 + here % 2])
        return np.vstack([unit(rings), UP, -UP]), np.vstack([band, caps])
    points, triangles = _sphere(splits - 1)
    sides = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1).reshape(-1, 2))
    edges, numbers = np.unique(sides, axis=0, return_inverse=True)
    (a, b, c), (ab, bc, ca) = triangles.T, numbers.reshape(-1, 3).T + len(points)
    quarters = (a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)
    return np.vstack([points, unit(points[edges].sum(axis=1))]), np.vstack([np.column_stack(each) for each in quarters])


def _noise(rng: Random, points: Array, frequency: float) -> Array:
    """A sum of waves, from about -1 to 1."""
    waves = directions(rng, 12) * frequency * rng.uniform(0.6, 1.5, (12, 1))
    return np.sin(points @ waves.T + rng.uniform(0, 2 * np.pi, 12)).sum(axis=1) / 5


def _weathered(rng: Random, splits: tuple[int, ...], half: Array, centre: Array) -> list[Model]:
    """One block at each of some levels. A finer sphere starts with the vertices of a coarser one."""
    rays, _ = _sphere(max(splits))
    normals, offsets = fracture_planes(rng, 24)
    radii = ((np.maximum(rays @ normals.T, 0) / offsets) ** _SHARPNESS).sum(axis=1) ** (-1 / _SHARPNESS)
    block = rays * radii[:, None]
    # Flakes have come off it in steps, and a joint or two has opened.
    flakes = np.tanh(7 * _noise(rng, block, 3.2)) * 0.028 + np.tanh(5 * _noise(rng, block, 8)) * 0.011
    joints = np.exp(-((_noise(rng, block, 1.5) / 0.035) ** 2))
    points = block * (1 + 0.05 * _noise(rng, block, 2.5) + flakes - 0.06 * joints)[:, None]
    points[:, :2] *= 1 - _TAPER * points[:, 2:]
    low, high = points.min(axis=0), points.max(axis=0)
    points = (2 * points - low - high) / (high - low) * half + centre
    lichen = (_noise(rng, points, 3) + 0.7 * _noise(rng, points, 13) + 0.45 * rays[:, 2] - 0.55) * 6
    colours = blend((1, 1, 1), _LICHEN, lichen) * (1 - 0.55 * joints + 3 * flakes)[:, None] * ROCK
    return [_stained(_drawn(points, colours, each, centre), 0.55 * half[2]) for each in splits]


def _drawn(points: Array, colours: Array, splits: int, centre: Array) -> Model:
    rays, triangles = _sphere(splits)
    # Few corners span less than many do.
    points = (points[: len(rays)] - centre) * (1 + 0.16 / 3**splits) + centre
    colours = colours[: len(rays)] if splits > 1 else colours.mean(axis=0)
    model = pieces(Surface.ROCK, points[None], triangles, rays, (0, 0), colours)
    normals = np.zeros_like(model.normals)
    np.add.at(normals, triangles, face_normals(model)[:, None])
    return model._replace(normals=unit(normals))


def _stained(model: Model, depth: float) -> Model:
    """It takes on the ground's colour up to about this height."""
    stains = (1 - model.positions[:, 2:] / depth).clip(max=0.95 * SOIL_U)
    return model._replace(uvs=stains * np.array([1, 0], np.float32))


def boulder(rng: Random, kind: Kind) -> list[Model]:
    """Fragments lie half buried beside it."""
    half = np.array([0.95 * kind.crown, rng.uniform(0.7, 0.9) * kind.crown, 0.68 * kind.height])
    levels = [[block] for block in _weathered(rng, _SPLITS, half, 0.15 * kind.height * UP)]
    for number in range(_FRAGMENTS):
        size = rng.uniform((1, 0.8, 0.6), (1.3, 1.1, 0.8)) * 0.34 * (1 + number) ** -0.6
        place = heading(np.array(number * GOLDEN_ANGLE + rng.normal(0, 0.3))) * half * rng.uniform(0.95, 1.15)
        for parts, fragment in zip(levels, _weathered(rng, (3 if number == 0 else 2, 0), size, place), strict=False):
            parts.append(fragment)
    return [joined(parts) for parts in levels]
