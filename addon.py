"""Registering Karst with Blender."""

import atexit
from pathlib import Path

import bpy

from . import operators, panels
from .core import kernel_cache
from .scene import handlers, registry, settings, timer
from .scene.compiling import compiling

_registered = False


def register() -> None:
    global _registered
    if _registered:
        return
    if __package__.startswith("bl_ext."):
        kernel_cache.use_root(Path(bpy.utils.extension_path_user(__package__, path="cache")))
    for cls in settings.CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.karst = bpy.props.PointerProperty(type=settings.KarstSettings)
    operators.register()
    panels.register()
    handlers.register()
    timer.start()
    _registered = True
    if not bpy.app.binary_path:
        atexit.register(unregister)  # the 4.5 wheel hangs at exit while anything is registered


def unregister() -> None:
    global _registered
    if not _registered:
        return
    _registered = False
    atexit.unregister(unregister)
    timer.stop()
    handlers.unregister()
    compiling.stop()
    registry.stop_all()
    panels.unregister()
    operators.unregister()
    del bpy.types.Object.karst
    for cls in reversed(settings.CLASSES):
        bpy.utils.unregister_class(cls)
