"""The generated images of the built-in layers and plants, cached in the .blend and on disk."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy
import numpy as np

from ..core.base.arrays import Array
from ..core.base.colour import to_srgb
from ..core.base.errors import KarstError
from ..core.base.files import atomic_write
from ..core.jit.kernel_cache import root
from .packing import ROLES, configured, image_from_pixels, pack
from .textures import cover_textures, patterns, rock_textures, soil_textures, strewing
from .textures import layer_maps as textures

# Every module that draws the built-in layers. A change to any of them makes the cached images stale.
LAYER_SOURCES = textures, cover_textures, rock_textures, soil_textures, patterns, strewing
_TAG = "karst_maps"


def _cached_file(name: str, role: str, sources: Sequence[ModuleType]) -> Path:
    digest = hashlib.sha256(b"".join(Path(str(source.__file__)).read_bytes() for source in sources))
    return root() / f"maps-{digest.hexdigest()[:12]}" / f"{name}-{role}.png"


def built_in_name(image: Any) -> str:
    """Which built-in layer an image belongs to, if any."""
    return str(image.get(_TAG, "") if image else "").partition(" ")[0]


def _generated(name: str, role: str, sources: Sequence[ModuleType], make: Callable[[], Any]) -> Any:
    """The image in this file, or else the one on disk, or else a new one. `sources` hold the code that draws it."""
    tag = f"{name} {role}"
    for image in bpy.data.images:
        if image.get(_TAG) == tag and image.packed_file and not image.library:
            return image
    file = _cached_file(name, role, sources)
    if file.is_file():
        image = configured(bpy.data.images.load(str(file.absolute())), name, role)
        image.pack()
        image.filepath_raw = f"//textures/{file.name}"
    else:
        image = make()
        _try_to_cache(file, image.packed_file.data)
    image[_TAG] = tag
    return image


def built_in(name: str) -> list[Any]:
    """The two images of a built-in layer. Generating them takes a moment, so they are cached on disk."""

    @functools.cache
    def maps() -> dict[str, Array]:
        generated = textures.generated_maps(name)
        return generated | {"albedo": to_srgb(generated["albedo"])}

    def make(role: str) -> Any:
        return pack(name, role, maps())

    return [_generated(name, role, LAYER_SOURCES, functools.partial(make, role)) for role in ROLES]


def atlas_image(name: str, sources: Sequence[ModuleType], draw: Callable[[], Array]) -> Any:
    """An image that every terrain shares, cached as a layer's are. `draw` gives linear colours and a fourth channel."""

    def make() -> Any:
        pixels = draw().astype(np.float32)
        pixels[..., :3] = to_srgb(pixels[..., :3])
        return image_from_pixels(name, "colour", pixels)

    return _generated(name, "colour", sources, make)


def _try_to_cache(file: Path, data: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(file) as temporary:
            temporary.write_bytes(data)
    except (OSError, KarstError):
        pass  # they are only generated again
