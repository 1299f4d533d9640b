"""A bold line along the curve of the chosen shape while its panel is open. Blender's own is a hairline."""

from typing import Any

import bpy

from ...operators.widgets.lines import LINE_COLOURS, draw_on_terrain
from ...scene.properties.shapes import active_shape
from ..open_panels import open_in
from .regions import overlaid_terrain


def _segments(curve: Any, terrain: Any) -> list[Any]:
    """The two ends of each, in the terrain's space. A curve with faces can be seen as it is."""
    mesh = curve.to_mesh()
    into = terrain.matrix_world.inverted_safe() @ curve.matrix_world
    edges = mesh.edges if mesh and not mesh.polygons else ()
    ends = [into @ mesh.vertices[index].co for edge in edges for index in edge.vertices]
    curve.to_mesh_clear()
    return ends


def draw() -> None:
    context = bpy.context
    obj = overlaid_terrain(context) if "shapes" in open_in(context.area) else None
    item = obj and active_shape(obj)
    if not (item and item.mode in LINE_COLOURS):
        return
    curve = item.object  # a collection may hold too many to draw each time
    if curve and curve.type == "CURVE" and curve.mode == "OBJECT":
        draw_on_terrain(obj, _segments(curve, obj), LINE_COLOURS[item.mode], 2.5)
