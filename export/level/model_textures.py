"""The three images that the built-in plants and rocks share."""

import functools
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.colour import to_linear, to_srgb
from ...core.heightmaps.images import encoded
from ...core.models import library
from ...core.models.model import Surface
from ...shaders import plants
from ...shaders.pixels import pixels_of
from ...shaders.textures.leaf_textures import HEADROOM
from ..cache_keys import code_key, hash_parts, palette_key
from ..image_files import to_bytes
from ..jobs import Baked, Source
from ..options import MeshOptions
from ..output.assets import Asset
from ..scenes.godot_imports import with_import_settings

TEXTURES = {Surface.CARDS: "leaves", Surface.LEAVES: "leaves", Surface.BARK: "bark"}
# A texture's mean is 1 over this, and the vertices' colours are multiplied by it. Birch bark is too pale for more.
GAINS = {Surface.CARDS: HEADROOM, Surface.LEAVES: HEADROOM, Surface.BARK: 2.0}
KINDS = "leaves", "bark", "rock"


def texture_name(name: str, kind: str) -> str:
    return f"{name}_texture_{kind}.png"


@functools.cache
def texture_file(kind: str) -> bytes:
    """The PNG of the leaf atlas or the bark atlas."""
    known = set(bpy.data.images)
    image = plants.leaf_image() if kind == "leaves" else plants.bark_image()
    pixels = pixels_of(image)[::-1]
    if image not in known:
        bpy.data.images.remove(image)
    if kind == "bark":
        pixels = to_srgb(to_linear(pixels[..., :3]) * (HEADROOM / GAINS[Surface.BARK]))
    return encoded(to_bytes(pixels), ".png")


def _rock_grain(layer: Any) -> Array:
    """The rock layer's albedo over its mean, and halved."""
    albedo = (
        to_linear(pixels_of(layer.packed_colour)[::-1, :, :3]) if layer and layer.packed_colour else np.ones((4, 4, 3))
    )
    return to_srgb(albedo / (2 * albedo.mean(axis=(0, 1)).clip(1e-4)))


def textures_asset(source: Source, name: str, options: MeshOptions) -> Asset:
    number = source.field.landscape.biomes.rock.layer
    layer = next((each for each in source.terrain.karst.palette.layers if each.number == number), None)
    names = {kind: texture_name(name, kind) for kind in KINDS}

    def make() -> Baked:
        files = {names[kind]: texture_file(kind) for kind in ("leaves", "bark")}
        files[names["rock"]] = encoded(to_bytes(_rock_grain(layer)), ".png")
        return with_import_settings(Baked(files, names | {"rock_scale": layer.scale / 4 if layer else 1}), options)

    code = code_key(library), code_key(plants)
    recipe = hash_parts(code, palette_key(source.terrain), number, options.engine, options.file_format)
    return Asset("model textures", recipe, names.values(), make)
