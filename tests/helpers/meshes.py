"""Judging meshes independently of Karst's mesher, and getting them from a terrain."""

import time
from typing import NamedTuple

import numpy as np


class Soup(NamedTuple):
    origin: np.ndarray
    positions: np.ndarray
    normals: np.ndarray
    triangles: np.ndarray


class Welded:
    """The union of meshes, joined where positions are exactly equal.

    With `collapse`, an edge of no length goes with its two triangles, as in Blender's Merge by Distance.
    """

    def __init__(self, meshes, collapse=False):
        meshes = list(meshes)
        points = np.concatenate([mesh.origin + mesh.positions.astype(np.float64) for mesh in meshes])
        starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
        order = np.lexsort(points.T)
        first = np.r_[True, (np.diff(points[order], axis=0) != 0).any(axis=1)]
        self.ids = np.empty(len(points), np.int64)
        self.ids[order] = np.cumsum(first) - 1
        self._firsts, self.points, self.meshes = order[first], points[order[first]], meshes
        self.triangles = self.ids[
            np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)])
        ]
        if collapse:
            self.triangles = self.triangles[(self.triangles != np.roll(self.triangles, 1, axis=1)).all(axis=1)]
        a, b = self.triangles.ravel(), self.triangles[:, [1, 2, 0]].ravel()
        forward, backward = np.sort((a << 32) | b), np.sort((b << 32) | a)
        self.is_balanced, twice = np.array_equal(forward, backward), forward[1:][np.diff(forward) == 0]
        self.repeated = self.points[np.r_[twice >> 32, twice & 0xFFFFFFFF]]
        unmatched = forward[backward.take(np.searchsorted(backward, forward), mode="clip") != forward]
        self.rim = self.points[np.r_[unmatched >> 32, unmatched & 0xFFFFFFFF]]

    def disagreement(self, name):
        values = np.concatenate([getattr(mesh, name) for mesh in self.meshes])
        return np.abs(values - values[self._firsts][self.ids]).max()

    @property
    def areas(self):
        a, b, c = self.points[self.triangles].transpose(1, 0, 2)
        return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2

    def assert_closed(self, viewer=None, within=0.0):
        """Closed and consistently wound, except at `within` or more from the viewer, over the map."""
        assert len(self.repeated) == 0
        inside = self.rim if viewer is None else self.rim[np.hypot(*(self.rim - viewer).T[:2]) < within]
        assert len(inside) == 0, f"open at {inside[:3]}"


def array_of(collection, name, width, dtype=np.float32):
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(name, values)
    return values.reshape(-1, width)


def soup_of(obj):
    """A chunk object's mesh, in its terrain's space."""
    mesh = obj.data
    assert tuple(obj.scale) == (1, 1, 1)
    triangles = array_of(mesh.attributes[".corner_vert"].data, "value", 1, np.int32).reshape(-1, 3)
    normals = mesh.attributes.get("custom_normal")
    positions = array_of(mesh.attributes["position"].data, "vector", 3)
    return Soup(np.array(obj.location), positions, normals and array_of(normals.data, "vector", 3), triangles)


def shown(terrain):
    return Welded(map(soup_of, terrain.chunk_objects()))


def settle(terrain, viewer, each=None):
    started = time.perf_counter()
    for _ in range(5000):
        busy = terrain.tick(viewer)
        if each:
            each()
        if not busy:
            return
    raise AssertionError(f"the terrain had not settled after {time.perf_counter() - started:.0f} s: {terrain.stats()}")


def height_at(world, x, y):
    return world.raycast((x, y, 9000), (0, 0, -1), 2e4).position[2]


def cloud(centre=(0, 0, 0), spread=30.0, count=4000):
    """Random points in a cube, the same at every call."""
    return np.random.default_rng(1).uniform(-spread, spread, (count, 3)) + centre
