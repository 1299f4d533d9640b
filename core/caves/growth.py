"""Growing a network: first from the spring to a sinkhole, then to the other entrances, and then branches and loops."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.hashing import mix_seed
from ..base.progress import report
from ..field.snapshot import Field
from .entrances import Entrance, EntranceFinder, shaft_at, walk_in_at
from .lattice import Lattice
from .maze import Maze
from .search import ANY_HEADING

_ABOVE_SEA = 2.0
_MOST_LOOPS = 0.36  # their share of the branches. Surveyed caves have no more
_BRANCH_CELLS, _LOOP_CELLS = (5, 13), (3, 7)  # how far from the network each goes
_MOST_FAILURES = 40
SHAFT_COST, _SHAFT_SHARE = 2.2, 0.15
_MOST_WINDING = 2.0  # of a path's length, against the distance between its ends
_SMOOTHED = 1.04  # a passage's length, against that of its path


class Plan(NamedTuple):
    maze: Maze
    entrances: dict[int, Entrance]  # by the node where each has its roof. The main one is the first
    chambers: dict[int, float]  # the radius of those that a user has placed, by their node
    has_stream: bool  # whether the first path runs only upwards from a spring
    notices: list[str]


class _Grower:
    def __init__(self, field: Field) -> None:
        land = field.landscape
        self._settings = settings = land.caves
        self._rng = np.random.default_rng(mix_seed(land.seed, 22, settings.seed))
        square = np.add((settings.center_x, settings.center_y), np.array([[-0.5], [0.5]]) * settings.size)
        self._lattice = lattice = Lattice(field, square, self._rng)
        self._sites = sites = EntranceFinder(lattice, square, self._rng)
        self._apart = settings.size / (2 + 2 * settings.entrances**0.5)
        lowest = max(sites.heights - settings.depth, land.sea_level + _ABOVE_SEA if land.water else -np.inf)
        self._spring = spring = sites.spring(lowest) if settings.entrances else None
        if spring and spring.floor < lowest + settings.depth / 4:
            lowest = spring.floor
        highest = max(sites.heights - lattice.headroom - 2 * lattice.cell, lowest)
        levels = np.linspace(lowest, highest, settings.levels)
        if spring:
            levels[np.abs(levels - spring.floor).argmin()] = spring.floor
        self._span = float(levels[0]), max(sites.heights + settings.depth / 4, lowest)
        outlet = spring.outside if spring else square.mean(axis=0)
        maze = Maze(lattice, self._span, levels, outlet, self._rng)
        self.plan = Plan(maze, {}, {}, False, [])
        heart = spring.cell if spring else int(np.where(lattice.is_inside, lattice.roofs, -np.inf).argmax())
        self._rock = sites.rock_around(heart, levels[0])

    def _node_of(self, entrance: Entrance) -> int:
        return self.plan.maze.node_at(entrance.cell, entrance.floor)

    def _spaced(self, candidates: Iterable[Entrance]) -> Iterator[Entrance]:
        """Those that are far from every entrance so far, and that a layer of the lattice reaches."""
        maze = self.plan.maze
        for each in candidates:
            node = self._node_of(each)
            fits = (
                maze.is_free(node)
                and abs(maze.points_of(np.array([node]))[0, 2] - each.floor) < 1.5 * self._lattice.rise
            )
            if fits and self._is_apart(each.outside):
                yield each

    def _is_apart(self, point: Array) -> bool:
        return all(np.hypot(*(point - other.outside)[:2]) > self._apart for other in self.plan.entrances.values())

    def _sinkholes(self) -> Iterator[Array]:
        """They are no farther off than the length of passage can reach."""
        points = self._sites.sinkholes(self._rock, self._span[1], self._rng)
        reach = max(self._settings.length / max(self._settings.entrances, 2) * 0.9, 1.5 * self._apart)
        for point in points:
            others = [np.hypot(*(point - other.outside)[:2]) for other in self.plan.entrances.values()]
            if self._is_apart(point) and min(others, default=0) < reach:
                yield point

    def lay_trunk(self) -> None:
        plan, lattice = self.plan, self._lattice
        first = self._spring or next(self._spaced(walk_in_at(lattice, point) for point in self._sinkholes()), None)
        if first is None or not self._settings.entrances:
            return
        start = self._node_of(first)
        plan.entrances[start] = first
        shafts = itertools.islice(self._spaced(shaft_at(lattice, point) for point in self._sinkholes()), 12)
        for shaft in sorted(shafts, key=lambda each: -np.hypot(*(each.outside - first.outside)[:2]))[:3]:
            for only_climbs in (True, False) if self._spring else (False,):
                goals = np.array([self._node_of(shaft)])
                path = plan.maze.search(start, goals, plan.maze.heading_in(first), SHAFT_COST, only_climbs=only_climbs)
                if len(path):
                    plan.maze.add(path)
                    # One way in is all that was asked for, so the far end stays closed.
                    if self._settings.entrances > 1:
                        plan.entrances[int(path[-1])] = shaft
                    self.plan = plan._replace(has_stream=only_climbs)
                    return
        plan.entrances.clear()

    def join_entrances(self) -> None:
        """Sinkholes that can be walked into, mouths in hillsides, and shafts, by turns."""
        plan, lattice = self.plan, self._lattice
        sinkholes = self._sinkholes()
        ramps = self._spaced(walk_in_at(lattice, point) for point in sinkholes)
        shafts = self._spaced(shaft_at(lattice, point) for point in sinkholes)
        mouths = self._spaced(self._sites.mouths(self._rock, *self._span))
        kinds = itertools.cycle([ramps, mouths, ramps, shafts, mouths])
        for kind in itertools.islice(kinds, 4 * self._settings.entrances if plan.maze.paths else 0):
            if len(plan.entrances) < self._settings.entrances and (entrance := next(kind, None)):
                node = self._node_of(entrance)
                if self._join(node, plan.maze.heading_in(entrance)):
                    plan.entrances[node] = entrance

    def _join(self, node: int, heading: int = ANY_HEADING) -> bool:
        maze = self.plan.maze
        shaft_costs = (SHAFT_COST,) if self._rng.random() < _SHAFT_SHARE else (0, SHAFT_COST)
        for shaft_cost in shaft_costs:
            path = maze.search(node, maze.goals, heading, shaft_cost)
            if len(path) and maze.tortuosity(path) < _MOST_WINDING:
                maze.add(path)
                return True
        return False

    def branch_out(self) -> None:
        maze = self.plan.maze
        cells = np.flatnonzero(self._rock)
        failures = loops = 0
        while len(maze.goals) and maze.length * _SMOOTHED < self._settings.length and failures < _MOST_FAILURES:
            report(maze.length * _SMOOTHED / self._settings.length)
            is_loop = loops + 1 <= _MOST_LOOPS * self._settings.maze * (len(maze.paths) + 1)
            tip = self._new_tip(cells, _LOOP_CELLS if is_loop else _BRANCH_CELLS)
            if tip is None or not self._join(tip):
                failures += 1
            elif is_loop:
                loops += self._close_loop()

    def _new_tip(self, cells: Array, reach: tuple[int, int]) -> int | None:
        """A node on one of the levels, neither near the network nor far from it."""
        maze, rng = self.plan.maze, self._rng
        chosen = rng.choice(cells, 160)
        heights = maze.levels[rng.integers(len(maze.levels), size=len(chosen)), chosen]
        least, most = np.multiply(reach, self._lattice.cell)
        for cell, height in zip(chosen.tolist(), heights.tolist(), strict=True):
            node = maze.node_at(cell, max(height, self._span[0]))
            if height > self._lattice.roofs[cell] or not maze.is_free(node):
                continue
            if least < maze.distances_to(maze.points_of(np.array([node]))[0], maze.goals).min() < most:
                return node
        return None

    def _close_loop(self) -> bool:
        """Carry the last branch on from its tip, to another part of the network."""
        maze = self.plan.maze
        branch = maze.paths[-1]
        tip, behind, root = maze.points_of(branch[[0, 1, -1]])
        goals = np.setdiff1d(maze.goals, branch)
        goals = goals[maze.distances_to(root, goals) > 2.2 * maze.distances_to(root, branch[:1])[0]]
        path = maze.search(int(branch[0]), goals, maze.heading_index((tip - behind)[:2]), most_visited=20_000)
        loop = np.concatenate([path[::-1], branch[1:]])
        if not len(path) or maze.tortuosity(loop) > _MOST_WINDING:
            return False
        maze.add(path)
        maze.paths[-2:] = [loop]
        return True


def plan_caves(field: Field) -> Plan:
    """Without the user's own places."""
    grower = _Grower(field)
    grower.lay_trunk()
    grower.join_entrances()
    grower.branch_out()
    return grower.plan
