"""Placing landforms, and their list."""

import math
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty

from ..core.heightmaps.formats.suffixes import HEIGHTMAP_SUFFIXES
from ..core.settings.landforms import LANDFORM_KINDS
from ..scene.common import change_tracking
from ..scene.properties.active import active_object, required_object
from ..scene.properties.landform_handles import handle_of, new_handle
from ..scene.properties.landforms import active_index, active_landform, choose_landform
from ..scene.storage.landform_list import remove_items, remove_unused_images, store_image
from .common.base import TerrainOperator, choose_file, direction_property, file_filter, move_item, path_property
from .common.clicking import ClickOperator

_RADIUS_PER_DISTANCE = 0.2  # so that a new landform fills a good part of the view


class KARST_OT_add_landform(ClickOperator):
    """Add a landform where you click on the ground. Move, turn and scale it with G, R and S"""

    bl_idname = "karst.add_landform"
    bl_label = "Add Landform"
    kind: EnumProperty(
        name="Kind",
        description="What it looks like",
        items=[(kind, kind.title(), tip) for kind, tip in LANDFORM_KINDS.items()],
    )
    location: FloatVectorProperty(
        name="Location", description="In the terrain's space", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )
    radius: FloatProperty(
        name="Radius", description="From its middle to its edge", default=800, min=1, max=100_000, unit="LENGTH"
    )
    rotation: FloatProperty(name="Rotation", description="Seen from above", subtype="ANGLE", options={"SKIP_SAVE"})
    filepath: path_property()

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return f"{LANDFORM_KINDS[properties.kind]}. Click on the ground to place it"

    def invoke(self, context: Any, _event: Any) -> set[str]:
        if self.kind == "stamp" and not self.filepath:
            bpy.ops.karst.choose_stamp("INVOKE_DEFAULT", add=True)
            return {"CANCELLED"}
        return self.await_click(context, f"Click on the ground to place the {self.kind}")

    def take_click(self, context: Any, hit: Any) -> None:
        seen = context.region_data
        across = (required_object(context).matrix_world.inverted_safe() @ seen.view_matrix.inverted()).col[0]
        zoom = seen.view_distance * across.length
        self.location = hit.position
        self.radius = float(f"{_RADIUS_PER_DISTANCE * (hit.distance if seen.is_perspective else zoom):.2g}")
        self.rotation = math.atan2(across.y, across.x)

    def run(self, context: Any) -> None:
        from ..scene.api.landforms import place_landform

        image = bpy.path.abspath(self.filepath) if self.kind == "stamp" and self.filepath else None
        rotation = math.remainder(math.degrees(self.rotation), 360)
        place_landform(required_object(context), self.kind, self.location[:], self.radius, rotation, image)


class KARST_OT_choose_stamp(TerrainOperator):
    """Choose the heightmap file of a stamp. It is kept in the .blend"""

    bl_idname = "karst.choose_stamp"
    bl_label = "Choose Heightmap"
    bl_options = {"UNDO"}
    filepath: path_property()
    filter_glob: file_filter(*HEIGHTMAP_SUFFIXES)
    add: BoolProperty(name="Add", description="Go on to place a new stamp", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return self.execute(context) if self.filepath else choose_file(self, context)

    def run(self, context: Any) -> None:
        from ..core.heightmaps.stamps.landform_image import as_landform_image

        terrain = required_object(context)
        image = as_landform_image(bpy.path.abspath(self.filepath))
        if self.add:
            bpy.ops.karst.add_landform("INVOKE_DEFAULT", True, kind="stamp", filepath=self.filepath)
        elif item := active_landform(terrain):
            item.image = store_image(terrain, image)
            remove_unused_images(terrain)


class _LandformOperator(TerrainOperator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = active_object(context)
        return obj is not None and active_landform(obj) is not None and not obj.library


class KARST_OT_remove_landform(_LandformOperator):
    """Remove the landform, and its object"""

    bl_idname = "karst.remove_landform"
    bl_label = "Remove Landform"

    def run(self, context: Any) -> None:
        terrain = required_object(context)
        remove_items(terrain, [active_index(terrain)])


class KARST_OT_move_landform(_LandformOperator):
    """Change the order. Landforms further down the list act later"""

    bl_idname = "karst.move_landform"
    bl_label = "Move Landform"
    direction: direction_property()

    def run(self, context: Any) -> None:
        terrain = required_object(context)
        terrain.karst.chosen_landform = move_item(
            terrain.karst.landscape.landforms, active_index(terrain), self.direction
        )
        change_tracking.settings_changed(terrain)


class KARST_OT_restore_landform_object(_LandformOperator):
    """Give the landform an object, so that it can be moved with G, R and S"""

    bl_idname = "karst.restore_landform_object"
    bl_label = "Make Object"

    def run(self, context: Any) -> None:
        terrain = required_object(context)
        index = active_index(terrain)
        if handle_of(item := active_landform(terrain)) is None:
            new_handle(item)
            context.view_layer.update()
        choose_landform(terrain, index)


CLASSES = (
    KARST_OT_add_landform,
    KARST_OT_choose_stamp,
    KARST_OT_remove_landform,
    KARST_OT_move_landform,
    KARST_OT_restore_landform_object,
)
