"""What gathers at the foot of a plant on bare ground: a mound of blown soil, with pebbles and dry tufts on it."""

import numpy as np

from ..base.arrays import Array
from .herbs import dry_tufts
from .model import GOLDEN_ANGLE, SOIL_U, UP, Model, Random, Surface, heading, pieces, strip_triangles
from .rocks import pebbles

_SOIL = (0.42, 0.33, 0.2)  # as Solid view shows it. In renders, the ground's own colour takes its place
# In radii. The last ring is a skirt, which meets the ground on the lower side of a slope.
_DISTANCES, _RISES = np.array([0.05, 0.3, 0.55, 0.85, 1.15, 1.6]), np.array([0.28, 0.24, 0.13, 0.0, -0.18, -0.72])
_TUFTS, _PEBBLES = 5, 10
# For each level of detail that has a foot: the mound's sides and rings, the pebbles, and the blades of each tuft.
_DETAIL = (16, [0, 1, 2, 3, 4, 5], _PEBBLES, 36), (6, [0, 3, 5], 0, 9)


def _mound(radius: float, sides: int, rings: list[int], lobes: Array) -> Model:
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    outward = heading(angles)
    reach = 1 + 0.1 * np.sin(2 * angles + lobes[0]) + 0.07 * np.sin(5 * angles + lobes[1])
    positions = _DISTANCES[rings, None, None] * reach[:, None] * outward + _RISES[rings, None, None] * UP
    # Its rim is lit as level ground is, so that it draws no line.
    normals = UP + np.interp(_DISTANCES[rings], (0, 0.4, 0.9), (0, 0.4, 0))[:, None, None] * outward
    triangles = strip_triangles(len(rings), sides + 1)
    return pieces(Surface.ROCK, radius * positions[None], triangles, normals, (SOIL_U, 0), _SOIL)


def _on_the_mound(rng: Random, radius: float, count: int, nearest: float, farthest: float) -> Array:
    distances = rng.uniform(nearest, farthest, (count, 1))
    angles = np.arange(count) * GOLDEN_ANGLE + rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.5, count)
    return radius * (heading(angles) * distances + np.interp(distances, _DISTANCES, _RISES) * UP)


def foot(rng: Random, radius: float, levels: int) -> list[list[Model]]:
    """The parts for each level of detail. The coarser ones have none."""
    lobes = rng.uniform(0, 2 * np.pi, 2)
    stones = _on_the_mound(rng, radius, _PEBBLES, 0.45, 0.95)
    roots = _on_the_mound(rng, radius, _TUFTS, 0.45, 0.85)
    tufts = dry_tufts(rng, roots, [blades for *_, blades in _DETAIL])
    parts = [
        [_mound(radius, sides, rings, lobes), *pebbles(rng, stones[:count], 0.12), grass]
        for (sides, rings, count, _), grass in zip(_DETAIL, tufts, strict=True)
    ]
    return parts + [[]] * (levels - len(parts))
