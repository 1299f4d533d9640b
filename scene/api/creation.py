"""Making a terrain object. This needs no kernel, so it is quick even before the first compile."""

from typing import Any

import bpy

from ...core.base.units import PALETTE_SIZE
from ...core.settings.landscape import Landscape
from ...core.settings.resolution import Resolution
from ...core.settings.scatter import ScatterSettings
from ...core.settings.scatter_presets import preset_rules
from ...core.settings.streaming import GpuSettings, LodSettings, StreamingSettings
from ...core.worldfile.version import VERSION
from ..common import change_tracking
from ..common.viewports import CLIP_PER_VIEW_DISTANCE, fit_clipping, suit_shading
from ..materials.materials import Materials
from ..materials.palette import add_default_layers, built_in_number, match_preset, provide_gravel
from ..properties import generate
from ..properties.terrain import Presentation
from ..storage.landform_list import replace_preset_items
from ..storage.scatter_list import save_rules


def new_terrain(preset: str, seed: int, size: float | None = None) -> Any:
    landscape = Landscape.preset(preset, seed, size)
    scene = bpy.context.scene
    obj = bpy.data.objects.new("Terrain", None)
    obj.karst.version = VERSION
    for defaults in Resolution(), LodSettings(), StreamingSettings(), GpuSettings(), Presentation():
        generate.write_settings(obj.karst, defaults)
    generate.write_settings(obj.karst.landscape, landscape, leave={"landforms"})
    generate.write_settings(obj.karst.scatter, ScatterSettings())
    save_rules(obj.karst, preset_rules(preset, size))
    add_default_layers(obj)
    provide_gravel(obj, landscape.biomes)
    match_preset(obj, preset)
    # Building a material takes many ticks' worth of time, so the one that nearly all chunks use is made now.
    Materials(obj).ground(tuple(sorted({rule.layer for rule in landscape.biomes.all_rules})))
    collection = bpy.context.collection
    (collection if collection and not collection.library else scene.collection).objects.link(obj)
    replace_preset_items(obj, landscape.landforms)
    # A render has the chunks rebuilt for its camera, which is safe only with the interface locked.
    scene.render.use_lock_interface = True
    fit_clipping(scene, obj.karst.view_distance * CLIP_PER_VIEW_DISTANCE)
    suit_shading()
    change_tracking.settings_changed()
    return obj


def apply_preset(obj: Any, preset: str, size: float | None = None) -> None:
    """The seed, the heightmap's placement, the edits and the user's own landforms and cave places stay."""
    landscape = Landscape.preset(preset, obj.karst.landscape.seed, size)
    layers = {layer.number for layer in obj.karst.palette.layers}
    rules = [rule for rule in landscape.biomes.rules if rule.layer in layers and not rule.gravel_min]
    if len(layers) < PALETTE_SIZE:  # the user's palette may have another layer at the preset's number
        rules += [
            rule.replace(layer=built_in_number(obj, "gravel")) for rule in landscape.biomes.rules if rule.gravel_min
        ]
    landscape = landscape.replace(biomes={"rules": rules})
    generate.write_settings(obj.karst.landscape, landscape, leave={"placement", "landforms", "places"})
    replace_preset_items(obj, landscape.landforms)
    match_preset(obj, preset)


def drop_preset_landforms(obj: Any) -> bool:
    """Take away the landforms of a preset and their drainage, which would reshape a heightmap. True if it had any."""
    if not any(item.from_preset for item in obj.karst.landscape.landforms):
        return False
    replace_preset_items(obj, ())
    obj.karst.landscape.drainage.enabled = False
    return True
