"""Growing a network: first from the spring to a sinkhole, then to the other entrances, and then branches and loops."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.hashing import mix_seed
from ..field.snapshot import Field
from ..settings.caves import CavePlace
from ..water.ground import heights_at
from .entrances import Entrance, Sites, shaft_at, walk_in_at
from .lattice import Lattice
from .maze import Maze
from .search import ANY_WAY, MOST_NODES

WIDEST_SPREAD = 6000.0  # metres from the middle of the square to a place
_ABOVE_SEA = 2.0
_UNDERPASS = 50.0  # metres under the lowest level, that a passage may use to reach a place
_MOST_LOOPS = 0.42  # their share of the branches. Surveyed caves have no more
_BRANCH_CELLS = 5, 13
_MOST_FAILURES = 40
_SHAFT_COST, _SHAFT_SHARE = 2.2, 0.15
_MOST_WINDING = 2.0  # of a path's length, against the distance between its ends
_SMOOTHED = 0.96  # a passage's length, against that of its path


class Plan(NamedTuple):
    maze: Maze
    entrances: dict[int, Entrance]  # by the node where each has its roof. The main one is the first
    chambers: dict[int, float]  # the radius of those that a user has placed, by their node
    has_stream: bool  # whether the first path runs only upwards from a spring
    notices: list[str]


class _Grower:
    def __init__(self, field: Field, places: list[CavePlace], notices: list[str]) -> None:
        land = field.landscape
        self._settings = settings = land.caves
        self._dice = np.random.default_rng(mix_seed(land.seed, 22, settings.seed))
        square = np.add((settings.center_x, settings.center_y), np.array([[-0.5], [0.5]]) * settings.size)
        corners = np.vstack([square, *((place.x, place.y) for place in places)])
        self._lattice = lattice = Lattice(field, np.array([corners.min(axis=0), corners.max(axis=0)]), self._dice)
        self._sites = sites = Sites(lattice, square, self._dice)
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
        maze = Maze(lattice, self._span_with(places), levels, outlet, self._dice)
        self.plan = Plan(maze, {}, {}, False, notices)
        heart = spring.cell if spring else int(np.where(lattice.is_inside, lattice.roofs, -np.inf).argmax())
        self._rock = sites.rock_around(heart, levels[0])

    def _span_with(self, places: list[CavePlace]) -> tuple[float, float]:
        low, high = self._span
        if not places:
            return low, high
        lattice = self._lattice
        roofs = lattice.roofs[lattice.cells_at(np.array([(place.x, place.y) for place in places]))]
        floors = [
            min(each.z, roof) if each.kind == "chamber" else roof for each, roof in zip(places, roofs, strict=True)
        ]
        spare = ((MOST_NODES // lattice.side**2 - 4) * lattice.rise - (high - low)) / 2
        return max(min(low, *floors) - _UNDERPASS, low - spare), min(
            max(high, *floors) + lattice.headroom, high + spare
        )

    def _node_of(self, entrance: Entrance) -> int:
        return self.plan.maze.node_at(entrance.cell, entrance.floor)

    def _way_in(self, entrance: Entrance) -> int:
        heading = self._lattice.straight[entrance.cell] - entrance.outside[:2]
        return ANY_WAY if entrance.kind == "shaft" else self.plan.maze.way_of(heading)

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
        points = self._sites.sinkholes(self._rock, self._span[1], self._dice)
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
                path = plan.maze.search(start, goals, self._way_in(first), _SHAFT_COST, only_climbs=only_climbs)
                if len(path):
                    plan.maze.add(path)
                    # One way in is all that was asked for, so the far end stays closed.
                    plan.entrances.update({int(path[-1]): shaft} if self._settings.entrances > 1 else {})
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
                if self._join(node, self._way_in(entrance)):
                    plan.entrances[node] = entrance

    def _join(self, node: int, way: int = ANY_WAY, **how: int) -> bool:
        maze = self.plan.maze
        for shaft_cost in (0, _SHAFT_COST)[int(self._dice.random() < _SHAFT_SHARE) :]:
            path = maze.search(node, maze.goals, way, shaft_cost, **how)
            if len(path) and maze.tortuosity(path) < _MOST_WINDING:
                maze.add(path)
                return True
        return False

    def branch_out(self) -> None:
        maze = self.plan.maze
        cells = np.flatnonzero(self._rock)
        failures = loops = 0
        while len(maze.goals) and maze.length * _SMOOTHED < self._settings.length and failures < _MOST_FAILURES:
            tip = self._new_tip(cells)
            if tip is None or not self._join(tip):
                failures += 1
            elif loops + 1 <= _MOST_LOOPS * self._settings.maze * len(maze.paths):
                loops += self._close_loop()

    def _new_tip(self, cells: Array) -> int | None:
        """A node on one of the levels, neither near the network nor far from it."""
        maze, dice = self.plan.maze, self._dice
        chosen = dice.choice(cells, 48)
        heights = maze.levels[dice.integers(len(maze.levels), size=len(chosen)), chosen]
        least, most = np.multiply(_BRANCH_CELLS, self._lattice.cell)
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
        goals = goals[maze.distances_to(root, goals) > 1.3 * maze.distances_to(root, branch[:1])[0]]
        path = maze.search(int(branch[0]), goals, maze.way_of((tip - behind)[:2]), patience=20_000)
        loop = np.concatenate([path[::-1], branch[1:]])
        if not len(path) or maze.tortuosity(loop) > _MOST_WINDING:
            return False
        maze.add(path)
        maze.paths[-2:] = [loop]
        return True

    def join_places(self, places: list[CavePlace]) -> None:
        """They come last, so that moving one leaves the rest of the network alone."""
        plan, lattice = self.plan, self._lattice
        maze = plan.maze
        for place in places:
            spot = np.array([place.x, place.y])
            if place.kind == "entrance":
                entrance = walk_in_at(lattice, np.append(spot, heights_at(lattice.field, spot[None])))
                node, way = self._node_of(entrance), self._way_in(entrance)
            else:
                cell = int(lattice.cells_at(spot))
                node, way = (
                    maze.node_at(cell, min(place.z - lattice.rise / 2, lattice.roofs[cell] - place.radius / 2)),
                    ANY_WAY,
                )
                lattice.places[cell] = spot
            if not (maze.is_taken(node) or self._join_place(node, way)):
                plan.notices.append(f"No passage reaches the {place.kind} at ({place.x:,.0f}, {place.y:,.0f}).")
            elif place.kind == "entrance":
                plan.entrances[node] = entrance._replace(radius=place.radius)
            else:
                plan.chambers[node] = place.radius

    def _join_place(self, node: int, way: int) -> bool:
        maze = self.plan.maze
        if not maze.paths:
            maze.add(np.array([node], np.int32))
            return True
        how = {"lowest": 0, "patience": MOST_NODES // 8}
        if self._join(node, way, **how):
            return True
        # A young network has no room for a junction, so any of its nodes will do, by any way.
        path = maze.search(node, np.concatenate(maze.paths), ANY_WAY, _SHAFT_COST, **how)
        if len(path):
            maze.add(path)
        return len(path) > 0


def plan_caves(field: Field) -> Plan:
    settings = field.landscape.caves
    places, notices = [], []
    for place in settings.places:
        if max(abs(place.x - settings.center_x), abs(place.y - settings.center_y)) <= WIDEST_SPREAD:
            places.append(place)
        else:
            notices.append(f"A {place.kind} is over {WIDEST_SPREAD:,.0f} m from the caves' center, and is left out.")
    grower = _Grower(field, places, notices)
    grower.lay_trunk()
    grower.join_entrances()
    grower.branch_out()
    grower.join_places(places)
    return grower.plan
