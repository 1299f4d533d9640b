"""Where a network meets the open air: mouths at the foot of cliffs, and sinkholes on the heights."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.polylines import unit_circle
from ..field.ground import heights_at
from ..field.snapshot import Field
from ..water.flooding import flood
from ..water.standing import water_levels
from .lattice import Lattice

_HEADINGS = unit_circle(16)
_RAMP = 0.36  # the slope of a way down from a sinkhole
_EYE = 1.8
_SIGHT_LINES, _SIGHT_SAMPLES = 600, 64
_MOST_TRIES = 30
_ENOUGH_ROCK = 0.12  # of the square, behind the main mouth


class Entrance(NamedTuple):
    kind: str  # "mouth" goes in level, "ramp" down a slope, and "shaft" straight down
    outside: Array  # a point of the open ground
    cell: int  # where it has gained a roof
    floor: float  # its height there
    radius: float = 0.0  # that a user has asked for


class _Stubs(NamedTuple):
    """For each of some points, its shortest straight way to where it has a roof."""

    lengths: Array  # infinity where there is none
    cells: Array
    headings: Array


def _stubs(lattice: Lattice, points: Array, slope: float, reach: int) -> _Stubs:
    """`reach` is in cells."""
    lengths = np.full(len(points), np.inf)
    cells, headings = np.zeros(len(points), np.int64), np.zeros((len(points), 2))
    for length in np.arange(1.5, reach, 0.5) * lattice.cell:
        left = np.flatnonzero(np.isinf(lengths))
        ends = lattice.cells_at(points[left, None, :2] + _HEADINGS * length)
        spare = lattice.roofs[ends] - (points[left, None, 2] - slope * length + lattice.rise)
        best = spare.argmax(axis=1)
        fits = spare.max(axis=1, initial=-1) >= 0
        lengths[left[fits]], cells[left[fits]] = length, ends[fits, best[fits]]
        headings[left[fits]] = _HEADINGS[best[fits]]
    return _Stubs(lengths, cells, headings)


def _in_sight(field: Field, eye: Array, points: Array) -> Array:
    lines = eye + (points - eye)[:, None] * np.linspace(0, 1, _SIGHT_SAMPLES)[:, None]
    return (heights_at(field, lines[..., :2]) < lines[..., 2]).all(axis=1)


class EntranceFinder:
    """The places that would suit an entrance."""

    def __init__(self, lattice: Lattice, square: Array, rng: np.random.Generator) -> None:
        self._lattice = lattice
        self._square = square
        in_square = ((lattice.straight >= square[0]) & (lattice.straight <= square[1])).all(axis=1)
        self._in_square = in_square
        cells = np.flatnonzero(in_square)
        self.heights = float(np.percentile(lattice.ground[cells], 85))
        self._cells = cells = cells[np.isnan(water_levels(lattice.field, lattice.straight[cells]))]
        self._points = np.column_stack([lattice.straight[cells], lattice.ground[cells]])
        self._level = _stubs(lattice, self._points, 0, 5)
        # A good mouth has level ground before it and a cliff behind.
        self._merits = -self._level.lengths / lattice.cell - 4 * lattice.slopes[cells] + rng.uniform(0, 0.5, len(cells))

    def rock_around(self, cell: int, lowest: float) -> Array:
        """Whether each cell can be reached from one under a roof, by passages no lower than a height."""
        lattice = self._lattice
        depths = np.minimum(lowest + lattice.rise - lattice.roofs, 1).reshape(lattice.side, -1)
        is_reached = np.zeros(lattice.side**2, bool)
        is_reached[flood(depths, np.array([cell]), 0).order] = True
        return is_reached & self._in_square

    def spring(self, lowest: float) -> Entrance | None:
        """A low mouth that can be seen from the middle, with enough rock behind it."""
        lattice, points = self._lattice, self._points
        fitting = np.flatnonzero(np.isfinite(self._merits) & (points[:, 2] >= lowest))
        if not len(fitting):
            return None
        middle = self._square.mean(axis=0)
        offsets = points[fitting, :2] - middle
        away = np.hypot(*offsets.T)
        facing = (offsets * self._level.headings[fitting]).sum(axis=1) / np.maximum(away, 1)
        merits = self._merits[fitting] + 2 * facing - away / 120 - (points[fitting, 2] - points[fitting, 2].min()) / 8
        best = np.argsort(-merits)[:_SIGHT_LINES]
        eye = np.append(middle, heights_at(lattice.field, middle[None]) + _EYE)
        merits = merits[best] + 100 * _in_sight(lattice.field, eye, points[fitting[best]] + (0, 0, _EYE))
        left = fitting[best[np.argsort(-merits)]]
        for _ in range(_MOST_TRIES):
            if not len(left):
                break
            rock = self.rock_around(self._level.cells[left[0]], points[left[0], 2])
            if rock.sum() >= _ENOUGH_ROCK * self._in_square.sum():
                return self._mouth(left[0])
            left = left[1:][~rock[self._level.cells[left[1:]]]]
        return None

    def mouths(self, rock: Array, lowest: float, highest: float) -> Iterator[Entrance]:
        """The best first."""
        heights = self._points[:, 2]
        fits = np.isfinite(self._merits) & rock[self._level.cells] & (heights >= lowest) & (heights <= highest)
        fitting = np.flatnonzero(fits)
        return map(self._mouth, fitting[np.argsort(-self._merits[fitting])])

    def sinkholes(self, rock: Array, highest: float, rng: np.random.Generator) -> Iterator[Array]:
        """Points of the ground, the best first: the bottoms of dolines, and else any level ground on the heights."""
        lattice, cells = self._lattice, self._cells
        fitting = np.flatnonzero(rock[cells] & (lattice.roofs[cells] <= highest))
        cells = cells[fitting]
        merits = np.minimum(lattice.hollows[cells], 6) - 12 * lattice.slopes[cells] + rng.uniform(0, 1, len(cells))
        merits -= np.maximum(self.heights - lattice.ground[cells] - 30, 0) / 10
        return iter(self._points[fitting[np.argsort(-merits)]])

    def _mouth(self, at: int) -> Entrance:
        return Entrance("mouth", self._points[at], int(self._level.cells[at]), self._points[at, 2])


def shaft_at(lattice: Lattice, point: Array) -> Entrance:
    cell = int(lattice.cells_at(point[:2]))
    return Entrance("shaft", point, cell, lattice.roofs[cell] - lattice.rise)


def walk_in_at(lattice: Lattice, point: Array) -> Entrance:
    """Level where a hillside allows, and else down a slope."""
    for kind, slope, reach in ("mouth", 0, 4), ("ramp", _RAMP, 9):
        (length,), (cell,), _ = _stubs(lattice, point[None], slope, reach)
        if math.isfinite(length):
            return Entrance(kind, point, int(cell), point[2] - slope * length)
    return shaft_at(lattice, point)
