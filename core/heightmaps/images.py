"""Pixels as stored, through OpenImageIO, with no gamma and no colour management."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.bundled import bundled_module
from ..base.errors import KarstError
from ..base.files import scratch_folder, with_retries
from ..base.progress import counted

_ROWS_AT_ONCE = 256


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


def encoded(pixels: Array, suffix: str, is_hasty: bool = False) -> bytes:
    """[row, column] or [row, column, channel], top row first, in the type that the file should hold.

    A hasty PNG is compressed little: a photo gains little from more, and takes far longer.
    """
    oiio = open_image_io()
    pixels = pixels.reshape(*pixels.shape[:2], -1)
    rows, columns, channels = pixels.shape
    spec = oiio.ImageSpec(columns, rows, channels, "float" if pixels.dtype.kind == "f" else pixels.dtype.name)
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("DateTime", "2000:01:01 00:00:00")  # so that the same pixels give the same bytes
    if is_hasty:
        spec.attribute("png:compressionLevel", 2)
    with scratch_folder() as folder:
        path = folder / f"image{suffix}"
        with contextlib.closing(oiio.ImageOutput.create(str(path))) as output:
            is_written = output.open(str(path), spec)
            for start in counted(range(0, rows, _ROWS_AT_ONCE)):
                band = np.ascontiguousarray(pixels[start : start + _ROWS_AT_ONCE])
                is_written = is_written and output.write_scanlines(start, start + len(band), 0, band)
            if not (is_written and output.close()):
                raise KarstError(f"Cannot encode a {suffix} image: {output.geterror()}.")
        return with_retries(path.read_bytes)


def damaged(name: str, source: Any) -> KarstError:
    """`source` is what holds the error: an image, or the library."""
    reason = ""
    with contextlib.suppress(UnicodeDecodeError):
        reason = str(source.geterror()).strip().partition("\n")[0].rstrip(".")[:200]
    return KarstError(f"{name} is damaged or truncated: {reason or 'it cannot be decoded'}.")
