"""The octree, as the sorted keys of its split nodes.

Balance is across edges and corners too: a node is split only if its neighbours' parents are.
"""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.cached import cached_property
from ..chunks.keys import Z_BIAS, Z_BITS, column_key, column_place, node_key, node_place
from ..chunks.leaves import Octree, Request, find_leaves
from ..settings.streaming import LodSettings

_WIDEST_CHUNK = 32_768.0
_OCTANTS = np.array(list(itertools.product((-1, 1), repeat=3))).T
NO_KEYS: Array = np.zeros(0, np.int64)
_NO_ROWS = np.zeros((0, 0), np.int64)


def isin_sorted(keys: Array, sorted_keys: Array) -> Array:
    if not len(sorted_keys):
        return np.zeros(keys.shape, bool)
    return sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys


def union_sorted(*keys: Array) -> Array:
    """The sorted union. Sorting beats np.unique's hashing at these sizes."""
    every = np.sort(np.concatenate([each.ravel() for each in keys]))
    return every[np.diff(every, prepend=-1) != 0]


def child_columns(columns: Array) -> Array:
    """The (n, 4) keys of the columns one level finer."""
    level, x, y = column_place(columns[:, None])
    return column_key(level - 1, 2 * x + [0, 0, 1, 1], 2 * y + [0, 1, 0, 1])


def required_parents(keys: Array) -> Array:
    """(n, 8): the nodes that must be split for each of these to be."""
    level, x, y, z = node_place(keys[:, None])
    return node_key(level + 1, (x + _OCTANTS[0]) >> 1, (y + _OCTANTS[1]) >> 1, (z + _OCTANTS[2]) >> 1)


@dataclass(frozen=True)
class OctreeGeometry:
    """What gives keys their meaning."""

    voxel_size: float
    cells: int
    top: int  # the level of the roots

    @classmethod
    def of(cls, voxel_size: float, view: LodSettings) -> "OctreeGeometry":
        widest = int(math.log2(_WIDEST_CHUNK / (view.chunk_cells * voxel_size)))
        return cls(voxel_size, view.chunk_cells, min(view.lod_levels - 1, widest))

    def width(self, level: Any) -> Any:
        return (self.cells << level) * self.voxel_size

    def distances(self, columns: Array, viewer: Array) -> Array:
        """From the viewer to each column, over the map."""
        level, x, y = column_place(columns)
        return np.hypot(self._gap(level, x, viewer[0]), self._gap(level, y, viewer[1]))

    def node_distances(self, keys: Array, viewer: Array) -> Array:
        level, _, _, z = node_place(keys)
        return np.hypot(self.distances(keys >> Z_BITS, viewer), self._gap(level, z, viewer[2]))

    def span(self, level: int, centre: float, radius: float) -> Array:
        width = self.width(level)
        return np.arange(
            math.floor((centre - radius) / width), math.floor((centre + radius) / width) + 1, dtype=np.int64
        )

    def _gap(self, level: Array, index: Array, coordinate: float) -> Array:
        width = self.width(level)
        return np.maximum(np.abs((index + 0.5) * width - coordinate) - width / 2, 0)


class Tree:
    def __init__(self, geometry: OctreeGeometry, split: Array = NO_KEYS) -> None:
        self.geometry, self.split = geometry, split

    @cached_property
    def for_kernels(self) -> Octree:
        return Octree(np.ascontiguousarray(self.split, np.int64), self.geometry.top, self.geometry.cells)

    def request(self, column: int, low: float, high: float) -> Request:
        """For a column's leaves between two heights in metres."""
        width = self.geometry.width(column_place(column)[0])
        return Request(column, math.floor(low / width), math.floor(high / width))

    def has_leaves(self, column: int, low: float, high: float) -> bool:
        return find_leaves(self.for_kernels, self.request(column, low, high), _NO_ROWS) > 0

    def columns(self, viewer: Array, view_distance: float) -> Array:
        """The columns in view that can hold leaves, sorted."""
        geometry = self.geometry
        xs, ys = (geometry.span(geometry.top, centre, view_distance) for centre in viewer[:2])
        columns = union_sorted(
            column_key(geometry.top, xs[:, None], ys), child_columns(union_sorted(self.split >> Z_BITS))
        )
        return columns[geometry.distances(columns, viewer) <= view_distance]


def tree_for(geometry: OctreeGeometry, view: LodSettings, viewer: Array) -> Tree:
    """The balanced tree for a viewer: a pure function."""
    levels = [NO_KEYS]
    required = NO_KEYS
    for level in range(1, geometry.top + 1):
        radius = view.split_factor * geometry.width(level)
        xs, ys = (geometry.span(level, centre, min(radius, view.view_distance)) for centre in viewer[:2])
        zs = geometry.span(level, min(max(viewer[2], -1e9), 1e9), radius)
        zs = zs[np.abs(zs) < (Z_BIAS >> level) - 2]
        keys = node_key(level, xs[:, None, None], ys[:, None], zs).ravel()
        near = geometry.node_distances(keys, viewer) < radius
        in_view = geometry.distances(keys >> Z_BITS, viewer) <= view.view_distance
        levels.append(union_sorted(keys[near & in_view], required))
        required = required_parents(levels[-1])
    return Tree(geometry, np.concatenate(levels))
