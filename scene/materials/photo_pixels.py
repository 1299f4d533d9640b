"""An aerial photo's pixels, and the PNG file in which a .blend holds them.

They stay bytes throughout, since Blender's own access would take a gigabyte of floats for the largest.
"""

import contextlib
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.files import scratch_folder
from ...core.base.progress import counted
from ...core.heightmaps.images import encoded, opened_image
from ...shaders.pixels import stored_channel, stored_map

_PNG = b"\x89PNG"
_FEATHER = 0.02  # of the longer side
_COARSE_SIDE = 512  # the fade is worked out at about this size
_ROWS_AT_ONCE = 256


def _blurred(values: Array, radius: int) -> Array:
    """A box filter. The outermost values go on beyond the border."""
    width = 2 * radius + 1
    for _ in range(2):
        sums = np.pad(values, ((radius + 1, radius), (0, 0)), mode="edge").cumsum(axis=0)
        values = ((sums[width:] - sums[:-width]) / width).T
    return values


def _stretched(values: Array, places: Array) -> Array:
    """The rows at fractional places."""
    first = places.astype(np.int64)
    second = np.minimum(first + 1, len(values) - 1)
    share = (places - first).astype(np.float32)[:, None]
    return values[first] * (1 - share) + values[second] * share


def feathered(pixels: Array) -> Array:
    """With an alpha that fades out towards its empty parts. Those get the mean colour, or filters would blacken it."""
    is_empty = pixels[..., 3] == 0
    if not is_empty.any():
        return pixels
    rows, columns = is_empty.shape
    step = max(max(rows, columns) // _COARSE_SIDE, 1)
    is_filled = ~is_empty[::step, ::step]
    result = pixels.copy()
    if is_filled.any():
        mean = pixels[::step, ::step, :3][is_filled].mean(axis=0).astype(np.uint8)
        np.copyto(result[..., :3], mean, where=is_empty[..., None])
    # Half of the filter is filled at a straight border, and all of it one radius further in.
    filled = _blurred(is_filled.astype(np.float64), int(_FEATHER * max(is_filled.shape)))
    fade = np.clip(2 * filled - 1, 0, 1).astype(np.float32)
    fade = _stretched((fade * fade * (3 - 2 * fade)).T, np.arange(columns) / step).T
    for start in counted(range(0, rows, _ROWS_AT_ONCE)):
        alpha = result[start : start + _ROWS_AT_ONCE, :, 3]
        alpha[:] = np.rint(alpha * _stretched(fade, (start + np.arange(len(alpha))) / step))
    return result


def photo_file(image: Any) -> bytes:
    """Any image as an sRGB PNG. One that was draped is that already."""
    is_as_packed = image.packed_file and not image.is_dirty and image.colorspace_settings.name == "sRGB"
    if is_as_packed and (data := image.packed_file.data).startswith(_PNG):
        return bytes(data)
    if not image.size[0]:
        raise KarstError(f"The photo {image.name} cannot be read; drape it again, or remove it.")
    colours = stored_map(image, "albedo")
    pixels = np.empty((*colours.shape[:2], 4), np.uint8)
    pixels[..., :3] = np.rint(colours.clip(0, 1) * 255)
    pixels[..., 3:] = np.rint(stored_channel(image, "A").clip(0, 1) * 255)
    return png_of(pixels[::-1])


def pixels_in(png: bytes) -> Array:
    """uint8 [row, column, RGBA], north row first."""
    pixels = None
    with scratch_folder() as folder:
        path = folder / "photo.png"
        path.write_bytes(png)
        with contextlib.suppress(KarstError), opened_image(path) as image:  # its refusal would name the scratch file
            pixels = image.read_image("uint8")
    if pixels is None:
        raise KarstError("The photo is damaged; drape it again, or remove it.")
    if pixels.shape[2] in (1, 3):
        pixels = np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])
    return pixels if pixels.shape[2] == 4 else pixels[..., [0, 0, 0, 1]]


def png_of(pixels: Array) -> bytes:
    """From uint8 [row, column, RGBA], north row first."""
    return encoded(pixels, ".png", is_hasty=True)
