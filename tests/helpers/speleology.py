"""Small cave systems, and judging caves and rock with SciPy."""

import functools
import zlib
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from karst import Landform, Landscape, World

ROCKY = {"cliffs": 0.6, "crags": 4, "ledges": 1.5, "blocks": 1.2}


def tableland(seed=0, **caves):
    """A small upland north of the origin, with a small network in it."""
    upland = Landform("plateau", center=(0, 260), radius=330, height=130, base=-70, blend="highest", raggedness=0.4)
    usual = {"enabled": True, "length": 900, "entrances": 3, "size": 500, "center_y": 60, "depth": 70, "levels": 2}
    return Landscape(seed=seed, relief=3, base_height=-2).replace(
        landforms=[upland], bedrock=ROCKY, caves=usual | caves
    )


@functools.cache
def karst_world(seed):
    """Shared between tests, which must not change it."""
    return World.preset("karst", seed)


def length_of(passage):
    return np.linalg.norm(np.diff(passage.points, axis=0), axis=1).sum()


class Survey(NamedTuple):
    """As Collon and others (2017) measure them, on the graph of ends and junctions."""

    length: float
    tortuosity: float
    degree: float
    loops: int


def degrees_of(passages):
    return Counter(tuple(passage.points[end]) for passage in passages for end in (0, -1))


def survey(passages):
    lengths = np.array([length_of(each) for each in passages])
    chords = np.array([np.linalg.norm(each.points[-1] - each.points[0]) for each in passages])
    degrees = degrees_of(passages)
    return Survey(
        lengths.sum(), (lengths / chords).mean(), np.mean(list(degrees.values())), len(passages) - len(degrees) + 1
    )


def points_of(passages, spacing=None):
    """Given a spacing, with points between their own."""
    if spacing is None:
        return np.concatenate([each.points for each in passages])
    parts = []
    for each in passages:
        along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(each.points, axis=0), axis=1))]
        wanted = np.arange(0, along[-1], spacing)
        parts.append(np.column_stack([np.interp(wanted, along, values) for values in each.points.T]))
    return np.concatenate(parts)


def ball(radius, count=60):
    """Points all over its surface."""
    z = np.linspace(-1, 1, count)
    turns = np.arange(count) * 2.39996
    return radius * np.column_stack([np.sqrt(1 - z * z) * np.cos(turns), np.sqrt(1 - z * z) * np.sin(turns), z])


def floating_rock(world, middle, half=48):
    """The places of the pieces of rock in a cube that touch none of its sides."""
    low = np.rint(np.divide(middle, world.voxel_size)).astype(int) - half
    labels, _ = ndimage.label(world._field.sample_grid(tuple(low), (2 * half,) * 3) < 0)
    boxes = [np.array([(axis.start, axis.stop) for axis in box]) for box in ndimage.find_objects(labels)]
    return [(box + low[:, None]).tolist() for box in boxes if box.min() > 0 and box.max() < 2 * half]


def cliff_points(world, reach, count):
    """Some points of the ground where it is steeper than 60 degrees."""
    places = np.random.default_rng(0).uniform(-reach, reach, (200 * count, 2))
    here, east, north = (world._field.heights(*(places + step).T) for step in ((0, 0), (4, 0), (0, 4)))
    return np.column_stack([places, here])[np.hypot(east - here, north - here) > 7][:count]


def cave_fingerprint(world):
    """Of the rock around the passages and all over the ground, of its layers, and of the formations."""
    near = (points_of(world.caves())[:, None] + np.indices((3, 3, 3)).reshape(3, -1).T * 3 - 3).reshape(-1, 3)
    far = np.indices((40, 40, 9)).reshape(3, -1).T * (15, 17, 9) - (300, 250, 6)
    points = np.rint(np.vstack([near, far]))
    found = world.scatter((-300, -100, -50), (300, 400, 100))
    parts = world.sample(points) * 1024, world.material_at(points), np.sort(found.positions[:, 2]) * 1024
    return zlib.crc32(np.rint(np.concatenate(parts)).astype("<i8").tobytes())
