"""Making a terrain object. This needs no kernel, so it is quick even before the first compile."""

from typing import Any

import bpy

from ..core.field.landscape import Landscape
from ..core.field.resolution import Resolution
from ..core.formats.version import VERSION
from ..core.streaming.view import GpuUse, Pace, View
from . import properties, signals
from .materials import Materials
from .palette import add_default_layers, dress_for_preset
from .settings import Presentation
from .viewports import fit_clipping, suit_shading

CLIP_PER_VIEW_DISTANCE = 2.5


def new_terrain(preset: str, seed: int) -> Any:
    landscape, scene = Landscape.preset(preset, seed), bpy.context.scene
    obj = bpy.data.objects.new("Terrain", None)
    obj.karst.version = VERSION
    for defaults in Resolution(), View(), Pace(), GpuUse(), Presentation():
        properties.write(obj.karst, defaults)
    properties.write(obj.karst.landscape, landscape)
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
    signals.touch()
    return obj


def apply_preset(obj: Any, preset: str) -> None:
    """The seed, the heightmap's placement and the edits stay."""
    landscape = Landscape.preset(preset)
    names = {name for name, _, _ in landscape.declared()} - {"seed", "placement"}
    properties.write(obj.karst.landscape, landscape, names)
    dress_for_preset(obj, preset)
