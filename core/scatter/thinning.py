"""Which of a rule's instances a viewer is shown. Those with the lowest thresholds show the farthest."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE
from ..settings.streaming import LodSettings
from ..sparse.block_index import Box
from .crossings import GROUND
from .rules import PreparedRule

_FADING = 0.3  # the last part of a view distance, in which the instances give out
_CAVE_LOD = 1  # coarser ground has lost too much of its caves to hold anything


class Thinning(NamedTuple):
    viewer: tuple[float, float, float]
    ground: LodSettings
    voxel_size: float
    whole: float = 1.0  # the share of each view distance within which no instance is left out

    def lod_reach(self, level: int) -> float:
        """The distance within which the ground has at least this level of detail."""
        return self.ground.split_factor * (self.ground.chunk_cells << (level + 1)) * self.voxel_size

    def view_distance(self, prepared: PreparedRule) -> float:
        farthest = min(prepared.rule.view_distance, self.ground.view_distance)
        return farthest if prepared.surface == GROUND else min(farthest, self.lod_reach(_CAVE_LOD))

    def shares(self, prepared: PreparedRule, distances: Array) -> Array:
        """Of the rule's instances, that show at these distances. It goes on rising above 1."""
        parts = np.maximum(distances / self.view_distance(prepared), 1e-6)
        return np.minimum((self.whole / parts) ** 2, np.maximum(1 - parts, 0) / _FADING)

    def distance_to(self, box: Box) -> float:
        """Over the map."""
        x, y = self.viewer[0] * METRE, self.viewer[1] * METRE
        return math.hypot(max(box.x0 - x, x - box.x1, 0), max(box.y0 - y, y - box.y1, 0)) / METRE

    def most_in(self, prepared: PreparedRule, box: Box) -> float:
        return min(float(self.shares(prepared, np.array(self.distance_to(box)))), 1)

    def most_at(self, prepared: PreparedRule, xs: Array, ys: Array) -> Array:
        """Whatever the height of the ground at these positions."""
        east, north = xs / METRE - self.viewer[0], ys / METRE - self.viewer[1]
        return np.minimum(self.shares(prepared, np.sqrt(east * east + north * north)), 1)
