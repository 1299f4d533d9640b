"""A model's arrays, and the arithmetic that every kind shares."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array

Random = np.random.Generator
UP = np.array([0.0, 0.0, 1.0])
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
SOIL_U = 2.0


class Surface(IntEnum):
    """Which material a triangle wears."""

    CARDS = 0  # foliage cut out by its texture's alpha
    LEAVES = 1  # opaque foliage
    BARK = 2
    GRASS = 3  # its U is the share of its colour that follows the ground
    ROCK = 4  # its U is 0 or less where it is clean, 1 where soil stains it, and SOIL_U where it is soil
    CALCITE = 5


class Model(NamedTuple):
    """The first five arrays have a row for each vertex, and the last two for each triangle."""

    positions: Array
    normals: Array
    uvs: Array
    colours: Array  # mean linear albedo, which textures only vary
    sway: Array  # metres moved in a moderate wind
    triangles: Array
    surfaces: Array


def unit(vectors: Array) -> Array:
    return vectors / np.sqrt(dot(vectors, vectors) + 1e-18)


def dot(a: Array, b: Array) -> Array:
    """Keeps the last axis, so that the result can scale vectors."""
    return np.einsum("...i,...i->...", a, b)[..., None]


def across(vectors: Array, axes: Array) -> Array:
    """The unit vectors nearest to `vectors` that are square to the unit `axes`."""
    return unit(vectors - axes * dot(vectors, axes))


def heading(angles: Array) -> Array:
    """Level unit vectors."""
    return np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=-1)


def directions(rng: Random, *shape: int) -> Array:
    return unit(rng.normal(size=(*shape, 3)))


def blend(a: ArrayLike, b: ArrayLike, share: ArrayLike) -> Array:
    """Between two colours or vectors, with one result for each share."""
    return np.add(a, np.subtract(b, a) * np.clip(share, 0, 1)[..., None])


def curves(starts: Array, controls: Array, ends: Array, steps: Array) -> Array:
    """[curve, step, axis] on quadratic Bézier curves. The steps, from 0 to 1, may differ for each curve."""
    t = steps[..., None]
    return (1 - t) ** 2 * starts[:, None] + 2 * t * (1 - t) * controls[:, None] + t**2 * ends[:, None]


def strip_triangles(rows: int, columns: int) -> Array:
    """Those of a grid of vertices, numbered row by row."""
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return (first + (0, 1, columns + 1, 0, columns + 1, columns)).reshape(-1, 3)


def pieces(
    surface: Surface, positions: Array, triangles: ArrayLike, normals: ArrayLike, uvs: ArrayLike, colours: ArrayLike
) -> Model:
    """Many pieces with the same triangles. The positions are [piece, ..., axis], and the rest broadcast to them."""

    def flat(values: ArrayLike, width: int) -> Array:
        return np.broadcast_to(values, (*positions.shape[:-1], width)).reshape(-1, width).astype(np.float32)

    points = flat(positions, 3)
    firsts = np.arange(len(positions)) * int(np.prod(positions.shape[1:-1]))
    corners = (firsts[:, None, None] + np.asarray(triangles)).reshape(-1, 3).astype(np.int32)
    still = np.zeros(len(points), np.float32)
    surfaces = np.full(len(corners), surface, np.int32)
    return Model(points, unit(flat(normals, 3)), flat(uvs, 2), flat(colours, 3), still, corners, surfaces)


def joined(parts: Iterable[Model]) -> Model:
    shifted, first = [], 0
    for part in parts:
        shifted.append(part._replace(triangles=part.triangles + np.int32(first)))
        first += len(part.positions)
    return Model(*map(np.concatenate, zip(*shifted, strict=True)))


def face_normals(model: Model) -> Array:
    """Each is as long as its triangle's area."""
    a, b, c = model.positions[model.triangles.T]
    return np.cross(b - a, c - a) / 2


def facing_normals(model: Model) -> Model:
    """Turn each triangle's front to the side that its normals are on, which is how shaders tell the outside."""
    backwards = dot(face_normals(model), model.normals[model.triangles].sum(axis=1)) < 0
    return model._replace(triangles=np.where(backwards, model.triangles[:, ::-1], model.triangles))


def swaying(model: Model, height: float, top: float, limbs: float = 0.0) -> Model:
    """Bend by `top` metres at `height`, and by `limbs` more for each metre from the axis.

    It depends on position alone, so leaves stay on their twigs and all levels of detail move alike.
    """
    rise = np.maximum(model.positions[:, 2], 0) / height
    reach = np.hypot(*model.positions[:, :2].T)
    return model._replace(sway=(top * rise**2 + limbs * reach * np.minimum(3 * rise, 1) ** 2).astype(np.float32))
