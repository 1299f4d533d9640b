"""The .prj files beside rasters, as WKT or in ESRI's older words."""

import contextlib
import dataclasses
import re
import secrets
from typing import Any

from affine import Affine

from ..geo.crs import metres_in
from ..geo.rasterio_env import gdal_errors, rasterio_environment
from ..raster import Raster
from .sidecars import DataFile
from .suffixes import GRID_DRIVERS
from .text import short_text

_ONE_CELL = b"ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n0\n"
_SECONDS_IN_A_DEGREE = 3600


def wkt_of(crs: Any) -> str | None:
    return crs.to_wkt(version="WKT2_2019") if crs else None


def crs_of_code(code: int) -> str | None:
    with rasterio_environment() as rasterio, gdal_errors(f"EPSG:{code} is not known"):
        return wkt_of(rasterio.CRS.from_epsg(code))


def _crs_in(name: str, text: str) -> str | None:
    with rasterio_environment() as rasterio, gdal_errors(f"{name} cannot be read"):
        with contextlib.suppress(rasterio.errors.CRSError):
            return wkt_of(rasterio.CRS.from_wkt(text))
        # GDAL reads the old kind only beside a grid.
        folder = secrets.token_hex(8)
        with (
            rasterio.MemoryFile(text.encode() + b"\n", folder, "grid.prj"),
            rasterio.MemoryFile(_ONE_CELL, folder, "grid.asc") as grid,
            grid.open(driver="AAIGrid") as dataset,
        ):
            return wkt_of(dataset.crs)


def _old_value(text: str, key: str) -> str:
    found = re.search(rf"^\s*{key}\s+(\S+)", text, re.IGNORECASE | re.MULTILINE)
    return found[1] if found else ""


def _old_height_unit(text: str) -> float | None:
    """It may be the number of units in a metre."""
    value = _old_value(text, "zunits")
    with contextlib.suppress(ValueError, ZeroDivisionError):
        return 1 / float(value)
    return metres_in(value)


def with_projection(file: DataFile, raster: Raster) -> Raster:
    if raster.transform is None or (path := file.sidecar(".prj")) is None:
        return raster
    text = short_text(path)
    # The header of a plain grid can say too little, and the .prj is there to say more.
    crs = _crs_in(path.name, text) if raster.crs is None or file.suffix in GRID_DRIVERS else None
    unit = _old_height_unit(text)
    in_seconds = crs and _old_value(text, "units").upper() == "DS"
    return dataclasses.replace(
        raster,
        crs=crs or raster.crs,
        bands=tuple(band._replace(unit=band.unit or unit) for band in raster.bands),
        transform=Affine.scale(1 / _SECONDS_IN_A_DEGREE if in_seconds else 1) @ raster.transform,
    )
