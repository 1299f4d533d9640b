"""Images in the .blend, read as data."""

import dataclasses
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.base.errors import KarstError
from ...core.base.files import scratch_folder
from ...core.heightmaps.heightmap import Heightmap, check_shape, with_voids
from ...core.heightmaps.images import grey_of
from ...core.heightmaps.read import read_heightmap
from ...shaders.packing import pixels_of

_SIGNATURES = {b"\x89P": ".png", b"v/": ".exr", b"II": ".tif", b"MM": ".tif"}


def heightmap_of(image: Any) -> Heightmap:
    """Blender converts some files as it loads them, so the file's own bytes are read where there are any."""
    data = b""
    if image.source == "FILE" and not image.is_dirty:
        file = Path(bpy.path.abspath(image.filepath, library=image.library))
        data = image.packed_file.data if image.packed_file else file.read_bytes() if file.is_file() else b""
    if suffix := _SIGNATURES.get(data[:2]):
        with scratch_folder() as folder:
            copy = Path(folder, bpy.path.clean_name(Path(image.name).stem) + suffix)
            copy.write_bytes(data)
            return dataclasses.replace(read_heightmap(copy), name=image.name)
    if not image.size[0]:
        raise KarstError(f"The image {image.name} has no pixels; its file may be missing.")
    check_shape(image.name, image.size[1], image.size[0])
    pixels = pixels_of(image)[::-1]
    stored = grey_of(image.name, pixels if image.is_float else np.rint(pixels * 255).astype(np.uint8))
    return Heightmap(with_voids(stored), None, image.name, stored.dtype.name)
