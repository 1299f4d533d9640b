"""The region to bake, and the box that stands for it."""

from typing import Any

import bpy
import numpy as np

from ..export.settings import region_box, region_of
from ..scene.properties.active import required_object, select_only
from ..scene.properties.level import level_bounds
from .common.base import TerrainOperator, active_live_terrain
from .common.progress import ProgressOperator

_OWN_BOX = "karst_region"  # a custom property of the boxes that Karst makes


class KARST_OT_add_region_box(ProgressOperator):
    """Show the region as a box, which you can move and scale like any object"""

    bl_idname = "karst.add_region_box"
    bl_label = "Show as Box"

    def run(self, context: Any) -> None:
        obj = required_object(context)
        region = region_of(obj)
        heights = (
            active_live_terrain(context)
            .current_field()
            .heights(np.linspace(region.x0, region.x1, 17)[:, None], np.linspace(region.y0, region.y1, 17))
        )
        low, high = np.array([[region.x0, region.y0, heights.min() - 10], [region.x1, region.y1, heights.max() + 10]])
        box = obj.karst_export.box = bpy.data.objects.new(f"{obj.name} Region", None)
        box.parent, box[_OWN_BOX] = obj, True
        box.location = (low + high) / 2
        box.scale = (high - low) / 2
        box.empty_display_type = "CUBE"
        box.show_in_front = True
        box.lock_rotation = (True, True, True)
        obj.users_collection[0].objects.link(box)
        select_only(context, box)


def _drop_box(obj: Any) -> None:
    """One that Karst made is deleted. An object of the user's stays in the scene."""
    box, obj.karst_export.box = region_box(obj), None
    if box and box.get(_OWN_BOX) and not box.children:
        bpy.data.objects.remove(box)


class KARST_OT_remove_region_box(TerrainOperator):
    """Keep the region, and take its box away"""

    bl_idname = "karst.remove_region_box"
    bl_label = "Hide Box"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        obj = required_object(context)
        area = region_of(obj).area
        obj.karst_export.low, obj.karst_export.high = area[:2], area[2:]
        _drop_box(obj)


class KARST_OT_region_to_level(TerrainOperator):
    """Make the level's bounds the region to bake"""

    bl_idname = "karst.region_to_level"
    bl_label = "Region to Whole Level"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        obj = required_object(context)
        obj.karst_export.low, obj.karst_export.high = level_bounds(obj)[:2], level_bounds(obj)[2:]
        _drop_box(obj)


CLASSES = KARST_OT_add_region_box, KARST_OT_remove_region_box, KARST_OT_region_to_level
