"""Finding the terrain to bake, in the open file or in another."""

from pathlib import Path
from typing import Any

import bpy

from ..core.base.errors import KarstError, log, printable
from ..core.base.files import existing_file
from ..core.worldfile.world_file import load_field
from ..scene.api.creation import new_terrain
from ..scene.common import change_tracking
from ..scene.materials.owned_blocks import own_key
from ..scene.properties.terrain import all_terrains
from ..scene.runtime import registry
from .jobs import Source
from .output.claims import UNSAVED, Owner, relative_name
from .output.folder import safe_name


def source_of(obj: Any) -> Source:
    live = registry.live_terrain_of(obj)
    change_tracking.settings_changed(obj)  # some changes, such as a keyframe's, call no update
    field = live.current_field()
    file = Path(bpy.data.filepath) if bpy.data.filepath else None
    if live.shapes.problem:
        log.warning("Karst: a shape is baked as it last was. %s", live.shapes.problem)
    return Source(obj, field, live.state.style._replace(lod_tint=False), file)


def open_source(path: Path, name: str | None = None) -> Source:
    """Replaces the open file. No script or driver in a .blend is run."""
    file = existing_file(path)
    if file.suffix.lower() != ".blend":
        if name not in (None, file.stem):
            raise KarstError(f"{file.name} holds one terrain, {file.stem}, and none named {name}; leave out --terrain.")
        field = load_field(file)
        obj = new_terrain("flat", 0)
        obj.name = printable(file.stem)
        registry.live_terrain_of(obj).state.adopt(field)
        return source_of(obj)._replace(file=file)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(file.resolve()), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise KarstError(f"Cannot open {file.name}: {str(error).strip().removeprefix('Error: ')}") from None
    terrains = all_terrains()
    chosen = [obj for obj in terrains if name in (None, obj.name)]
    if len(chosen) != 1:
        names = ", ".join(obj.name for obj in terrains)
        raise KarstError(
            f"{file.name} holds {names}; choose one with --terrain."
            if terrains
            else f"{file.name} has no Karst terrain."
        )
    return source_of(chosen[0])


def owner_of(source: Source, folder: Path) -> Owner:
    terrain = source.terrain
    file = relative_name(source.file, folder) if source.file or bpy.app.background else UNSAVED
    return Owner(safe_name(terrain.name), terrain.name, own_key(terrain), file)
