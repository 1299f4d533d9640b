"""Draping an aerial photo over a terrain, and taking it off."""

from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.progress import part
from ...core.base.units import PALETTE_SIZE
from ...shaders.packing import packed_png
from ...shaders.photo import SMALLEST_SIDE
from ..common.change_tracking import quietly, settings_changed
from .materials import Materials
from .palette import biome_rules
from .photo_pixels import feathered, png_of

LARGEST_SIDE = 8192  # pixels
_DRAPED = "karst_photo"  # the tag of an image that `drape_photo` made
_FARTHEST = 1e9  # metres


def _check(name: str, pixels: Array, box: tuple[float, float, float, float]) -> None:
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 4 or not pixels.size:
        raise KarstError(f"The photo {name} must be rows of RGBA bytes, and is {pixels.dtype} of shape {pixels.shape}.")
    rows, columns, _ = pixels.shape
    if max(rows, columns) > LARGEST_SIDE:
        raise KarstError(f"The photo {name} is {columns:,} by {rows:,} pixels; the limit is {LARGEST_SIDE:,} a side.")
    west, south, east, north = box
    is_within_reach = all(abs(side) < _FARTHEST for side in box)
    if not is_within_reach or min(east - west, north - south) < SMALLEST_SIDE:
        raise KarstError(f"The photo {name} cannot cover {tuple(box)}; give its west, south, east and north in metres.")


def _packed_image(name: str, png: bytes) -> Any:
    image = packed_png(name, png)
    image.filepath_raw = f"//textures/{bpy.path.clean_name(image.name)}.png"  # where Unpack puts it
    image.alpha_mode = "CHANNEL_PACKED"
    image[_DRAPED] = True
    return image


def _cave_layers(obj: Any) -> set[int]:
    """Those that the biomes lay only under the ground."""
    rules = biome_rules(obj)
    return {rule.layer for rule in rules} - {rule.layer for rule in rules if rule.surface == "ground"}


def _show(obj: Any, image: Any) -> None:
    """The photo before it leaves the file, unless it is the user's own image or something else uses it."""
    photo = obj.karst.photo
    before = photo.image
    with quietly():
        photo.image = image
    Materials(obj).update()
    settings_changed(obj)
    if before and before.get(_DRAPED) and not before.users:
        bpy.data.images.remove(before)


def encoded_photo(name: str, pixels: Array, box: tuple[float, float, float, float]) -> bytes:
    """The PNG that `drape_photo` takes. This needs no bpy.

    `pixels` is uint8 [row, column, RGBA] in sRGB, north row first, with an alpha of 0 where the photo has nothing.
    `box` is the west, south, east and north of its outer edges, in the terrain's own metres.
    """
    _check(name, pixels, box)
    with part(0, 0.2):
        pixels = feathered(pixels)
    with part(0.2, 1):
        return png_of(pixels)


def drape_photo(obj: Any, name: str, png: bytes, box: tuple[float, float, float, float]) -> None:
    """Tint a terrain with a photo, in place of any that it has. The settings of the look stay."""
    image = _packed_image(name, png)
    photo = obj.karst.photo
    west, south, east, north = box
    with quietly():
        photo.center = (west + east) / 2, (south + north) / 2
        photo.size = east - west, north - south
        if not photo.is_property_set("layers"):
            in_caves = _cave_layers(obj)
            photo.layers = [number not in in_caves for number in range(PALETTE_SIZE)]
    _show(obj, image)
    image.name = name  # the photo before it may have had this name


def remove_photo(obj: Any) -> None:
    _show(obj, None)
