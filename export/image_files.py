"""Arrays as image files, with their values untouched."""

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import KarstError
from ..core.base.files import scratch_folder, with_retries
from ..core.heightmaps.images import open_image_io


def to_bytes(values: Array) -> Array:
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)


def encoded(pixels: Array, suffix: str) -> bytes:
    """[row, column] or [row, column, channel], top row first, in the type that the file should hold."""
    oiio = open_image_io()
    pixels = np.ascontiguousarray(pixels.reshape(*pixels.shape[:2], -1))
    spec = oiio.ImageSpec(
        pixels.shape[1], pixels.shape[0], pixels.shape[2], "float" if pixels.dtype.kind == "f" else pixels.dtype.name
    )
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("DateTime", "2000:01:01 00:00:00")  # so that the same pixels give the same bytes
    with scratch_folder() as folder:
        path = folder / f"image{suffix}"
        writer = oiio.ImageOutput.create(str(path))
        if not (writer.open(str(path), spec) and writer.write_image(pixels) and writer.close()):
            raise KarstError(f"Cannot encode a {suffix} image: {writer.geterror()}.")
        return with_retries(path.read_bytes)
