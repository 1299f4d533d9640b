"""Joining a user's entrances and chambers to a grown network. That comes last, so that they leave its plan alone."""

import numpy as np

from ..base.arrays import Array
from ..base.hashing import mix_seed
from ..field.ground import heights_at
from ..settings.caves import CavePlace
from .entrances import walk_in_at
from .growth import SHAFT_COST, Plan
from .lattice import Lattice
from .maze import Maze
from .search import ANY_HEADING, MOST_NODES

_FARTHEST = 130  # cells from the middle of the square
_UNDERPASS = 50.0  # metres under the lowest level, that a passage may use to reach a place
_MOST_VISITED = 2_000_000
_UNNOTICED = 1.5  # layers that a chamber may move by, without a word


def _span_for(maze: Maze, lattice: Lattice, places: list[CavePlace]) -> tuple[float, float]:
    low, high = maze.span
    roofs = lattice.roofs[lattice.cells_at(np.array([(place.x, place.y) for place in places]))]
    floors = [min(each.z, roof) if each.kind == "chamber" else roof for each, roof in zip(places, roofs, strict=True)]
    spare = ((MOST_NODES // lattice.side**2 - 4) * lattice.rise - (high - low)) / 2
    bottom, top = min(low, *floors) - _UNDERPASS, max(high, *floors) + lattice.headroom
    return max(bottom, low - spare), min(top, high + spare)


def _with_room_for(plan: Plan, places: list[CavePlace], rng: np.random.Generator) -> Plan:
    """The same network, on a lattice that reaches some places."""
    old = plan.maze
    lattice = old.lattice.widened(np.array([(place.x, place.y) for place in places]), rng)
    maze = Maze(lattice, _span_for(old, lattice, places), old.heights, old.outlet, rng)

    def moved(nodes: Array) -> Array:
        cells, layers = np.divmod(nodes, old.layers)
        cells = lattice.cells_at(old.lattice.straight[cells])
        return (cells * maze.layers + layers + maze.lowest_layer - old.lowest_layer).astype(np.int32)

    for path in old.paths:
        maze.add(moved(path))
    nodes = moved(np.array(list(plan.entrances), np.int64)).tolist()
    entrances = zip(nodes, plan.entrances.values(), strict=True)
    return plan._replace(maze=maze, entrances={at: each._replace(cell=at // maze.layers) for at, each in entrances})


def _join(maze: Maze, node: int, heading: int) -> bool:
    if maze.is_taken(node):
        return True
    path = np.array([node], np.int32)
    if maze.paths:
        path = maze.search(node, maze.goals, heading, lowest=0, most_visited=_MOST_VISITED)
    if not len(path):
        # A young network has no room for a junction, so any of its nodes will do, by any heading.
        path = maze.search(
            node, np.concatenate(maze.paths), ANY_HEADING, SHAFT_COST, lowest=0, most_visited=_MOST_VISITED
        )
    if len(path):
        maze.add(path)
    return len(path) > 0


def _add_entrance(plan: Plan, place: CavePlace) -> str:
    """Returns what could not be done."""
    maze, spot = plan.maze, np.array([place.x, place.y])
    entrance = walk_in_at(maze.lattice, np.append(spot, heights_at(maze.lattice.field, spot[None])))
    node = maze.node_at(entrance.cell, entrance.floor)
    if not _join(maze, node, maze.heading_in(entrance)):
        return "cannot be reached"
    is_taken = node in plan.entrances
    plan.entrances[node] = entrance._replace(radius=place.radius)
    return "replaces another entrance that is too near" if is_taken else ""


def _add_chamber(plan: Plan, place: CavePlace) -> str:
    maze, spot = plan.maze, np.array([place.x, place.y])
    lattice = maze.lattice
    cell = int(lattice.cells_at(spot))
    node = maze.node_at(cell, min(place.z - lattice.rise / 2, lattice.roofs[cell] - place.radius / 2))
    if not maze.is_taken(node):
        maze.pinned[node] = spot
    if not _join(maze, node, ANY_HEADING):
        return "cannot be reached"
    is_taken = node in plan.chambers
    plan.chambers[node] = place.radius
    if is_taken:
        return "replaces another chamber that is too near"
    floor = maze.points_of(np.array([node]))[0, 2]
    if abs(floor - place.z) < _UNNOTICED * lattice.rise:
        return ""
    return f"is at z = {floor:,.0f}, " + (
        "to have a roof before any sculpting" if floor < place.z else "as deep as it can be"
    )


def with_places(plan: Plan) -> Plan:
    lattice = plan.maze.lattice
    land = lattice.field.landscape
    settings = land.caves
    reach = _FARTHEST * lattice.cell
    near = [
        each for each in settings.places if np.hypot(each.x - settings.center_x, each.y - settings.center_y) <= reach
    ]
    if near:
        plan = _with_room_for(plan, near, np.random.default_rng(mix_seed(land.seed, 24, settings.seed)))
    for place in settings.places:
        if place in near:
            problem = _add_entrance(plan, place) if place.kind == "entrance" else _add_chamber(plan, place)
        else:
            problem = f"is left out, since it is over {reach:,.0f} m from the middle of the square"
        if problem:
            plan.notices.append(f"The {place.kind} at ({place.x:,.0f}, {place.y:,.0f}) {problem}.")
    return plan
