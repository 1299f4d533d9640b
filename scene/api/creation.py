"""Making a terrain object. This needs no kernel, so it is quick even before the first compile."""

import contextlib
from typing import Any

import bpy

from ...core.base.errors import KarstError
from ...core.settings.biomes import NAMED_RULES
from ...core.settings.landscape import Landscape
from ...core.settings.layers import GRAVEL
from ...core.settings.presets.planting import preset_rules
from ...core.settings.presets.shaped import SHAPED_PRESETS
from ...core.settings.resolution import Resolution
from ...core.settings.scatter import ScatterRule, ScatterSettings
from ...core.settings.sky import HORIZON
from ...core.settings.streaming import GpuSettings, LodSettings, StreamingSettings
from ...core.worldfile.version import VERSION
from ..common import change_tracking
from ..common.shading import suit_shading
from ..common.viewports import fit_clipping
from ..materials.built_in_layers import SOURCES
from ..materials.materials import Materials
from ..materials.palette import add_default_layers
from ..materials.preset_layers import built_in_number, match_preset
from ..properties import generate
from ..properties.level import set_level
from ..properties.terrain import Presentation
from ..storage.landform_list import replace_preset_items
from ..storage.scatter_list import save_rules


def new_terrain(preset: str, seed: int, size: float | None = None) -> Any:
    landscape = Landscape.preset(preset, seed, size)
    scene = bpy.context.scene
    obj = bpy.data.objects.new("Terrain", None)
    obj.karst.version, obj.karst.preset = VERSION, preset
    # With the first presets, the viewport's meshes must equal those of `mesh_view`, which scripts rely on.
    shown = Presentation(sharp_crests="always" if preset in SHAPED_PRESETS else "renders")
    for defaults in Resolution(), LodSettings(), StreamingSettings(), GpuSettings(), shown:
        generate.write_settings(obj.karst, defaults)
    generate.write_settings(obj.karst.landscape, landscape, leave={"landforms"})
    generate.write_settings(obj.karst.scatter, ScatterSettings())
    save_rules(obj.karst, preset_rules(preset, size))
    add_default_layers(obj)
    preset_layer_numbers(obj, preset)
    match_preset(obj, preset)
    if preset in SHAPED_PRESETS:
        reach_the_horizon(obj)
    # Building a material takes many ticks' worth of time, so the one that nearly all chunks use is made now.
    Materials(obj).ground(tuple(sorted({rule.layer for rule in landscape.biomes.all_rules})))
    collection = bpy.context.collection
    (collection if collection and not collection.library else scene.collection).objects.link(obj)
    replace_preset_items(obj, landscape.landforms)
    # A render has the chunks rebuilt for its camera, which is safe only with the interface locked.
    scene.render.use_lock_interface = True
    fit_clipping(scene, obj)
    suit_shading()
    if size is not None:
        set_level(obj, size, size)
    change_tracking.settings_changed()
    return obj


def preset_layer_numbers(obj: Any, preset: str) -> dict[int, int]:
    """Add the layers that a preset's ground has beyond the first six. Returns their numbers by their usual ones.

    The user's palette may have other layers at those. One that there is no room for is left out.
    """
    palette = obj.karst.palette
    numbers = {layer.number: layer.number for layer in palette.layers if layer.number < GRAVEL}
    for usual in sorted({rule.layer for rule in Landscape.preset(preset).biomes.all_rules if rule.layer >= GRAVEL}):
        with contextlib.suppress(KarstError):  # the palette is full
            numbers[usual] = built_in_number(obj, SOURCES[usual])
    return numbers


def apply_preset(obj: Any, preset: str, size: float | None = None) -> None:
    """The seed, the heightmap's placement, the edits and the user's own landforms and cave places stay."""
    landscape = Landscape.preset(preset, obj.karst.landscape.seed, size)
    numbers = preset_layer_numbers(obj, preset)
    biomes = landscape.biomes
    rules = [rule.replace(layer=numbers[rule.layer]) for rule in biomes.rules if rule.layer in numbers]
    named = {
        name: {"layer": numbers.get(rule.layer, obj.karst.palette.layers[0].number)}
        for name, rule in zip(NAMED_RULES, biomes.named_rules, strict=True)
        if rule.layer >= GRAVEL
    }
    landscape = landscape.replace(biomes={"rules": rules, **named})
    generate.write_settings(obj.karst.landscape, landscape, leave={"placement", "landforms", "places"})
    replace_preset_items(obj, landscape.landforms)
    obj.karst.preset = preset
    match_preset(obj, preset)
    if size is not None:
        set_level(obj, size, size)
    if preset in SHAPED_PRESETS:
        reach_the_horizon(obj)


def preset_scatter_rules(obj: Any, preset: str, size: float | None = None) -> tuple[ScatterRule, ...]:
    """With the numbers that the layers have in this terrain's palette."""
    numbers = preset_layer_numbers(obj, preset)
    return tuple(
        rule.replace(layers=sorted({numbers.get(layer, layer) for layer in rule.layers}))
        for rule in preset_rules(preset, size)
    )


def reach_the_horizon(obj: Any) -> None:
    """Raise the view distance to where haze hides the end of the ground, unless the user has chosen one."""
    settings, usual = obj.karst, LodSettings()
    if (settings.view_distance, settings.lod_levels) == (usual.view_distance, usual.lod_levels):
        settings.view_distance = max(HORIZON * min(settings.voxel_size, 1), usual.view_distance)


def drop_preset_landforms(obj: Any) -> bool:
    """Take away the landforms of a preset and their drainage, which would reshape a heightmap. True if it had any."""
    if not any(item.from_preset for item in obj.karst.landscape.landforms):
        return False
    replace_preset_items(obj, ())
    obj.karst.landscape.drainage.enabled = False
    return True
