"""Opening a file as the raster that it is, with what its sidecars add."""

import dataclasses
import itertools
import math
from pathlib import Path

from affine import Affine

from ...base.errors import KarstError
from ...base.files import os_errors_as_karst
from ..options import Guess, ReadOptions
from ..raster import Raster
from .exr import exr_raster, is_exr
from .gdal import gdal_raster
from .karst_export import exported_tile
from .projection_files import with_projection
from .raw import hgt_raster, raw_raster
from .sidecars import DataFile, world_file_transform
from .suffixes import GRID_DRIVERS, IMAGE_DRIVERS, RAW_SUFFIXES
from .text import short_text
from .text_grids import ascii_raster, xyz_raster


def raster_of(file: DataFile, options: ReadOptions, scratch: Path) -> Raster:
    with os_errors_as_karst("read", file.home):
        baked = exported_tile(file)
        if file.suffix in RAW_SUFFIXES:
            raster = raw_raster(file, options, baked.shape if baked else None)
        else:
            raster = _self_described(file, options, scratch)
        raster = baked.described(raster) if baked else with_projection(file, _with_world_file(file, raster))
    _check_transform(raster.name, raster.transform)
    return raster


def _self_described(file: DataFile, options: ReadOptions, scratch: Path) -> Raster:
    if file.suffix == ".hgt":
        return hgt_raster(file)
    if file.suffix == ".asc":
        return ascii_raster(file, scratch)
    if file.suffix == ".xyz":
        return xyz_raster(file)
    if file.suffix in GRID_DRIVERS:
        return _with_header(file, options)
    # An image is known by its content, since people rename them.
    return exr_raster(file.name, file.path) if is_exr(file.path) else gdal_raster(file, IMAGE_DRIVERS)


def _with_world_file(file: DataFile, raster: Raster) -> Raster:
    if raster.transform is not None or (transform := world_file_transform(file)) is None:
        return raster
    is_survey = raster.dtype.kind != "f" and raster.dtype.itemsize > 1 and file.suffix in (".tif", ".tiff", ".jp2")
    return dataclasses.replace(
        raster, transform=transform, holds_heights=raster.holds_heights or is_survey, is_picture=True
    )


def _with_header(file: DataFile, options: ReadOptions) -> Raster:
    """A grid that may have a .hdr file. ESRI's says that 16 bits have no sign unless it says so, but surveys forget."""
    drivers = GRID_DRIVERS[file.suffix]
    path = file.sidecar(".hdr") if {"EHdr", "ENVI"} & set(drivers) else None
    header = path and short_text(path) + "\n"
    if not header or header.startswith("ENVI"):
        return gdal_raster(file, drivers, header=header or None)
    words = header.lower().split()
    is_unsaid = "pixeltype" not in words and ("nbits", "16") in itertools.pairwise(words)
    if is_unsaid:
        header += "PIXELTYPE UNSIGNEDINT\n" if options.sample_type == "uint16" else "PIXELTYPE SIGNEDINT\n"
    raster = gdal_raster(file, drivers, header=header.replace(",", "."))
    is_guessed = is_unsaid and not options.sample_type
    guesses = (Guess("The samples were taken to be int16", "sample_type"),) if is_guessed else ()
    return dataclasses.replace(raster, guesses=guesses)


def _check_transform(name: str, transform: Affine | None) -> None:
    if transform is None:
        return
    if not (all(map(math.isfinite, transform[:6])) and 1e-24 < abs(transform.determinant) < 1e24):
        raise KarstError(f"{name} is georeferenced with cells of {transform.a:g} by {transform.e:g}, which cannot be.")
