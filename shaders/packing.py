"""Packing a layer's maps into its two images."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy
import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import KarstError
from ..core.base.files import atomic_write
from ..core.jit.kernel_cache import root
from . import cover_textures, patterns, rock_textures, soil_textures, strewing, textures

MAPS = ("albedo", "normal", "roughness", "occlusion", "height")
GREY_MAPS = MAPS[2:]  # each needs one channel, so an image may hold several
MAX_SIDE = 4096
# Every module that draws the built-in layers. A change to any of them makes the cached images stale.
LAYER_SOURCES = textures, cover_textures, rock_textures, soil_textures, patterns, strewing
_TAG = "karst_maps"
_ICON = 32
# Each image's maps, with the channels that they fill and their neutral value.
_LAYOUTS = {
    "colour": (("albedo", slice(0, 3), 1.0), ("height", slice(3, 4), 0.5)),
    "surface": (("normal", slice(0, 2), 128 / 255), ("occlusion", slice(2, 3), 1.0), ("roughness", slice(3, 4), 1.0)),
}
ROLES = tuple(_LAYOUTS)


def to_srgb(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Array) -> Array:
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def pixels_of(image: Any) -> Array:
    """[row, column, channel], bottom row first."""
    width, height = image.size
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.reshape(-1))
    return pixels


def stored_map(image: Any, name: str) -> Array:
    """A map's values as its file has them, but albedo always in sRGB."""
    pixels = pixels_of(image)[..., :3]
    # Blender makes float images linear as it loads them, and leaves byte images as they are.
    is_srgb = image.colorspace_settings.name == "sRGB"
    encode = (image.is_float or not is_srgb) if name == "albedo" else (image.is_float and is_srgb)
    return to_srgb(pixels) if encode and (image.is_float or "Linear" in image.colorspace_settings.name) else pixels


def stored_channel(image: Any, channel: str) -> Array:
    """[row, column, 1]: R, G, B or A as the file has it. A grey image is the same in all three colours."""
    if channel == "A":
        pixels = pixels_of(image)
        return pixels[..., 3:].copy() if image.channels == 4 else np.ones_like(pixels[..., :1])
    colours = stored_map(image, "data")
    return colours[..., [min("RGB".index(channel), colours.shape[2] - 1)]]


def resized(values: Array, shape: tuple[int, int]) -> Array:
    """Bilinear, wrapping round."""
    for axis, count in enumerate(shape):
        if values.shape[axis] != count:
            places = (np.arange(count) + 0.5) * values.shape[axis] / count - 0.5
            first = np.floor(places).astype(np.int64)
            t = (places - first).astype(np.float32).reshape(-1, *[1] * (2 - axis))
            values = values.take(first, axis, mode="wrap") * (1 - t) + values.take(first + 1, axis, mode="wrap") * t
    return values


def _configured(image: Any, name: str, role: str) -> Any:
    image.name = f".{name} {role}"
    image.alpha_mode = "CHANNEL_PACKED"
    image.colorspace_settings.name = "sRGB" if role == "colour" else "Non-Color"
    return image


def packed_pixels(role: str, maps: dict[str, Array]) -> Array | None:
    """Those of one of a layer's images, or None if none of its maps is given. This needs no bpy."""
    given = [maps[key] for key, _, _ in _LAYOUTS[role] if key in maps]
    if not given:
        return None
    height, width = (min(max(values.shape[axis] for values in given), MAX_SIDE) for axis in (0, 1))
    pixels = np.empty((height, width, 4), np.float32)
    for key, channels, neutral in _LAYOUTS[role]:
        wanted = channels.stop - channels.start
        pixels[..., channels] = resized(maps[key][..., :wanted], (height, width)) if key in maps else neutral
    return pixels


def pack(name: str, role: str, maps: dict[str, Array]) -> Any:
    """A new image, stored in the .blend, or None if none of its maps is given."""
    pixels = packed_pixels(role, maps)
    return None if pixels is None else _packed(name, role, pixels)


def image_from_png(name: str, role: str, png: bytes) -> Any:
    """The same, from pixels that have been encoded already."""
    return _configured(packed_png(name, png), name, role)


def packed_png(name: str, png: bytes) -> Any:
    image = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    return image


def _packed(name: str, role: str, pixels: Array) -> Any:
    height, width, _ = pixels.shape
    image = _configured(bpy.data.images.new(name, width, height, alpha=True), name, role)
    image.pixels.foreach_set(pixels.reshape(-1))
    image.pack()
    return image


def _cached_file(name: str, role: str, sources: Sequence[ModuleType]) -> Path:
    recipes = hashlib.sha256(b"".join(Path(str(source.__file__)).read_bytes() for source in sources))
    return root() / f"maps-{recipes.hexdigest()[:12]}" / f"{name}-{role}.png"


def built_in_name(image: Any) -> str:
    """Which built-in layer an image belongs to, if any."""
    return str(image.get(_TAG, "") if image else "").partition(" ")[0]


def _generated(name: str, role: str, sources: Sequence[ModuleType], make: Callable[[], Any]) -> Any:
    """The image in this file, or else the one on disk, or else a new one. `sources` hold the code that draws it."""
    tag = f"{name} {role}"
    for image in bpy.data.images:
        if image.get(_TAG) == tag and image.packed_file and not image.library:
            return image
    file = _cached_file(name, role, sources)
    if file.is_file():
        image = _configured(bpy.data.images.load(str(file)), name, role)
        image.pack()
        image.filepath_raw = f"//textures/{file.name}"
    else:
        image = make()
        _try_to_cache(file, image.packed_file.data)
    image[_TAG] = tag
    return image


def built_in(name: str) -> list[Any]:
    """The two images of a built-in layer. Generating them takes a moment, so they are cached on disk."""

    @functools.cache
    def maps() -> dict[str, Array]:
        generated = textures.generated_maps(name)
        return generated | {"albedo": to_srgb(generated["albedo"])}

    def make(role: str) -> Any:
        return pack(name, role, maps())

    return [_generated(name, role, LAYER_SOURCES, functools.partial(make, role)) for role in _LAYOUTS]


def atlas_image(name: str, sources: Sequence[ModuleType], draw: Callable[[], Array]) -> Any:
    """An image that every terrain shares, cached as a layer's are. `draw` gives linear colours and a fourth channel."""

    def make() -> Any:
        pixels = draw().astype(np.float32)
        pixels[..., :3] = to_srgb(pixels[..., :3])
        return _packed(name, "colour", pixels)

    return _generated(name, "colour", sources, make)


def _try_to_cache(file: Path, data: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(file) as temporary:
            temporary.write_bytes(data)
    except (OSError, KarstError):
        pass  # they are only generated again


def thumbnail(image: Any) -> Array:
    """Give an image an icon without its alpha, which holds heights. Returns its mean linear colour."""
    pixels = pixels_of(image)
    small = resized(pixels[: max(len(pixels) // 2, 1), : max(pixels.shape[1] // 2, 1)], (_ICON, _ICON)).copy()
    small[..., 3] = 1
    preview = image.preview_ensure()
    preview.icon_size = preview.image_size = _ICON, _ICON
    preview.icon_pixels_float = preview.image_pixels_float = small.reshape(-1).tolist()
    return (pixels[::8, ::8, :3] ** 2.2).mean(axis=(0, 1))
