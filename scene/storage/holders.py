"""Where a world's records are kept: on hidden, empty meshes, or on the terrain."""

from collections.abc import Iterable
from typing import Any

import bpy

from ...core.worldfile.version import VERSION

_PREFIX = ".Karst "
_LOOSE_DATA = "Appended Data", "Linked Data"  # the collections that Blender makes for such objects


def new_holder(name: str) -> Any:
    return bpy.data.meshes.new(f"{_PREFIX}{name}")


def remove_holder_objects() -> None:
    """Append and Link give an object to every mesh that has none, and so to each holder."""
    strays = [
        obj
        for obj in bpy.data.objects
        if obj.type == "MESH" and obj.data.name.startswith(_PREFIX) and not obj.data.vertices and not obj.library
    ]
    if not strays:
        return
    made_for_them = {each for obj in strays for each in obj.users_collection if each.name.startswith(_LOOSE_DATA)}
    bpy.data.batch_remove(strays)
    bpy.data.batch_remove([each for each in made_for_them if not (each.objects or each.children)])


def put_records(settings: Any, name: str, key: str | None, records: Iterable[tuple[str, bytes]]) -> None:
    """Store records, and their key, as properties of a terrain. No key removes them."""
    settings.pop(name, None)  # Blender cuts bytes short when they are assigned over older ones
    settings.pop(f"{name}_key", None)
    if key:
        settings[name], settings[f"{name}_key"] = dict(records), key
        settings.version = VERSION
