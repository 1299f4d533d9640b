"""The dialogs that start a level and change its preset, and the row of seeds."""

import functools
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty

from ..core.settings.declaration import SEEDS
from ..core.settings.presets.catalogue import NOISE_PRESETS, PRESETS, SUMMARIES
from ..core.settings.presets.shaped import SHAPED_PRESETS
from ..core.settings.sizing import LEVEL_SIZE
from ..scene.api.creation import drop_preset_landforms
from ..scene.api.new_level import new_level, reach_the_level
from ..scene.common.shading import show_sky
from ..scene.common.viewports import open_sidebar
from ..scene.properties.active import required_object, select_only
from ..scene.properties.generate import property_of
from ..scene.properties.level import level_bounds
from ..scene.properties.sky import sky_of
from .common.base import Operator, TerrainOperator, is_in_object_mode
from .terrain import change_preset, preset_property
from .widgets.pictures import draw_picture_button, pictures

SEEDS_SHOWN = 3
_DIALOG_WIDTH = 880
_FIRST_PRESET, _FIRST_SIZE = "valley", 2000.0
_first_seeds: dict[int, tuple[int, int]] = {}  # by session_uid: the first seed shown, and the seed at the time


def preset_picture(preset: str) -> int:
    return pictures.of_file(f"presets/{preset}.jpg")


def _size_property() -> Any:
    return property_of(_FIRST_SIZE, LEVEL_SIZE, step=50_000, precision=0)


def _draw_choices(operator: Any, context: Any, *fields: str) -> None:
    layout = operator.layout
    if context.region and context.region.type == "HUD":  # Adjust Last Operation is too small for pictures
        layout.prop(operator, "preset")
    else:
        _draw_gallery(layout, operator, "Finished places, with plants", SHAPED_PRESETS)
        _draw_gallery(layout, operator, "Bare ground without end", NOISE_PRESETS)
        layout.separator(type="LINE")
        layout = layout.split(factor=0.6)
        layout.label(text=f"{operator.preset.title()}: {SUMMARIES[operator.preset]}.", icon="INFO")
    column = layout.column()
    column.use_property_split = True
    for name in fields:
        column.prop(operator, name)


def _draw_gallery(layout: Any, operator: Any, title: str, presets: Any) -> None:
    layout.label(text=title)
    grid = layout.grid_flow(row_major=True, columns=len(presets), even_columns=True)
    for name in presets:
        draw_picture_button(grid, preset_picture(name), 7, name.title(), functools.partial(_choice, operator, name))


def _choice(operator: Any, preset: str, layout: Any, **look: Any) -> None:
    layout.prop_enum(operator, "preset", preset, **look)


class KARST_OT_new_level(Operator):
    """Start a level from a picture: ground to sculpt, with its water, plants and sky"""

    bl_idname = "karst.new_level"
    bl_label = "Karst Terrain"
    preset: preset_property(_FIRST_PRESET)
    size: _size_property()
    sky: BoolProperty(name="Add Sun and Sky", description="Light the scene, so that it can be rendered", default=True)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_in_object_mode(cls, context)

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=_DIALOG_WIDTH, confirm_text="Add")

    def draw(self, context: Any) -> None:
        _draw_choices(self, context, "size", "sky")

    def run(self, context: Any) -> None:
        select_only(context, new_level(context.scene, self.preset, self.size, self.sky))
        if self.options.is_repeat and sky_of(context.scene) is None:
            show_sky(False)  # undo leaves the views as the last try set them
        if context.area and context.area.type == "VIEW_3D" and not bpy.app.background:
            open_sidebar(context.area, "Karst")


class KARST_OT_choose_preset(TerrainOperator):
    """Choose another landscape, or another size. The seed, all edits, and your own landforms and rules are kept"""

    bl_idname = "karst.choose_preset"
    bl_label = "Change Landscape"
    bl_options = {"UNDO"}
    preset: preset_property(_FIRST_PRESET)
    size: _size_property()

    def invoke(self, context: Any, _event: Any) -> set[str]:
        obj = required_object(context)
        self.size = 2 * level_bounds(obj)[2]
        if obj.karst.preset in PRESETS:
            self.preset = obj.karst.preset
        return context.window_manager.invoke_props_dialog(self, width=_DIALOG_WIDTH, confirm_text="Change")

    def draw(self, context: Any) -> None:
        _draw_choices(self, context, *["size"] * (not required_object(context).karst.elevation))

    def run(self, context: Any) -> None:
        obj = required_object(context)
        if obj.karst.elevation:  # the data keeps its size and its form, and takes the preset's look
            change_preset(context, self.preset, None)
            drop_preset_landforms(obj)
        else:
            change_preset(context, self.preset, self.size)
            reach_the_level(obj, context.scene)


def _within_seeds(first: int) -> int:
    return min(max(first, SEEDS[0]), SEEDS[1] + 1 - SEEDS_SHOWN)


def shown_seeds(obj: Any) -> range:
    """They stay put while one of them is chosen, and follow a seed that is typed in."""
    seed = obj.karst.landscape.seed
    first, seed_then = _first_seeds.get(obj.session_uid, (0, 0))
    if seed != seed_then and not first <= seed < first + SEEDS_SHOWN:
        first = _within_seeds(seed - seed % SEEDS_SHOWN)
    _first_seeds[obj.session_uid] = first, seed
    return range(first, first + SEEDS_SHOWN)


class KARST_OT_browse_seeds(TerrainOperator):
    """Show other seeds. The terrain changes only when you click one"""

    bl_idname = "karst.browse_seeds"
    bl_label = "Other Seeds"
    bl_options = {"INTERNAL"}
    pages: IntProperty(name="Pages", description="How many rows of seeds to go on by", default=1)

    def run(self, context: Any) -> None:
        obj = required_object(context)
        first = _within_seeds(shown_seeds(obj).start + self.pages * SEEDS_SHOWN)
        _first_seeds[obj.session_uid] = first, obj.karst.landscape.seed


CLASSES = KARST_OT_new_level, KARST_OT_choose_preset, KARST_OT_browse_seeds
