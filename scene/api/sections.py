"""Turning section view on and off, and placing its plane."""

import math
from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Vector

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.units import METRE
from ...core.field.ground import has_volume_features
from ...core.field.snapshot import Field
from ..common.framing import look_from
from ..common.linking import check_editable
from ..common.matrices import inverse, transformed, world_matrix
from ..common.viewer import line_of_sight
from ..common.viewports import Viewport
from ..properties.handle_lists import handle_matrix, set_handle_matrix
from ..properties.section_plane import new_plane, plane_of, shown_plane
from ..runtime.live_terrain import LiveTerrain
from .caves import looked_at

_HALF_WIDTH = 150.0
_FARTHEST_PASSAGE = 300.0  # from the ground that is looked at
_UNDER_THE_GROUND = 8.0  # where there is no passage
_HOLLOW_REACH, _HOLLOW_STEP, _LEAST_ROOF = 75.0, 2.5, 4.0  # metres, in looking for what is no part of the network
_MOUTH_CLEARANCE = 30.0  # a plane through a passage so near a mouth would lie mostly in the open air
_NEIGHBOURS = np.arange(-8, 9)  # the points of a passage, around one, that should be level
_DETOUR = 8.0  # metres that are worth going for each metre less that they rise
_DISTANCE = 1.6  # of a view that faces the section, in its half widths
_TILT = 0.45  # of that view, so that it shows depth


def _start_near(field: Field, point: Array) -> Array:
    """In a passage nearby, or else under the ground. A level one is preferred, since the plane opens more of it."""
    ways = field.caves.ways[:, :3] / METRE
    distances = np.linalg.norm(ways - point, axis=1)
    is_fit = distances < _FARTHEST_PASSAGE
    for mouth in field.caves.mouths[:, :3] / METRE:
        is_fit &= np.linalg.norm(ways - mouth, axis=1) > _MOUTH_CLEARANCE
    if is_fit.any():
        along = np.clip(np.arange(len(ways))[:, None] + _NEIGHBOURS, 0, len(ways) - 1)
        costs = distances + _DETOUR * np.ptp(ways[along, 2], axis=1)
        return ways[is_fit][costs[is_fit].argmin()]
    if (hollow := _hollow_near(field, point)) is not None:
        return hollow
    return np.array([*point[:2], min(point[2], field.heights(*point[:2]) - _UNDER_THE_GROUND)])


def _hollow_near(field: Field, point: Array) -> Array | None:
    """In tunnels, chambers or dug passages, at the height that opens the most of them."""
    if not has_volume_features(field):
        return None
    across = np.arange(-_HOLLOW_REACH, _HOLLOW_REACH, _HOLLOW_STEP)
    xs, ys = (np.clip(each + across, -field.max_xy, field.max_xy) for each in point[:2])
    grid = np.stack(np.meshgrid(xs, ys, point[2] + across, indexing="ij"), axis=-1)
    covered = grid[grid[..., 2] < field.heights(xs[:, None], ys)[..., None] - _LEAST_ROOF]
    air = covered[field.sample(covered) > 0]
    if not len(air):
        return None
    levels, counts = np.unique(air[:, 2], return_counts=True)
    return air[air[:, 2] == levels[counts.argmax()]].mean(axis=0)


def _required_plane(terrain: Any) -> Any:
    if plane := shown_plane(terrain):
        return plane
    raise KarstError("Section view is off; turn it on first.")


def show_section(live: LiveTerrain, viewport: Viewport | None) -> Any:
    """Returns the plane. One that was shown before stays where it was, if that is still where the user looks."""
    terrain = live.state.object
    check_editable(terrain)
    point = looked_at(live, viewport)
    plane = plane_of(terrain)
    before = plane and handle_matrix(terrain, plane)
    if not plane or math.dist(before.translation.xy, point[:2]) > _FARTHEST_PASSAGE + max(before.to_scale()):
        start = _start_near(live.state.field, point)
        plane = plane or new_plane(terrain)
        set_handle_matrix(terrain, plane, Matrix.Translation(start) @ Matrix.Scale(_HALF_WIDTH, 4))
    plane.hide_viewport = False
    terrain.karst.show_section = True
    return plane


def hide_section(terrain: Any) -> None:
    _required_plane(terrain).hide_viewport = True
    terrain.karst.show_section = False


def move_section(live: LiveTerrain, viewport: Viewport | None) -> None:
    """To the passage nearest to what is looked at."""
    terrain = live.state.object
    plane = _required_plane(terrain)
    matrix = handle_matrix(terrain, plane)
    matrix.translation = _start_near(live.state.field, looked_at(live, viewport))
    set_handle_matrix(terrain, plane, matrix)


def turn_section(terrain: Any, viewport: Viewport | None, is_upright: bool) -> None:
    """An upright one faces the view."""
    plane = _required_plane(terrain)
    middle, _, scale = handle_matrix(terrain, plane).decompose()
    turn = Euler()
    if is_upright:
        east, north, _ = (
            line_of_sight(viewport, inverse(terrain.name, world_matrix(terrain)))[1] if viewport else (0, 1, 0)
        )
        turn = Euler((math.pi / 2, 0, math.atan2(-east, north)))
    set_handle_matrix(terrain, plane, Matrix.LocRotScale(middle, turn, scale))


def step_section(terrain: Any, distance: float) -> None:
    """Along its normal. A negative distance cuts deeper."""
    plane = _required_plane(terrain)
    matrix = handle_matrix(terrain, plane)
    matrix.translation += matrix.col[2].xyz.normalized() * distance
    set_handle_matrix(terrain, plane, matrix)


def face_section(terrain: Any, viewport: Viewport) -> None:
    matrix = handle_matrix(terrain, _required_plane(terrain))
    middle, turn, scale = matrix.decompose()
    eye = middle + turn @ Vector(
        (0, -_TILT if abs(matrix.col[2].normalized().z) > 0.5 else _TILT, 1)
    ) * _DISTANCE * max(scale)
    out = world_matrix(terrain)
    look_from(viewport, transformed(out, eye), transformed(out, middle))
