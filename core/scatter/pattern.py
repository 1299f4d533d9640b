"""The pattern that every rule takes its places from: blue noise that tiles the map.

Its points are in an order such that any number of the first are evenly spaced. A point's rank gives it a threshold, and
it holds an instance where the density is greater. So more density only ever adds instances. The idea is from Jaap van
Muijden, "GPU-Based Run-Time Procedural Placement in Horizon: Zero Dawn", GDC 2017.

Saved worlds depend on every point: tests/core/scatter/test_placing.py pins them.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.units import METRE
from ..jit.annotations import Doubles, IntRows, Ints, LongRows, Longs
from ..jit.decorators import entry_point, inline
from ..jit.intrinsics import i64, mix_hash
from ..sparse.block_index import Box

TILE_BITS = 17
TILE = 1 << TILE_BITS  # 128 m, in position units
POINTS = 1 << 16
TILE_HECTARES = (TILE / METRE / 100) ** 2
_SHUFFLED = 32  # the first ranks differ from tile to tile, or the sparsest instances would stand in rows
_CELL_BITS = 11
_CELLS = TILE >> _CELL_BITS


class Pattern(NamedTuple):
    points: IntRows  # x and y, by rank
    starts: Ints  # where the points of each cell start in `ranks`
    ranks: Ints  # cell by cell, and rising within each


class Layout(NamedTuple):
    """How one rule uses the pattern."""

    x: int  # how far it is shifted
    y: int
    seed: int
    ranks: int  # how many of the points may have a low enough threshold


class Found(NamedTuple):
    """Room for points. What does not fit is counted all the same."""

    xs: Ints
    ys: Ints
    thresholds: Doubles  # in instances a hectare
    random_bits: Longs


@inline
def _is_clear(points: IntRows, grid: IntRows, bits: int, x: int, y: int, square: int) -> bool:
    radius, last = int(math.sqrt(square)), len(grid) - 1
    for i in range((x - radius) >> bits, ((x + radius) >> bits) + 1):
        for j in range((y - radius) >> bits, ((y + radius) >> bits) + 1):
            other = grid[i & last, j & last]
            dx = ((points[other, 0] - x + TILE // 2) & (TILE - 1)) - TILE // 2
            dy = ((points[other, 1] - y + TILE // 2) & (TILE - 1)) - TILE // 2
            if dx * dx + dy * dy < square:
                return False
    return True


@entry_point
def throw_darts(points: IntRows, first: int, grid: IntRows, bits: int) -> None:
    """Fill in the points from `first` on. Each keeps from the others 0.71 of the spacing of a square grid of as many.

    The grid's cells are 2^bits wide, and hold one point at most. An empty one names the very first.
    """
    for rank in range(first):
        grid[points[rank, 0] >> bits, points[rank, 1] >> bits] = rank
    for rank in range(first, len(points)):
        square = TILE * TILE // 2 // max(rank + 1, 4)
        state = rank
        while True:
            state = mix_hash(state, 1)
            x, y = state & (TILE - 1), (state >> TILE_BITS) & (TILE - 1)
            if not grid[x >> bits, y >> bits] and _is_clear(points, grid, bits, x, y, square):
                break
        points[rank, 0], points[rank, 1] = x, y
        grid[x >> bits, y >> bits] = rank


@functools.cache
def pattern() -> Pattern:
    points = np.zeros((POINTS, 2), np.int32)
    for power in range(1, POINTS.bit_length() // 2 + 1):
        grid = np.zeros((2 << power, 2 << power), np.int32)
        throw_darts(points[: 4**power], 4 ** (power - 1), grid, TILE_BITS - 1 - power)
    cells = (points[:, 0] >> _CELL_BITS) * _CELLS + (points[:, 1] >> _CELL_BITS)
    ranks = np.argsort(cells, kind="stable")
    starts = np.searchsorted(cells[ranks], np.arange(_CELLS**2 + 1))
    return Pattern(points, starts.astype(np.int32), ranks.astype(np.int32))


def layout_of(seed: int, density: float) -> Layout:
    """For 31 random bits, and the greatest density that will be asked about."""
    count = min(max(math.ceil(density * TILE_HECTARES), _SHUFFLED), POINTS) if density > 0 else 0
    return Layout(seed % TILE, (seed >> 14) % TILE, seed, count)


@inline
def _note(found: Found, at: int, layout: Layout, x: int, y: int, rank: int) -> None:
    if at < len(found.xs):
        tile = mix_hash(mix_hash(layout.seed, (x - layout.x) >> TILE_BITS), (y - layout.y) >> TILE_BITS)
        shuffled = (rank + tile) & (_SHUFFLED - 1) if rank < _SHUFFLED else rank
        found.xs[at], found.ys[at] = x, y
        found.thresholds[at] = (shuffled + (((tile >> 8) & 1023) + 0.5) / 1024) / TILE_HECTARES
        found.random_bits[at] = mix_hash(tile, rank)


@entry_point
def list_points(points: IntRows, layout: Layout, box: Box, found: Found) -> int:
    count = 0
    for i in range((box.x0 - layout.x) >> TILE_BITS, ((box.x1 - layout.x) >> TILE_BITS) + 1):
        for j in range((box.y0 - layout.y) >> TILE_BITS, ((box.y1 - layout.y) >> TILE_BITS) + 1):
            west, south = (i << TILE_BITS) + layout.x, (j << TILE_BITS) + layout.y
            for rank in range(layout.ranks):
                x, y = west + points[rank, 0], south + points[rank, 1]
                if (box.x0 <= x) & (x <= box.x1) & (box.y0 <= y) & (y <= box.y1):
                    _note(found, count, layout, x, y, rank)
                    count += 1
    return count


@entry_point
def list_neighbours(every: Pattern, layout: Layout, discs: LongRows, found: Found, owners: Longs) -> int:
    """The points within discs, which are rows of x, y and radius; and which disc each is in."""
    count = 0
    for disc in range(discs.shape[1]):
        x, y, radius = discs[0, disc] - layout.x, discs[1, disc] - layout.y, discs[2, disc]
        for i in range((x - radius) >> _CELL_BITS, ((x + radius) >> _CELL_BITS) + 1):
            for j in range((y - radius) >> _CELL_BITS, ((y + radius) >> _CELL_BITS) + 1):
                cell = (i & (_CELLS - 1)) * _CELLS + (j & (_CELLS - 1))
                for entry in range(every.starts[cell], every.starts[cell + 1]):
                    rank = i64(every.ranks[entry])
                    if rank >= layout.ranks:
                        break
                    near_x = ((i << _CELL_BITS) & -TILE) + every.points[rank, 0]
                    near_y = ((j << _CELL_BITS) & -TILE) + every.points[rank, 1]
                    if (near_x - x) ** 2 + (near_y - y) ** 2 < radius * radius:
                        _note(found, count, layout, near_x + layout.x, near_y + layout.y, rank)
                        if count < len(owners):
                            owners[count] = disc
                        count += 1
    return count


def _room(count: int) -> Found:
    return Found(np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count), np.empty(count, np.int64))


def _first(found: Found, count: int) -> Found:
    return Found(*(each[:count] for each in found))


def points_in(layout: Layout, box: Box) -> Found:
    tiles = (box.x1 - box.x0 + 1) * (box.y1 - box.y0 + 1) / TILE**2
    room = int(1.2 * tiles * layout.ranks) + 64
    while (count := list_points(pattern().points, layout, box, found := _room(room))) > room:
        room = count
    return _first(found, count)


def points_near(layout: Layout, discs: Array) -> tuple[Found, Array]:
    """See `list_neighbours`."""
    room = discs.shape[1] // 2 + 64
    while True:
        found, owners = _room(room), np.empty(room, np.int64)
        if (count := list_neighbours(pattern(), layout, discs, found, owners)) <= room:
            return _first(found, count), owners[:count]
        room = count
