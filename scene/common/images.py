"""Images in the .blend, read as data."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.base.errors import KarstError
from ...core.base.files import scratch_folder
from ...core.heightmaps.dataset import opened_rasters
from ...core.heightmaps.options import ReadOptions
from ...core.heightmaps.raster import Raster, array_raster
from ...shaders.pixels import pixels_of

_SIGNATURES = {b"\x89P": ".png", b"v/": ".exr", b"II": ".tif", b"MM": ".tif"}


@contextlib.contextmanager
def opened_blender_image(name: str) -> Iterator[Raster]:
    """Blender converts some files as it loads them, so the file's own bytes are read where there are any."""
    image = bpy.data.images.get(name)
    if image is None:
        raise KarstError(f"This file has no image named {name!r}.")
    data = _bytes_of(image)
    if suffix := _SIGNATURES.get(data[:2]):
        with scratch_folder() as folder:
            (copy := folder / f"{bpy.path.clean_name(Path(name).stem)}{suffix}").write_bytes(data)
            with opened_rasters(copy, ReadOptions()) as (rasters, _):
                yield dataclasses.replace(rasters[0], name=name)
        return
    if not image.size[0]:
        raise KarstError(f"The image {name} has no pixels; its file may be missing.")
    pixels = pixels_of(image)[::-1]
    yield array_raster(name, pixels if image.is_float else np.rint(pixels * 255).astype(np.uint8))


def _bytes_of(image: Any) -> bytes:
    if image.source != "FILE" or image.is_dirty:
        return b""
    file = Path(bpy.path.abspath(image.filepath, library=image.library))
    return bytes(image.packed_file.data) if image.packed_file else file.read_bytes() if file.is_file() else b""
