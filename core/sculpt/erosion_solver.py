"""The erosion simulation, on a grid of heights in cells.

Water runs to one lower neighbour, and cuts by the stream power law, solved implicitly as Braun and
Willett do. Choosing that neighbour anew at each step, by chance and by steepness, keeps valleys off
the grid's axes. Only + - * / and sqrt are used, so the result is the same on every machine.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..field.noise import scramble
from ..jit.decorators import inline, kernel, subroutine

_F, _U = np.float32, np.uint64
_DIAGONAL = _F(math.sqrt(0.5))
_FAN_SLOPE = _F(0.12)  # water drops its load on ground gentler than about this
_CHANNEL_HEAD = _F(1.5)  # the root of the catchment that it takes to cut at all
_COARSEST = 80  # cells a side, at most
_BRANCHING = 0.6  # how deeply the finer grids cut, against the coarsest
_CREEP = 0.02
_DELTA_SETTLING = _F(0.5)  # still water drops this share of a load in each cell
_MEANDER = 1.8  # cells


@inline
def _neighbours(width: int) -> tuple[int, ...]:
    """The straight ones, then the diagonal ones."""
    return -1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1


@subroutine
def _route(heights: Array, width: int, salt: int, ways: Array, donors: Array) -> None:
    """ways[cell] = which neighbour its water goes to, or -1 in a pit and on the border."""
    around = _neighbours(width)
    for row in range(width, len(heights) - width, width):
        for at in range(row + 1, row + width - 1):
            best = _F(0)
            way = -1
            here = heights[_U(at)]
            cell_hash = scramble(scramble(at + salt) + at)
            for k in range(8):
                slope = (here - heights[_U(at + around[k])]) * (_F(1) if k < 4 else _DIAGONAL)
                slope *= _F(10 + ((cell_hash >> (4 * k)) & 15))
                way = k if slope > best else way
                best = max(slope, best)
            ways[_U(at)] = way
            donors[_U(at + around[max(way, 0)])] += way >= 0


@subroutine
def _gather(ways: Array, width: int, donors: Array, order: Array, areas: Array) -> None:
    """List the cells so that each comes after all that drain into it, and sum their catchments."""
    around = _neighbours(width)
    count = 0
    for start in range(len(ways)):
        at = start
        while donors[_U(at)] == 0:
            donors[_U(at)], order[_U(count)] = -1, at
            count += 1
            if ways[_U(at)] >= 0:
                below = at + around[ways[_U(at)]]
                areas[_U(below)] += areas[_U(at)]
                donors[_U(below)] -= 1
                at = below


@subroutine
def _cut(
    heights: Array, width: int, ways: Array, order: Array, areas: Array, rate: float, sea: float, loads: Array
) -> None:
    """A stream cuts towards the cell below it, or towards the surface of the water that covers that."""
    around = _neighbours(width)
    for index in range(len(order) - 1, -1, -1):
        at = _U(order[index])
        way = ways[at]
        if way >= 0:
            power = _F(rate) * max(np.sqrt(areas[at]) - _CHANNEL_HEAD, _F(0)) * (_F(1) if way < 4 else _DIAGONAL)
            base = max(heights[_U(order[index] + around[way])], _F(sea))
            loads[at] = max(heights[at] - base, _F(0)) * power / (_F(1) + power)
            heights[at] -= loads[at]


@subroutine
def _drop(
    heights: Array,
    width: int,
    ways: Array,
    order: Array,
    areas: Array,
    share: float,
    sea: float,
    tops: Array,
    loads: Array,
    laid: Array,
) -> None:
    """Carry the loads down. What is laid down never builds a dam, and what reaches the border is lost."""
    around = _neighbours(width)
    for index in range(len(order)):
        at = _U(order[index])
        way = ways[at]
        room = max(tops[at] - heights[at], _F(0))
        if way >= 0:
            below = _U(order[index] + around[way])
            slope = (heights[at] - heights[below]) / _FAN_SLOPE
            settling = _F(share) / (np.sqrt(areas[at]) * (_F(1) + slope * slope * slope * slope))
            settling += _F(share) * _F(0.3) / (_F(1) + _F(60) * slope * slope)  # on the level, even a river
            if heights[at] < _F(sea):
                settling = _F(share) * _DELTA_SETTLING
            dropped = min(loads[at] * min(settling, _F(1)), _FAN_SLOPE, room)
            loads[below] += loads[at] - dropped
        elif width < order[index] < len(heights) - width and 0 < order[index] % width < width - 1:
            rim = _F(np.inf)
            for k in range(8):
                rim = min(rim, heights[_U(order[index] + around[k])])
            dropped = min(loads[at] * min(_F(share), _F(1)), max(rim - heights[at], _F(0)) + _FAN_SLOPE / _F(4), room)
        else:
            continue
        heights[at] += dropped
        laid[at] += dropped


@kernel
def _run_water(
    heights: Array,
    width: int,
    salt: int,
    rate: float,
    share: float,
    sea: float,
    tops: Array,
    flow: Array,
    laid: Array,
    work: Array,
) -> None:
    ways = np.full(len(heights), -1, np.int8)
    donors = np.zeros(len(heights), np.int8)
    areas = work[0]
    loads = work[1]
    order = work[2].view(np.int32)
    areas[:], loads[:] = 1, 0
    _route(heights, width, salt, ways, donors)
    _gather(ways, width, donors, order, areas)
    _cut(heights, width, ways, order, areas, rate, sea, loads)
    _drop(heights, width, ways, order, areas, share, sea, tops, loads, laid)
    for at in range(len(heights)):
        flow[at] += (np.sqrt(areas[at]) - flow[at]) * _F(0.15)
        laid[at] = max(laid[at] - min(loads[at], _F(0.01)), _F(0))


@inline
def _slide(drop: Any, talus: Any, creep: Any) -> Any:
    return drop - min(max(drop, -talus), talus) + creep * drop


@kernel
def _slump(
    heights: Array,
    width: int,
    talus: float,
    rate: float,
    creep: float,
    heaping: float,
    tops: Array,
    laid: Array,
    moved: Array,
) -> None:
    """Slopes over the talus angle shed to their neighbours, and all ground creeps a little."""
    around = _neighbours(width)
    straight = _F(talus)
    diagonal = _F(talus) / _DIAGONAL
    slow = _F(creep)
    for row in range(width, len(heights) - width, width):
        for at in range(row + 1, row + width - 1):
            total = _F(0)
            here = heights[_U(at)]
            for k in range(4):
                total += _slide(heights[_U(at + around[k])] - here, straight, slow)
                total += _slide(heights[_U(at + around[k + 4])] - here, diagonal, slow) * _F(0.5)
            total *= _F(rate)
            moved[_U(at)] = min(total, total * _F(heaping), max(tops[_U(at)] - here, _F(0)))
    for row in range(width, len(heights) - width, width):
        for at in range(row + 1, row + width - 1):
            heights[_U(at)] += moved[_U(at)]
            laid[_U(at)] = max(laid[_U(at)] + moved[_U(at)], _F(0))


class Rates(NamedTuple):
    steps: int
    cutting: float
    settling: float
    talus: float  # a slope
    slumping: float
    heaping: float  # the share of what crumbles that stays
    seed: int


def _halved(values: Array) -> Array:
    for _ in range(2):
        padded = np.pad(values, ((1, 2 - len(values) % 2), (0, 0)), "edge")
        values = ((padded[:-2:2] + 2 * padded[1:-1:2] + padded[2::2]) / 4).T
    return values


def _doubled(values: Array, shape: tuple[int, ...]) -> Array:
    """By a cubic B-spline, which leaves no crease for water to follow."""
    for count in shape:
        padded = np.pad(values, ((1, 1), (0, 0)), "edge")
        finer = np.empty((2 * len(values), values.shape[1]), _F)
        finer[::2], finer[1::2] = (padded[:-2] + 6 * values + padded[2:]) / 8, (values + padded[2:]) / 2
        values = finer[:count].T
    return np.ascontiguousarray(values)


@kernel
def _displace(values: Array, east: Array, north: Array, result: Array) -> None:
    nx, ny = values.shape
    for x in range(nx):
        for y in range(ny):
            u, v = min(max(x + east[x, y], 0), nx - 1.001), min(max(y + north[x, y], 0), ny - 1.001)
            i, j = int(u), int(v)
            west = values[i, j] + (v - j) * (values[i, j + 1] - values[i, j])
            result[x, y] = west + (u - i) * (
                values[i + 1, j] + (v - j) * (values[i + 1, j + 1] - values[i + 1, j]) - west
            )


def _meandering(seed: int, shape: tuple[int, ...], *coarse: Array) -> Iterator[Array]:
    """Each coarse grid at this shape, bent alike, so that valleys lose the straight runs of their own grid."""
    halves = [(count + 1) // 2 + 1 for count in shape]
    # The raw stream of a bit generator is the part that NumPy never changes.
    bits = np.random.PCG64(seed % 2**32).random_raw((2, *((count + 1) // 2 + 1 for count in halves))) >> 48
    east, north = (_doubled(_doubled(each, tuple(halves)), shape) for each in (bits / 2**15 - 1).astype(_F) * _MEANDER)
    for values in coarse:
        _displace(2 * _doubled(values, shape), east, north, bent := np.empty(shape, _F))
        yield bent


class ErosionSolver:
    """`heights`, `flow` (the root of the catchment) and `laid` (sediment) are [x, y], in cells.

    Nothing is cut below the level of the `sea`, and no cell rises above its entry in `tops`.
    """

    def __init__(self, heights: Array, sea: float, tops: Array) -> None:
        self.heights = np.array(heights, _F, order="C")
        self._sea = sea
        self._tops = np.ascontiguousarray(tops, _F)
        self.flow, self.laid = np.zeros((2, *heights.shape), _F)

    def run(self, rates: Rates) -> Iterator[int]:
        """Yields the cells of each step. Coarser grids go first: they cut the valleys that finer ones branch from."""
        shape, cutting = self.heights.shape, rates.cutting
        if min(shape) > _COARSEST:
            before = _halved(self.heights) / 2
            coarse = ErosionSolver(before, self._sea / 2, before + _halved(self._tops - self.heights) / 2)
            yield from coarse.run(rates._replace(seed=rates.seed + rates.steps))
            change, self.laid = _meandering(rates.seed, shape, coarse.heights - before, coarse.laid)
            # Bending moves a little of a valley into the sea, and of a fan out of it.
            floor = np.where(self.heights > self._sea, _F(self._sea), -np.inf)
            np.clip(self.heights + change, floor, self._tops, out=self.heights)
            cutting *= _BRANCHING
        heights, tops, flow, laid = (each.reshape(-1) for each in (self.heights, self._tops, self.flow, self.laid))
        work = np.empty((3, len(heights)), _F)
        for done in range(rates.steps):
            if cutting:
                salt = ((rates.seed + done) * 0x9E3779B1) & 0x7FFFFFFF
                rate = cutting / rates.steps
                _run_water(heights, shape[1], salt, rate, rates.settling, self._sea, tops, flow, laid, work)
            if rates.slumping:
                creep = _CREEP if cutting else 0.0
                _slump(heights, shape[1], rates.talus, rates.slumping / 7, creep, rates.heaping, tops, laid, work[0])
            yield len(heights)
