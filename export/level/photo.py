"""The aerial photo as a file, and what a shader needs to tint the ground with it."""

from typing import Any

from ...scene.materials.albedos import mean_albedo
from ...scene.materials.photo_blocks import has_photo
from ...scene.materials.photo_pixels import photo_file
from ...shaders.photo import draping_of
from ..cache_keys import hash_parts, image_key
from ..jobs import Baked
from ..options import MeshOptions
from ..output.assets import Asset
from ..scenes.godot_imports import with_import_settings


def photo_name(name: str) -> str:
    return f"{name}_photo.png"


def photo_files(terrain: Any, name: str) -> dict[str, bytes]:
    return {photo_name(name): photo_file(terrain.karst.photo.image)}


def described_photo(terrain: Any, name: str) -> dict[str, Any]:
    return {"file": photo_name(name)} | draping_of(terrain.karst.photo)._asdict()


def photo_traits(terrain: Any, layer: Any) -> dict[str, Any]:
    """What the manifest adds to a layer. Nothing without a photo."""
    if not has_photo(terrain):
        return {}
    return {"mean_albedo": list(mean_albedo(layer)), "takes_photo": terrain.karst.photo.layers[layer.number]}


def photo_asset(terrain: Any, name: str, options: MeshOptions) -> Asset:
    """Its settings are only in the manifest, so changing them does not write it again."""

    def make() -> Baked:
        return with_import_settings(Baked(photo_files(terrain, name), {"file": photo_name(name)}), options)

    recipe = hash_parts(image_key(terrain.karst.photo.image), options.engine, options.has_godot_scene)
    return Asset("photo", recipe, [photo_name(name)], make)
