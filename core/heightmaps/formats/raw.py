"""Headerless heightmaps: RAW and SRTM HGT."""

import math
import re
from typing import Any

import numpy as np
from affine import Affine

from ...base.arrays import Array
from ...base.errors import KarstError
from ..geo.crs import WGS_84
from ..options import Guess, ReadOptions
from ..raster import Band, Raster, array_reading
from .sidecars import DataFile, json_object

_TYPE_OF_SUFFIX = {".r8": "uint8", ".r16": "uint16", ".r32": "float32", ".f32": "float32"}
_TYPE_OF_WIDTH: dict[float, str] = {1: "uint8", 2: "uint16", 4: "float32", 8: "float64"}
_SOME_ROWS = 64


def _is_square(count: float) -> bool:
    return count == int(count) and math.isqrt(int(count)) ** 2 == count


def _shape(file: DataFile, itemsize: int, given: tuple[int, int] | None, way_out: str) -> tuple[int, int]:
    size = file.path.stat().st_size
    count, spare = divmod(size, itemsize)
    if given:
        rows, columns = given
        if size != rows * columns * itemsize:
            raise KarstError(
                f"{file.name} has {size:,} bytes, but {columns:,} by {rows:,} samples of {8 * itemsize} bits need "
                f"{rows * columns * itemsize:,}; it is truncated, or the size is wrong."
            )
        return given
    if spare:
        raise KarstError(f"{file.name} has {size:,} bytes, which is no whole number of samples; it may be truncated.")
    if not _is_square(count):
        raise KarstError(f"{file.name} holds {count:,} samples, which is not a square; {way_out}.")
    return math.isqrt(count), math.isqrt(count)


def _some_rows(file: DataFile, dtype: Any, shape: tuple[int, int]) -> Array:
    return np.array(np.memmap(file.path, dtype, "r", shape=shape)[:: max(shape[0] // _SOME_ROWS, 1)])


def _share_like_heights(floats: Array) -> float:
    with np.errstate(invalid="ignore"):
        sizes = np.abs(floats.astype(np.float64))
        is_void = np.isnan(sizes) | (sizes > 3.4e38)
        return float(np.mean(is_void | (sizes == 0) | ((sizes > 1e-9) & (sizes < 1e7))))


def _is_big_endian(little: Array) -> bool:
    """Ground is smooth, and swapped bytes make noise of it. In doubt, the usual order wins."""
    both = little, little.byteswap()
    if little.dtype.kind == "f":
        sane = list(map(_share_like_heights, both))
        if sane[0] != sane[1]:
            return sane[1] > sane[0]
        both = both[0].view(f"<i{little.itemsize}"), both[1].view(f"<i{little.itemsize}")
    rough = [sum(np.abs(np.diff(each.astype(np.float64), axis=axis)).sum() for axis in (0, 1)) for each in both]
    return bool(rough[1] < rough[0] * 0.6)


def _type_of_square(file: DataFile) -> str:
    """A square of floats has as many bytes as a square of bytes that is twice as wide, but they are far rougher."""
    size = file.path.stat().st_size
    if not _is_square(size):
        return "uint16"
    side = math.isqrt(size)
    as_bytes = _some_rows(file, np.uint8, (side, side)).astype(np.float32)
    first, second, fourth = (
        np.abs(as_bytes[:, gap:] - as_bytes[:, :-gap]).sum() / max(side - gap, 1) for gap in (1, 2, 4)
    )
    if size % 2:
        return "uint8"
    if first <= fourth:
        is_doubled = first and np.array_equal(as_bytes[:, ::2], as_bytes[:, 1::2])
        return "uint16" if is_doubled else "uint8"
    if second < fourth:  # 16 bits, twice as wide as long
        return "uint16"
    floats = _some_rows(file, "<f4", (side // 2, side // 2))
    return "float32" if max(map(_share_like_heights, (floats, floats.byteswap()))) > 0.9 else "uint16"


def _unreal_shape(file: DataFile) -> tuple[int, int] | None:
    """Unreal keeps it in a JSON file of the same name, with the bits of a sample, which follow from it."""
    values = json_object(file.sidecar(".json"))
    rows, columns = values.get("height"), values.get("width")
    return (rows, columns) if type(rows) is int and type(columns) is int and min(rows, columns) > 0 else None


def _mapped(file: DataFile, dtype: np.dtype[Any], shape: tuple[int, int], **facts: Any) -> Raster:
    reading = array_reading(lambda: np.memmap(file.path, dtype, "r", shape=(1, *shape)))
    return Raster(file.name, *shape, dtype.newbyteorder("="), facts.pop("bands", (Band(),)), reading, **facts)


def raw_raster(file: DataFile, options: ReadOptions, baked_shape: tuple[int, int] | None) -> Raster:
    """`baked_shape` is given if Karst wrote the file, whose samples then need no guess."""
    shape = options.raw_shape or baked_shape or _unreal_shape(file)
    guesses = []
    sample_type = options.sample_type or ("uint16" if baked_shape else _TYPE_OF_SUFFIX.get(file.suffix))
    if sample_type is None:
        size = file.path.stat().st_size
        sample_type = _TYPE_OF_WIDTH.get(size / math.prod(shape), "uint16") if shape else _type_of_square(file)
        guesses.append(Guess(f"The samples were taken to be {sample_type}", "sample_type"))
    dtype = np.dtype(sample_type).newbyteorder("<")
    if shape is None:
        guesses.append(Guess("The grid was taken to be square", "width"))
    shape = _shape(file, dtype.itemsize, shape, "give its width and height, unless it is truncated")
    order = options.byte_order
    if order == "auto" and dtype.itemsize > 1 and not baked_shape:
        order = "big" if _is_big_endian(_some_rows(file, dtype, shape)) else "little"
        guesses.append(Guess(f"The samples were taken to be {order}-endian", "byte_order"))
    if not (baked_shape or options.flip_y):
        guesses.append(Guess("The first row was taken to be north", "flip_y"))
    return _mapped(file, dtype.newbyteorder(">" if order == "big" else "<"), shape, guesses=tuple(guesses))


def hgt_raster(file: DataFile) -> Raster:
    """Read an SRTM tile. GDAL's driver takes only SRTM's own file names and sizes."""
    shape = _shape(file, 2, None, "an SRTM tile always is, so this one may be truncated")
    place = {}
    if corner := re.search(r"([NS])(\d\d)_?([EW])(\d{3})", file.name.upper()):
        south = int(corner[2]) * (1 if corner[1] == "N" else -1)
        west = int(corner[4]) * (1 if corner[3] == "E" else -1)
        cell = 1 / max(shape[0] - 1, 1)
        place = {"transform": Affine(cell, 0, west - cell / 2, 0, -cell, south + 1 + cell / 2), "crs": WGS_84}
    return _mapped(file, np.dtype(">i2"), shape, bands=(Band(unit=1.0),), holds_heights=True, **place)
