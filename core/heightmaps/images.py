"""Pixels as stored, through OpenImageIO, with no gamma and no colour management."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.bundled import bundled_module
from ..base.errors import KarstError
from .heightmap import check_shape

_GREY_TOLERANCE = 0.004  # of the range: dithering leaves grey channels a step apart


def open_image_io() -> Any:
    try:
        return bundled_module("OpenImageIO")
    except ImportError as error:
        raise KarstError(f"Images need OpenImageIO, which cannot be loaded: {error}.") from error


def read_pixels(path: Path, limited: bool = True) -> Array:
    """[row, column, channel] without alpha, top row first, in the file's own type."""
    oiio = open_image_io()
    oiio.attribute("limits:resolution", 1 << 30)  # Karst has its own limit, on the area
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    config.attribute("oiio:RawColor", 1)
    reader = oiio.ImageInput.open(os.fsencode(path), config)
    if reader is None:
        raise KarstError(f"{path.name} is damaged, truncated or not an image: {_reason(oiio)}.")
    try:
        spec = reader.spec()
        if limited:
            check_shape(path.name, spec.height, spec.width)
        if spec.tile_width and spec.format.size() == 8:
            from .tiled_tiff import read_as_strips

            return read_as_strips(path, lambda strips: read_pixels(strips, limited=False))
        channels = 3 if spec.nchannels >= 3 else 1
        pixels = reader.read_image(0, 0, 0, channels, spec.format)
        if pixels is None or reader.has_error:
            raise KarstError(f"{path.name} is damaged or truncated: {_reason(reader)}.")
    finally:
        reader.close()
    return pixels.reshape(spec.height, spec.width, channels)


def _reason(source: Any) -> str:
    try:
        return str(source.geterror()).strip().partition("\n")[0].rstrip(".")[:200] or "it cannot be decoded"
    except UnicodeDecodeError:
        return "it cannot be decoded"


def grey_of(name: str, pixels: Array) -> Array:
    """The one channel of a grey image. Red alone counts too, as some engines store heights there."""
    if pixels.shape[2] > 1 and pixels[..., 1:3].any():
        some = pixels[:: max(len(pixels) // 512, 1), :: max(pixels.shape[1] // 512, 1), :3].astype(np.float64)
        some = some[np.isfinite(some).all(axis=2)]
        if some.size and np.ptp(some, axis=1).max() > max(_GREY_TOLERANCE * np.ptp(some), pixels.dtype.kind != "f"):
            raise KarstError(
                f"{name} is a colour picture, not a heightmap: its red, green and blue differ. Use a greyscale image."
            )
    return pixels[..., 0]
