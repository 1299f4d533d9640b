"""Making a terrain object. This needs no kernel, so it is quick even before the first compile."""

from typing import Any

import bpy

from ...core.settings.landscape import Landscape
from ...core.settings.resolution import Resolution
from ...core.settings.streaming import GpuSettings, LodSettings, StreamingSettings
from ...core.worldfile.version import VERSION
from ..common import change_tracking
from ..common.viewports import CLIP_PER_VIEW_DISTANCE, fit_clipping, suit_shading
from ..materials.materials import Materials
from ..materials.palette import add_default_layers, match_preset
from ..properties import generate
from ..properties.terrain import Presentation


def new_terrain(preset: str, seed: int) -> Any:
    landscape = Landscape.preset(preset, seed)
    scene = bpy.context.scene
    obj = bpy.data.objects.new("Terrain", None)
    obj.karst.version = VERSION
    for defaults in Resolution(), LodSettings(), StreamingSettings(), GpuSettings(), Presentation():
        generate.write_settings(obj.karst, defaults)
    generate.write_settings(obj.karst.landscape, landscape)
    add_default_layers(obj)
    match_preset(obj, preset)
    # Building a material takes many ticks' worth of time, so the one that nearly all chunks use is made now.
    Materials(obj).ground(tuple(range(4)))
    collection = bpy.context.collection
    (collection if collection and not collection.library else scene.collection).objects.link(obj)
    # A render has the chunks rebuilt for its camera, which is safe only with the interface locked.
    scene.render.use_lock_interface = True
    fit_clipping(scene, obj.karst.view_distance * CLIP_PER_VIEW_DISTANCE)
    suit_shading()
    change_tracking.settings_changed()
    return obj


def apply_preset(obj: Any, preset: str) -> None:
    """The seed, the heightmap's placement and the edits stay."""
    landscape = Landscape.preset(preset)
    names = {name for name, _, _ in landscape.declared()} - {"seed", "placement"}
    generate.write_settings(obj.karst.landscape, landscape, names)
    match_preset(obj, preset)
