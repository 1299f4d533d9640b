"""Drawing a road, a river or a tunnel: a new curve on the ground, and its shape."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Array, as_map_points, as_points
from ...core.base.checks import Spec, checked
from ...core.base.errors import KarstError
from ...core.base.polylines import distances_along, simplified
from ...core.settings.shapes import CURVE_MODES, ShapeOptions
from ...core.water.ground import heights_at
from ..display.homes import own_collections
from ..materials.preset_layers import built_in_number
from ..runtime.live_terrain import LiveTerrain
from ..storage.world_records import check_editable
from .shapes import add_shape

MOST_POINTS = 100_000
_MODES = Spec("Mode", "", choices=CURVE_MODES)
_LAYERS = {"road": "dirt", "river": "gravel"}
_TOLERANCE = 0.04  # of the width, by which the curve's points may leave out those given


def usual_layer(terrain: Any, mode: str) -> int:
    """So that a new road or river can be seen. A full palette may have none."""
    try:
        return built_in_number(terrain, _LAYERS[mode]) if mode in _LAYERS else -1
    except KarstError:
        return -1


def _as_places(points: ArrayLike) -> Array:
    """A z is ignored."""
    try:
        places = as_points("points", points)
    except KarstError:
        places = as_map_points("points", points)
    if len(places) > MOST_POINTS:
        raise KarstError(f"There are {len(places):,} points, and the limit is {MOST_POINTS:,}.")
    if len(places) < 2 or distances_along(places)[-1] == 0:
        raise KarstError("A curve needs two different points at least.")
    return places[:, :2]


def _new_curve(terrain: Any, name: str, points: Array) -> Any:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    controls = curve.splines.new("BEZIER").bezier_points
    controls.add(len(points) - 1)
    controls.foreach_set("co", (points - points[0]).ravel())
    for control in controls:
        control.handle_left_type = control.handle_right_type = "AUTO"
    return new_source(terrain, name, curve, points[0])


def new_source(terrain: Any, name: str, data: Any, place: ArrayLike) -> Any:
    """The object for a shape's curve or mesh: a child of the terrain, which shows through the ground."""
    obj = bpy.data.objects.new(name, data)
    obj.parent = terrain
    obj.location = place
    obj.show_in_front = True
    next(iter(own_collections(terrain)), bpy.context.scene.collection).objects.link(obj)
    return obj


def draw_curve(live: LiveTerrain, mode: str, points: ArrayLike, /, **values: Any) -> Any:
    """The list's new entry. `points` are in the terrain's space. Nothing is added if it is refused."""
    terrain = live.state.object
    check_editable(terrain)
    values = {"drape": True, **values, "mode": checked("mode", mode, "", _MODES)}
    width = ShapeOptions().replace(**values).width
    places = _as_places(points)
    field = live.current_field()
    field.check_reach("A point", places)
    places = simplified(places, _TOLERANCE * width)
    heights, along = heights_at(field, places), distances_along(places)
    if mode == "tunnel":
        heights = np.interp(along, along[[0, -1]], heights[[0, -1]])
    obj = _new_curve(terrain, mode.title(), np.column_stack([places, heights]))
    try:
        if "layer" not in values:
            values["layer"] = usual_layer(terrain, mode)
        return add_shape(live, obj, **values)
    except KarstError:
        bpy.data.batch_remove([obj, obj.data])
        raise
