"""Carrying quantities up and down the routes of water."""

import numpy as np

from ..base.arrays import Array
from ..jit.annotations import Floats
from ..jit.decorators import entry_point
from .marching import Routes

_GATHERED = 4  # cells' worth of water, beyond which it keeps to one channel
_U = np.uint32
_F = np.float32


@entry_point
def _accumulate(routes: Routes, dice: Floats, water: Floats) -> None:
    for at in range(len(routes.order) - 1, -1, -1):
        cell = _U(routes.order[at])
        first, second = _U(routes.receivers[cell, 0]), _U(routes.receivers[cell, 1])
        if first != cell:
            share = routes.shares[cell]
            if water[cell] > _GATHERED:
                share = _F(dice[cell] < share)
            water[first] += water[cell] * (_F(1) - share)
            water[second] += water[cell] * share


def drained_cells(routes: Routes, dice: Array) -> Array:
    """How many cells drain through each. A stream picks one of its two ways by the `dice`, so it favours no axis."""
    water = np.ones(dice.shape, np.float32)
    _accumulate(routes, dice.reshape(-1), water.reshape(-1))
    return water


@entry_point
def _carry_up(routes: Routes, side: int, steps: Floats, values: Floats) -> None:
    for at in range(len(routes.order)):
        cell = _U(routes.order[at])
        first, second = routes.receivers[cell, 0], routes.receivers[cell, 1]
        if first != cell:
            share = routes.shares[cell]
            is_straight = abs(first - cell) == 1 or abs(first - cell) == side
            length = np.sqrt(_F(1) + share * share) if is_straight else _F(1.4142135)
            below = values[_U(first)] + share * (values[_U(second)] - values[_U(first)])
            values[cell] = max(values[cell], below + steps[cell] * length)


def carried_up(routes: Routes, values: Array, steps: Array | float) -> Array:
    """Raise each value to that of the ground below it, plus a step for each cell of the way."""
    carried = values.astype(np.float32)
    each = np.full(values.shape, steps, np.float32)
    _carry_up(routes, len(values), each.reshape(-1), carried.reshape(-1))
    return carried


@entry_point
def _carry_down(routes: Routes, loss: float, values: Floats) -> None:
    for at in range(len(routes.order) - 1, -1, -1):
        cell = _U(routes.order[at])
        for way in range(2):
            below = _U(routes.receivers[cell, way])
            values[below] = max(values[below], values[cell] - loss)


def carried_down(routes: Routes, values: Array, loss: float) -> Array:
    """Raise each value to those of the ground above it, less a loss for each cell of the way."""
    carried = values.astype(np.float32)
    _carry_down(routes, loss, carried.reshape(-1))
    return carried


@entry_point
def _from_streams(routes: Routes, is_stream: Floats, values: Floats) -> None:
    for at in range(len(routes.order)):
        cell = _U(routes.order[at])
        if not is_stream[cell]:
            first, second = values[_U(routes.receivers[cell, 0])], values[_U(routes.receivers[cell, 1])]
            values[cell] = first + routes.shares[cell] * (second - first)


def at_nearest_stream(routes: Routes, is_stream: Array, values: Array) -> Array:
    """The value where each cell's water first meets a stream or an outlet."""
    found = values.astype(np.float32)
    _from_streams(routes, is_stream.astype(np.float32).reshape(-1), found.reshape(-1))
    return found
