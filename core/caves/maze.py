"""A network while it grows: paths of nodes, each of which ends on those before it."""

import itertools
import math
from collections import Counter
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..field.rock.beds import BED_STEPS, bed_hardness, beds_of, steps_in_a_metre
from .entrances import Entrance
from .lattice import Lattice
from .search import ANY_HEADING, GOAL, HEADINGS, NEAR, TAKEN, Query, Rock, find_path

_STREAM_FALL = 0.008  # of the lowest level, towards the spring
_OFF_LEVEL = 2.4  # the extra cost of rock that is on no level
_PATCHINESS = 0.75
_NEAR_LAYERS = 5
_MOST_VISITED = 150_000
_NO_NODES = np.zeros(0, np.int32)


def _patches(rng: np.random.Generator, side: int) -> Array:
    """Smooth noise over the cells, of about ±1."""
    noise = rng.normal(size=(side, side))
    for axis in 0, 1, 0, 1, 0, 1:
        noise = np.roll(noise, 1, axis) + 2 * noise + np.roll(noise, -1, axis)
    return (noise / noise.std()).ravel()


class Maze:
    """Its layers cover the `span` of heights. The `levels` are their heights near the outlet, the lowest first."""

    def __init__(
        self,
        lattice: Lattice,
        span: tuple[float, float],
        levels: Array,
        outlet: Array,
        rng: np.random.Generator,
    ) -> None:
        self.lattice = lattice
        self.span, self.heights, self.outlet = span, levels, outlet
        self.paths: list[Array] = []
        self.pinned: dict[int, Array] = {}  # the places of the nodes that a user has chosen
        self.length = 0.0
        self.lowest_layer = math.ceil((levels[0] - span[0]) / lattice.rise)
        self._floor = levels[0] - self.lowest_layer * lattice.rise
        self.layers = math.ceil((span[1] - self._floor) / lattice.rise) + 2
        self.levels = self._level_surfaces(levels, outlet)
        count = lattice.side**2 * self.layers
        joints = np.exp(rng.uniform(-0.45, 0.3, (2, lattice.side))).astype(np.float32)
        room = np.full(count, np.inf, np.float32), np.empty(count, np.int32), np.empty(count, np.int8)
        self._rock = Rock(lattice.side, self.layers, self._costs(rng), joints, np.zeros(count, np.int8), *room)
        self._goals = _NO_NODES

    def _level_surfaces(self, levels: Array, outlet: Array) -> Array:
        """[level, cell]. The lowest is the water table, and each of the others follows a soft bed."""
        lattice = self.lattice
        land = lattice.field.landscape
        beds = beds_of(land.bedrock, land.seed)
        middle = np.median(lattice.lifts[lattice.is_inside])
        near = levels[1:, None] + middle + np.linspace(-1, 1, 9) * min(land.bedrock.thickness, lattice.cell / 2)
        hardness = bed_hardness(beds)[(near * steps_in_a_metre(beds)).astype(np.int64) % BED_STEPS]
        softest = np.take_along_axis(near, hardness.argmin(axis=1)[:, None], axis=1)
        table = levels[0] + _STREAM_FALL * np.hypot(*(lattice.straight - outlet[:2]).T)
        return np.vstack([table, softest - lattice.lifts])

    def _costs(self, rng: np.random.Generator) -> Array:
        lattice = self.lattice
        heights = (self._floor + np.arange(self.layers) * lattice.rise).astype(np.float32)
        cells = np.flatnonzero(lattice.roofs >= self._floor)
        costs = np.empty((len(cells), self.layers), np.float32)
        costs[:] = (1 + _OFF_LEVEL) * np.exp(0.5 * _PATCHINESS * _patches(rng, lattice.side)[cells, None])
        for level in self.levels.astype(np.float32):
            off = np.abs(heights - level[cells, None]) / np.float32(lattice.rise)
            own = np.exp(_PATCHINESS * _patches(rng, lattice.side)[cells, None]).astype(np.float32)
            np.minimum(costs, own + off * off * np.float32(0.5), out=costs)
        every = np.zeros((lattice.side**2, self.layers), np.float32)
        every[cells] = costs * (heights <= lattice.roofs[cells, None])
        return every.ravel()

    def node_at(self, cell: int, height: float) -> int:
        """At or just above a height, as far as the roof and the layers allow."""
        wanted = math.ceil((height - self._floor) / self.lattice.rise - 0.01)
        highest = math.floor(max(self.lattice.roofs[cell] - self._floor, 0) / self.lattice.rise)
        return cell * self.layers + max(min(wanted, highest, self.layers - 1), 0)

    def points_of(self, nodes: Array) -> Array:
        cells, layers = np.divmod(nodes, self.layers)
        points = np.column_stack([self.lattice.places[cells], self._floor + layers * self.lattice.rise])
        for node, place in self.pinned.items():
            points[nodes == node, :2] = place
        return points

    def is_free(self, node: int) -> bool:
        return bool(self._rock.costs[node]) and self._rock.states[node] < NEAR

    def is_taken(self, node: int) -> bool:
        return bool(self._rock.states[node] >= TAKEN)

    def heading_index(self, heading: Array) -> int:
        """The nearest to a heading over the map."""
        headings = np.array(HEADINGS) / np.hypot(*np.transpose(HEADINGS))[:, None]
        return int((headings @ (self.lattice.axes @ heading)).argmax()) if heading.any() else ANY_HEADING

    def heading_in(self, entrance: Entrance) -> int:
        heading = self.lattice.straight[entrance.cell] - entrance.outside[:2]
        return ANY_HEADING if entrance.kind == "shaft" else self.heading_index(heading)

    def distances_to(self, point: Array, nodes: Array) -> Array:
        """A difference in height counts for the ramp that it needs."""
        return np.linalg.norm((self.points_of(nodes) - point) * (1, 1, 3), axis=1)

    @property
    def goals(self) -> Array:
        """The nodes where another passage may join."""
        self._goals = self._goals[self._rock.states[self._goals] == GOAL]
        return self._goals

    def search(self, start: int, goals: Array, heading: int = ANY_HEADING, shaft_cost: float = 0, **how: Any) -> Array:
        """A path to the nearest of some nodes, or none. `how` has other fields of a `Query`."""
        if not len(goals) or not self._rock.costs[start]:
            return _NO_NODES
        states = self._rock.states
        marked = np.concatenate([self.goals, goals])
        before = states[marked]
        states[marked], states[goals] = TAKEN, GOAL
        aim = int(goals[self.distances_to(self.points_of(np.array([start]))[0], goals).argmin()])
        query = Query(start, heading, aim, self.lowest_layer, False, float(shaft_cost), _MOST_VISITED)._replace(**how)
        path = find_path(self._rock, query)
        states[marked] = before
        return path

    def length_of(self, path: Array) -> float:
        return float(np.linalg.norm(np.diff(self.points_of(path), axis=0), axis=1).sum())

    def tortuosity(self, path: Array) -> float:
        return self.length_of(path) / max(self.length_of(path[[0, -1]]), 1e-9)

    def add(self, path: Array) -> None:
        self.paths.append(path)
        self.length += self.length_of(path)
        rock, side = self._rock, self.lattice.side
        states = rock.states.reshape(side, side, self.layers)
        cells, layers = np.divmod(path, self.layers)
        for cell, layer in zip(cells.tolist(), layers.tolist(), strict=True):
            y, x = divmod(cell, side)
            around = states[y - 1 : y + 2, x - 1 : x + 2, max(layer - _NEAR_LAYERS, 0) : layer + _NEAR_LAYERS + 1]
            np.maximum(around, NEAR, out=around)
        # Junctions need level floors, and room between them.
        for end in path[[0, -1]]:
            near = self.distances_to(self.points_of(np.array([end]))[0], self.goals) < 2.6 * self.lattice.cell
            rock.states[self.goals[near]] = TAKEN
        rock.states[path] = TAKEN
        rises = np.abs(np.diff(layers))
        inner = path[2:-2][rises[1:-2] + rises[2:-1] <= 2] if len(path) > 4 else _NO_NODES
        rock.states[inner] = GOAL
        self._goals = np.concatenate([self._goals, inner])

    def branches(self, ends: set[int]) -> list[tuple[int, Array]]:
        """The paths, cut at their junctions and at some other nodes, each with the number of its path."""
        counts = Counter(itertools.chain.from_iterable(path.tolist() for path in self.paths))
        found = []
        for number, path in enumerate(self.paths):
            cuts = {0, len(path) - 1} | {
                at for at, node in enumerate(path.tolist()) if counts[node] > 1 or node in ends
            }
            found += [(number, path[first : last + 1]) for first, last in itertools.pairwise(sorted(cuts))]
        return found
