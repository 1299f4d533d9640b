"""The hollow that a place lies in: how far it reaches, and where it spills."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.boxes import box_of, grown
from ..base.cached import cached_property
from ..base.errors import KarstError
from ..field.ground import MapGrid, ground_on, open_ground
from ..field.snapshot import Field
from ..field.water.lakes import LakeMask
from .filling import SHALLOWEST, clearance, filled, without_beds
from .flooding import Flood, flood

WIDEST_LAKE = 16_000  # metres
_HALF_SIDE = 160  # cells
_LEAST_DEPTH = 1.5  # voxels. Shallower dips lie within any hollow, and are not the one that is meant
_LEAST_CELLS = 300  # of a hollow that only a coarse window holds. Coarse samples make small pits of any valley


class _Window(NamedTuple):
    """A flood from the place, until it leaves a square around it."""

    grid: MapGrid
    heights: Array  # in the order of the flood
    flood: Flood


class Hollow:
    """It looks through ever wider and coarser windows, and keeps them, so that a level can be dragged."""

    def __init__(self, field: Field, place: Array) -> None:
        self._field = field
        self._bare = without_beds(field)
        self._place = np.array([place[:2]], np.float64)
        self._windows: list[_Window] = []
        self.floor = float(open_ground(self._bare, self._place)[0])

    def lake(self, level: float | None = None) -> LakeMask:
        """At a level, or else up to the brim."""
        land = self._field.landscape
        x, y = self._place[0]
        refusal = f"No lake can stand at ({x:,.0f}, {y:,.0f})"
        if level is not None and level < self.floor + SHALLOWEST:
            raise KarstError(f"{refusal} up to {level:,.1f} m: the ground there is at {self.floor:,.1f} m.")
        if lake := self.brimful if level is None else self.up_to(level):
            return lake
        if self.brimful:
            brim = self.brimful.level
            raise KarstError(f"{refusal} up to {level:,.1f} m: it spills at {brim:,.1f} m. Raise its rim first.")
        if land.water and self.floor < land.sea_level:
            raise KarstError(f"{refusal}: the sea is already there.")
        raise KarstError(
            f"{refusal}: water runs away from there. Choose a hollow, dig one with Lower, or dam the valley."
        )

    @cached_property
    def brimful(self) -> LakeMask | None:
        for number, window in enumerate(self._each_window()):
            count = self._cells_before_spill(window)
            if count >= (_LEAST_CELLS if number else 1) and (lake := self._filled(window, count, np.inf)):
                return lake
        return None

    def up_to(self, level: float) -> LakeMask | None:
        """None if it cannot stand so high."""
        for window in self._each_window():
            count = int(np.searchsorted(window.flood.levels, level))
            if 0 < count < len(window.heights):
                lake = self._filled(window, count, level + clearance(window.grid.cell))
                return self._filled(window, count, level) if lake and lake.level >= level else None
        return None

    def _filled(self, window: _Window, count: int, level: float) -> LakeMask | None:
        places = window.grid.places(window.flood.order[:count])
        box = grown(box_of(places), 0.05, 3 * window.grid.cell)
        highest = float(window.flood.levels[count - 1]) if level == np.inf else level
        lake = filled(self._field, box, places, highest)
        return lake if lake and lake.level > self.floor else None

    def _cells_before_spill(self, window: _Window) -> int:
        """Those under water when it first runs away for good. 0 if the window does not show that."""
        heights, levels = window.heights, window.flood.levels
        rises = np.flatnonzero(np.diff(levels, prepend=-np.inf) > 0)
        bottoms = np.minimum.accumulate(heights)[rises]
        is_hollow = (levels[rises] > levels[0]) & (levels[rises] - bottoms >= _LEAST_DEPTH * self._field.voxel_size)
        runs_away = np.minimum.reduceat(heights, rises) < bottoms
        # The last rise counts too, if the water then went a long way without another.
        reach = np.abs(window.grid.places(window.flood.order[: rises[-1] + 1]) - self._place).max()
        runs_away[-1] |= reach < 0.6 * _HALF_SIDE * window.grid.cell
        is_hollow[-1] |= runs_away[-1] and not is_hollow.any() and levels[-1] > levels[0] + SHALLOWEST
        spills = rises[is_hollow & runs_away]
        return int(spills[0]) + 1 if len(spills) else 0

    def _each_window(self) -> Iterator[_Window]:
        yield from self._windows
        cell = self._windows[-1].grid.cell * 2 if self._windows else min(self._field.voxel_size, 1)
        while cell * _HALF_SIDE < WIDEST_LAKE:
            x, y = self._place[0] - cell * _HALF_SIDE
            grid = MapGrid(x, y, cell, 2 * _HALF_SIDE + 1, 2 * _HALF_SIDE + 1)
            heights = ground_on(self._bare, grid)
            order, levels, receivers = flood(heights, grid.nearest(self._place))
            count = int(grid.rim().flat[order].argmax()) + 1
            self._windows.append(
                _Window(grid, heights.flat[order[:count]], Flood(order[:count], levels[:count], receivers))
            )
            yield self._windows[-1]
            cell *= 2
