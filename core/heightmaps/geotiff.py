"""The scale, orientation and nodata value of a GeoTIFF."""

import contextlib
import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tifffile

from ..base.arrays import Array
from ..base.errors import KarstError
from .heightmap import Heightmap, degrees_to_metres, with_voids

_PIXEL_SCALE = 33550
_TIEPOINT = 33922
_TRANSFORM = 34264
_GEO_KEYS = 34735
_METADATA = 42112
_NODATA = 42113
_MODEL = 1024
_GEOGRAPHIC_CRS = 2048
_PROJECTED_CRS = 3072
_LINEAR_UNIT = 3076
_VERTICAL_UNIT = 4099
_GEOGRAPHIC, _WEB_MERCATOR = 2, 3857
_METRES_IN = {9002: 0.3048, 9003: 1200 / 3937, 9036: 1000.0}


@contextlib.contextmanager
def first_page(path: Path) -> Iterator[Any]:
    log = logging.getLogger("tifffile")
    # It complains of ordinary nodata values, which are read here from their text anyway.
    silenced, log.disabled = log.disabled, True
    try:
        with tifffile.TiffFile(path) as tiff:
            yield tiff.pages.first
    finally:
        log.disabled = silenced


def _grid(name: str, tags: dict[int, Any]) -> tuple[float, float, float] | None:
    """The step along a row, the step down a column, and the y of the first row's edge."""
    if _TRANSFORM in tags:
        matrix = tags[_TRANSFORM]
        if matrix[1] or matrix[4]:
            raise KarstError(f"{name} is a rotated grid; warp it to north up first.")
        return matrix[0], matrix[5], matrix[7]
    if _PIXEL_SCALE in tags:
        scale = tags[_PIXEL_SCALE]
        tie = tags.get(_TIEPOINT, (0,) * 6)
        return scale[0], -scale[1], tie[4] + tie[1] * scale[1]
    return None


def _described(path: Path, stored: Array) -> Heightmap:
    with first_page(path) as page:
        tags = {tag.code: tag.value for tag in page.tags if tag.code >= _PIXEL_SCALE}
    nodata = float(tags[_NODATA].strip("\0 ").replace(",", ".")) if tags.get(_NODATA) else None
    grid = _grid(path.name, tags)
    if grid is None or not (grid[0] and grid[1]):
        return Heightmap(with_voids(stored, nodata), None, path.name, stored.dtype.name)
    east, down, top = grid
    entries = tags.get(_GEO_KEYS, ())[4:]
    keys = {entries[at]: entries[at + 3] for at in range(0, len(entries) - 3, 4) if entries[at + 1] == 0}
    middle = top + down * len(stored) / 2
    if keys.get(_MODEL) == _GEOGRAPHIC or (_MODEL not in keys and _GEOGRAPHIC_CRS in keys):
        cell_size = degrees_to_metres(path.name, abs(east), abs(down), middle)
    else:
        unit = _METRES_IN.get(keys.get(_LINEAR_UNIT, 0), 1.0)
        if keys.get(_PROJECTED_CRS) == _WEB_MERCATOR:
            unit /= math.cosh(middle / 6_378_137)
        cell_size = abs(east) * unit, abs(down) * unit
    items = dict(re.findall(r'role="(scale|offset)"[^>]*>([^<]+)<', tags.get(_METADATA, "")))
    vertical = _METRES_IN.get(keys.get(_VERTICAL_UNIT, 0), 1.0)
    to_metres = float(items.get("scale", 1)) * vertical, float(items.get("offset", 0)) * vertical
    north_up = stored[:: -1 if down > 0 else 1, :: 1 if east > 0 else -1]
    return Heightmap(with_voids(north_up, nodata), cell_size, path.name, stored.dtype.name, to_metres)


def describe_tiff(path: Path, stored: Array) -> Heightmap:
    try:
        return _described(path, stored)
    except (ValueError, TypeError, IndexError, OverflowError, AttributeError) as error:
        raise KarstError(f"{path.name} has damaged GeoTIFF tags: {error}.") from error
