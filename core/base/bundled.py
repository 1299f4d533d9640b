"""Modules that come with Blender."""

import importlib
import importlib.util
import sys
from typing import Any


def bundled_module(name: str) -> Any:
    """The bpy wheel keeps these off the path until it is asked. Raises ImportError."""
    utilities = getattr(sys.modules.get("bpy"), "utils", None)
    if importlib.util.find_spec(name) is None and hasattr(utilities, "expose_bundled_modules"):
        utilities.expose_bundled_modules()  # type: ignore[union-attr]
    return importlib.import_module(name)
