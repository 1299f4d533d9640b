"""Laying a mask or a splat map down as paint, or as the density of a scatter rule."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.progress import counted, part
from ..field.edits.edits import Edits
from ..field.snapshot import Field
from ..heightmaps.options import CHANNELS
from ..heightmaps.overlay import GREY_TOLERANCE, Overlay, Site
from ..settings.landscape import Landscape
from .density import with_density
from .edit_region import EditRegion, tile_region
from .paint import painted_region

MOST_SAMPLES = 4200  # along a side, so that 4,096 pixels of a metre keep their detail
_READ, _WEIGHED = 0.2, 0.3  # of the time, when the picture and then its weights are known


def site_of(land: Landscape) -> Site | None:
    if land.elevation is None:
        return None
    rows, columns = land.elevation.levels.shape
    return Site((land.placement.size_x, land.placement.size_y), (rows, columns), land.elevation.georeference)


def _sampled(field: Field, overlay: Overlay) -> tuple[EditRegion, Array]:
    """A region over the picture, and [RGBA, x, y, 1] in it, with NaN outside the picture."""
    low, high = np.reshape(overlay.box, (2, 2))
    field.check_reach(overlay.name, np.stack([low, high]))
    # A sheet's spacing is up to half of what is asked for.
    finest = max(min(overlay.pixel_size) * math.sqrt(2), field.voxel_size / 2, 2 * (high - low).max() / MOST_SAMPLES)
    region = tile_region(field.edits, finest, low, high)
    (x, y, _), (columns, rows, _) = region.low, region.shape
    west, south = (x - 0.5) * region.step, (y - 0.5) * region.step
    box = west, south, west + columns * region.step, south + rows * region.step
    with part(0, _READ):
        pixels = overlay.read_mask(box, rows, columns)
    return region, pixels[:, ::-1].transpose(0, 2, 1)[..., None]


def _is_grey(pixels: Array) -> bool:
    return not any((np.abs(colour - pixels[0]) > GREY_TOLERANCE).any() for colour in pixels[1:-1])


def _mask(overlay: Overlay, pixels: Array, channel: str | None, is_grey: bool) -> Array:
    """Without a channel, the picture must be grey. In a grey one, what is transparent counts as black."""
    if channel is not None:
        _check_has(overlay, CHANNELS.index(channel) + 1)
    if channel == CHANNELS[-1]:
        return pixels[-1]
    if is_grey:
        return pixels[0] * pixels[-1]
    if channel is None:
        raise KarstError(f"{overlay.name} is a colour picture; choose which of its channels to use.")
    return pixels[CHANNELS.index(channel)]


def _check_has(overlay: Overlay, count: int) -> None:
    if count > overlay.channel_count:
        raise KarstError(f"{overlay.name} has no {CHANNELS[count - 1]} channel.")


def painted_from(field: Field, overlay: Overlay, layers: int | Sequence[int | None]) -> Edits:
    """One layer for a grey mask, or one for each channel of a splat map. Weights that add up to over 1 are shared."""
    region, pixels = _sampled(field, overlay)
    is_grey = _is_grey(pixels)
    chosen = {None: layers} if isinstance(layers, int) else dict(zip(CHANNELS, layers, strict=False))
    weights: dict[int, Any] = {}
    for channel, layer in counted(chosen.items(), _READ, _WEIGHED):
        if layer is not None:
            weights[layer] = weights.get(layer, 0) + np.nan_to_num(_mask(overlay, pixels, channel, is_grey))
    if not weights:
        raise KarstError(f"Choose a layer for one of the channels of {overlay.name}.")
    del pixels  # a large splat map needs the room
    total = np.maximum(sum(weights.values()), 1)
    for weight in weights.values():
        weight /= total
    with part(_WEIGHED, 1):
        return painted_region(field, region, weights)


def density_from(field: Field, overlay: Overlay, number: int, density: float | None, channel: str | None) -> Edits:
    """Black is bare, and white has the density, or for None the rule's own."""
    region, pixels = _sampled(field, overlay)
    mask = _mask(overlay, pixels, channel, _is_grey(pixels))
    is_covered = (~np.isnan(mask)).astype(np.float32)
    with part(_WEIGHED, 1):
        return with_density(field.edits, region, is_covered, (number,), density, np.nan_to_num(mask))
