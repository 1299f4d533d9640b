"""The mean colours of the layers' maps."""

from typing import Any

import numpy as np

from ...core.base.arrays import Array, Colour
from ...core.base.colour import to_linear
from ...core.base.units import PALETTE_SIZE
from ...shaders.pixels import pixels_of

_SAMPLE_STEP = 4  # pixels
_means: dict[int, Array] = {}  # by session_uid. A layer's images are replaced, never drawn on


def mean_albedo(layer: Any) -> Colour:
    """Linear, with its tint and its occlusion."""
    occlusion = _mean(layer.packed_surface, srgb=False)[2]
    shade = 1 + (occlusion - 1) * layer.occlusion_strength
    red, green, blue = (_mean(layer.packed_colour, srgb=True) * tuple(layer.tint) * shade).tolist()
    return red, green, blue


def _mean(image: Any, srgb: bool) -> Array:
    if image is None:
        return np.ones(3)
    if image.session_uid not in _means:
        values = pixels_of(image)[::_SAMPLE_STEP, ::_SAMPLE_STEP, :3].astype(np.float64)
        if srgb:
            values = to_linear(values)
        _means[image.session_uid] = values.mean(axis=(0, 1)) if values.size else np.ones(3)
    return _means[image.session_uid]


def ground_albedos(obj: Any) -> dict[int, Colour]:
    """The mean linear albedo of each layer of the palette, by its number."""
    return {layer.number: mean_albedo(layer) for layer in obj.karst.palette.layers}


def layer_albedos(obj: Any) -> tuple[Colour, ...]:
    """For every number of a layer. One that the palette lacks looks like its first."""
    albedos = ground_albedos(obj)
    return tuple(albedos.get(layer, next(iter(albedos.values()), (0.5, 0.5, 0.5))) for layer in range(PALETTE_SIZE))
