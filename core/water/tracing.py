"""Which cells of a grid are rivers, and which hollows are lakes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from .flooding import Flood

_LEAST_DEPTH = 2.5  # metres
_LEAST_CELLS, _WIDE_CELLS = 12, 400


class Depression(NamedTuple):
    cells: Array
    level: float


class Chain(NamedTuple):
    cells: Array  # from the source down. An end that lies in a lake, the sea or another river is among them
    joins_river: bool


def depressions(heights: Array, cell: float, routes: Flood) -> list[Depression]:
    """Those that are too deep or too wide for a river to cut its way out of, the greatest in volume first."""
    depths = routes.levels - heights.flat[routes.order]
    # A flood that spills into a hollow covers all of it before it goes on.
    edges = np.flatnonzero(np.diff(depths > 1e-3, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    if not len(starts):
        return []
    deepest, volumes = np.maximum.reduceat(depths, starts), np.add.reduceat(depths, starts)
    counts = ends - starts
    is_lake = (deepest >= _LEAST_DEPTH) & (counts >= np.where(deepest > 0.2 * cell, _LEAST_CELLS, _WIDE_CELLS))
    largest = np.flatnonzero(is_lake)[np.argsort(-volumes[is_lake], kind="stable")]
    return [Depression(routes.order[starts[at] : ends[at]], float(routes.levels[starts[at]])) for at in largest]


def chains(routes: Flood, areas: Array, least_area: float, is_water: Array) -> Iterator[Chain]:
    """At a fork, a river goes on up the larger branch. Each comes after the one that it joins."""
    streams = routes.order[areas[routes.order] >= least_area]
    by_area = streams[np.argsort(areas[streams], kind="stable")]
    by_area = by_area[routes.receivers[by_area] != by_area]
    main_donors = dict(zip(routes.receivers[by_area].tolist(), by_area.tolist(), strict=True))
    for cell in streams[~is_water[streams]].tolist():
        below = int(routes.receivers[cell])
        if below != cell and not is_water[below] and main_donors[below] == cell:
            continue
        cells = [cell] if below == cell else [below, cell]
        while cells[-1] in main_donors and not is_water[cells[-1]]:
            cells.append(main_donors[cells[-1]])
        yield Chain(np.array(cells[::-1]), below != cell and not is_water[below])
