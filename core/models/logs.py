"""Fallen trunks, mossy on top, with broken ends and the stubs of branches."""

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .atlas import bark_uvs
from .model import UP, Model, Random, Surface, blend, curves, joined, pieces, unit
from .stems import tubes

BARK = (0.18, 0.14, 0.1)
_MOSS, _HEARTWOOD = (0.06, 0.1, 0.02), (0.3, 0.2, 0.11)
_DETAIL = (16, 14), (8, 5), (5, 3), (4, 2)  # sides and rings


def _broken_end(rim: Array, outward: Array) -> Model:
    middle = rim.mean(axis=0)
    fan = [(len(rim), side, side + 1) for side in range(len(rim) - 1)]
    positions = np.vstack([rim, middle - 0.1 * outward])
    _, y, z = (positions - middle).T
    colours = blend(np.multiply(_HEARTWOOD, 0.4), _HEARTWOOD, np.hypot(y, z) * 5)
    return pieces(Surface.BARK, positions[None], fan, outward, bark_uvs("furrowed", 0.5 + y, z), colours)


def _trunk(rng: Random, curve: tuple[Array, Array, Array], radius: float, lod: int) -> list[Model]:
    sides, rings = _DETAIL[lod]
    steps = np.linspace(0, 1, rings)
    closed = np.arange(sides + 1) % sides
    relief = 1 + rng.normal(0, 0.045, (rings, sides))[:, closed]
    trunk = tubes(curves(*curve, steps), radius * (1.1 - 0.35 * steps), sides, "furrowed", BARK, relief)
    grid = trunk.positions.reshape(rings, sides + 1, 3)
    along = np.array([1.0, 0, 0])
    grid[[0, -1], :, 0] += rng.uniform(-0.16, 0.16, (2, sides))[:, closed]  # splinters
    patches = np.sin(trunk.positions[:, 0] * 2.1 + curve[1][0, 1] * 40)
    trunk.colours[:] = blend(BARK, _MOSS, 1.3 * trunk.normals[:, 2] + 0.6 * patches - 0.45)
    return [trunk, _broken_end(grid[0], -along), _broken_end(grid[-1], along)]


def log(rng: Random, kind: Kind) -> list[Model]:
    radius = kind.height * rng.uniform(0.46, 0.54)
    half = kind.crown * rng.uniform(0.85, 0.97)
    bow = rng.uniform(-0.4, 0.4)
    curve = (
        np.array([[-half, 0, 0.6 * radius]]),
        np.array([[0, bow, 0.5 * radius]]),
        np.array([[half, 0, 0.3 * radius]]),
    )
    starts = curves(*curve, rng.uniform(0.25, 0.9, 5))[0]
    spans = unit(rng.uniform((0.2, -1.5, 0.2), (0.7, 1.5, 0.7), (5, 3))) * rng.uniform(0.45, 0.8, (5, 1))
    paths = curves(starts, starts + 0.5 * spans - 0.06 * UP, starts + spans, np.array([0, 0.5, 0.95, 1]))
    stubs = [[tubes(paths, (0.09, 0.055, 0.04, 0.003), sides, "furrowed", BARK)] for sides in (6, 3)] + [[], []]
    return [joined(_trunk(rng, curve, radius, lod) + stubs[lod]) for lod in range(len(_DETAIL))]
