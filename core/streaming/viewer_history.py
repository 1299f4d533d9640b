"""Where the viewer is, and where it has just been."""

import math
import time
from collections import deque
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.streaming import MOST_DETAIL, LodSettings
from .lod_steps import TargetTree
from .octree import NO_KEYS, OctreeGeometry, isin_sorted, tree_for, union_sorted

_LINGER_REACH = 0.4  # in chunk widths: what lingers further out would cost too many objects


class LodRequest(NamedTuple):
    geometry: OctreeGeometry
    view: LodSettings
    viewer: Array
    earlier: tuple[Array, ...] = ()  # recent viewers, whose detail lingers

    def target(self) -> TargetTree:
        keep = NO_KEYS
        if self.earlier:
            # The oldest and the newest stand for all the earlier viewers.
            ends = self.earlier[:1] + self.earlier[1:][-1:]
            keep = union_sorted(*(tree_for(self.geometry, self.view, viewer).split for viewer in ends))
            wider = self.view.replace(split_factor=min(self.view.split_factor + _LINGER_REACH, MOST_DETAIL))
            keep = keep[isin_sorted(keep, tree_for(self.geometry, wider, self.viewer).split)]
        return TargetTree(self.viewer, self.view.view_distance, tree_for(self.geometry, self.view, self.viewer), keep)


class ViewerHistory:
    def __init__(self, geometry: OctreeGeometry, view: LodSettings) -> None:
        self.current = LodRequest(geometry, view, np.full(3, np.nan))
        self._left: deque[tuple[float, Array]] = deque()  # when each earlier viewer stops counting

    def stands(self, geometry: OctreeGeometry, view: LodSettings, viewer: Array, threshold: float) -> bool:
        current = self.current
        return current[:2] == (geometry, view) and math.dist(viewer, current.viewer) <= threshold

    def move(self, geometry: OctreeGeometry, view: LodSettings, viewer: Array, linger: float) -> None:
        if linger and self.stands(geometry, view, viewer, math.inf):
            self._left.append((time.perf_counter() + linger, self.current.viewer))
        else:
            self._left.clear()
        self.current = LodRequest(geometry, view, viewer.copy(), tuple(place for _, place in self._left))

    def expire(self, now: float | None = None) -> bool:
        """Forget the viewers that have lingered long enough. True if there were any."""
        count = len(self._left)
        while self._left and self._left[0][0] <= (now or time.perf_counter()):
            self._left.popleft()
        if len(self._left) < count:
            self.current = self.current._replace(earlier=tuple(place for _, place in self._left))
        return len(self._left) < count
