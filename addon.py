"""Registering Karst with Blender."""

import atexit
import sys
import typing
from pathlib import Path

import bpy

from .core.jit import kernel_cache
from .export import settings as export_settings
from .operators import (
    bake,
    bake_region,
    convert,
    drawing,
    erosion,
    erosion_setup,
    files,
    level,
    sections,
    shape_placing,
    stages,
)
from .operators import biomes as biome_operators
from .operators import caves as cave_operators
from .operators import landforms as landform_operators
from .operators import palette as palette_operators
from .operators import scatter as scatter_operators
from .operators import shapes as shape_operators
from .operators import sky as sky_operators
from .operators import terrain as terrain_operators
from .operators import water as water_operators
from .operators.imports import ground_images, heightmaps
from .operators.sculpt import brush_keys, brush_storage, brushes, stroke
from .operators.widgets import values
from .operators.widgets.pictures import pictures
from .panels import keymap, menus
from .panels.overlays import handlers as overlays
from .panels.overlays import level_map
from .panels.sidebar import order as sidebar
from .panels.toolbar import tools
from .scene.api.saved_presets import load_preset_landforms, preset_landforms
from .scene.common import latest, studio_light
from .scene.properties import overlays as overlay_properties
from .scene.properties import sky as sky_properties
from .scene.properties import terrain as terrain_properties
from .scene.properties.active import active_object
from .scene.runtime import handlers, registry, timer
from .scene.runtime.warm_up import warm_up

_CLASSES = (
    *terrain_properties.CLASSES,
    *overlay_properties.CLASSES,
    *sky_properties.CLASSES,
    *brushes.CLASSES,
    *brush_keys.CLASSES,
    *stroke.CLASSES,
    *terrain_operators.CLASSES,
    *convert.CLASSES,
    *values.CLASSES,
    *level.CLASSES,
    *erosion_setup.CLASSES,
    *shape_placing.CLASSES,
    *landform_operators.CLASSES,
    *stages.CLASSES,
    *cave_operators.CLASSES,
    *sections.CLASSES,
    *biome_operators.CLASSES,
    *palette_operators.CLASSES,
    *shape_operators.CLASSES,
    *drawing.CLASSES,
    *water_operators.CLASSES,
    *scatter_operators.CLASSES,
    *sky_operators.CLASSES,
    *erosion.CLASSES,
    *files.CLASSES,
    *heightmaps.CLASSES,
    *ground_images.CLASSES,
    *export_settings.CLASSES,
    *bake.CLASSES,
    *bake_region.CLASSES,
    *tools.CLASSES,
    *level_map.CLASSES,
    *sidebar.CLASSES,
)
_registered = False


def register() -> None:
    global _registered
    if _registered:
        return
    if __package__.startswith("bl_ext."):
        kernel_cache.use_root(Path(bpy.utils.extension_path_user(__package__, path="cache")))
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.karst = bpy.props.PointerProperty(type=terrain_properties.KarstSettings)
    bpy.types.Object.karst_export = bpy.props.PointerProperty(type=export_settings.KarstExport)
    bpy.types.Object.karst_overlays = bpy.props.PointerProperty(type=overlay_properties.KarstOverlays)
    bpy.types.World.karst_sky = bpy.props.PointerProperty(type=sky_properties.KarstSky)
    bpy.types.WindowManager.karst = bpy.props.PointerProperty(type=brushes.KarstBrushes)
    # Saved presets reach the terrain through this.
    bpy.types.Scene.karst_terrain = property(lambda _scene: active_object(bpy.context))
    bpy.types.Scene.karst_preset_landforms = property(
        lambda scene: preset_landforms(scene.karst_terrain),
        lambda scene, saved: load_preset_landforms(scene.karst_terrain, saved),
    )
    for menu, entry in menus.ENTRIES.items():
        getattr(bpy.types, menu).append(entry)
    tools.register_tools()
    sidebar.register()
    overlays.register()
    keymap.register()
    studio_light.load()
    handlers.register()
    brush_storage.register()
    timer.start()
    _registered = True
    if not bpy.app.binary_path:
        atexit.unregister(_before_exit)
        atexit.register(_before_exit)


def unregister() -> None:
    global _registered
    if not _registered:
        return
    _registered = False
    timer.stop()
    handlers.unregister()
    brush_storage.unregister()
    warm_up.stop()
    latest.close_all()
    registry.stop_all()
    if gpu_device := sys.modules.get(f"{__package__}.core.gpu.device"):  # importing it would load Numba
        gpu_device.close_devices()
    studio_light.unload()
    keymap.unregister()
    overlays.unregister()
    sidebar.unregister()
    pictures.close()
    bake.last_bakes.clear()
    tools.unregister_tools()
    for menu, entry in menus.ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    del (
        bpy.types.Object.karst,
        bpy.types.Object.karst_export,
        bpy.types.Object.karst_overlays,
        bpy.types.World.karst_sky,
        bpy.types.WindowManager.karst,
        bpy.types.Scene.karst_terrain,
        bpy.types.Scene.karst_preset_landforms,
    )
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)


def _before_exit() -> None:
    """The 4.5 wheel hangs at exit while anything is registered, or while typing's caches hold its classes."""
    unregister()
    for clear_cache in getattr(typing, "_cleanups", ()):
        clear_cache()
