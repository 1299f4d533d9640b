"""What a shader needs to draw the ground from its weights: the layers' maps and settings."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.heightmaps.images import encoded
from ...shaders.bedding import bedding_knobs
from ...shaders.pixels import pixels_of, resized
from ..cache_keys import hash_parts, palette_key
from ..engines import has_directx_normals
from ..image_files import to_bytes
from ..jobs import Baked, Source
from ..layers import channels_of, layers_in
from ..options import MeshOptions
from ..output.assets import Asset
from ..output.folder import safe_name
from ..scenes.godot_imports import with_import_settings
from .photo import photo_traits

_LAYER_SETTINGS = (
    *("roughness", "normal_strength", "occlusion_strength", "height_strength"),
    *("variation", "mottle", "two_scales"),
)
_PALETTE_SETTINGS = "blend_sharpness", "height_blend", "triplanar_sharpness", "variation_scale", "wet_band", "surf"
_NEUTRAL = {"colour": (1, 1, 1, 0.5), "surface": (128 / 255, 128 / 255, 1, 1)}
_LARGEST_SLICE = 2048


def layers_of(source: Source) -> list[Any]:
    used = layers_in(source.field)
    return [layer for layer in source.terrain.karst.palette.layers if layer.number in used]


def described(source: Source, layer: Any, options: MeshOptions) -> dict[str, Any]:
    number = layer.number
    plain = {"number": number, "name": layer.name, "scale": layer.scale, "tint": list(layer.tint)}
    if options.material != "weights":
        return plain
    places = {"colour_set": number // 4, "channel": "RGBA"[number % 4]}
    places["vertex_channel"] = channels_of(layers_in(source.field)).get(number, -1)
    look = {name: getattr(layer, name) for name in _LAYER_SETTINGS}
    return plain | places | look | {"facets": layer.facet_strength * layer.facets} | photo_traits(source.terrain, layer)


def _beds(source: Source) -> dict[str, Any] | None:
    land = source.field.landscape
    if not (land.bedrock.bands or land.bedrock.stains):
        return None
    beds: dict[str, Any] = {"layer": land.biomes.rock.layer}
    for name, value in bedding_knobs(land.bedrock, land.seed).items():
        if name[-1].isdigit():
            beds.setdefault(name[:-2].lower().replace(" ", "_"), []).append(float(value))
        else:
            beds[name.lower()] = float(value)
    return beds


def palette_look(source: Source, options: MeshOptions) -> dict[str, Any]:
    look = {name: getattr(source.terrain.karst.palette, name) for name in _PALETTE_SETTINGS}
    is_directx = has_directx_normals(options.engine, options.file_format)
    return look | {"normal_format": "directx" if is_directx else "opengl", "beds": _beds(source)}


def _surface(layer: Any) -> Array:
    """The pixels of a layer's surface image, top row first, with OpenGL's normals."""
    pixels = pixels_of(layer.packed_surface)[::-1]
    if layer.source == "images" and layer.normal_format == "directx":
        pixels[..., 1] = 1 - pixels[..., 1]
    return pixels


def _maps(layer: Any, names: dict[str, str], is_directx: bool) -> Baked:
    maps: dict[str, Array] = {}
    if layer.packed_colour:
        pixels = pixels_of(layer.packed_colour)[::-1]
        maps |= {"albedo": pixels[..., :3], "height": pixels[..., 3]}
    if layer.packed_surface:
        red, green, occlusion, roughness = _surface(layer).transpose(2, 0, 1)
        blue = np.sqrt(np.maximum(1 - (2 * red - 1) ** 2 - (2 * green - 1) ** 2, 0)) / 2 + 0.5
        maps["normal"] = np.dstack([red, 1 - green if is_directx else green, blue])
        maps["orm"] = np.dstack([occlusion, roughness, 0 * red])
    return Baked({file: encoded(to_bytes(maps[kind]), ".png") for kind, file in names.items()}, names)


def maps_asset(layer: Any, name: str, options: MeshOptions, palette: str) -> Asset:
    """A layer's maps under their usual meanings. `palette` is the key of the palette."""
    kinds = ["albedo"] if layer.packed_colour else []
    kinds += ["height"] if layer.packed_colour and layer.has_heights else []
    kinds += ["normal", "orm"] if layer.packed_surface else []
    names = {kind: f"{name}_layer{layer.number}_{safe_name(layer.name)}_{kind}.png" for kind in kinds}
    is_directx = has_directx_normals(options.engine, options.file_format)
    make = functools.partial(_maps, layer, names, is_directx)
    return Asset(f"layer {layer.number}", hash_parts(palette, is_directx), names.values(), make)


def _sheet(layers: Sequence[Any], role: str, columns: int, rows: int) -> Array:
    images = [getattr(layer, f"packed_{role}") for layer in layers]
    side = min(max([4, *(max(image.size) for image in images if image)]), _LARGEST_SLICE)
    sheet = np.empty((rows, side, columns, side, 4), np.uint8)
    sheet[:] = to_bytes(np.array(_NEUTRAL[role]))
    for at, (layer, image) in enumerate(zip(layers, images, strict=True)):
        if image:
            pixels = _surface(layer) if role == "surface" else pixels_of(image)[::-1]
            sheet[at // columns, :, at % columns] = to_bytes(resized(pixels, (side, side)))
    return sheet.reshape(rows * side, columns * side, 4)


def sheets_asset(source: Source, name: str, options: MeshOptions) -> Asset:
    """All layers side by side in two images, which an engine cuts into texture arrays."""
    layers = layers_of(source)
    columns = max(math.ceil(len(layers) / 6), 1)
    rows = max(math.ceil(len(layers) / columns), 1)
    # Godot keeps its import settings for a name, so another grid needs another name.
    names = {role: f"{name}_layers_{columns}x{rows}_{role}.png" for role in _NEUTRAL}

    def make() -> Baked:
        files = {file: encoded(_sheet(layers, role, columns, rows), ".png") for role, file in names.items()}
        baked = Baked(files, names | {"columns": columns, "rows": rows})
        return with_import_settings(baked, options, slices=(columns, rows))

    recipe = hash_parts(palette_key(source.terrain), [layer.number for layer in layers], options.engine)
    return Asset("sheets", recipe, names.values(), make)
