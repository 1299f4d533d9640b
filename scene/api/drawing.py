"""Drawing a road, a river or a tunnel: a new curve on the ground, and its shape."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Array
from ...core.base.checks import checked_choice
from ...core.base.coordinates import as_map_points, as_points
from ...core.base.errors import KarstError
from ...core.base.polylines import distances_along, simplified
from ...core.base.steps import Steps
from ...core.field.ground import heights_at
from ...core.settings.shapes import CURVE_MODES, ShapeOptions
from ..common.curves import bezier_curve
from ..common.linking import check_editable
from ..runtime.live_terrain import LiveTerrain
from .shapes import adding_from_data

MOST_POINTS = 100_000
_TOLERANCE = 0.04  # of the width, by which the curve's points may leave out those given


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


def drawing_curve(live: LiveTerrain, mode: str, points: ArrayLike, /, **values: Any) -> Steps[Any]:
    """Returns the list's new entry. `points` are in the terrain's space. Nothing is added if it is refused."""
    terrain = live.state.object
    check_editable(terrain)
    values = {"drape": True, **values, "mode": checked_choice("mode", mode, CURVE_MODES)}
    width = ShapeOptions().replace(**values).width
    places = _as_places(points)
    field = live.current_field()
    field.check_reach("A point", places)
    places = simplified(places, _TOLERANCE * width)
    heights, along = heights_at(field, places), distances_along(places)
    if mode == "tunnel":
        heights = np.interp(along, along[[0, -1]], heights[[0, -1]])
    line = np.column_stack([places, heights])
    return (yield from adding_from_data(live, bezier_curve(mode.title(), line - line[0]), line[0], mode, **values))
