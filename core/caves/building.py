"""From a planned network to the tables that a world stores."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.easing import ramp
from ..base.hashing import mix_seed
from ..base.polylines import distances_along, least_near
from ..base.progress import part
from ..base.units import METRE
from ..field.caves.network import (
    CAVE_CLEAR,
    CAVE_DARK,
    CAVE_FLOOR,
    CAVE_HALF,
    CAVE_NUMBER,
    CAVE_RISE,
    CAVE_Z,
    MOUTH_COLUMNS,
    SECTION_COLUMNS,
    WAY_COLUMNS,
    CaveNetwork,
    caves_key,
)
from ..field.ground import heights_at
from ..field.snapshot import Field
from .courses import distances_from, floor_along, legs_of, length_of
from .entrances import Entrance
from .growth import Plan, plan_caves
from .loose_rock import without_loose_rock
from .places import with_places
from .sections import MESH_SLACK, Sections, darkened
from .streams import pools, stream

_TRUNK, _USUAL = 1.35, 0.95  # in passage sizes, as are these
_MAIN_MOUTH, _MOUTH, _BOWL = 3.6, 1.7, 3.0
_CHAMBERS = 3.0, 6.0
_DARKEST = 10_000.0
_SHORTFALL = 0.9


class _Branch(NamedTuple):
    """A passage between two ends or junctions. An entrance's outer end has the number -1 - its node."""

    first: int
    last: int
    is_trunk: bool
    points: Array


def _branches(plan: Plan) -> Iterator[_Branch]:
    """The way in from an entrance is the start of the only branch that it leads to, or else a branch of its own."""
    maze = plan.maze
    parts = maze.branches({*plan.entrances, *plan.chambers})
    degrees = Counter(int(node) for _, nodes in parts for node in nodes[[0, -1]])
    for number, nodes in parts:
        first, last = int(nodes[0]), int(nodes[-1])
        points = maze.points_of(nodes)
        if first in plan.entrances and degrees[first] == 1 and first not in plan.chambers:
            first, points = -1 - first, np.vstack([_outer_end(plan.entrances[first], points[0]), points])
        if last in plan.entrances and degrees[last] == 1 and last not in plan.chambers:
            last, points = -1 - last, np.vstack([points, _outer_end(plan.entrances[last], points[-1])])
        yield _Branch(first, last, number == 0, points)
    for node, entrance in plan.entrances.items():
        if degrees[node] != 1 or node in plan.chambers:
            inner = maze.points_of(np.array([node]))[0]
            yield _Branch(-1 - node, node, False, np.vstack([_outer_end(entrance, inner), inner]))


def _outer_end(entrance: Entrance, inner: Array) -> Array:
    return np.append(inner[:2], entrance.outside[2]) if entrance.kind == "shaft" else entrance.outside


class _Builder:
    def __init__(self, field: Field, plan: Plan) -> None:
        land = field.landscape
        self._field, self._plan, self._settings = field, plan, land.caves
        self._branches = list(_branches(plan))
        self._degrees = Counter(end for branch in self._branches for end in branch[:2])
        self._chambers = dict(self._chosen_chambers()) | plan.chambers
        self._size = self._sections_for().size
        self._lobes: list[tuple[Array, Array]] = []  # each with the sections that it lies beside
        self.sweeps: list[Array] = []
        self.ways: list[Array] = []
        self.mouths: dict[int, Array] = {}

    def _rng_for(self, *nodes: int, salt: int = 0) -> np.random.Generator:
        """A generator that is seeded by the nodes' places, so that a part keeps its looks when another changes."""
        land, maze = self._field.landscape, self._plan.maze
        cells = (max(node, -1 - node) // maze.layers for node in nodes)
        places = itertools.chain.from_iterable(map(maze.lattice.coordinates_of, cells))
        return np.random.default_rng(mix_seed(land.seed, 23, land.caves.seed, *places, salt))

    def _sections_for(self, *nodes: int, salt: int = 0) -> Sections:
        return Sections(self._field, self._rng_for(*nodes, salt=salt))

    def _chosen_chambers(self) -> Iterator[tuple[int, float]]:
        size = self._sections_for().size
        for node in self._degrees:
            rng = self._rng_for(node)
            if node >= 0 and node not in self._plan.entrances and rng.random() < 0.55 * self._settings.chambers:
                # Its floor is level, so a short passage that slopes would end in a step.
                own = (each.points for each in self._branches if node in each[:2])
                room = min((distances_along(each)[-1] / 2.4 for each in own if np.ptp(each[:, 2]) > 1), default=np.inf)
                if (radius := min(size * rng.uniform(*_CHAMBERS), room)) >= _CHAMBERS[0] * size:
                    yield node, radius

    def _legs(self, branch: _Branch) -> list[Array]:
        seed, cell = self._sections_for().seed, self._plan.maze.lattice.cell
        legs = legs_of(branch.points)
        landings = [[1.3 * self._size] * 2 for _ in legs]
        for at, end in (0, branch.first), (-1, branch.last):
            landings[at][at] = 0 if end < 0 else self._chambers.get(end, 1.3 * self._size)
        return [
            floor_along(leg, cell, 0.9 * self._size, (a, b), seed) for leg, (a, b) in zip(legs, landings, strict=True)
        ]

    def build(self) -> None:
        legs = [self._legs(branch) for branch in self._branches]
        tables = [self._tables(branch, own) for branch, own in zip(self._branches, legs, strict=True)]
        links = [(branch.first, branch.last, length_of(own)) for branch, own in zip(self._branches, legs, strict=True)]
        dark = distances_from(self._open_lengths(tables), links)
        for branch, own, (_, _, length) in zip(self._branches, tables, links, strict=True):
            self._add_branch(branch, own, dark[branch.first], dark[branch.last], length)
        for lobe, beside in self._lobes:
            self.sweeps += darkened([lobe], beside[: len(lobe), CAVE_DARK])
        for node, radius in self._chambers.items():
            floor = self._plan.maze.points_of(np.array([node]))[0]
            domes = self._sections_for(node).chamber(floor, radius, node in self._plan.chambers)
            self.sweeps += darkened(domes, dark.get(node, _DARKEST))
        if self._settings.water:
            self._add_water(tables)

    def _tables(self, branch: _Branch, legs: list[Array]) -> list[Array]:
        sections = self._sections_for(*branch[:2])
        tables = []
        for at, floors in enumerate(legs):
            if len(floors) == 1:
                table = sections.blank(floors)
                table[:, [CAVE_FLOOR, CAVE_CLEAR]] = sections.stand, sections.least
                tables.append(sections.finished(table))
                continue
            table = sections.along(floors, _TRUNK if branch.is_trunk else _USUAL)
            sections.keep_roof(table)
            ends = [(branch.first, table)] * (at == 0) + [(branch.last, table[::-1])] * (at == len(legs) - 1)
            for end, from_end in ends:
                self._shape_end(sections, end, from_end)
            tables.append(sections.passable(table))
        return tables

    def _shape_end(self, sections: Sections, end: int, table: Array) -> None:
        """Flare an entrance, or taper a dead end. The table runs from that end inwards."""
        if end < 0:
            entrance = self._plan.entrances[-1 - end]
            is_main = entrance is next(iter(self._plan.entrances.values()))
            radius = entrance.radius or self._size * (_MAIN_MOUTH if is_main else _MOUTH)
            reach = float(np.hypot(*(self._plan.maze.lattice.straight[entrance.cell] - entrance.outside[:2])))
            sections.flare(table, radius, reach)
            self._lobes += [(lobe, table) for lobe in sections.lobes(table, reach)]
        elif self._degrees[end] == 1 and end not in self._chambers:
            table[:, CAVE_HALF : CAVE_FLOOR + 1] *= (
                0.45 + 0.55 * ramp(distances_along(table), 0, 8 * self._size)[:, None]
            )

    def _open_lengths(self, tables: list[list[Array]]) -> dict[int, float]:
        """For each entrance, minus how far its passage runs before it has a roof."""
        lengths = {}
        for branch, own in zip(self._branches, tables, strict=True):
            for end, table in (branch.first, own[0]), (branch.last, own[-1][::-1]):
                if end < 0:
                    is_roofed = heights_at(self._field, table[:, :2]) > table[:, CAVE_Z] + table[:, CAVE_RISE] + 1
                    at = int(is_roofed.argmax())
                    lengths[end] = -float(distances_along(table)[at])
                    inner = table[min(at + 3, len(table) - 1), :3] if len(table) > 1 else table[0, :3] - (0, 0, 10)
                    self.mouths[-1 - end] = np.concatenate([table[max(at - 1, 0), :3], inner])
        return lengths

    def _add_branch(self, branch: _Branch, tables: list[Array], first: float, last: float, length: float) -> None:
        sections = self._sections_for(*branch[:2], salt=1)
        gone = 0.0
        way = []
        for at, table in enumerate(tables):
            if at:
                before = tables[at - 1]
                bottom, top = sorted((before[-1], table[0]), key=lambda row: row[CAVE_Z])
                shaft = sections.shaft(bottom[:3] - (0, 0, bottom[CAVE_FLOOR]), top[CAVE_Z] - top[CAVE_FLOOR])
                height = top[CAVE_Z] - bottom[CAVE_Z]
                self.sweeps += darkened([shaft], min(first + gone + height / 2, last + length - gone - height / 2))
                between = np.linspace(before[-1, :3], table[0, :3], int(height / self._size) + 2)[1:-1]
                way.append(np.column_stack([between, np.full(len(between), sections.least)]))
                gone += height
            along = gone + distances_along(table)
            table[:, CAVE_DARK] = np.minimum(first + along, last + length - along)
            gone = along[-1]
            self.sweeps.append(table)
            slopes = np.gradient(table[:, CAVE_Z], along) if len(table) > 1 else 0
            radii = np.maximum(table[:, CAVE_CLEAR] / np.hypot(1, slopes), sections.least)
            # A ball reaches along the passage too, to where that may be narrower.
            way.append(np.column_stack([table[:, :3], least_near(radii, 1)]))
        self.ways.append(np.concatenate(way) - (0, 0, 0, MESH_SLACK))
        for end, table in (branch.first, tables[0]), (branch.last, tables[-1]):
            if end < 0 and len(table) == 1:
                radius = self._plan.entrances[-1 - end].radius or _BOWL * self._size
                self.sweeps.append(sections.bowl(table[0, :3] - (0, 0, table[0, CAVE_FLOOR]), radius))

    def _add_water(self, tables: list[list[Array]]) -> None:
        plan = self._plan
        trunk: list[Array] = []
        is_flowing = plan.has_stream
        for branch, own in zip(self._branches, tables, strict=True):
            if is_flowing and branch.is_trunk:
                trunk.append(own[0])
                is_flowing = len(own) == 1
            elif min(branch[:2]) >= 0:
                for table in own:
                    level = plan.maze.levels[0, plan.maze.lattice.cells_at(table[:, :2])]
                    if (table[:, CAVE_Z] - table[:, CAVE_FLOOR] < level + 2 * self._size).mean() > 0.5:
                        self.sweeps += pools(self._sections_for(), table, self._rng_for(*branch[:2], salt=2))
        if trunk:
            self.sweeps.append(stream(self._field, self._sections_for(), np.concatenate(trunk), self._rng_for()))


def _stored(tables: list[Array], columns: int, number_column: int | None = None) -> Array:
    parts = [np.zeros((0, columns))]
    for number, table in enumerate(tables):
        parts.append(np.rint(np.pad(table, ((0, 0), (0, columns - table.shape[1]))) * METRE))
        if number_column:
            parts[-1][:, number_column] = number
    return np.concatenate(parts).astype(np.int32)


def _notice(field: Field, plan: Plan, ways: list[Array]) -> str:
    settings = field.landscape.caves
    length = sum(length_of([way]) for way in ways)
    notices = list(plan.notices)
    if settings.entrances and length < _SHORTFALL * settings.length:
        notices.append(
            f"Only {length:,.0f} m of passage fit; try a greater Size, Depth or number of Levels, or hillier ground."
        )
    return " ".join(notices)


def build_network(field: Field) -> CaveNetwork:
    """Lay out the network, in a field that has no edits."""
    with part(0, 0.3):
        plan = with_places(plan_caves(field))
    with part(0.3, 0.45):
        builder = _Builder(field, plan)
        builder.build()
    for table in builder.sweeps:
        table[:, CAVE_DARK] = np.clip(table[:, CAVE_DARK], 0, _DARKEST)
    network = CaveNetwork(
        caves_key(field.landscape),
        _stored(builder.sweeps, SECTION_COLUMNS, CAVE_NUMBER),
        _stored(builder.ways, WAY_COLUMNS, WAY_COLUMNS - 1),
        _stored([builder.mouths[node][None] for node in plan.entrances], MOUTH_COLUMNS),
        _notice(field, plan, builder.ways),
    )
    with part(0.45, 1):
        return without_loose_rock(field, network)
