"""Where the viewer is, and where it has just been."""

import math
import time
from collections import deque
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..settings.streaming import View
from .lod_steps import Goal
from .octree import NO_KEYS, Lattice, among, merged, tree_for

_LINGER_REACH = 0.4  # in chunk widths: what lingers further out would cost too many objects


class Aim(NamedTuple):
    lattice: Lattice
    view: View
    viewer: Array
    earlier: tuple[Array, ...] = ()  # recent viewers, whose detail lingers

    def goal(self) -> Goal:
        keep = NO_KEYS
        if self.earlier:
            ends = self.earlier[:1] + self.earlier[1:][-1:]
            keep = merged(*(tree_for(self.lattice, self.view, viewer).split for viewer in ends))
            wider = self.view.replace(split_factor=min(self.view.split_factor + _LINGER_REACH, 12))
            keep = keep[among(keep, tree_for(self.lattice, wider, self.viewer).split)]
        return Goal(self.viewer, self.view.view_distance, tree_for(self.lattice, self.view, self.viewer), keep)


class Goals:
    def __init__(self, lattice: Lattice, view: View) -> None:
        self.current = Aim(lattice, view, np.full(3, np.nan))
        self._left: deque[tuple[float, Array]] = deque()  # when each earlier viewer stops counting

    def stands(self, lattice: Lattice, view: View, viewer: Array, threshold: float) -> bool:
        current = self.current
        return current[:2] == (lattice, view) and math.dist(viewer, current.viewer) <= threshold

    def move(self, lattice: Lattice, view: View, viewer: Array, linger: float) -> None:
        if linger and self.stands(lattice, view, viewer, math.inf):
            self._left.append((time.perf_counter() + linger, self.current.viewer))
        else:
            self._left.clear()
        self.current = Aim(lattice, view, viewer.copy(), tuple(place for _, place in self._left))

    def expire(self, now: float | None = None) -> bool:
        """Forget the viewers that have lingered long enough. True if there were any."""
        count = len(self._left)
        while self._left and self._left[0][0] <= (now or time.perf_counter()):
            self._left.popleft()
        if len(self._left) < count:
            self.current = self.current._replace(earlier=tuple(place for _, place in self._left))
        return len(self._left) < count
