"""Adding a terrain, choosing its preset, and converting it."""

from typing import Any

import bpy
from bl_operators.presets import AddPresetBase
from bpy.props import EnumProperty, IntProperty

from ..core.settings.caves import CaveSettings
from ..core.settings.landscape import Landscape
from ..core.settings.presets import PRESETS
from ..core.settings.sizing import LEVEL_SIZE, USUAL_SIZE
from ..scene.api.creation import apply_preset, new_terrain, preset_scatter_rules, start_region
from ..scene.properties.active import required_object, select_only
from ..scene.properties.generate import property_of
from ..scene.runtime import timer
from .base import Operator, TerrainOperator, active_stream, invoked_property

PRESET_FOLDER = "karst/landscape"


def _preset_property() -> Any:
    items = [(name, name.title(), f"The {name} landscape") for name in PRESETS]
    return EnumProperty(name="Preset", description="The kind of landscape", items=items, default="alpine")


def _size_property() -> Any:
    return property_of(USUAL_SIZE, LEVEL_SIZE, step=10_000)


def _asked_size(operator: Any) -> float | None:
    return None if operator.size == USUAL_SIZE else operator.size


def add_and_frame(context: Any, preset: str = "alpine", seed: int = 0, size: float | None = None) -> Any:
    obj = new_terrain(preset, seed, size)
    obj.karst.sharp_crests = "always"
    select_only(context, obj)
    timer.to_frame.add(obj.session_uid)
    return obj


class KARST_OT_add_terrain(Operator):
    """Add a voxel terrain that streams in around the view and can be sculpted"""

    bl_idname = "karst.add_terrain"
    bl_label = "Karst Terrain"
    preset: _preset_property()
    seed: IntProperty(name="Seed", description="Another number gives another place of the same kind")
    size: _size_property()
    is_invoked: invoked_property()

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self.is_invoked = True
        return self.execute(context)

    def run(self, context: Any) -> None:
        obj = add_and_frame(context, self.preset, self.seed, _asked_size(self))
        if self.is_invoked:
            start_region(obj, self.size, self.size)
            obj.karst_export.engine = "generic"


class KARST_OT_apply_preset(TerrainOperator):
    """Change to a built-in landscape. The seed, all edits, and your own landforms, places and rules are kept"""

    bl_idname = "karst.apply_preset"
    bl_label = "Landscape Preset"
    preset: _preset_property()
    size: _size_property()

    def run(self, context: Any) -> None:
        from ..scene.api.scatter import replace_preset_rules

        obj = required_object(context)
        replace_preset_rules(active_stream(context), preset_scatter_rules(obj, self.preset, _asked_size(self)))
        apply_preset(obj, self.preset, _asked_size(self))


class KARST_OT_save_preset(AddPresetBase, bpy.types.Operator):
    """Save these landscape settings as a preset, or remove one of your own"""

    bl_idname = "karst.save_preset"
    bl_label = "Save Landscape Preset"
    preset_menu = "KARST_MT_presets"
    preset_subdir = PRESET_FOLDER
    preset_defines = ["land = bpy.context.scene.karst_terrain.karst.landscape"]
    preset_values = [
        *(f"land.{name}" for name, _, _ in Landscape.declared() if name not in ("placement", "caves")),
        *(f"land.caves.{name}" for name, _, _ in CaveSettings.declared()),  # not its places, which are the user's own
        "bpy.context.scene.karst_preset_landforms",
    ]


class KARST_OT_frame(TerrainOperator):
    """Point the view at the ground by the terrain's origin"""

    bl_idname = "karst.frame"
    bl_label = "Frame Terrain"
    bl_options: set[str] = set()

    def run(self, context: Any) -> None:
        timer.to_frame.add(required_object(context).session_uid)


class KARST_OT_dismiss_message(TerrainOperator):
    """Hide this message"""

    bl_idname = "karst.dismiss_message"
    bl_label = "Dismiss"
    bl_options = {"INTERNAL"}

    def run(self, context: Any) -> None:
        live = active_stream(context)
        live.warning = live.render_error = ""


CLASSES = (
    KARST_OT_add_terrain,
    KARST_OT_apply_preset,
    KARST_OT_save_preset,
    KARST_OT_frame,
    KARST_OT_dismiss_message,
)
