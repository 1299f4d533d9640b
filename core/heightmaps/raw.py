"""Headerless heightmaps: RAW, R16, R32 and SRTM HGT."""

import math
import re
from pathlib import Path

import numpy as np

from ..base.arrays import Array
from ..base.checks import Spec, checked
from ..base.errors import KarstError
from .heightmap import Heightmap, check_shape, degrees_to_metres, with_voids

SAMPLE_TYPES = ("uint8", "uint16", "int16", "float32")
BYTE_ORDERS = ("auto", "little", "big")


def _shape(path: Path, itemsize: int, given: tuple[int, int] | None, way_out: str) -> tuple[int, int]:
    size = path.stat().st_size
    count, spare = divmod(size, itemsize)
    if given:
        columns, rows = given
        check_shape(path.name, rows, columns)
        if size != rows * columns * itemsize:
            raise KarstError(
                f"{path.name} has {size:,} bytes, but {columns:,} by {rows:,} samples of {8 * itemsize} bits need "
                f"{rows * columns * itemsize:,}; it is truncated, or the size is wrong."
            )
        return rows, columns
    if spare:
        raise KarstError(f"{path.name} has {size:,} bytes, which is no whole number of samples; it may be truncated.")
    side = math.isqrt(count)
    if side * side != count:
        raise KarstError(f"{path.name} holds {count:,} samples, which is not a square; {way_out}.")
    check_shape(path.name, side, side)
    return side, side


def _is_big_endian(little: Array) -> bool:
    """Ground is smooth, and swapped bytes make noise of it. In doubt, the usual order wins."""
    rows = little[:: max(len(little) // 64, 1)]
    both = rows, rows.byteswap()
    if little.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            sane = [np.mean((each == 0) | ((np.abs(each) > 1e-9) & (np.abs(each) < 1e7))) for each in both]
        if sane[0] != sane[1]:
            return bool(sane[1] > sane[0])
        both = rows.view("<i4"), rows.byteswap().view("<i4")
    rough = [sum(np.abs(np.diff(each.astype(np.float64), axis=axis)).sum() for axis in (0, 1)) for each in both]
    return bool(rough[1] < rough[0] * 0.6)


def read_raw(path: Path, shape: tuple[int, int] | None, byte_order: str, sample_type: str | None) -> Heightmap:
    checked("byte_order", byte_order, "", Spec("", "", choices=BYTE_ORDERS))
    if sample_type is None:
        size = path.stat().st_size
        suffix = path.suffix.lower()
        sample_type = "float32" if suffix == ".r32" else "uint16"
        if suffix == ".raw" and shape:
            sample_type = {1: "uint8", 4: "float32"}.get(size / max(shape[0] * shape[1], 1), sample_type)  # type: ignore[call-overload]
        elif suffix == ".raw" and size % 2 and math.isqrt(size) ** 2 == size:
            sample_type = "uint8"
    dtype = np.dtype(checked("sample_type", sample_type, "", Spec("", "", choices=SAMPLE_TYPES))).newbyteorder("<")
    rows, columns = _shape(path, dtype.itemsize, shape, "give its width and height, unless it is truncated")
    stored = np.fromfile(path, dtype).reshape(rows, columns)
    if byte_order == "big" or (byte_order == "auto" and _is_big_endian(stored)):
        stored.byteswap(inplace=True)
    return Heightmap(with_voids(stored), None, path.name, dtype.name)


def read_hgt(path: Path) -> Heightmap:
    side, _ = _shape(path, 2, None, "an SRTM tile is, so it is truncated or something else")
    values = with_voids(np.fromfile(path, ">i2").reshape(side, side))
    cell_size = None
    if corner := re.search(r"([NS])(\d\d)_?[EW]\d{3}", path.name, re.IGNORECASE):
        latitude = int(corner[2]) * (1 if corner[1] in "Nn" else -1) + 0.5
        cell_size = degrees_to_metres(path.name, 1 / (side - 1), 1 / (side - 1), latitude)
    return Heightmap(values, cell_size, path.name, "int16", (1.0, 0.0))
