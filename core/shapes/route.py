"""Finding a way for a road: an anisotropic shortest path, after Galin, Peytavie, Maréchal and Guérin (2010).

A state is a cell and a heading, so that bends have a cost and a least radius. Each also carries the road's own height,
which follows the ground only as fast as the grade allows. What is left over is cutting or filling.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.boxes import grown
from ..base.errors import KarstError
from ..base.polylines import resampled, smoothed
from ..field.ground import MapGrid, heights_at
from ..field.snapshot import Field
from ..jit.annotations import Floats, Ints, LongRows
from ..jit.decorators import allocating_entry_point
from ..settings.shapes import ShapeOptions
from ..water.filling import without_beds
from ..water.standing import all_rivers, river_levels, standing_lakes, still_levels, water_levels

LONGEST_ROUTE = 20_000  # metres in a straight line
_MOST_CELLS = 380  # along a side
_STEPS = np.array(
    sorted(
        ((x, y) for x in range(-2, 3) for y in range(-2, 3) if math.gcd(x, y) == 1),
        key=lambda step: math.atan2(step[1], step[0]),
    ),
    np.int64,
)
_HEADINGS = len(_STEPS)
_SLACK = 0.88  # of the grade, since smoothing shortens the way
_DEEPEST = 0.65  # of the earthworks that the road may have
# Costs, in metres of level road.
_BEND_COST = 7.0  # for the square of the headings turned through
_EARTH_COST = 0.06  # for each metre of road, and the square of its depth
_RIVER_COST = 6.0  # for each metre in a river
_HEURISTIC_WEIGHT = 1.25  # above 1, the search is quicker and the way a little longer
_STATE_BITS = 24
_COST_UNITS = 64


class _Search(NamedTuple):
    heights: Floats
    prices: Floats  # of a metre of road in each cell; infinite in a lake
    width: int
    cell: float
    grade: float
    deepest: float
    sharpest: int  # the most headings that one step turns through
    steps: LongRows


@allocating_entry_point
def _search(search: _Search, start: int, end: int, parents: Ints, levels: Floats) -> int:
    """A* over the states. Returns the one that arrives, or -1."""
    heights, width = search.heights, search.width
    rows = len(heights) // width
    costs = np.full(len(parents), np.inf, np.float32)
    heap = [start * _HEADINGS + heading for heading in range(_HEADINGS)]
    for state in heap:
        costs[state], levels[state] = 0, heights[start]
    while heap:
        state = heapq.heappop(heap) & ((1 << _STATE_BITS) - 1)
        cost, level = costs[state], levels[state]
        if cost < 0:
            continue
        costs[state] = -1  # settled
        here, heading = divmod(state, _HEADINGS)
        if here == end:
            return state
        y, x = divmod(here, width)
        for turn in range(-search.sharpest, search.sharpest + 1):
            way = (heading + turn) % _HEADINGS
            east, north = search.steps[way, 0], search.steps[way, 1]
            if not (0 <= x + east < width and 0 <= y + north < rows):
                continue
            there = here + north * width + east
            following = there * _HEADINGS + way
            if costs[following] < cost:
                continue
            length = search.cell * math.sqrt(east * east + north * north)
            climb = min(max(heights[there] - level, -search.grade * length), search.grade * length)
            earth = abs(heights[there] - level - climb)
            if earth > (search.grade * length if there == end else search.deepest):
                continue
            # The cells on either side of the step's middle.
            left = here + (north >> 1) * width + (east >> 1)
            right = here + there - left
            middle = (heights[left] + heights[right]) / 2 - level - climb / 2
            price = max(search.prices[there], search.prices[left], search.prices[right])
            price += _EARTH_COST * (earth * earth + middle * middle) / 2
            total = cost + length * price + _BEND_COST * turn * turn
            if total < costs[following]:
                costs[following], levels[following], parents[following] = total, level + climb, state
                away = search.cell * math.hypot(x + east - end % width, y + north - end // width)
                least = max(away, abs(heights[end] - level - climb) / search.grade)
                heapq.heappush(
                    heap, (int((total + _HEURISTIC_WEIGHT * least) * _COST_UNITS) << _STATE_BITS) + following
                )
    return -1


def _prices(field: Field, grid: MapGrid, heights: Array, ends: Array) -> Array:
    places = grid.places(np.arange(heights.size))
    lakes = standing_lakes(field, places[[0, -1]]).values()
    is_wet = (heights < still_levels(field, list(lakes), places)).reshape(grid.ny, grid.nx)
    padded = np.pad(is_wet, 1)
    is_shore = (padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]).reshape(-1)
    is_at_end = (np.linalg.norm(places[:, None] - ends, axis=2) < 3 * grid.cell).any(axis=1)
    prices = np.ones(heights.size, np.float32)
    for rivers in all_rivers(field):
        prices[river_levels(rivers, places)[1] >= 0] = _RIVER_COST
    prices[is_wet.reshape(-1) | (is_shore & ~is_at_end)] = np.inf
    prices[grid.nearest(ends)] = 1
    return prices


def find_route(field: Field, start: Array, end: Array, options: ShapeOptions) -> Array:
    """(n, 3): points on the road, from one (x, y) place to another."""
    ends = np.array([start, end])
    distance = float(np.linalg.norm(end - start))
    if not 2 * options.width <= distance <= LONGEST_ROUTE:
        raise KarstError(
            f"The ends are {distance:,.0f} m apart. A route needs from {2 * options.width:g} m to "
            f"{LONGEST_ROUTE / 1000:g} km; lay a longer road in parts."
        )
    if (is_wet := np.isfinite(water_levels(field, ends, of_rivers=False))).any():
        raise KarstError(f"The route's {'start' if is_wet[0] else 'end'} is under water; choose a place on the shore.")
    bare = without_beds(field)
    rise = float(np.ptp(heights_at(bare, ends)))
    margin = max(distance / 2, min(rise / options.grade * 100 / 5, LONGEST_ROUTE / 2), 40 * options.width)
    box = grown(np.sort(ends, axis=0), 0, margin)
    cell = max(float(np.ptp(box, axis=0).max()) / _MOST_CELLS, min(1.1 * options.width, distance / 4))
    x, y = start - np.ceil((start - box[0]) / cell) * cell
    grid = MapGrid(x, y, cell, *(np.ceil((box[1] - (x, y)) / cell).astype(int) + 1).tolist())
    heights = heights_at(bare, grid.places(np.arange(grid.nx * grid.ny))).astype(np.float32)
    prices = _prices(field, grid, heights, ends)
    sharpest = 3 if cell > 1.6 * options.width else 2
    grade, deepest = options.grade / 100 * _SLACK, max(options.deepest * _DEEPEST, 0.5)
    search = _Search(heights, prices, grid.nx, cell, grade, deepest, sharpest, _STEPS)
    parents = np.full(heights.size * _HEADINGS, -1, np.int32)
    levels = np.empty(len(parents), np.float32)
    first, last = grid.nearest(ends).tolist()
    states = [_search(search, first, last, parents, levels)]
    if states[0] < 0:
        blocked = "water lies between them, or the ground is" if np.isinf(prices).any() else "the ground is"
        raise KarstError(
            f"No road within a grade of {options.grade:g}% joins those places: {blocked} too steep. Their heights "
            f"differ by {rise:,.0f} m. Allow a steeper Grade or deeper Earthworks, or choose another end."
        )
    while parents[states[-1]] >= 0:
        states.append(int(parents[states[-1]]))
    states.reverse()
    line = np.column_stack([grid.places(np.array(states) // _HEADINGS), levels[states]])
    line[-1] = *end, heights_at(bare, end)
    return smoothed(resampled(line, cell / 3), 2.2)
