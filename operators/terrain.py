"""Adding a terrain, choosing its preset, and framing it."""

from typing import Any

import bpy
from bl_operators.presets import AddPresetBase
from bpy.props import EnumProperty, IntProperty

from ..core.settings.caves import CaveSettings
from ..core.settings.landscape import Landscape
from ..core.settings.presets.catalogue import PRESETS, SUMMARIES
from ..core.settings.sizing import LEVEL_SIZE, USUAL_SIZE
from ..scene.api.creation import apply_preset, new_terrain, preset_scatter_rules
from ..scene.api.new_level import frame_level, sees_the_level
from ..scene.properties.active import required_object, select_only
from ..scene.properties.generate import property_of
from ..scene.properties.level import has_level
from ..scene.runtime import timer
from ..scene.runtime.warm_up import warm_up
from .common.base import Operator, TerrainOperator, active_live_terrain

PRESET_FOLDER = "karst/landscape"


def preset_property(default: str = "alpine") -> Any:
    items = [(name, name.title(), SUMMARIES[name]) for name in PRESETS]
    return EnumProperty(name="Preset", description="The kind of landscape", items=items, default=default)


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
    preset: preset_property()
    seed: IntProperty(name="Seed", description="Another number gives another place of the same kind")
    size: _size_property()

    def run(self, context: Any) -> None:
        add_and_frame(context, self.preset, self.seed, _asked_size(self))


def change_preset(context: Any, preset: str, size: float | None) -> None:
    from ..scene.api.scatter import replace_preset_rules

    obj = required_object(context)
    replace_preset_rules(active_live_terrain(context), preset_scatter_rules(obj, preset, size))
    apply_preset(obj, preset, size)


class KARST_OT_apply_preset(TerrainOperator):
    """Change to a built-in landscape. The seed, all edits, and your own landforms, places and rules are kept"""

    bl_idname = "karst.apply_preset"
    bl_label = "Landscape Preset"
    preset: preset_property()
    size: _size_property()

    def run(self, context: Any) -> None:
        change_preset(context, self.preset, _asked_size(self))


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
    """Point the view at the whole level, or if it has no size or is too large to see, at the ground by its origin"""

    bl_idname = "karst.frame"
    bl_label = "Frame Terrain"
    bl_options: set[str] = set()

    def run(self, context: Any) -> None:
        obj = required_object(context)
        if has_level(obj) and sees_the_level(obj) and warm_up.can_show(obj):
            frame_level(obj, active_live_terrain(context).state.field.height_at(0, 0))
        else:
            timer.to_frame.add(obj.session_uid)


class KARST_OT_dismiss_message(TerrainOperator):
    """Hide this message"""

    bl_idname = "karst.dismiss_message"
    bl_label = "Dismiss"
    bl_options = {"INTERNAL"}

    def run(self, context: Any) -> None:
        live = active_live_terrain(context)
        live.warning = live.render_error = ""


CLASSES = (
    KARST_OT_add_terrain,
    KARST_OT_apply_preset,
    KARST_OT_save_preset,
    KARST_OT_frame,
    KARST_OT_dismiss_message,
)
