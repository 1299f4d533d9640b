"""Giving a layer the maps of a texture set in steps, since a large one takes many seconds to pack."""

import functools
import types
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.files import as_path
from ...core.base.progress import counted
from ...core.base.steps import Steps, on_thread
from ...shaders.packing import MAPS, ROLES, image_from_png, packed_pixels
from ..common.change_tracking import quietly, settings_changed
from ..materials import palette
from ..materials.map_files import load_set
from ..materials.materials import Materials
from ..materials.photo_pixels import png_of

_READING_ENDS = 0.35  # of the whole


class _Packed(NamedTuple):
    maps: set[str]  # those that could be read
    files: list[bytes | None]  # a PNG for each role

    def give_to(self, layer: Any) -> None:
        images = [
            image_from_png(layer.name, role, png) if png else None for role, png in zip(ROLES, self.files, strict=True)
        ]
        palette.use_packed(layer, images, self.maps)


def _encoded(maps: dict[str, Array]) -> list[bytes | None]:
    return [_png(packed_pixels(role, maps)) for role in counted(ROLES)]


def _png(pixels: Array | None) -> bytes | None:
    if pixels is None:
        return None
    # Rounded as Blender rounds what is written to an image of bytes.
    np.clip(pixels, 0, 1, out=pixels)
    pixels *= 255
    pixels += 0.5
    return png_of(pixels[::-1].astype(np.uint8))


def _packing(layer: Any) -> Steps[_Packed]:
    """Only Blender can read its images, so each of those is a step, and the rest is a thread's."""
    maps = {}
    for number, name in enumerate(MAPS):
        yield _READING_ENDS * number / len(MAPS)
        if (image := getattr(layer, f"{name}_map", None)) and image.size[0]:
            maps[name] = palette.map_values(layer, name)
    files = yield from on_thread("maps", functools.partial(_encoded, maps), _READING_ENDS)
    return _Packed(set(maps), files)


def adding_layer(obj: Any, path: object) -> Steps[Any]:
    """The new layer. `path` is a folder, a zip, or one image of a texture set."""
    palette.free_number(obj.karst.palette)  # refuses before any image is loaded
    name, values = load_set(as_path(path).absolute())
    try:
        packed = yield from _packing(types.SimpleNamespace(**values))
    except BaseException:
        bpy.data.batch_remove({each for each in values.values() if isinstance(each, bpy.types.Image)})
        raise
    with quietly():
        layer = palette.new_layer(obj.karst.palette, name, **values)
        packed.give_to(layer)
    Materials(obj).update()
    settings_changed(obj)
    return layer


def reloading_layer(layer: Any) -> Steps[None]:
    palette.reload_images(layer)
    if layer.source == "images":
        palette.keep_channels_apart(layer)
        packed = yield from _packing(layer)
        packed.give_to(layer)
    else:
        palette.repack(layer)
    Materials(layer.id_data).update()
