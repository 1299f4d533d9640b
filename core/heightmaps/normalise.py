"""From a heightmap as a file holds it to levels without voids, and their size in metres."""

import os
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError, brief
from .elevation import Elevation
from .fill import destepped, fill_voids
from .heightmap import Heightmap, check_shape, with_voids
from .read import read_heightmap

_FULL_SCALE = {"uint8": 255, "uint16": 65535}
_TOP_LEVEL = 1 << 24
_RELIEF_PER_SIZE = 0.15
_BAND_ROWS = 64
_RAW_OPTIONS = ("width", "height", "byte_order", "sample_type")


def as_heightmap(source: Any, **raw_options: Any) -> Heightmap:
    if isinstance(source, Heightmap):
        return source
    if isinstance(source, str | os.PathLike):
        return read_heightmap(source, **raw_options)
    if not isinstance(source, np.ndarray) or source.ndim != 2 or source.dtype.kind not in "fiu":
        raise KarstError("A heightmap must be a file path, a Heightmap or a 2-D NumPy array of numbers.")
    check_shape("The array", *source.shape)
    return Heightmap(with_voids(source), None, "The array", source.dtype.name, (1.0, 0.0))


def _pair(name: str, value: Any) -> tuple[float, float]:
    try:
        first, second = map(float, value)
    except (TypeError, ValueError, OverflowError):
        raise KarstError(f"{name} is {brief(value)}; it must be two numbers.") from None
    return first, second


def _size(data: Heightmap, size: Any) -> tuple[float, float]:
    rows, columns = data.values.shape
    east, north = data.cell_size or (1.0, 1.0)
    own = (columns - 1) * east, (rows - 1) * north
    if isinstance(size, int | float | np.number):
        longer, _ = _pair("size", (size, size))
        return own[0] * longer / max(own), own[1] * longer / max(own)
    if size is None and data.cell_size is None and data.name.lower().endswith(".hgt"):
        raise KarstError(
            f"{data.name} gives no latitude, which SRTM keeps in names like N44W072.hgt; rename it, or give its size."
        )
    return own if size is None else _pair("size", size)


def _heights(data: Heightmap, least: float, most: float, height_range: Any, size: float) -> tuple[float, float]:
    """The heights in metres of the least and greatest values."""
    if height_range is None and data.is_in_metres():
        scale, offset = data.to_metres or (1, 0)
        return least * scale + offset, most * scale + offset
    ends: tuple[float, float] = least, most
    if data.stored_type in _FULL_SCALE and not data.to_metres:
        ends = 0, _FULL_SCALE[data.stored_type]
    low, high = (0, size * _RELIEF_PER_SIZE) if height_range is None else _pair("height_range", height_range)
    rate = (high - low) / ((ends[1] - ends[0]) or 1)
    return low + (least - ends[0]) * rate, low + (most - ends[0]) * rate


def _elevation(name: str, values: Array, least: float, most: float, whole: bool) -> Elevation:
    # Whole numbers keep their pattern of bits, so they are stored as compactly as they came.
    per_value = 256 if whole and most - least < 65536 else _TOP_LEVEL / ((most - least) or 1)
    levels = np.empty(values.shape, np.int32)
    for start in range(0, len(values), _BAND_ROWS):
        band = slice(start, start + _BAND_ROWS)
        levels[band] = np.rint((values[band] - least) * per_value)
    return Elevation(levels, max(round((most - least) * per_value), 1), name)


class Normalised(NamedTuple):
    elevation: Elevation
    size_x: float
    size_y: float
    low: float
    high: float
    edge_level: float  # the median height of its rim
    voids: int  # how many were filled


def normalise(source: Any, size: Any, height_range: Any, destep: bool, **raw_options: Any) -> Normalised:
    if unknown := raw_options.keys() - _RAW_OPTIONS:
        raise KarstError(f"There is no heightmap option {brief(min(unknown))}.")
    data = as_heightmap(source, **raw_options)
    values = data.values
    voids = int(np.count_nonzero(np.isnan(values)))
    if voids == values.size:
        raise KarstError(f"{data.name} holds nothing but voids.")
    if voids:
        values = values.copy() if data is source else values
        fill_voids(values)
    if destep and data.stored_type == "uint8":
        values = destepped(values)
    least, most = float(values.min()), float(values.max())
    size_x, size_y = _size(data, size)
    low, high = _heights(data, least, most, height_range, max(size_x, size_y))
    rim = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    edge_level = low + (float(np.median(rim)) - least) / ((most - least) or 1) * (high - low)
    elevation = _elevation(data.name, values, least, most, not data.stored_type.startswith("float"))
    return Normalised(elevation, size_x, size_y, low, high, edge_level, voids)
