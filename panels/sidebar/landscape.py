"""The landscape: its preset, its seed, and the noise that it is made of."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...core.settings.presets.catalogue import PRESETS
from ...operators.level import preset_picture, shown_seeds
from ...operators.terrain import PRESET_FOLDER
from ...operators.widgets.fields import draw_message, setter
from ...operators.widgets.pictures import draw_picture_button, pictures
from ...scene.api.saved_presets import prepare_for_saved_preset
from ...scene.common.latest import Latest
from ...scene.common.viewports import redraw_sidebars
from ...scene.properties.active import active_object
from ...scene.properties.level import has_level, length_text, level_bounds
from ...scene.runtime.idle import idle_terrain
from ..base import Panel, draw_properties, section

if TYPE_CHECKING:
    from ...core.base.arrays import Array

_SHAPING = (
    ("ridges", "damping", "valleys", "plateau"),
    ("warp", "warp_scale"),
    ("gullies", "gully_scale", "gully_octaves"),
    ("terraces", "terrace_height"),
    ("detail", "detail_scale"),
    "island_radius",
)
_HOLES = ("cave_radius", "cave_scale", "cave_depth"), ("overhang", "overhang_scale"), ("arches", "arch_size")
_SAVED = "Saved Presets"
_SEED_PIXELS = 96


def _seed_overviews(land: Any, rules: Any, seeds: range, bounds: Any, colours: Any) -> "dict[int, Array]":
    from ...core.overview import seed_overview

    return {seed: seed_overview(land.replace(seed=seed), rules, bounds, _SEED_PIXELS, colours) for seed in seeds}


seed_pictures = Latest(_seed_overviews, redraw_sidebars)


class KARST_MT_presets(bpy.types.Menu):
    """The landscapes that you have saved"""

    bl_label = _SAVED
    preset_subdir = PRESET_FOLDER
    preset_operator = "script.execute_preset"

    @staticmethod
    def reset_cb(context: Any, filepath: str) -> None:
        obj = active_object(context)
        prepare_for_saved_preset(obj)
        obj.karst.preset = bpy.path.display_name(Path(filepath).name)

    def draw(self, context: Any) -> None:
        if bpy.utils.preset_paths(PRESET_FOLDER):
            self.draw_preset(context)
            self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("karst.save_preset", text="Save This Landscape...", icon="ADD")
        # Blender keeps the name of the preset that was last chosen or saved as this menu's label.
        if (name := type(self).bl_label) != _SAVED:
            delete = self.layout.operator("karst.save_preset", text=f'Delete "{name}"', icon="REMOVE", translate=False)
            delete.remove_active = True


def _draw_preset(layout: Any, obj: Any) -> None:
    preset = "" if obj.karst.elevation else obj.karst.preset
    split = layout.split(factor=0.4)
    picture = preset_picture(preset) if preset in PRESETS else 0
    draw_picture_button(split, picture, 4, "", lambda place, text: place.operator("karst.choose_preset", text=text))
    column = split.column()
    name = "Heightmap" if obj.karst.elevation else preset.title() or "Landscape"
    size = f", {length_text(2 * level_bounds(obj)[2])}" if has_level(obj) else ""
    column.label(text=name + size, translate=False)
    column.operator("karst.choose_preset", text="Change...")
    column.menu("KARST_MT_presets", text=_SAVED)


def _draw_seeds(layout: Any, obj: Any) -> None:
    land, seeds = obj.karst.landscape, shown_seeds(obj)
    if live := idle_terrain(obj):
        field = live.state.stored
        unseeded = field.landscape.replace(seed=0)
        seed_pictures.ask(
            obj.session_uid, unseeded, field.scatter_rules, seeds, level_bounds(obj), live.state.style.colours
        )
    drawn = seed_pictures.result(obj.session_uid) or {}
    column = layout.column()
    grid = column.grid_flow(row_major=True, columns=len(seeds), even_columns=True, align=True)
    for place, seed in enumerate(seeds):
        button = setter(land, "seed", seed, f"Use seed {seed}")
        draw_picture_button(grid, pictures.of_array(f"seed {place}", drawn.get(seed)), 4, str(seed), button)
    row = column.row(align=True)
    row.use_property_split = False
    row.operator("karst.browse_seeds", text="", icon="REW").pages = -1
    row.prop(land, "seed")
    row.operator("karst.browse_seeds", text="", icon="FF").pages = 1


class KARST_PT_landscape(Panel):
    bl_label = "Landscape"
    bl_options: set[str] = set()

    def show(self, layout: Any, obj: Any) -> None:
        land = obj.karst.landscape
        _draw_preset(layout, obj)
        _draw_seeds(layout, obj)
        column = layout.column(align=True)
        column.prop(land, "relief")
        column.prop(land.height, "scale")


class KARST_PT_noise(Panel):
    bl_label = "Noise"
    bl_parent_id = "KARST_PT_landscape"

    def show(self, layout: Any, obj: Any) -> None:
        land = obj.karst.landscape
        draw_properties(layout, land, "base_height")
        draw_properties(layout, land.height, "seed", ("octaves", "persistence", "lacunarity"), ("offset_x", "offset_y"))
        if body := section(layout, "Shaping"):
            draw_properties(body, land.shaping, *_SHAPING)
        if body := section(layout, "Holes and Arches"):
            draw_properties(body, land.volume, *_HOLES)
            draw_message(body, "These holes wander at random. For passages with floors and mouths, use Caves.")
