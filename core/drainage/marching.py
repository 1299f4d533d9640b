"""Building the ground up from its outlets, lowest first, given its slope everywhere.

This is Sethian's fast marching method, with the untidy queue of Yatziv, Bartesaghi and Sapiro. It leaves no pit, its
slopes face any way and not only the grid's eight, and the order of its cells is one in which water can be routed.
"""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..jit.annotations import FloatRows, Floats, IntRows, Ints
from ..jit.decorators import entry_point, inline

# Columns of the law. Over one cell, ground rises by RATE of its way to TARGET, but from LEAST to MOST.
TARGET, RATE, LEAST, MOST = range(4)
UNREACHED = np.float32(3e38)
_OPEN, _OUTLET, _DONE = range(3)
_DIAGONAL = np.float32(math.sqrt(2))
_DIAGONAL_STEP = np.float32(1.39)  # a little short, or streams would favour the axes
_U = np.uint32


class Routes(NamedTuple):
    """Where water goes. Cells are numbered along rows, and an outlet drains to itself."""

    order: Ints  # each cell comes after those that it drains to
    receivers: IntRows  # [cell]: the two cells that it drains between
    shares: Floats  # of its water that goes to the second


class _Queue(NamedTuple):
    heads: Ints  # the first entry of each bucket of heights, or -1
    entries: IntRows  # a cell and the next entry. Row 0 holds the first free entry, and the first that is unused
    floor: float
    buckets_per_metre: float


@inline
def _push(queue: _Queue, cell: int, height: float, lowest: int) -> None:
    entries = queue.entries
    bucket = max(int(min((height - queue.floor) * queue.buckets_per_metre, len(queue.heads) - 1)), lowest)
    entry = entries[0, 0]
    if entry:
        entries[0, 0] = entries[_U(entry), 1]
    else:
        entry = entries[0, 1]
        entries[0, 1] = entry + 1
    entries[_U(entry), 0] = cell
    entries[_U(entry), 1] = queue.heads[_U(bucket)]
    queue.heads[_U(bucket)] = entry


@inline
def _pop(queue: _Queue, bucket: int) -> int:
    entries = queue.entries
    entry = _U(queue.heads[_U(bucket)])
    queue.heads[_U(bucket)] = entries[entry, 1]
    entries[entry, 1] = entries[0, 0]
    entries[0, 0] = entry
    return entries[entry, 0]


@entry_point
def _march(
    side: int, law: FloatRows, fills: bool, heights: Floats, states: Ints, queue: _Queue, routes: Routes
) -> None:
    for cell in range(len(heights)):
        states[cell] = _OPEN
        if heights[cell] < UNREACHED:
            states[cell] = _OUTLET
            routes.receivers[cell, 0] = routes.receivers[cell, 1] = cell
            routes.shares[cell] = 0
            _push(queue, cell, heights[cell], 0)
    offsets = 1, -1, side, -side, side + 1, side - 1, 1 - side, -1 - side
    count = 0
    for bucket in range(len(queue.heads)):
        while queue.heads[bucket] >= 0:
            cell = _pop(queue, bucket)
            if states[_U(cell)] == _DONE:
                continue
            states[_U(cell)] = _DONE
            routes.order[count] = cell
            count += 1
            here = heights[_U(cell)]
            for way in range(8):
                # The rim is all outlets, so a step that wraps round to another row ends on one.
                other = _U(cell + offsets[way])
                if other >= len(heights) or states[other] != _OPEN:
                    continue
                rise = min(max((law[other, TARGET] - here) * law[other, RATE], law[other, LEAST]), law[other, MOST])
                second, share = cell, np.float32(0)
                if way >= 4:
                    rise *= _DIAGONAL_STEP
                else:
                    aside = side if way < 2 else 1
                    beside = cell + aside if heights[_U(cell + aside)] < heights[_U(cell - aside)] else cell - aside
                    fall = here - heights[_U(beside)]
                    if 0 < fall * _DIAGONAL < rise and states[_U(beside)] == _DONE:
                        rise = np.sqrt(rise * rise - fall * fall)
                        second, share = beside, fall / rise
                height = max(here + rise, law[other, TARGET]) if fills else here + rise
                if height < heights[other]:
                    heights[other] = height
                    routes.receivers[other, 0], routes.receivers[other, 1] = cell, second
                    routes.shares[other] = share
                    _push(queue, cell + offsets[way], height, bucket)


def march(outlets: Array, law: Array, fills: bool = False) -> tuple[Array, Routes]:
    """The heights of a square grid, and its routes.

    `outlets` has the heights of its rim and of any sea, and is UNREACHED elsewhere. With `fills`, the ground never lies
    below its target, which fills the target's hollows.
    """
    heights = outlets.astype(np.float32)
    count = heights.size
    law = law.reshape(count, 4)
    floor = float(heights.min())
    highest = max(float(law[:, TARGET].max()), floor) + float(law[:, LEAST].max()) * len(heights) / 2
    heads = np.full(max(count, 1 << 15), -1, np.int32)
    entries = np.empty((8 * count + 1, 2), np.int32)  # entries are reused, so few of its pages are ever touched
    entries[0] = 0, 1
    # With round buckets, a change in one valley does not reorder the cells of another.
    per_metre = math.ldexp(0.5, math.frexp(len(heads) / (highest - floor + 1e-3))[1])
    queue = _Queue(heads, entries, math.floor(floor * per_metre) / per_metre, per_metre)
    routes = Routes(np.empty(count, np.int32), np.empty((count, 2), np.int32), np.empty(count, np.float32))
    _march(len(heights), law, fills, heights.reshape(-1), np.empty(count, np.int32), queue, routes)
    return heights, routes


def filled(heights: Array, outlets: Array, least_rise: Array | float) -> tuple[Array, Routes]:
    """The ground with its hollows filled, up to a surface that slopes by `least_rise` in each cell."""
    law = np.zeros((*heights.shape, 4), np.float32)
    law[..., TARGET] = heights
    law[..., LEAST] = law[..., MOST] = least_rise
    return march(np.where(outlets < UNREACHED, heights, UNREACHED), law, fills=True)
