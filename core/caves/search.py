"""The cheapest path through the rock, by A*. Costs favour beds and joints, as in Paris, Guérin, Peytavie, Collon and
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
HEADINGS = (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)
ANY_HEADING = len(HEADINGS)
SHAFT_LAYERS = 6
_STEEPEST = 2  # layers in a step
_NEAR_COST, _TURN_COST, _CLIMB_COST, _DIAGONAL_COST = 3.0, 0.12, 0.1, 1.75
_HEURISTIC_WEIGHT = 1.15  # the cost that the rest of the path is guessed to have for each cell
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
    headings: Bytes


class Query(NamedTuple):
    start: int
    heading: int  # that by which it arrives there
    aim: int  # a goal to head for. It ends at the first that it meets
    lowest: int  # layer
    only_climbs: bool
    shaft_cost: float  # 0 for no shafts
    most_visited: int  # nodes to look at


@inline
def _distance(rock: Rock, node: int, other: int) -> float:
    """In cells."""
    cell, other_cell = node // rock.layers, other // rock.layers
    east, north = cell % rock.side - other_cell % rock.side, cell // rock.side - other_cell // rock.side
    return max(math.sqrt(east * east + north * north), abs(node % rock.layers - other % rock.layers) / _STEEPEST)


@inline
def _step_cost(rock: Rock, node: int, heading: int, up: int) -> float:
    """Infinity for a step that may not be taken. Slopes bend gently, or a path would wind down into itself."""
    last = rock.headings[node]
    turn = 0 if last == ANY_HEADING else min((heading - last) & 7, (last - heading) & 7)
    if turn > 2 or (turn == 2 and (up != 0 or (rock.parents[node] - node) % rock.layers != 0)):
        return np.inf
    cell = node // rock.layers
    along = (
        _DIAGONAL_COST
        if heading & 1
        else rock.joints[1, cell % rock.side]
        if heading & 2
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
def find_path(rock: Rock, query: Query) -> Ints:
    """The nodes from the start to a goal, or none."""
    rock.spent[query.start], rock.parents[query.start], rock.headings[query.start] = 0, query.start, query.heading
    heap = [query.start]
    seen = [query.start]
    end = -1
    for _ in range(query.most_visited):
        if not heap:
            break
        node = heapq.heappop(heap) & ((1 << _NODE_BITS) - 1)
        spent = rock.spent[node]
        if spent < 0:
            continue
        if rock.states[node] == GOAL and node != query.start:
            end = node
            break
        rock.spent[node] = -1
        for move in range((ANY_HEADING + 1) * (2 * _STEEPEST + 1)):
            heading, up = move // (2 * _STEEPEST + 1), move % (2 * _STEEPEST + 1) - _STEEPEST
            is_shaft = heading == ANY_HEADING
            if is_shaft and (abs(up) != 1 or not query.shaft_cost or node == query.start):
                continue
            up *= SHAFT_LAYERS if is_shaft else 1
            if not query.lowest <= node % rock.layers + up < rock.layers or (up < 0 and query.only_climbs):
                continue
            other = (
                node + up + (0 if is_shaft else (HEADINGS[heading][1] * rock.side + HEADINGS[heading][0]) * rock.layers)
            )
            state = rock.states[other]
            if not rock.costs[other] or rock.spent[other] < 0 or state == TAKEN or (state == GOAL and up != 0):
                continue
            if is_shaft:
                cost = query.shaft_cost * SHAFT_LAYERS / LAYERS_IN_A_CELL if _is_clear_shaft(rock, node, up) else np.inf
            else:
                cost = _step_cost(rock, node, heading, up) * (rock.costs[other] + _NEAR_COST * (state == NEAR))
            if spent + cost < rock.spent[other]:
                seen.append(other)
                rock.spent[other], rock.parents[other], rock.headings[other] = spent + cost, node, heading
                rank = int(256 * (spent + cost + _HEURISTIC_WEIGHT * _distance(rock, other, query.aim)))
                heapq.heappush(heap, (rank << _NODE_BITS) | other)
    for node in seen:
        rock.spent[node] = np.inf
    count = 0
    node = end
    while node >= 0:
        count += 1
        node = -1 if node == query.start else rock.parents[node]
    nodes = np.empty(count, np.int32)
    for at in range(count - 1, -1, -1):
        nodes[at] = end
        end = rock.parents[end]
    return nodes
