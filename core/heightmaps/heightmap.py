"""Elevation data as a file holds it."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from .elevation import MAX_ELEVATION_SAMPLES

_UNDECLARED_VOID = -32768
_BAND_ROWS = 256


@dataclass(frozen=True, eq=False)
class Heightmap:
    values: Array  # as stored, north row first, NaN for voids
    cell_size: tuple[float, float] | None = None  # metres east and north, where the file says
    name: str = "The heightmap"
    stored_type: str = "float32"
    to_metres: tuple[float, float] | None = None  # scale and offset, where the values are true heights

    def is_in_metres(self) -> bool:
        """Whether the values are heights. Unsigned codes are not, nor floats that stay near 0 to 1."""
        if self.to_metres or self.stored_type.startswith("uint"):
            return self.to_metres is not None
        return bool(np.fmin.reduce(self.values, None) < -0.5 or np.fmax.reduce(self.values, None) > 1.5)


def check_shape(name: str, rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise KarstError(f"{name} is {columns:,} by {rows:,} samples; a heightmap needs at least 2 by 2.")
    if rows * columns > MAX_ELEVATION_SAMPLES:
        raise KarstError(
            f"{name} is {columns:,} by {rows:,} samples, over the limit of 16,385 by 16,385 in all; crop it."
        )


def with_voids(stored: Array, nodata: float | None = None) -> Array:
    """Stored values in the narrowest float type that holds them exactly, with NaN for voids."""
    exact = stored.itemsize <= 2 or (stored.dtype.kind == "f" and stored.itemsize == 4)
    with np.errstate(invalid="ignore"):
        values = stored.astype(np.float32 if exact else np.float64)
    if nodata is not None and stored.dtype.kind == "f":
        with np.errstate(over="ignore"):
            nodata = stored.dtype.type(nodata)
    for start in range(0, len(values) if stored.dtype.kind != "u" or nodata is not None else 0, _BAND_ROWS):
        band = values[start : start + _BAND_ROWS]
        band[~(np.abs(band) < 1e30)] = np.nan
        band[(band == _UNDECLARED_VOID) | (band == (np.nan if nodata is None else nodata))] = np.nan
    return values


def degrees_to_metres(name: str, east: float, north: float, latitude: float) -> tuple[float, float]:
    """The size of a cell given in degrees, on the WGS 84 ellipsoid."""
    if not abs(latitude) < 90:
        raise KarstError(f"{name} is in degrees, but its centre is at latitude {latitude:g}.")
    radius = 6_378_137.0
    eccentricity_squared = 6.69437999014e-3
    angle = math.radians(latitude)
    flattening = 1 - eccentricity_squared * math.sin(angle) ** 2
    along_parallel = radius * math.cos(angle) / math.sqrt(flattening)
    along_meridian = radius * (1 - eccentricity_squared) / flattening**1.5
    return math.radians(east) * along_parallel, math.radians(north) * along_meridian
