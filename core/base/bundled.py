"""Modules that come with Blender."""

import importlib
import importlib.util
from typing import Any


def bundled_module(name: str) -> Any:
    """The bpy wheel keeps these off the path until it is asked. Raises ImportError."""
    if importlib.util.find_spec(name) is None and importlib.util.find_spec("bpy"):
        importlib.import_module("bpy").utils.expose_bundled_modules()
    return importlib.import_module(name)
