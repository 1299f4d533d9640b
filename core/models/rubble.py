"""Heaps of slabs that have fallen from a roof, each resting on those that fell before it."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.scatter_kinds import Kind
from .model import GOLDEN_ANGLE, UP, Model, Random, Surface, across, directions, heading, joined, pieces, unit
from .rocks import block_of, corners_of

_KEPT = 80, 44, 15  # pieces, at each level but the coarsest
_FOOTING = 0.35  # metres of rock under the heap, for uneven floors
_STEEPEST = 0.65  # rise over run
_UNDERSIDE = 0.6 * np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])  # where a slab feels for support


class _Pose(NamedTuple):
    centre: Array
    half: Array
    axes: Array


def _slabs(rng: Random) -> list[Model]:
    """One slab between two beds and four joints: with chipped edges, with broken corners, and whole."""
    angles = np.append(np.arange(4), [0.5, 2.5, 1.5]) * np.pi / 2 + rng.uniform(-0.25, 0.25, 7)
    # No two planes may be quite parallel, or the search for corners would divide by zero.
    skew = directions(rng, 9) * np.repeat((0.04, 0.16), (2, 7))[:, None]
    normals = unit(np.vstack([UP, -UP, heading(angles)]) + skew)
    offsets = np.append(np.ones(6), rng.uniform(0.95, 1.3, 3))
    chips = unit(heading(rng.uniform(0, 2 * np.pi, 4)) + rng.uniform(0.3, 0.8, (4, 1)) * UP)
    reach = (corners_of(normals, offsets)[0] @ chips.T).max(axis=0)
    normals = np.vstack([normals, chips])
    offsets = np.append(offsets, reach * rng.uniform(0.8, 0.92, 4))
    tones = np.append((1.1, 1.1), rng.uniform(0.8, 1, 11))
    return [block_of(normals[:count], offsets[:count], tones, roundness=0.03) for count in (13, 8, 6)]


def _axes(up: Array, angle: float) -> Array:
    first = across(heading(np.array(angle)), up)
    return np.vstack([first, np.cross(up, first), up])


def _tops(heap: list[_Pose], places: Array) -> Array:
    """The height of the heap over some points of the floor."""
    centres, halves, axes = map(np.array, zip(*heap, strict=True))
    offsets = places[:, None] - centres
    rises = (halves[:, 2] - (offsets * axes[:, 2]).sum(axis=-1)) / axes[:, 2, 2]
    within = np.einsum("psa,sba->psb", offsets + rises[..., None] * UP, axes[:, :2])
    is_over = (np.abs(within) < 0.8 * halves[:, :2]).all(axis=-1)
    return np.maximum((rises * is_over).max(axis=1), 0)


def _dropped(rng: Random, heap: list[_Pose], place: Array, half: Array) -> _Pose:
    """It lies in the plane that best fits what is under it, and is bedded a little into that."""
    angle = rng.uniform(0, 2 * np.pi)
    feet = _UNDERSIDE * half[:2] @ _axes(UP, angle)[:2]
    tops = _tops(heap, place + feet)
    slope = np.linalg.lstsq(feet[:, :2], tops - tops.mean(), rcond=None)[0] + rng.normal(0, 0.14, 2)
    slope /= max(float(np.hypot(*slope)) / _STEEPEST, 1)
    up = unit(np.append(-slope, 1))
    return _Pose(place + (tops.mean() + 0.55 * half[2]) * UP, half, _axes(up, angle))


def _heap(rng: Random, kind: Kind) -> list[_Pose]:
    """The largest fall first. What would stand too high rolls outwards."""
    up = unit(UP + 0.3 * heading(np.array(rng.uniform(0, 2 * np.pi))))
    heap = [_Pose(0.1 * UP, np.array([0.62, 0.5, 0.1 + _FOOTING]), _axes(up, rng.uniform(0, np.pi)))]
    for number in range(1, _KEPT[0]):
        size = min(2.3 * number**-0.76, 0.58)
        half = size * rng.uniform((0.85, 0.6, 0.18), (1.15, 0.85, 0.3))
        if number % 3 == 0:
            half = size * rng.uniform((0.65, 0.5, 0.42), (0.8, 0.65, 0.55))
        outward = heading(np.array(number * GOLDEN_ANGLE + rng.normal(0, 0.3)))
        reach = kind.crown * rng.uniform(0.92, 1.08) - 0.9 * half[0]
        # The first few spread out as a base, and fragments keep to the edge, which leaves the slabs' faces bare.
        nearest = rng.uniform(0, 0.8) if 6 <= number < 18 else rng.uniform(0.6, 0.9)
        for share in np.linspace(nearest, 1, 4):
            pose = _dropped(rng, heap, reach * share * outward, half)
            if pose.centre[2] + half[2] < kind.height * (0.95 - 0.6 * share**2) * (1 if number < 18 else 0.45):
                break
        heap.append(pose)
    return heap


def _placed(slab: Model, pose: _Pose, tone: float) -> Model:
    positions = slab.positions * pose.half @ pose.axes + pose.centre
    damp = np.clip(0.85 + 0.6 * positions[:, 2:], 0.75, 1)
    normals = slab.normals / pose.half @ pose.axes
    return pieces(Surface.ROCK, positions[None], slab.triangles, normals, (0, 0), slab.colours * damp * tone)


def rubble(rng: Random, kind: Kind) -> list[Model]:
    """Coarser levels keep the first to fall, so nothing loses its support. The last is two blocks of the same bulk."""
    shapes = [_slabs(rng) for _ in range(7)]
    heap = _heap(rng, kind)
    levels: list[list[Model]] = [[], [], []]
    for number, pose in enumerate(heap):
        tone = rng.uniform(0.82, 1.15)
        details = int(number >= 24), 1 + int(number >= 12), 2
        for parts, kept, detail in zip(levels, _KEPT, details, strict=True):
            if number < kept:
                parts.append(_placed(shapes[number % len(shapes)][detail], pose, tone))
    core = heap[0]._replace(half=np.array([0.85, 0.7, 0.6 * kind.height]))
    apron = _Pose(np.zeros(3), np.array([0.85 * kind.crown, 0.75 * kind.crown, 0.25]), np.eye(3))
    levels.append([_placed(shapes[0][2], core, 1), _placed(shapes[1][2], apron, 0.9)])
    return [joined(parts) for parts in levels]
