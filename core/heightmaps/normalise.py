"""From a heightmap as a file holds it to levels without voids, and their size in metres."""

from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.progress import counted, part
from .elevation import Elevation
from .fill import destepped, fill_voids
from .heightmap import Heightmap
from .scaling import FULL_SCALE, heights_of, size_of

_BYTE_IN_16_BITS = 257
_TOP_LEVEL = 1 << 24
_BAND_ROWS = 64


def _without_steps(data: Heightmap, values: Array) -> Array:
    """An 8-bit picture that was saved with 16 bits still has its steps."""
    if data.stored_type == "uint8":
        return destepped(values)
    bands = (values[start : start + _BAND_ROWS] for start in range(0, len(values), _BAND_ROWS))
    if data.stored_type == "uint16" and not any((band % _BYTE_IN_16_BITS > 0).any() for band in bands):
        values /= _BYTE_IN_16_BITS
        values = destepped(values)
        values *= _BYTE_IN_16_BITS
        np.clip(values, 0, FULL_SCALE["uint16"], out=values)
    return values


def _elevation(data: Heightmap, values: Array, least: float, most: float) -> Elevation:
    # Whole numbers keep their pattern of bits, so they are stored as compactly as they came.
    is_whole = not data.stored_type.startswith("float")
    per_value = 256 if is_whole and most - least < 65536 else _TOP_LEVEL / ((most - least) or 1)
    levels = np.empty(values.shape, np.int32)
    for start in counted(range(0, len(values), _BAND_ROWS), 0.8):
        band = slice(start, start + _BAND_ROWS)
        levels[band] = np.rint((values[band] - least) * per_value)
    return Elevation(levels, max(round((most - least) * per_value), 1), data.name, data.georeference)


class Normalised(NamedTuple):
    elevation: Elevation
    size_x: float
    size_y: float
    low: float
    high: float
    edge_level: float  # the median height of its rim
    voids: int  # how many were filled


def normalise(data: Heightmap, height_range: Any, destep: bool) -> Normalised:
    """Fill voids, optionally smooth 8-bit steps, and quantise. This changes `data.values` in place."""
    values = data.values
    voids = int(np.count_nonzero(np.isnan(values)))
    if voids == values.size:
        raise KarstError(f"{data.name} holds nothing but voids.")
    size_x, size_y = size_of(data)
    if voids:
        with part(0, 0.4):
            fill_voids(values)
    if destep:
        with part(0.4, 0.8):
            values = _without_steps(data, values)
    least, most = float(values.min()), float(values.max())
    low, high = heights_of(data, least, most, height_range)
    rim = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    edge_level = low + (float(np.median(rim)) - least) / ((most - least) or 1) * (high - low)
    return Normalised(_elevation(data, values, least, most), size_x, size_y, low, high, edge_level, voids)
