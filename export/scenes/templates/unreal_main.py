"""Builds a level from the Karst bake in this folder. In Unreal, pick this file in Tools > Execute Python Script.

Everything goes into a folder of its own under /Game/Karst. After another bake, run it again. That replaces the actors
and assets that it made, and keeps whatever you have added to the level. Each bake writes this file anew.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import unreal

from .unreal_actors import add_daylight, add_line, add_plants, add_tile, add_water, remove_earlier_actors
from .unreal_assets import TILES_FOLDER, Library, classic_fbx_importer
from .unreal_bake import BuildError, asset_name, batches_of, overlook, read_bake, waters_of
from .unreal_materials import Materials
from .unreal_meshes import model_meshes, tile_mesh, water_mesh


def _open_level(library: Library) -> None:
    """A level of its own has no other sun or ground, and no unloaded cells in which old actors could hide."""
    editor = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem)
    levels = unreal.get_editor_subsystem(unreal.LevelEditorSubsystem)
    if levels.is_in_play_in_editor():
        raise BuildError("Stop playing, and run the script again.")
    if not unreal.EditorLoadingAndSavingUtils.save_dirty_packages_with_dialog(True, True):
        raise BuildError("Nothing was built, since your changes were not saved.")
    name = f"L_{asset_name(library.bake.name)}"
    path = f"{library.root}/{name}"
    if not unreal.AssetRegistryHelpers.get_asset_registry().get_assets_by_package_name(path):
        if not levels.new_level(path):
            raise BuildError(f"Unreal could not make {path}. The Output Log says why.")
        place, direction = overlook(library.bake.manifest)
        turn = unreal.MathLibrary.make_rot_from_x(unreal.Vector(*direction))
        editor.set_level_viewport_camera_info(unreal.Vector(*place), turn)
    elif editor.get_editor_world().get_path_name() != f"{path}.{name}" and not levels.load_level(path):
        raise BuildError(f"Unreal could not open {path}. The Output Log says why.")
    levels.set_current_level_by_name(name)  # and not a sublevel that the artist has added


def _step_count(manifest: dict[str, Any]) -> int:
    instances = manifest["instances"]
    return sum(map(len, (manifest["tiles"], waters_of(manifest), instances["models"], instances["tiles"]))) + 3


def _steps(library: Library) -> Iterator[str]:
    """Yields what it is about to do."""
    bake, manifest = library.bake, library.bake.manifest
    materials = Materials(library)
    yield "Clearing the last build"
    remove_earlier_actors()
    library.delete(library.paths_in(TILES_FOLDER))
    for tile in manifest["tiles"]:
        yield f"Importing {tile['name']}"
        add_tile(tile, tile_mesh(library, materials, tile))
    for surface in waters_of(manifest):
        yield f"Importing {surface['node']}"
        add_water(surface, water_mesh(library, materials.water(surface is manifest["water"]["sea"]), surface))
    meshes = {}
    for model in manifest["instances"]["models"]:
        yield f"Importing {model['name']}"
        meshes[model["name"]] = model_meshes(library, materials, model)
    for tile in manifest["instances"]["tiles"]:
        yield f"Planting {tile['name']}"
        add_plants(tile, batches_of(bake, tile), meshes)
    yield "Adding lines and daylight"
    for kind in "roads", "rivers", "caves":
        for line in manifest[kind]:
            add_line(kind.title(), line)
    add_daylight(manifest["sun"])
    yield "Saving"
    library.save()
    if not unreal.get_editor_subsystem(unreal.LevelEditorSubsystem).save_current_level():
        raise BuildError("Unreal could not save the level. The Output Log says why.")
    library.delete_unused()


def build_level(script: Path) -> None:
    library = Library(read_bake(script))
    _open_level(library)
    with classic_fbx_importer(), unreal.ScopedSlowTask(_step_count(library.bake.manifest), "Karst") as progress:
        progress.make_dialog(True)
        for step in _steps(library):
            if progress.should_cancel():
                raise BuildError("The level is unfinished. Run the script again to build it.")
            progress.enter_progress_frame(1, step)
    unreal.log(f"Karst: the level is in {library.root}.")


if __name__ == "__main__":
    try:
        build_level(Path(__file__).absolute())
    except BuildError as problem:
        unreal.log_error(f"Karst: {problem}")
        unreal.EditorDialog.show_message("Karst", str(problem), unreal.AppMsgType.OK)
