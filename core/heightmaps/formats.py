"""Opening a file as the raster that it is, with what its sidecars add."""

import dataclasses
import math
from pathlib import Path

from affine import Affine

from ..base.errors import KarstError
from ..base.files import os_errors_as_karst
from .exr import exr_raster, is_exr
from .gdal import crs_in, gdal_raster, old_height_unit
from .options import ReadOptions
from .own_export import exported_tile
from .raster import Raster
from .raw import hgt_raster, raw_raster
from .sidecars import DataFile, world_file_transform
from .suffixes import GRID_DRIVERS, IMAGE_DRIVERS, PICTURE_SUFFIXES, RAW_SUFFIXES
from .text import short_text
from .text_grids import ascii_raster, xyz_raster


def raster_of(file: DataFile, options: ReadOptions, scratch: Path) -> Raster:
    with os_errors_as_karst("read", file.home):
        baked = exported_tile(file)
        if file.suffix in RAW_SUFFIXES:
            raster = raw_raster(file, options, baked.shape if baked else None)
        else:
            raster = _self_described(file, scratch)
        raster = baked.described(raster) if baked else _with_projection(file, _with_world_file(file, raster))
    _check_transform(raster.name, raster.transform)
    return raster


def _self_described(file: DataFile, scratch: Path) -> Raster:
    if file.suffix == ".hgt":
        return hgt_raster(file)
    if file.suffix == ".asc":
        return ascii_raster(file, scratch)
    if file.suffix == ".xyz":
        return xyz_raster(file)
    if file.suffix in GRID_DRIVERS:
        return gdal_raster(file, GRID_DRIVERS[file.suffix])
    # An image is known by its content, since people rename them.
    return exr_raster(file.name, file.path) if is_exr(file.path) else gdal_raster(file, IMAGE_DRIVERS)


def _with_world_file(file: DataFile, raster: Raster) -> Raster:
    if raster.transform is not None or (transform := world_file_transform(file)) is None:
        return raster
    is_survey = raster.dtype != "uint8" and file.suffix not in (*PICTURE_SUFFIXES, *RAW_SUFFIXES, ".exr")
    return dataclasses.replace(
        raster, transform=transform, holds_heights=raster.holds_heights or is_survey, is_picture=True
    )


def _with_projection(file: DataFile, raster: Raster) -> Raster:
    if raster.transform is None or (path := file.sidecar(".prj")) is None:
        return raster
    text = short_text(path)
    unit = old_height_unit(text)
    bands = tuple(band._replace(unit=band.unit or unit) for band in raster.bands)
    return dataclasses.replace(raster, crs=raster.crs or crs_in(text), bands=bands)


def _check_transform(name: str, transform: Affine | None) -> None:
    if transform is None:
        return
    if not (all(map(math.isfinite, transform[:6])) and 1e-24 < abs(transform.determinant) < 1e24):
        raise KarstError(f"{name} is georeferenced with cells of {transform.a:g} by {transform.e:g}, which cannot be.")
