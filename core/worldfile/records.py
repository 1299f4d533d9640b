"""A world as named, checksummed records. The .blend and the .karst file hold the same ones.

docs/file-format.md is the specification.
"""

import json
import math
import struct
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import zstandard

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.memory import require_memory
from ..jit.annotations import ByteRows, IntRows
from ..jit.decorators import allocating_entry_point
from .version import VERSION

RECORD_HEADER = struct.Struct("<II")  # version and checksum
BAND_SAMPLES = 1 << 21
MAX_EXPANSION = 40_000  # zstd cannot do better


class DamagedError(KarstError):
    """Says what is wrong with stored data. The caller says where it was stored."""


def encode_record(name: str, payload: bytes) -> bytes:
    return RECORD_HEADER.pack(VERSION, zlib.crc32(payload, zlib.crc32(name.encode()))) + payload


def check_version(version: int) -> None:
    if version > VERSION:
        raise DamagedError(f"has format version {version}, which is newer than this Karst's {VERSION}; update Karst")


def decode_record(name: str, record: object) -> memoryview:
    if not isinstance(record, bytes | memoryview) or len(record) < RECORD_HEADER.size:
        raise DamagedError(f"is damaged: its record {name!r} is cut short")
    version, checksum = RECORD_HEADER.unpack_from(record)
    payload = memoryview(record)[RECORD_HEADER.size :]
    if not version or checksum != zlib.crc32(payload, zlib.crc32(name.encode())):
        raise DamagedError(f"is damaged: its record {name!r} fails its checksum")
    check_version(version)
    return payload


def pack_json(name: str, value: Any) -> bytes:
    return encode_record(name, json.dumps(value, sort_keys=True).encode())


def unpack_json(name: str, records: Mapping[str, Any]) -> dict[str, Any]:
    if name not in records:
        raise DamagedError(f"is damaged: its record {name!r} is missing")
    try:
        value = json.loads(bytes(decode_record(name, records[name])))
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise DamagedError(f"is damaged: its record {name!r} is not a JSON object")
    return value


@allocating_entry_point
def _split_differences(values: IntRows, rows: int, planes: ByteRows) -> None:
    """values[n * rows, columns]; planes[byte, n * rows * columns]."""
    columns = values.shape[1]
    spare = 64 - 8 * len(planes)
    steps = np.empty(columns, np.int64)
    for line in range(len(values)):
        here, above = values[line], values[line - 1]
        has_above = line % rows > 0
        steps[0] = here[0] - above[0] * has_above
        for column in range(columns - 1):
            steps[column + 1] = here[column + 1] - here[column] - (above[column + 1] - above[column]) * has_above
        for byte in range(len(planes)):
            target = planes[byte, line * columns :]
            for column in range(columns):
                wrapped = (steps[column] << spare) >> spare
                target[column] = ((wrapped << 1) ^ (wrapped >> 63)) >> (8 * byte)


def pack_array(array: Array) -> bytes:
    """Differences along the last two axes, zigzagged and split into byte planes, compress well."""
    *_, rows, columns = 1, 1, *(count for count in array.shape if count > 1)
    planes = np.empty((array.itemsize, array.size), np.uint8)
    _split_differences(np.require(array, np.int32, ["C", "W"]).reshape(-1, columns), rows, planes)
    return zstandard.compress(planes.data, 3 if array.size < BAND_SAMPLES else 1)


def unpack_array(name: str, packed: memoryview, shape: tuple[int, ...], dtype: type) -> Array:
    width = np.dtype(dtype).itemsize
    try:
        if zstandard.frame_content_size(packed) != math.prod(shape) * width:
            raise zstandard.ZstdError("wrong size")
        planes = np.frombuffer(zstandard.decompress(packed), np.uint8).reshape(width, -1)
    except (zstandard.ZstdError, ValueError):
        raise DamagedError(f"is damaged: its record {name!r} does not unpack to the size it declares") from None
    zigzag = np.ascontiguousarray(planes.T).view(f"u{width}").reshape([count for count in shape if count > 1] or [1, 1])
    values = (zigzag >> 1).view(dtype) ^ -(zigzag & 1).view(dtype)
    for axis in range(max(values.ndim - 2, 0), values.ndim):
        np.cumsum(values, axis, dtype, values)
    return values.reshape(shape)


def stored_array(records: Mapping[str, Any], name: str, shape: Sequence[Any], dtype: type) -> Array:
    packed = decode_record(name, records.get(name))
    if any(type(count) is not int or count < 2 for count in shape) or math.prod(shape) > len(packed) * MAX_EXPANSION:
        raise ValueError
    require_memory("The world", math.prod(shape) * 32, "open it on a larger machine")
    return unpack_array(name, packed, tuple(shape), dtype)


def table_record(name: str, rows: Array) -> tuple[str, bytes]:
    """Column after column, in one row, so that each value is stored as its difference from the point before."""
    return array_record(name, rows.T.reshape(1, -1))


def table_from(records: Mapping[str, Any], name: str, count: Any, columns: int) -> Array:
    if type(count) is not int:
        raise ValueError
    return stored_array(records, name, [count * columns], np.int32).reshape(columns, count).T


def array_record(name: str, array: Array) -> tuple[str, bytes]:
    return name, encode_record(name, pack_array(array))


def json_record(name: str, value: Any) -> tuple[str, bytes]:
    return name, pack_json(name, value)
