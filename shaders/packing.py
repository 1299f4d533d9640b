"""Packing a layer's maps into its two images."""

from typing import Any

import bpy
import numpy as np

from ..core.base.arrays import Array
from .pixels import resized

MAPS = ("albedo", "normal", "roughness", "occlusion", "height")
GREY_MAPS = MAPS[2:]  # each needs one channel, so an image may hold several
MAX_SIDE = 4096
# Each image's maps, with the channels that they fill and their neutral value.
_LAYOUTS = {
    "colour": (("albedo", slice(0, 3), 1.0), ("height", slice(3, 4), 0.5)),
    "surface": (("normal", slice(0, 2), 128 / 255), ("occlusion", slice(2, 3), 1.0), ("roughness", slice(3, 4), 1.0)),
}
ROLES = tuple(_LAYOUTS)


def configured(image: Any, name: str, role: str) -> Any:
    image.name = f".{name} {role}"
    image.alpha_mode = "CHANNEL_PACKED"
    image.colorspace_settings.name = "sRGB" if role == "colour" else "Non-Color"
    return image


def packed_pixels(role: str, maps: dict[str, Array]) -> Array | None:
    """The pixels of one of a layer's two images, or None if none of its maps is given. This needs no bpy."""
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
    return None if pixels is None else image_from_pixels(name, role, pixels)


def image_from_png(name: str, role: str, png: bytes) -> Any:
    """A new image for a layer, stored in the .blend, from a PNG's bytes."""
    return configured(packed_png(name, png), name, role)


def packed_png(name: str, png: bytes) -> Any:
    image = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    return image


def image_from_pixels(name: str, role: str, pixels: Array) -> Any:
    height, width, _ = pixels.shape
    image = configured(bpy.data.images.new(name, width, height, alpha=True), name, role)
    image.pixels.foreach_set(pixels.reshape(-1))
    image.pack()
    return image
