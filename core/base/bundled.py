"""Modules that come with Blender."""

import importlib
import importlib.util
from typing import Any


def bundled_module(name: str) -> Any:
    """Import a module that Blender bundles, or raise ImportError. The bpy wheel keeps these off the path at first."""
    if importlib.util.find_spec(name) is None and importlib.util.find_spec("bpy"):
        importlib.import_module("bpy").utils.expose_bundled_modules()
    return importlib.import_module(name)
