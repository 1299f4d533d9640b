"""The cheapest way through the rock, by A*. Costs favour beds and joints, as in Paris, Guérin, Peytavie, Collon and
Galin (2021).

A node's number is its cell's times the number of layers, plus its layer.
"""

import heapq
import math
from typing import Annotated, NamedTuple

import numba
import numpy as np

from ..base.arrays import Array
from ..jit.annotations import FloatRows, Floats, Ints
from ..jit.decorators import allocating_entry_point, inline
from .lattice import LAYERS_IN_A_CELL

Bytes = Annotated[Array, numba.int8[::1]]
FREE, NEAR, TAKEN, GOAL = range(4)  # what a node is. One that is near a passage costs more, which keeps passages apart
WAYS = (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)
ANY_WAY = len(WAYS)
SHAFT_LAYERS = 6
_STEEPEST = 2  # layers in a step
_NEAR_COST, _TURN_COST, _CLIMB_COST, _DIAGONAL_COST = 3.0, 0.12, 0.1, 1.75
_HASTE = 1.15  # the cost that the rest of the way is guessed to have for each cell
_NODE_BITS = 26
MOST_NODES = 1 << 25


class Rock(NamedTuple):
    side: int
    layers: int
    costs: Floats  # of each node. 0 where there is too little roof
    joints: FloatRows  # what a step costs along each row, and along each column
    states: Bytes
    # Room for a search. `spent` comes as infinity, and is left so.
    spent: Floats
    parents: Ints
    ways: Bytes


class Quest(NamedTuple):
    start: int
    way: int  # that by which it arrives there
    aim: int  # a goal to head for. It ends at the first that it meets
    lowest: int  # layer
    only_climbs: bool
    shaft_cost: float  # 0 for no shafts
    patience: int  # nodes to look at


@inline
def _distance(rock: Rock, node: int, other: int) -> float:
    """In cells."""
    cell, other_cell = node // rock.layers, other // rock.layers
    east, north = cell % rock.side - other_cell % rock.side, cell // rock.side - other_cell // rock.side
    return max(math.sqrt(east * east + north * north), abs(node % rock.layers - other % rock.layers) / _STEEPEST)


@inline
def _step_cost(rock: Rock, node: int, way: int, up: int) -> float:
    """Infinity for a step that may not be taken. Slopes bend gently, or a way would wind down into itself."""
    last = rock.ways[node]
    turn = 0 if last == ANY_WAY else min((way - last) & 7, (last - way) & 7)
    if turn > 2 or (turn == 2 and (up != 0 or (rock.parents[node] - node) % rock.layers != 0)):
        return np.inf
    cell = node // rock.layers
    along = (
        _DIAGONAL_COST
        if way & 1
        else rock.joints[1, cell % rock.side]
        if way & 2
        else rock.joints[0, cell // rock.side]
    )
    return along * (1 + _CLIMB_COST * up * up) + _TURN_COST * turn


@inline
def _is_clear_shaft(rock: Rock, node: int, up: int) -> bool:
    is_clear = True
    for layer in range(min(up, 0), max(up, 0) + 1):
        is_clear &= rock.states[node + layer] == FREE
    return is_clear


@allocating_entry_point
def find_way(rock: Rock, quest: Quest) -> Ints:
    """The nodes from the start to a goal, or none."""
    rock.spent[quest.start], rock.parents[quest.start], rock.ways[quest.start] = 0, quest.start, quest.way
    heap = [quest.start]
    seen = [quest.start]
    end = -1
    for _ in range(quest.patience):
        if not heap:
            break
        node = heapq.heappop(heap) & ((1 << _NODE_BITS) - 1)
        spent = rock.spent[node]
        if spent < 0:
            continue
        if rock.states[node] == GOAL and node != quest.start:
            end = node
            break
        rock.spent[node] = -1
        for move in range((ANY_WAY + 1) * (2 * _STEEPEST + 1)):
            way, up = move // (2 * _STEEPEST + 1), move % (2 * _STEEPEST + 1) - _STEEPEST
            is_shaft = way == ANY_WAY
            if is_shaft and (abs(up) != 1 or not quest.shaft_cost or node == quest.start):
                continue
            up *= SHAFT_LAYERS if is_shaft else 1
            if not quest.lowest <= node % rock.layers + up < rock.layers or (up < 0 and quest.only_climbs):
                continue
            other = node + up + (0 if is_shaft else (WAYS[way][1] * rock.side + WAYS[way][0]) * rock.layers)
            state = rock.states[other]
            if not rock.costs[other] or rock.spent[other] < 0 or state == TAKEN or (state == GOAL and up != 0):
                continue
            if is_shaft:
                cost = quest.shaft_cost * SHAFT_LAYERS / LAYERS_IN_A_CELL if _is_clear_shaft(rock, node, up) else np.inf
            else:
                cost = _step_cost(rock, node, way, up) * (rock.costs[other] + _NEAR_COST * (state == NEAR))
            if spent + cost < rock.spent[other]:
                seen.append(other)
                rock.spent[other], rock.parents[other], rock.ways[other] = spent + cost, node, way
                rank = int(256 * (spent + cost + _HASTE * _distance(rock, other, quest.aim)))
                heapq.heappush(heap, (rank << _NODE_BITS) | other)
    for node in seen:
        rock.spent[node] = np.inf
    count = 0
    node = end
    while node >= 0:
        count += 1
        node = -1 if node == quest.start else rock.parents[node]
    nodes = np.empty(count, np.int32)
    for at in range(count - 1, -1, -1):
        nodes[at] = end
        end = rock.parents[end]
    return nodes
