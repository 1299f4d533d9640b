"""A heightmap as records."""

import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..base.errors import KarstError
from ..base.progress import counted, report
from ..heightmaps.elevation import MAX_ELEVATION_SAMPLES, Elevation, Georeference
from ..heightmaps.options import as_box
from .records import (
    BAND_SAMPLES,
    MAX_EXPANSION,
    RECORD_HEADER,
    DamagedError,
    decode_record,
    encode_record,
    json_record,
    pack_array,
    unpack_array,
    unpack_json,
)

ELEVATION_RECORD = "elevation"


def _bands(record_name: str, rows: int, columns: int) -> Iterator[tuple[str, slice]]:
    step = max(BAND_SAMPLES // columns, 1)
    for number, start in enumerate(range(0, rows, step)):
        yield f"{record_name}/{number}", slice(start, start + step)


def elevation_records(elevation: Elevation, record_name: str = ELEVATION_RECORD) -> Iterator[tuple[str, bytes]]:
    rows, columns = elevation.levels.shape
    checksum = 0
    for name, band in _bands(record_name, rows, columns):
        record = encode_record(name, pack_array(elevation.levels[band]))
        checksum = zlib.crc32(record[: RECORD_HEADER.size], checksum)
        yield name, record
        report(min(band.stop / rows, 1))
    # "bands" tells heightmaps apart, and is not checked on reading.
    header = {"rows": rows, "columns": columns, "top": elevation.top, "name": elevation.name, "bands": checksum}
    if elevation.georeference:
        header["georeference"] = elevation.georeference._asdict()
    yield json_record(record_name, header)


def elevation_from(records: Mapping[str, Any], record_name: str = ELEVATION_RECORD) -> Elevation:
    header = unpack_json(record_name, records)
    rows, columns, top = (value if type(value := header.get(key)) is int else 0 for key in ("rows", "columns", "top"))
    if min(rows, columns) < 2 or rows * columns > MAX_ELEVATION_SAMPLES or not 0 < top <= (1 << 24):
        raise DamagedError(f"is damaged: it declares a heightmap of {columns:,} by {rows:,} samples")
    bands = [(name, band, decode_record(name, records.get(name))) for name, band in _bands(record_name, rows, columns)]
    if sum(len(packed) for *_, packed in bands) * MAX_EXPANSION < rows * columns * 4:
        raise DamagedError("is damaged: it holds less of its heightmap than it declares")
    levels = np.empty((rows, columns), np.int32)
    for name, band, packed in counted(bands):
        levels[band] = unpack_array(name, packed, levels[band].shape, np.int32)
    return Elevation(levels, top, str(header.get("name", "")), _georeference(header.get("georeference")))


def _georeference(values: Any) -> Georeference | None:
    if values is None:
        return None
    try:
        if isinstance(values["crs"], str | None):
            bounds, whole = (as_box(name, values[name]) for name in ("bounds", "whole"))
            return Georeference(values["crs"], bounds, whole, bool(values["is_on_map"]))
    except (KeyError, TypeError, KarstError):
        pass
    raise DamagedError("is damaged: the georeference of its heightmap is not valid")
