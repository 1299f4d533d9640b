"""Pixels as stored, through OpenImageIO, with no gamma and no colour management."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..base.arrays import Array
from ..base.bundled import bundled_module
from ..base.errors import KarstError


def open_image_io() -> Any:
    try:
        return bundled_module("OpenImageIO")
    except ImportError as error:
        raise KarstError(f"Images need OpenImageIO, which cannot be loaded: {error}.") from error


@contextlib.contextmanager
def opened_image(path: Path) -> Iterator[Any]:
    oiio = open_image_io()
    oiio.attribute("limits:resolution", 1 << 30)  # Karst has its own limit, on the area
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    config.attribute("oiio:RawColor", 1)
    image = oiio.ImageInput.open(os.fsencode(path), config)
    if image is None:
        raise damaged(path.name, oiio)
    try:
        yield image
    finally:
        image.close()


def read_pixels(path: Path) -> Array:
    """[row, column, channel] without alpha, top row first, in the file's own type."""
    with opened_image(path) as image:
        spec = image.spec()
        channels = 3 if spec.nchannels >= 3 else 1
        pixels = image.read_image(0, 0, 0, channels, spec.format)
        if pixels is None or image.has_error:
            raise damaged(path.name, image)
    return pixels.reshape(spec.height, spec.width, channels)


def damaged(name: str, source: Any) -> KarstError:
    """`source` is what holds the error: an image, or the library."""
    reason = ""
    with contextlib.suppress(UnicodeDecodeError):
        reason = str(source.geterror()).strip().partition("\n")[0].rstrip(".")[:200]
    return KarstError(f"{name} is damaged or truncated: {reason or 'it cannot be decoded'}.")
