"""The little of a GeoTIFF that GDAL passes over: its own unit keys, and text that is not UTF-8."""

import contextlib
import io
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..geo.crs import FOOT, US_FOOT

_GEO_KEYS, _TEXT_TAGS = 34735, (34737, 42112)
_MODEL, _GEOGRAPHIC_CRS, _LINEAR_UNIT, _VERTICAL_UNIT = 1024, 2048, 3076, 4099
_METRES_IN = {9001: 1.0, 9002: FOOT, 9003: US_FOOT, 9036: 1000.0}
_BIG_TIFF, _MOST_TAGS, _LONGEST_VALUE = 43, 1000, 1 << 20


class TiffTags(NamedTuple):
    map_unit: float | None = None
    height_unit: float | None = None  # lidar surveys give feet here, beside a datum that is defined in metres
    is_geographic: bool = False
    patches: tuple[tuple[int, bytes], ...] = ()  # places in the file, and the same text in ASCII


def _values(file: io.BufferedReader) -> tuple[str, dict[int, tuple[int, bytes]]]:
    """The byte order, and the place and bytes of each tag of interest."""
    order = "<" if file.read(2) == b"II" else ">"

    def read(layout: str) -> tuple[int, ...]:
        return struct.unpack(order + layout, file.read(struct.calcsize(order + layout)))

    is_big = read("H")[0] == _BIG_TIFF
    file.seek(read("IQ" if is_big else "I")[-1])
    entries = [read("HHQQ" if is_big else "HHII") for _ in range(min(read("Q" if is_big else "H")[0], _MOST_TAGS))]
    values = {}
    for code, _, count, place in entries:
        size = count * (2 if code == _GEO_KEYS else 1)
        if code in (_GEO_KEYS, *_TEXT_TAGS) and 8 < size < _LONGEST_VALUE:
            file.seek(place)
            values[code] = place, file.read(size)
    return order, values


def tiff_tags(path: Path) -> TiffTags:
    """Read the tags. A file that is not a TIFF, or is damaged, gives the defaults, and GDAL reports the damage."""
    with path.open("rb") as file, contextlib.suppress(struct.error, ValueError, OverflowError, OSError):
        if file.peek(2)[:2] in (b"II", b"MM"):
            order, values = _values(file)
            entries = np.frombuffer(values.pop(_GEO_KEYS, (0, b""))[1], f"{order}u2")[4:].tolist()
            keys = {key: value for key, tag, _, value in zip(*[iter(entries)] * 4, strict=False) if not tag}
            return TiffTags(
                _METRES_IN.get(keys.get(_LINEAR_UNIT, 0)),
                _METRES_IN.get(keys.get(_VERTICAL_UNIT, 0)),
                keys.get(_MODEL, 2 * (_GEOGRAPHIC_CRS in keys)) == 2,
                tuple((place, _as_ascii(text)) for place, text in values.values() if not _is_utf8(text)),
            )
    return TiffTags()


def _is_utf8(text: bytes) -> bool:
    return text.decode(errors="ignore").encode() == text


def _as_ascii(text: bytes) -> bytes:
    return text.decode("latin-1").encode("ascii", "replace")


class PatchedFile(io.BufferedReader):
    def __init__(self, path: Path, patches: tuple[tuple[int, bytes], ...]) -> None:
        super().__init__(io.FileIO(path))
        self._patches = patches

    def read(self, size: int | None = -1) -> bytes:
        start = self.tell()
        data = super().read(size)
        for place, patch in self._patches:
            first, end = max(place, start), min(place + len(patch), start + len(data))
            if first < end:
                data = data[: first - start] + patch[first - place : end - place] + data[end - start :]
        return data
