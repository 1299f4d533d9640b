"""Flooding a grid of heights, lowest cell first: the Priority-Flood of Barnes, Lehman and Mulla (2014)."""

import heapq
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE
from ..jit.annotations import Doubles, Ints
from ..jit.decorators import allocating_entry_point, entry_point

_TURN_BITS = 32  # a key is a height and then a turn, so that level ground floods evenly


class Flood(NamedTuple):
    """Cells are numbered along the rows."""

    order: Array  # the cells that it reached, in turn
    levels: Array  # how high the water stood at each turn
    receivers: Array  # for each cell, the one that it was reached from. A seed is its own


@allocating_entry_point
def _flood(heights: Doubles, width: int, seeds: Ints, ceiling: float, order: Ints, receivers: Ints) -> int:
    queued = np.empty(len(heights), np.int32)
    heap = [0]
    heap.pop()
    turns = 0
    for seed in seeds:
        if receivers[seed] < 0:
            receivers[seed] = queued[turns] = seed
            heapq.heappush(heap, (int(heights[seed] * METRE) << _TURN_BITS) + turns)
            turns += 1
    count = 0
    while heap:
        cell = queued[heapq.heappop(heap) & ((1 << _TURN_BITS) - 1)]
        if heights[cell] >= ceiling:
            continue
        order[count] = cell
        count += 1
        column = cell % width
        for east, north in (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1):
            other = cell + north * width + east
            if 0 <= column + east < width and 0 <= other < len(heights) and receivers[other] < 0:
                receivers[other] = cell
                queued[turns] = other
                heapq.heappush(heap, (int(heights[other] * METRE) << _TURN_BITS) + turns)
                turns += 1
    return count


def flood(heights: Array, seeds: Array, ceiling: float = np.inf) -> Flood:
    """From some cells of a [y, x] grid, over all that it can reach below the ceiling."""
    flat = np.ascontiguousarray(heights, np.float64).reshape(-1)
    order = np.empty(flat.size, np.int32)
    receivers = np.full(flat.size, -1, np.int32)
    order = order[: _flood(flat, heights.shape[1], seeds.astype(np.int32), float(ceiling), order, receivers)]
    return Flood(order, np.maximum.accumulate(flat[order]), receivers)


@entry_point
def _gather(order: Ints, receivers: Ints, counts: Ints) -> None:
    for turn in range(len(order) - 1, -1, -1):
        cell = order[turn]
        if receivers[cell] != cell:
            counts[receivers[cell]] += counts[cell]


def catchments(routes: Flood) -> Array:
    """How many cells drain through each, after a flood from the outlets."""
    counts = np.ones(len(routes.receivers), np.int32)
    _gather(routes.order, routes.receivers, counts)
    return counts
