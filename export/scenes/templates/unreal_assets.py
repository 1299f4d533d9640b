"""A level's folder in Unreal's Content Browser, and the import of files into it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import unreal

from .unreal_bake import Bake, BuildError, content_folder, short_name

# Unreal's reimport keeps a mesh's old LODs and materials, so what is in this folder is deleted before each run.
TILES_FOLDER = "Tiles"
_KEPT_FOLDERS = "Models", "Materials", "Textures"
# A key of an asset's metadata. It holds the asset's path, so one that the artist copies or renames is never deleted.
_MARK = "MadeByKarst"
_INTERCHANGE_FBX = "Interchange.FeatureFlags.Import.FBX"
# For each kind of texture: its compression, and how a material must sample that.
TEXTURE_KINDS = {
    "albedo": (unreal.TextureCompressionSettings.TC_DEFAULT, unreal.MaterialSamplerType.SAMPLERTYPE_COLOR),
    "cutout": (unreal.TextureCompressionSettings.TC_DEFAULT, unreal.MaterialSamplerType.SAMPLERTYPE_COLOR),
    "normal": (unreal.TextureCompressionSettings.TC_NORMALMAP, unreal.MaterialSamplerType.SAMPLERTYPE_NORMAL),
    "orm": (unreal.TextureCompressionSettings.TC_MASKS, unreal.MaterialSamplerType.SAMPLERTYPE_MASKS),
    "height": (unreal.TextureCompressionSettings.TC_GRAYSCALE, unreal.MaterialSamplerType.SAMPLERTYPE_LINEAR_GRAYSCALE),
}


@contextlib.contextmanager
def classic_fbx_importer() -> Iterator[None]:
    """From 5.5, Interchange takes FBX files, and it has other options and gives other names."""
    was_on = unreal.SystemLibrary.get_console_variable_bool_value(_INTERCHANGE_FBX)
    if was_on:
        unreal.SystemLibrary.execute_console_command(None, f"{_INTERCHANGE_FBX} 0")
    try:
        yield
    finally:
        if was_on:
            unreal.SystemLibrary.execute_console_command(None, f"{_INTERCHANGE_FBX} 1")


def _package_of(path: str) -> str:
    return path.partition(".")[0]


def _is_claimed(asset: Any) -> bool:
    return unreal.EditorAssetLibrary.get_metadata_tag(asset, _MARK) == asset.get_path_name()


class Library:
    """Assets keep their paths from one run to the next, so what the artist has made with them keeps working."""

    def __init__(self, bake: Bake) -> None:
        self.bake = bake
        self.root = content_folder(bake, Path(unreal.SystemLibrary.get_project_directory()))
        self._current: set[str] = set()
        self._textures: dict[str, Any] = {}

    def claim(self, asset: Any) -> Any:
        unreal.EditorAssetLibrary.set_metadata_tag(asset, _MARK, asset.get_path_name())
        self._current.add(_package_of(asset.get_path_name()))
        return asset

    def paths_in(self, folder: str) -> list[str]:
        path = f"{self.root}/{folder}"
        if not unreal.EditorAssetLibrary.does_directory_exist(path):
            return []
        return [_package_of(each) for each in unreal.EditorAssetLibrary.list_assets(path)]

    def found_or_made(self, folder: str, name: str, kind: Any, factory: Any) -> Any:
        path = f"{self.root}/{folder}/{name}"
        if unreal.EditorAssetLibrary.does_asset_exist(path):
            asset = unreal.EditorAssetLibrary.load_asset(path)
        else:
            asset = unreal.AssetToolsHelpers.get_asset_tools().create_asset(
                name, f"{self.root}/{folder}", kind, factory
            )
        if not isinstance(asset, kind):
            raise BuildError(f"Unreal could not make {path}. The Output Log says why.")
        return self.claim(asset)

    def run_import(self, file: str, folder: str, name: str, factory: Any, options: Any = None) -> None:
        task = unreal.AssetImportTask()
        task.filename = (self.bake.folder / file).as_posix()
        task.destination_path = f"{self.root}/{folder}"
        task.destination_name = name
        task.factory = factory
        task.options = options
        task.automated = True
        task.replace_existing = True
        task.replace_existing_settings = True
        unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
        if not task.imported_object_paths:
            raise BuildError(f"Unreal could not import {file}. The Output Log says why.")

    def imported(self, file: str, folder: str, prefix: str, factory: Any, options: Any = None) -> Any:
        """For a file that gives one asset."""
        name = f"{prefix}_{short_name(self.bake, file)}"
        self.run_import(file, folder, name, factory, options)
        if (asset := unreal.EditorAssetLibrary.load_asset(f"{self.root}/{folder}/{name}")) is None:
            raise BuildError(f"Unreal did not import {file} as {name}. The Output Log may say why.")
        return self.claim(asset)

    def texture(self, file: str, kind: str, streams: bool) -> Any:
        if file not in self._textures:
            self._textures[file] = texture = self.imported(file, "Textures", "T", unreal.TextureFactory())
            settings = {
                "compression_settings": TEXTURE_KINDS[kind][0],
                "srgb": kind in ("albedo", "cutout"),
                "flip_green_channel": False,
                "virtual_texture_streaming": False,
                "never_stream": not streams,
                # Or small mipmaps would strip a far tree bare.
                "do_scale_mips_for_alpha_coverage": kind == "cutout",
                "alpha_coverage_thresholds": unreal.Vector4(0, 0, 0, 0.5 if kind == "cutout" else 0),
            }
            texture.set_editor_properties(settings)
        return self._textures[file]

    def delete(self, paths: list[str]) -> None:
        """Those of them that this script made."""
        assets = [unreal.EditorAssetLibrary.load_asset(path) for path in paths]
        own = [each for each in assets if each and _is_claimed(each)]
        if own and not unreal.EditorAssetLibrary.delete_loaded_assets(own):
            raise BuildError(f"Unreal could not delete old assets from {self.root}. Are their files read-only?")

    def delete_unused(self) -> None:
        """What an earlier bake had and this one has not, unless something still refers to it."""
        paths = (path for folder in _KEPT_FOLDERS for path in self.paths_in(folder))
        stale = (path for path in paths if path not in self._current)
        self.delete([path for path in stale if not unreal.EditorAssetLibrary.find_package_referencers_for_asset(path)])

    def save(self) -> None:
        for folder in filter(self.paths_in, (TILES_FOLDER, *_KEPT_FOLDERS)):
            if not unreal.EditorAssetLibrary.save_directory(f"{self.root}/{folder}"):
                raise BuildError(f"Unreal could not save everything in {self.root}/{folder}. The Output Log says why.")
