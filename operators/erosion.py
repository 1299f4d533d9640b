"""Eroding a region in the background, with progress and Esc."""

from typing import Any

import numpy as np
from bpy.props import FloatVectorProperty

from ..core.base.steps import Steps
from ..core.settings.erosion import ErosionOptions
from ..scene.properties import generate
from .common.base import active_live_terrain
from .common.progress import ProgressOperator


def _corner(name: str, which: str) -> Any:
    tip = f"The region's {which} corner. Unset, the region is a square around the 3D cursor"
    return FloatVectorProperty(name=name, description=tip, size=2, unit="LENGTH", options={"SKIP_SAVE"})


def square_around_cursor(context: Any, obj: Any) -> tuple[float, float, float, float]:
    """The west, south, east and north of what Erode works on, in the terrain's space. This needs no Numba."""
    # In doubles, since mathutils would round a place that is far from the origin.
    matrix = np.array(obj.matrix_world)
    into = np.linalg.inv(matrix) if np.linalg.det(matrix) else np.eye(4)  # drawing must not fail
    x, y, _ = (into[:3, :3] @ np.array(context.scene.cursor.location) + into[:3, 3]).tolist()
    half = obj.karst.erosion_size / 2
    return x - half, y - half, x + half, y + half


class KARST_OT_erode(ProgressOperator):
    """Let water and weather work on the square of ground around the 3D cursor"""

    bl_idname = "karst.erode"
    bl_label = "Erode"
    bl_options = {"UNDO"}
    low: _corner("From", "south-west")
    high: _corner("To", "north-east")

    def steps(self, context: Any) -> Steps[str]:
        from ..core.base.coordinates import as_map_point
        from ..core.sculpt.erosion import region_erosion
        from ..scene.api.long_edits import editing
        from ..scene.common.matrices import inverse, world_matrix

        live = active_live_terrain(context)
        obj = live.state.object
        live.catch_up()
        low, high = as_map_point("low", self.low), as_map_point("high", self.high)
        if not any(map(self.properties.is_property_set, ("low", "high"))):
            context.view_layer.update()  # for a terrain that a script has just moved
            inverse(obj.name, world_matrix(obj))  # which refuses one that is scaled to nothing
            low, high = np.reshape(square_around_cursor(context, obj), (2, 2))
        options = generate.read_settings(ErosionOptions, obj.karst.erosion)

        yield from editing(live.state, "erosion", lambda field: region_erosion(field, low, high, options).finish())
        return f"Eroded {high[0] - low[0]:,.0f} by {high[1] - low[1]:,.0f} m"


CLASSES = (KARST_OT_erode,)
