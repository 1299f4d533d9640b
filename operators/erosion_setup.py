"""Saying where erosion acts, and of what kind it is."""

from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, FloatVectorProperty

from ..core.settings.erosion import EROSION_PRESETS
from ..scene.properties.active import required_object
from .common.base import TerrainOperator
from .common.clicking import ClickOperator

if TYPE_CHECKING:
    from .common.picking import PickHit


class KARST_OT_place_erosion(ClickOperator):
    """Click on the ground to put the square there. It lies around the 3D cursor"""

    bl_idname = "karst.place_erosion"
    bl_label = "Place the Square"
    bl_options = {"UNDO"}
    location: FloatVectorProperty(name="Location", description="In the terrain's space", subtype="TRANSLATION")

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return self.await_click(context, "Click the middle of the ground to erode")

    def take_click(self, _context: Any, hit: "PickHit") -> None:
        self.location = hit.position

    def run(self, context: Any) -> None:
        context.scene.cursor.location = required_object(context).matrix_world @ self.location


class KARST_OT_erosion_preset(TerrainOperator):
    """Set the sliders below for a kind of erosion"""

    bl_idname = "karst.erosion_preset"
    bl_label = "Erosion Preset"
    bl_options = {"UNDO"}
    preset: EnumProperty(
        name="Preset",
        description="The kind of erosion",
        items=[(name, name.title(), summary) for name, (summary, _) in EROSION_PRESETS.items()],
    )

    def run(self, context: Any) -> None:
        settings = required_object(context).karst.erosion
        _, options = EROSION_PRESETS[self.preset]
        for name in "strength", "deposition", "thermal", "talus_angle":
            setattr(settings, name, getattr(options, name))


CLASSES = KARST_OT_place_erosion, KARST_OT_erosion_preset
