"""Making a terrain object. This needs no kernel, so it is quick even before the first compile."""

from typing import Any

import bpy

from ...core.settings.landscape import Landscape
from ...core.settings.resolution import Resolution
from ...core.settings.streaming import GpuUse, Pace, View
from ...core.worldfile.version import VERSION
from ..common import change_tracking
from ..common.viewports import CLIP_PER_VIEW_DISTANCE, fit_clipping, suit_shading
from ..materials.materials import Materials
from ..materials.palette import add_default_layers, dress_for_preset
from ..properties import generate
from ..properties.terrain import Presentation


def new_terrain(preset: str, seed: int) -> Any:
    landscape, scene = Landscape.preset(preset, seed), bpy.context.scene
    obj = bpy.data.objects.new("Terrain", None)
    obj.karst.version = VERSION
    for defaults in Resolution(), View(), Pace(), GpuUse(), Presentation():
        generate.write(obj.karst, defaults)
    generate.write(obj.karst.landscape, landscape)
    add_default_layers(obj)
    dress_for_preset(obj, preset)
    # Building a material takes many ticks' worth of time, so the one that nearly all chunks use is made now.
    Materials(obj).ground(tuple(range(4)))
    collection = bpy.context.collection
    (collection if collection and not collection.library else scene.collection).objects.link(obj)
    # A render has the chunks rebuilt for its camera, which is safe only with the interface locked.
    scene.render.use_lock_interface = True
    fit_clipping(scene, obj.karst.view_distance * CLIP_PER_VIEW_DISTANCE)
    suit_shading()
    change_tracking.touch()
    return obj


def apply_preset(obj: Any, preset: str) -> None:
    """The seed, the heightmap's placement and the edits stay."""
    landscape = Landscape.preset(preset)
    names = {name for name, _, _ in landscape.declared()} - {"seed", "placement"}
    generate.write(obj.karst.landscape, landscape, names)
    dress_for_preset(obj, preset)
