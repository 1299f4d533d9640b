"""Leaf cards, and the opaque shells that stand in for a crown far away."""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array
from .atlas import MASS_ROW, tile_uvs
from .model import UP, Model, Random, Surface, across, heading, pieces, unit

# A card is a rhombus with its stalk at one corner, so its picture lies along its tile's diagonal.
_CARD_UVS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_CARD_TRIANGLES = (0, 1, 2), (0, 2, 3)


def card_corners(stalks: Array, spans: Array, faces: Array, width: float, fold: float) -> Array:
    """[card, corner, axis]. Each runs from its stalk along its span; its width and fold are shares of that length."""
    lengths = np.linalg.norm(spans, axis=-1, keepdims=True)
    faces = across(faces, spans / lengths)
    side = np.cross(spans, faces) * width / 2
    middles = stalks + spans / 2 - faces * lengths * fold
    return np.stack([stalks, middles + side, stalks + spans, middles - side], axis=-2).reshape(-1, 4, 3)


def cards(corners: Array, normals: Array, colours: Array, foliage: str, size: int) -> Model:
    return pieces(Surface.CARDS, corners, _CARD_TRIANGLES, normals, tile_uvs(foliage, size, _CARD_UVS), colours)


def mass(positions: Array, triangles: ArrayLike, normals: Array, colours: Array, foliage: str) -> Model:
    """Opaque pieces of a crown, with a picture of lit boughs and dark gaps."""
    low, high = positions.min(axis=(0, 1)), positions.max(axis=(0, 1))
    x, y, z = np.moveaxis((positions - low) / (high - low), -1, 0)
    # A slanting projection smears less of an upright crown than one from above would.
    within = np.stack([x, 0.7 * z + 0.3 * y], axis=-1)
    return pieces(Surface.LEAVES, positions, triangles, normals, tile_uvs(foliage, MASS_ROW, within), colours)


def shell(rng: Random, points: Array, sides: int, rings: int) -> tuple[Array, Array, Array]:
    """The positions, triangles and normals of a closed shape, with `2 * sides * rings` triangles, round some points."""
    low, high = np.percentile(points, (1, 99), axis=0)
    centre, half = (low + high) / 2, (high - low) / 2
    angles = (np.arange(sides) + 0.5 * np.arange(rings)[:, None]) * 2 * np.pi / sides + rng.uniform(0, 2 * np.pi)
    rises = (np.arange(rings)[:, None] - (rings - 1) / 2) * 1.1 + rng.uniform(-0.2, 0.2, (rings, sides))
    outward = np.vstack([unit(heading(angles) + rises[..., None] * UP).reshape(-1, 3), -UP, UP])
    # Each corner goes as far as the points reach in its direction.
    reach = np.percentile((points - centre) / half @ outward.T, 99, axis=0)
    reach[:-2] *= 1.08
    here = np.arange(sides)
    ahead = (here + 1) % sides
    last = (rings - 1) * sides
    bottom, top = np.full(sides, rings * sides), np.full(sides, rings * sides + 1)
    corners = [(ahead, here, bottom), (last + here, last + ahead, top)]
    for lower in range(0, last, sides):
        upper = lower + sides
        corners += [(lower + here, lower + ahead, upper + here), (lower + ahead, upper + ahead, upper + here)]
    triangles = np.vstack([np.stack(each, axis=-1) for each in corners])
    return centre + outward * reach[:, None] * half, triangles, unit(outward / half)
