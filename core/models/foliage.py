"""Leaf cards, and the opaque shells that stand in for a crown far away."""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array
from .atlas import MASS_ROW, tile_uvs
from .model import UP, Model, Random, Surface, across, heading, pieces, unit

# A card is a rhombus with its stalk at one corner, so its picture lies along its tile's diagonal.
_CARD_UVS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_CARD_TRIANGLES = (0, 1, 2), (0, 2, 3)
_DOME_SIDES = 7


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


def dome(rng: Random, points: Array) -> tuple[Array, Array, Array]:
    """The positions, triangles and normals of a lumpy shape round some points. It is open below, to save triangles."""
    low, high = np.percentile(points, (1, 99), axis=0)
    centre, half = (low + high) / 2, (high - low) / 2
    angles = (np.arange(_DOME_SIDES) + np.array([[0], [0.5]])) * 2 * np.pi / _DOME_SIDES
    zigzag = np.resize([1, -1], angles.shape) * rng.uniform(0.3, 1, angles.shape)
    rises = np.array([[-0.75], [0.85]]) + 0.35 * zigzag
    outward = np.vstack([unit(heading(angles) + rises[..., None] * UP).reshape(-1, 3), UP])
    # Each corner goes as far as the points reach in its direction.
    reach = np.percentile((points - centre) / half @ outward.T, 98.5, axis=0)
    reach[-1] *= 1.05
    reach[:-1] *= rng.uniform(1.05, 1.25, angles.size)
    here = np.arange(_DOME_SIDES)
    ahead = (here + 1) % _DOME_SIDES
    above, above_ahead, top = here + _DOME_SIDES, ahead + _DOME_SIDES, np.full(_DOME_SIDES, angles.size)
    corners = (here, ahead, above), (ahead, above_ahead, above), (above, above_ahead, top)
    triangles = np.vstack([np.stack(each, axis=-1) for each in corners])
    return centre + outward * reach[:, None] * half, triangles, unit(outward)


def lobes(rng: Random, points: Array) -> tuple[Array, Array, Array]:
    """Like `dome`, but of one cap on the top and four round the sides. They shade each other, as boughs do."""
    low, high = np.percentile(points, (1, 99), axis=0)
    centre, half = (low + high) / 2, (high - low) / 2
    turns = np.arange(4) * np.pi / 2 + rng.uniform(0, np.pi) + rng.normal(0, 0.2, 4)
    rises = np.array([[0.25], [-0.1], [0.35], [-0.2]]) + rng.normal(0, 0.1, (4, 1))
    axes = unit(np.vstack([heading(turns) + rises * UP, UP + 0.2 * heading(turns[:1])]))
    reach = np.percentile((points - centre) / half @ axes.T, 99, axis=0)[:, None, None]
    first = across(rng.normal(size=axes.shape), axes)
    second = np.cross(axes, first)
    around = np.stack([first, second, -first, -second], axis=1) * rng.uniform(0.55, 0.95, (len(axes), 4, 1))
    rims = around + axes[:, None] * reach * rng.uniform(0.3, 0.75, (len(axes), 4, 1))
    corners = np.concatenate([rims, 1.06 * axes[:, None] * reach], axis=1)
    corners[..., :2] *= 1.2  # with gaps between them, they would look smaller than the crown
    normals = unit(corners - 0.35 * axes[:, None])
    cap = np.array([(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)])
    triangles = cap + 5 * np.arange(len(axes))[:, None, None]
    return centre + corners.reshape(-1, 3) * half, triangles.reshape(-1, 3), normals.reshape(-1, 3)
