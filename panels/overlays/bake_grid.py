"""The tiles of the region to bake, while the Export panel is open or the region's box is selected."""

import bpy

from ...export.preview import preview_of
from ...export.settings import region_box
from ...scene.properties.active import active_object
from ..open_panels import open_in

_GRID_COLOUR = 0.1, 0.95, 1.0, 0.95  # unlike sand, grass or rock


def draw() -> None:
    context = bpy.context
    if not (context.space_data.overlay.show_overlays and (obj := active_object(context)) and obj.visible_get()):
        return
    box = region_box(obj)
    if ("export" in open_in(context.area) or (box and box.select_get())) and (grid := preview_of(obj).grid) is not None:
        from ...operators.widgets.lines import draw_on_terrain

        draw_on_terrain(obj, grid, _GRID_COLOUR, 1.5)
