"""Building the ground up from its outlets, lowest first, given its slope everywhere.

This is Sethian's fast marching method, with the untidy queue of Yatziv, Bartesaghi and Sapiro. It leaves no pit, its
slopes face any way and not only the grid's eight, and the order of its cells is one in which water can be routed.
"""

import math
from typing import Annotated, Any, NamedTuple

import numba
import numpy as np

from ..base.arrays import Array
from ..jit.annotations import Floats, Ints
from ..jit.decorators import entry_point, inline
from ..jit.intrinsics import prefetch
from ..jit.memory import address_of

UNREACHED = np.float32(3e38)
# All that is known of a cell lies together, in half a cache line: its law, the best way to it so far, and its links.
_NODE = np.dtype(
    [(name, np.float32) for name in ("target", "rate", "least", "most", "height")]
    + [(name, np.uint32) for name in ("receiver", "before", "after")],
    align=True,
)
_NODE_BYTES = _NODE.itemsize
Nodes = Annotated[Array, numba.from_dtype(_NODE)[::1]]
_F = np.float32
_U: Any = np.uint32
_SETTLED = _U(0xFFFFFFFF)  # in place of a link
_DIAGONAL = _F(math.sqrt(2))
_DIAGONAL_STEP = _F(1.39)  # a little short, or streams would favour the axes


class Law(NamedTuple):
    """Over one cell, ground rises by `rate` of its way to `target`, but from `least` to `most`."""

    target: Floats
    rate: Floats
    least: Floats
    most: Floats


class Resistance(NamedTuple):
    """Hard beds wear slowly, so ground rises through them more steeply than its law says."""

    gains: Floats  # at each step of the beds, which repeat. Their number is a power of two
    lifts: Floats  # for each cell, the metres to add to its height to find its bed
    steps_per_metre: float


NO_RESISTANCE = Resistance(np.zeros(0, np.float32), np.zeros(0, np.float32), 0.0)


class Routes(NamedTuple):
    """Where water goes. Cells are numbered along rows, and an outlet drains to itself."""

    cells: Ints  # each comes after those that it drains to
    firsts: Ints  # for each of them, the two cells that it drains between
    seconds: Ints
    shares: Floats  # of its water that goes to the second


class _Queue(NamedTuple):
    """Each bucket of heights is a ring of nodes. The rings' heads come after the nodes of the cells."""

    nodes: Nodes
    zero: float  # the head for a height of 0, which may lie beyond them
    buckets_per_metre: float


@inline
def _unlink(nodes: Nodes, cell: int) -> None:
    before, after = nodes[cell]["before"], nodes[cell]["after"]
    nodes[before]["after"], nodes[after]["before"] = after, before


@inline
def _enqueue(queue: _Queue, cell: int, height: float, lowest: int) -> None:
    nodes = queue.nodes
    _unlink(nodes, cell)
    head = _U(min(max(queue.zero + height * queue.buckets_per_metre, lowest), len(nodes) - 1))
    after = nodes[head]["after"]
    nodes[cell]["height"], nodes[cell]["before"], nodes[cell]["after"] = height, head, after
    nodes[after]["before"] = nodes[head]["after"] = cell


@inline
def _lower_beside(nodes: Nodes, cell: int, step: int) -> int:
    ahead, behind = _U(cell + step), _U(cell - step)
    return ahead if nodes[ahead]["height"] < nodes[behind]["height"] else behind


@inline
def _add_route(nodes: Nodes, side: int, cell: int, routes: Routes, at: int) -> None:
    """Water that leaves along an axis shares in the fall to one side, as the cell's height did."""
    first = second = nodes[cell]["receiver"]
    share = _F(0)
    step: Any = abs(np.int64(first) - cell)
    if step == 1 or step == side:
        beside = _lower_beside(nodes, first, side + 1 - step)
        fall, rise = nodes[first]["height"] - nodes[beside]["height"], nodes[cell]["height"] - nodes[first]["height"]
        if (fall > 0) & (fall < rise) & (nodes[beside]["after"] == _SETTLED):
            second, share = beside, fall / rise
    routes.cells[at], routes.firsts[at], routes.seconds[at], routes.shares[at] = cell, first, second, share


@inline
def _prefetch_around(nodes: Nodes, side: int, cell: int) -> None:
    for row in range(-1, 2):
        middle = address_of(nodes) + _NODE_BYTES * (cell + row * side)
        prefetch(middle - _NODE_BYTES)
        prefetch(middle + _NODE_BYTES)


@inline
def _gain(beds: Resistance, cell: int, height: float) -> float:
    return beds.gains[math.floor((height + beds.lifts[cell]) * beds.steps_per_metre) & (len(beds.gains) - 1)]


@inline
def _close(nodes: Nodes, cell: int) -> None:
    """No neighbour can then change its height."""
    nodes[cell]["least"] = nodes[cell]["most"] = UNREACHED


@inline
def _start(law: Law, outlets: Floats, queue: _Queue) -> None:
    nodes = queue.nodes
    for head in range(len(outlets), len(nodes)):
        nodes[head]["before"] = nodes[head]["after"] = head
    for cell in range(len(outlets)):
        node = nodes[cell]
        node["target"], node["rate"] = law.target[cell], law.rate[cell]
        node["least"], node["most"] = law.least[cell], law.most[cell]
        node["height"] = UNREACHED
        node["receiver"] = node["before"] = node["after"] = cell
        if outlets[cell] < UNREACHED:
            _close(nodes, _U(cell))
            _enqueue(queue, _U(cell), outlets[cell], len(outlets))


@entry_point
def _march(side: int, law: Law, beds: Resistance, fills: bool, heights: Floats, queue: _Queue, routes: Routes) -> None:
    nodes, count = queue.nodes, _U(len(heights))
    _start(law, heights, queue)
    offsets = 1, -1, side, -side, side + 1, side - 1, 1 - side, -1 - side
    settled = _U(0)
    for head in range(count, len(nodes)):
        while nodes[_U(head)]["after"] != head:
            cell = nodes[_U(head)]["after"]
            _unlink(nodes, cell)
            _prefetch_around(nodes, side, nodes[_U(head)]["after"])
            _add_route(nodes, side, cell, routes, settled)
            settled += _U(1)
            nodes[cell]["after"] = _SETTLED
            _close(nodes, cell)
            here = nodes[cell]["height"]
            for way in range(8):
                # The rim is all outlets, so a step that wraps round to another row ends on one.
                other = _U(cell + offsets[way])
                if other >= count or nodes[other]["least"] == UNREACHED:
                    continue
                node = nodes[other]
                rise = min(max((node["target"] - here) * node["rate"], node["least"]), node["most"])
                if len(beds.gains):
                    # Taken halfway up the step, or the longer steps along the diagonals would be favoured.
                    half = rise * (_F(0.5) * _DIAGONAL_STEP if way >= 4 else _F(0.5))
                    rise = max(rise * _gain(beds, cell, here + half * _gain(beds, cell, here)), node["least"])
                if way >= 4:
                    rise *= _DIAGONAL_STEP
                else:
                    aside = side if way < 2 else 1
                    beside = min(nodes[_U(cell + aside)]["height"], nodes[_U(cell - aside)]["height"])
                    fall = max(here - beside, _F(0))
                    fall = fall if fall * _DIAGONAL < rise else _F(0)
                    rise = np.sqrt(rise * rise - fall * fall)
                height = max(here + rise, node["target"]) if fills else here + rise
                if height < node["height"]:
                    node["receiver"] = cell
                    _enqueue(queue, other, height, head)
                    if fills and height == node["target"]:
                        _close(nodes, other)
    for index in range(count):
        heights[index] = nodes[index]["height"]


def march(outlets: Array, law: Law, beds: Resistance = NO_RESISTANCE, fills: bool = False) -> tuple[Array, Routes]:
    """The heights of a square grid, and its routes.

    `outlets` has the heights of its rim and of any sea, and is UNREACHED elsewhere. With `fills`, the ground never lies
    below its target, which fills the target's hollows.
    """
    heights = outlets.astype(np.float32)
    count = heights.size
    floor = float(heights.min())
    highest = max(float(law.target.max()), floor) + float(law.least.max()) * len(heights) / 2
    buckets = min(max(count // 4, 1 << 15), 1 << 18)
    # With round buckets, a change in one valley does not reorder the cells of another.
    per_metre = math.ldexp(0.5, math.frexp(buckets / (highest - floor + 1e-3))[1])
    queue = _Queue(np.empty(count + buckets, _NODE), float(count - math.floor(floor * per_metre)), per_metre)
    cells, firsts, seconds = np.empty((3, count), np.int32)
    routes = Routes(cells, firsts, seconds, np.empty(count, np.float32))
    beds = beds._replace(lifts=beds.lifts.reshape(-1))
    _march(len(heights), Law(*(each.reshape(-1) for each in law)), beds, fills, heights.reshape(-1), queue, routes)
    return heights, routes


def filled(heights: Array, outlets: Array, least_rises: Array) -> tuple[Array, Routes]:
    """The ground with its hollows filled, up to a surface that slopes by `least_rises` in each cell."""
    law = Law(heights, np.zeros(heights.shape, np.float32), least_rises, least_rises)
    return march(np.where(outlets < UNREACHED, heights, UNREACHED), law, fills=True)
