"""Reading and resizing the pixels of Blender's images."""

from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.colour import to_srgb

_ICON = 32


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


def thumbnail(image: Any) -> Array:
    """Give an image an icon without its alpha, which holds heights. Returns its mean linear colour."""
    pixels = pixels_of(image)
    small = resized(pixels[: max(len(pixels) // 2, 1), : max(pixels.shape[1] // 2, 1)], (_ICON, _ICON)).copy()
    small[..., 3] = 1
    preview = image.preview_ensure()
    preview.icon_size = preview.image_size = _ICON, _ICON
    preview.icon_pixels_float = preview.image_pixels_float = small.reshape(-1).tolist()
    return (pixels[::8, ::8, :3] ** 2.2).mean(axis=(0, 1))
