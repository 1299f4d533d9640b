"""Carrying quantities up and down the routes of water."""

import numpy as np

from ..base.arrays import Array
from ..jit.annotations import Flags, Floats
from ..jit.decorators import entry_point
from .marching import Routes

_GATHERED = 4  # cells' worth of water, beyond which it keeps to one channel
_U = np.uint32
_F = np.float32


@entry_point
def _accumulate(routes: Routes, draws: Floats, water: Floats) -> None:
    for back in range(len(routes.cells)):
        at = _U(len(routes.cells) - 1 - back)
        cell, first, second = _U(routes.cells[at]), _U(routes.firsts[at]), _U(routes.seconds[at])
        if first != cell:
            share, here = routes.shares[at], water[cell]
            if here > _GATHERED:
                share = _F(draws[cell] < share)
            water[first] += here * (_F(1) - share)
            water[second] += here * share


def drained_cells(routes: Routes, draws: Array) -> Array:
    """How many cells drain through each. A stream picks one of its two ways by the `draws`, so it favours no axis."""
    water = np.ones(draws.shape, np.float32)
    _accumulate(routes, draws.reshape(-1), water.reshape(-1))
    return water


@entry_point
def _carry_up(routes: Routes, side: int, steps: Floats, values: Floats) -> None:
    """`steps` has one for each cell, or one for all."""
    last_step = _U(len(steps) - 1)
    for at in range(len(routes.cells)):
        cell, first, second = _U(routes.cells[at]), _U(routes.firsts[at]), _U(routes.seconds[at])
        if first != cell:
            share = routes.shares[at]
            way = abs(routes.firsts[at] - routes.cells[at])
            aside = share + _F((way != 1) & (way != side))  # a diagonal has no share
            below = values[first] + share * (values[second] - values[first])
            values[cell] = max(values[cell], below + steps[min(cell, last_step)] * np.sqrt(_F(1) + aside * aside))


def carried_up(routes: Routes, values: Array, steps: Array | float) -> Array:
    """Raise each value to that of the ground below it, plus a step for each cell of the way."""
    carried = values.astype(np.float32)
    _carry_up(routes, len(values), np.asarray(steps, np.float32).reshape(-1), carried.reshape(-1))
    return carried


@entry_point
def _carry_down(routes: Routes, loss: float, values: Floats) -> None:
    for back in range(len(routes.cells)):
        at = _U(len(routes.cells) - 1 - back)
        left = values[_U(routes.cells[at])] - _F(loss)
        if left > 0:
            for below in _U(routes.firsts[at]), _U(routes.seconds[at]):
                values[below] = max(values[below], left)


def carried_down(routes: Routes, values: Array, loss: float) -> Array:
    """Raise each value to those of the ground above it, less a loss for each cell of the way. None is negative."""
    carried = values.astype(np.float32)
    _carry_down(routes, loss, carried.reshape(-1))
    return carried


@entry_point
def _from_streams(routes: Routes, is_stream: Flags, values: Floats) -> None:
    for at in range(len(routes.cells)):
        cell = _U(routes.cells[at])
        first, second = values[_U(routes.firsts[at])], values[_U(routes.seconds[at])]
        values[cell] = values[cell] if is_stream[cell] else first + routes.shares[at] * (second - first)


def at_nearest_stream(routes: Routes, is_stream: Array, values: Array) -> Array:
    """The value where each cell's water first meets a stream or an outlet."""
    found = values.astype(np.float32)
    _from_streams(routes, is_stream.reshape(-1), found.reshape(-1))
    return found


def lowest_of(routes: Routes, is_marked: Array) -> Array:
    """The numbers of the marked cells that drain to unmarked ones, in order."""
    marks = is_marked.reshape(-1)
    return np.sort(routes.cells[marks[routes.cells] & ~marks[routes.firsts]])
