"""A world as named, checksummed records. The .blend and the .karst file hold the same ones.

docs/file-format.md is the specification.
"""

import json
import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import zstandard

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.memory import require_memory
from ..base.progress import counted, report
from ..field.edits.densities import DENSITY_SHEETS
from ..field.edits.edits import MAX_BRICK_SHEETS, Edits
from ..field.edits.surface_tiles import NO_TILES, SHEETS
from ..field.edits.voxel_bricks import NO_BRICKS
from ..heightmaps.elevation import MAX_ELEVATION_SAMPLES, Elevation, Georeference
from ..heightmaps.options import as_box
from ..jit.annotations import ByteRows, IntRows
from ..jit.decorators import allocating_entry_point
from ..settings.resolution import Resolution
from ..sparse.block_index import SLOTS
from ..sparse.block_map import KINDS_PER_SHEET, Block, BlockMap, Page
from .version import VERSION

SHEETS_RECORD, ELEVATION_RECORD = "sheets", "elevation"
_SEAL, _BLOCK = struct.Struct("<II"), struct.Struct("<HI")
_MAPS = {"bricks": NO_BRICKS, "tiles": NO_TILES, "densities": NO_TILES}
_BAND_SAMPLES = 1 << 21
MAX_EXPANSION = 40_000  # zstd cannot do better
_SPLIT = 0.1  # of the time of reading edits, when their records have been split into blocks


class DamagedError(KarstError):
    """Says what is wrong with stored data. The caller says where it was stored."""


def encode_record(name: str, payload: bytes) -> bytes:
    return _SEAL.pack(VERSION, zlib.crc32(payload, zlib.crc32(name.encode()))) + payload


def check_version(version: int) -> None:
    if version > VERSION:
        raise DamagedError(f"has format version {version}, which is newer than this Karst's {VERSION}; update Karst")


def decode_record(name: str, record: object) -> memoryview:
    if not isinstance(record, bytes | memoryview) or len(record) < _SEAL.size:
        raise DamagedError(f"is damaged: its record {name!r} is cut short")
    version, checksum = _SEAL.unpack_from(record)
    payload = memoryview(record)[_SEAL.size :]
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
    return zstandard.compress(planes.data, 3 if array.size < _BAND_SAMPLES else 1)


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


def _pack_page(name: str, page: Page) -> bytes:
    parts: list[bytes] = []
    for slot, block in sorted(page.blocks.items()):
        block.packed = block.packed or pack_array(block.data)
        parts += _BLOCK.pack(slot, len(block.packed)), block.packed
    return encode_record(name, b"".join(parts))


def _packed_blocks(name: str, record: object) -> dict[int, memoryview]:
    payload = decode_record(name, record)
    at = 0
    blocks = {}
    while at < len(payload):
        slot, size = _BLOCK.unpack_from(payload, at) if at + _BLOCK.size <= len(payload) else (SLOTS, 0)
        at += _BLOCK.size + size
        if slot >= SLOTS or slot in blocks or at > len(payload):
            raise DamagedError(f"is damaged: its record {name!r} has a block that does not fit")
        blocks[slot] = payload[at - size : at]
    return blocks


def edit_records(edits: Edits, since: Edits | None = None) -> dict[str, bytes | None]:
    """The records that differ from those of `since`, with None for one that is gone."""
    since = since or Edits()
    records = dict[str, bytes | None]()
    changed = [(kind, key) for kind in _MAPS for key in getattr(edits, kind).changed_pages(getattr(since, kind))]
    for kind, key in counted(changed):
        name = f"{kind}/{key:x}"
        page = getattr(edits, kind).pages.get(key)
        records[name] = _pack_page(name, page) if page else None
    if edits.brick_sizes != since.brick_sizes:
        records[SHEETS_RECORD] = pack_json(SHEETS_RECORD, {"voxel_sizes": edits.brick_sizes})
    return records


def is_edit_record(name: str) -> bool:
    return name == SHEETS_RECORD or name.partition("/")[0] in _MAPS


def _brick_sizes(records: Mapping[str, Any]) -> tuple[float, ...]:
    try:
        sizes = unpack_json(SHEETS_RECORD, records)["voxel_sizes"] if records[SHEETS_RECORD] else ()
        if len(sizes) <= MAX_BRICK_SHEETS:
            return tuple(Resolution(size).voxel_size for size in sizes)
    except DamagedError:
        raise
    except (KeyError, TypeError, KarstError):
        pass
    raise DamagedError("is damaged: its list of voxel sizes is not valid")


def edits_after(edits: Edits, records: Mapping[str, Any]) -> Edits:
    """`edits` with these records in place of its own. Blocks that are the same are not unpacked again."""
    sizes = _brick_sizes(records) if SHEETS_RECORD in records else edits.brick_sizes
    pages = {
        name: {} if record is None else _packed_blocks(name, record)
        for name, record in counted(records.items(), 0, _SPLIT)
        if name != SHEETS_RECORD
    }
    require_memory("The world", sum(map(len, pages.values())) * 8192, "open it on a larger machine")
    changes: dict[str, dict[int, Page | None]] = {kind: {} for kind in _MAPS}
    for name, packed_blocks in counted(pages.items(), _SPLIT):
        kind, _, digits = name.partition("/")
        blocks: BlockMap = getattr(edits, kind)
        try:
            key = int(digits, 16)
        except ValueError:
            key = -1
        if not 0 <= key < 2**63:
            raise DamagedError(f"is damaged: {name!r} names no region")
        known = blocks.pages[key].blocks if key in blocks.pages else {}
        changes[kind][key] = Page(
            {
                slot: known[slot]
                if slot in known and known[slot].packed == bytes(packed)
                else Block(unpack_array(name, packed, blocks.shape, blocks.dtype), bytes(packed))
                for slot, packed in packed_blocks.items()
            }
        )
    result = Edits(brick_sizes=sizes, **{kind: getattr(edits, kind).with_pages(changes[kind]) for kind in _MAPS})
    for blocks, sheets in (result.tiles, SHEETS), (result.bricks, len(sizes)), (result.densities, DENSITY_SHEETS):
        if blocks and blocks.channels[-1] // KINDS_PER_SHEET >= sheets:
            raise DamagedError("is damaged: it has edits on a sheet that it does not list")
    return result


def _bands(title: str, rows: int, columns: int) -> Iterator[tuple[str, slice]]:
    step = max(_BAND_SAMPLES // columns, 1)
    for number, start in enumerate(range(0, rows, step)):
        yield f"{title}/{number}", slice(start, start + step)


def elevation_records(elevation: Elevation, title: str = ELEVATION_RECORD) -> Iterator[tuple[str, bytes]]:
    rows, columns = elevation.levels.shape
    checksum = 0
    for name, band in _bands(title, rows, columns):
        record = encode_record(name, pack_array(elevation.levels[band]))
        checksum = zlib.crc32(record[: _SEAL.size], checksum)
        yield name, record
        report(min(band.stop / rows, 1))
    header = {"rows": rows, "columns": columns, "top": elevation.top, "name": elevation.name, "bands": checksum}
    if elevation.georeference:
        header["georeference"] = elevation.georeference._asdict()
    yield title, pack_json(title, header)


def elevation_from(records: Mapping[str, Any], title: str = ELEVATION_RECORD) -> Elevation:
    header = unpack_json(title, records)
    rows, columns, top = (value if type(value := header.get(key)) is int else 0 for key in ("rows", "columns", "top"))
    if min(rows, columns) < 2 or rows * columns > MAX_ELEVATION_SAMPLES or not 0 < top <= (1 << 24):
        raise DamagedError(f"is damaged: it declares a heightmap of {columns:,} by {rows:,} samples")
    bands = [(name, band, decode_record(name, records.get(name))) for name, band in _bands(title, rows, columns)]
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
