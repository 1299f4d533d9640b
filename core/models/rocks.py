"""Stones: blocks bounded by planes of fracture, with chipped edges."""

import functools
import itertools

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .model import GOLDEN_ANGLE, UP, Model, Random, Surface, across, directions, heading, joined, pieces, unit

ROCK = (0.27, 0.25, 0.23)  # as Solid view shows the ground. In renders, the palette's rock takes its place
_PEBBLE_STAIN = 0.6
_PEBBLE = (0.9, 0.7, 0.4), (1.1, 0.9, 0.6)  # the range of its proportions
_FEWEST = 8  # planes: they make at most 20 triangles


@functools.cache
def _triples(count: int) -> Array:
    return np.array(list(itertools.combinations(range(count), 3)))


def corners_of(normals: Array, offsets: Array) -> tuple[Array, Array]:
    """The corners of the solid behind some planes, and the three planes that meet in each."""
    triples = _triples(len(normals))
    i, j, k = triples.T
    crosses = np.cross(normals[:, None], normals)
    points = offsets[i, None] * crosses[j, k] + offsets[j, None] * crosses[k, i] + offsets[k, None] * crosses[i, j]
    points /= (normals[i] * crosses[j, k]).sum(axis=1, keepdims=True)
    inside = (np.einsum("pa,na->pn", points, normals) < offsets + 1e-7).all(axis=1)
    return points[inside], triples[inside]


def fracture_planes(rng: Random, count: int) -> tuple[Array, Array]:
    """A skewed box, then cuts that take ever less off it, so that the first few planes are a coarser level."""
    normals = unit(np.vstack([np.eye(3), -np.eye(3)]) + 0.3 * directions(rng, 6))
    offsets = rng.uniform(0.8, 1, 6)
    for total, depth in (_FEWEST, 0.42), (15, 0.25), (24, 0.11), (36, 0.045):
        if len(normals) < count:
            corners, _ = corners_of(normals, offsets)
            cuts = unit(directions(rng, total - len(normals)) + 0.3 * UP)
            reach = (corners @ cuts.T).max(axis=0)
            normals = np.vstack([normals, cuts])
            offsets = np.append(offsets, reach * (1 - depth * rng.uniform(0.6, 1.2, len(cuts))))
    return normals, offsets


def block_of(normals: Array, offsets: Array, tones: Array, roundness: float = 0.22) -> Model:
    """It just fits in the cube from -1 to 1."""
    corners, meeting = corners_of(normals, offsets)
    low, high = corners.min(axis=0), corners.max(axis=0)
    faces = np.sort(meeting.reshape(-1))
    points = corners[np.argsort(meeting.reshape(-1), kind="stable") // 3]
    _, firsts, owners, counts = np.unique(faces, return_index=True, return_inverse=True, return_counts=True)
    spokes = points - (np.add.reduceat(points, firsts) / counts[:, None])[owners]
    first = across(spokes[firsts][owners], normals[faces])
    angles = np.arctan2((spokes * np.cross(normals[faces], first)).sum(axis=1), (spokes * first).sum(axis=1))
    points = points[np.lexsort((angles, faces))]
    later = np.flatnonzero(np.arange(len(points)) - firsts[owners] >= 2)
    triangles = np.stack([firsts[owners][later], later - 1, later], axis=-1)
    positions = (2 * points - low - high) / (high - low)
    # A little roundness keeps a face from looking machined.
    shading = unit(normals[faces] * (high - low)) + roundness * unit(positions)
    return pieces(Surface.ROCK, positions[None], triangles, shading, (0, 0), tones[faces, None] * ROCK)


def _blocks(rng: Random, counts: tuple[int, ...]) -> list[Model]:
    """One block, cut by each of these numbers of planes."""
    normals, offsets = fracture_planes(rng, max(counts))
    tones = rng.uniform(0.93, 1.07, len(normals))
    return [block_of(normals[:count], offsets[:count], tones) for count in counts]


def _placed(block: Model, centre: Array, half: Array, angle: float, tone: float = 1.0) -> Model:
    turn = np.vstack([heading(np.array([angle, angle + np.pi / 2])), UP])
    positions = block.positions * half @ turn + centre
    damp = np.clip(0.7 + 0.5 * positions[:, 2:] / half[2], 0.7, 1)
    normals = block.normals / half @ turn
    return pieces(Surface.ROCK, positions[None], block.triangles, normals, (0, 0), block.colours * damp * tone)


def pebbles(rng: Random, centres: Array, largest: float) -> list[Model]:
    """They lie flat, and are stained by the soil."""
    shapes = [_blocks(rng, (15,))[0] for _ in range(3)]
    halves = largest * rng.uniform(0.5, 1, (len(centres), 1)) ** 2 * rng.uniform(*_PEBBLE, centres.shape)
    placed = (
        _placed(shapes[number % len(shapes)], centre, half, rng.uniform(0, 2 * np.pi), rng.uniform(1.1, 1.6))
        for number, (centre, half) in enumerate(zip(centres, halves, strict=True))
    )
    return [model._replace(uvs=model.uvs + np.array([_PEBBLE_STAIN, 0], np.float32)) for model in placed]


def stones(rng: Random, kind: Kind) -> list[Model]:
    """Many small ones and a few large, which are all that coarser levels keep."""
    shapes = [_blocks(rng, (15, _FEWEST, 6)) for _ in range(3)]
    levels: list[list[Model]] = [[], [], [], []]
    for number in range(26):
        half = kind.height * (1 + number) ** -0.55 * rng.uniform((0.9, 0.7, 0.6), (1.3, 1.0, 0.75))
        distance = (kind.crown - half[0]) * rng.uniform(0.15, 1) ** 0.5
        centre = heading(np.array(number * GOLDEN_ANGLE)) * distance + 0.4 * half[2] * UP
        angle, tone = rng.uniform(0, 2 * np.pi), rng.uniform(0.8, 1.25)
        for parts, kept, detail in zip(levels, (26, 13, 6, 2), (0, 1, 2, 2), strict=True):
            if number < kept:
                parts.append(_placed(shapes[number % len(shapes)][detail], centre, half, angle, tone))
    return [joined(parts) for parts in levels]
