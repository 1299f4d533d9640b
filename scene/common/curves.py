"""Making Blender's curves."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike


def bezier_curve(name: str, points: ArrayLike) -> Any:
    """One spline through (n, 3) points, with automatic handles."""
    points = np.asarray(points, np.float64)
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    controls = curve.splines.new("BEZIER").bezier_points
    controls.add(len(points) - 1)
    controls.foreach_set("co", points.ravel())
    for control in controls:
        control.handle_left_type = control.handle_right_type = "AUTO"
    return curve
