"""Placing a cave network, its entrances and its chambers as the interface does, and visiting its mouths."""

from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.units import METRE
from ...core.field.raycast import hit_distance
from ...core.field.snapshot import Field
from ...core.settings.caves import MOST_CAVE_PLACES, CavePlace
from ..common.cave_lighting import start_cave_lighting
from ..common.framing import look_from
from ..common.linking import check_editable
from ..common.matrices import inverse, transformed, world_matrix
from ..common.viewer import line_of_sight
from ..common.viewports import Viewport
from ..runtime.live_terrain import LiveTerrain
from ..storage.place_list import add_place

_UNDERGROUND = 3.0  # metres below the heights, from where a point counts as being in a cave
_ROOF = 12.0  # over a chamber that is placed from the open ground
_FLOOR = 2.5  # below the section's plane, for a chamber that is placed on it
_STEP_BACK = 14.0  # from a mouth, so that its rim is in view
_CLEARANCE = 1.2


def looked_at(live: LiveTerrain, viewport: Viewport | None) -> Array:
    """The visible ground in the middle of a view, or else that under its pivot. In the terrain's space."""
    terrain, field = live.state.object, live.section.shown(live.state.field)
    pivot = np.zeros(3)
    if viewport:
        into = inverse(terrain.name, world_matrix(terrain))
        eye, direction = line_of_sight(viewport, into)
        if (distance := hit_distance(field, eye, direction, live.state.view.view_distance, 0.003)) is not None:
            return eye + direction * distance
        pivot = transformed(into, viewport.view.view_location)
    field.check_reach("The view", pivot)
    return np.array([*pivot[:2], field.heights(*pivot[:2])])


def center_caves(terrain: Any, place: Any) -> None:
    """This also turns the network on."""
    check_editable(terrain)
    caves = terrain.karst.landscape.caves
    caves.center_x, caves.center_y = place[:2]
    caves.enabled = True


def place_in_caves(terrain: Any, kind: str, place: Any, radius: float) -> Any:
    """The new entry's object. A network that was off is turned on, and brought here if it lay elsewhere."""
    check_editable(terrain)
    caves = terrain.karst.landscape.caves
    if len(caves.places) >= MOST_CAVE_PLACES:
        raise KarstError(f"{terrain.name} has {MOST_CAVE_PLACES} entrances and chambers, which is the limit.")
    x, y, z = place
    handle = add_place(terrain, CavePlace(kind, x, y, z, radius))
    if not caves.enabled and max(abs(x - caves.center_x), abs(y - caves.center_y)) > caves.size / 2:
        center_caves(terrain, place)
    caves.enabled = True
    return handle


def chamber_floor(field: Field, point: Array, is_on_section: bool, radius: float) -> float:
    """Its height, for a chamber that is asked for at a point of the visible ground."""
    if is_on_section:
        return float(point[2]) - _FLOOR
    is_in_a_cave = point[2] < field.heights(*point[:2]) - _UNDERGROUND
    return float(point[2]) - (0 if is_in_a_cave else radius + _ROOF)


def go_to_mouth(live: LiveTerrain, viewport: Viewport) -> tuple[int, int]:
    """Look in at the next one. Returns its number, from 1, and how many there are."""
    field = live.current_field()
    mouths = field.caves.mouths / METRE
    if not len(mouths):
        raise KarstError("There is no cave mouth to go to; turn on Caves, and give them an entrance.")
    index = live.next_mouth % len(mouths)
    live.next_mouth = index + 1
    mouth, inside = mouths[index].reshape(2, 3)
    matrix = world_matrix(live.state.object)
    look_from(viewport, transformed(matrix, _before_mouth(field, mouth, inside)), transformed(matrix, inside))
    start_cave_lighting(viewport.space)
    return index + 1, len(mouths)


def _before_mouth(field: Field, mouth: Array, inside: Array) -> Array:
    """As far back as the open air allows."""
    outwards = (mouth - inside) / max(float(np.linalg.norm(mouth - inside)), 1e-6)
    points = mouth + np.linspace(0, _STEP_BACK, 29)[:, None] * outwards
    is_open = np.logical_and.accumulate(field.sample(points) > _CLEARANCE)
    return points[max(int(is_open.sum()) - 1, 0)]
