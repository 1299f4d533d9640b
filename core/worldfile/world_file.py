"""The stand-alone .karst file: a header, then the world's records."""

import io
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ..base.errors import KarstError
from ..base.files import as_path, atomic_write, existing_file, os_errors_as_karst, remove_leftovers, with_retries
from ..base.memory import require_memory
from ..base.progress import counted, part, report
from ..field.caves.network import NO_CAVES
from ..field.edits.edits import Edits
from ..field.edits.shape_stack import Shapes
from ..field.snapshot import Field
from ..field.water.waters import Waters
from ..settings.landscape import Landscape
from ..settings.resolution import Resolution
from ..settings.scatter import numbered
from .cave_records import CAVES_RECORD, cave_records, caves_from
from .drainage_records import DRAINAGE_RECORD, drainage_from, drainage_records
from .edit_records import edit_records, edits_after, is_edit_record
from .elevation_records import ELEVATION_RECORD, elevation_from, elevation_records
from .records import DamagedError, check_version, decode_record, json_record, unpack_json
from .shape_records import SHAPE_RECORD, shape_from, shape_records
from .version import VERSION
from .water_records import LAKES_RECORD, NETWORK_RECORD, lake_records, lakes_from, network_from, network_records

_MAGIC = b"\x89KARST\r\n"
_HEADER = struct.Struct("<8sII")
_CHECKSUM = struct.Struct("<I")
_ENTRY = struct.Struct("<BI")
_SETTINGS, _STAMP, _SCATTER = "settings", "stamp", "scatter"
_KNOWN = {
    *(_SETTINGS, _STAMP, _SCATTER, ELEVATION_RECORD, DRAINAGE_RECORD, SHAPE_RECORD),
    *(NETWORK_RECORD, LAKES_RECORD, CAVES_RECORD),
}


def _records(field: Field) -> Iterator[tuple[str, bytes]]:
    settings = {"landscape": field.landscape.to_dict(), "resolution": field.resolution.to_dict()}
    yield json_record(_SETTINGS, settings)
    if field.scatter_rules:
        yield json_record(_SCATTER, {"rules": [rule.to_dict() for rule in field.scatter_rules]})
    if field.landscape.elevation is not None:
        with part(0, 0.3):
            yield from elevation_records(field.landscape.elevation)
    for key, image in {form.image.key: form.image for form in field.landscape.landforms if form.image}.items():
        with part(0.3, 0.3):
            yield from elevation_records(image, f"{_STAMP}/{key}")
    if field.drained and field.drained.key:
        yield from drainage_records(field.drained)
    if field.waters.network:
        yield from network_records(field.waters.network)
    if field.waters.added_lakes:
        yield from lake_records(field.waters.added_lakes)
    if field.caves.key:
        yield from cave_records(field.caves)
    for number, shape in enumerate(counted(field.edits.shapes.list, 0.3, 0.4)):
        yield from shape_records(shape, f"{SHAPE_RECORD}/{number}")
    with part(0.4, 0.9):
        yield from ((name, record) for name, record in edit_records(field.edits).items() if record)


def field_bytes(field: Field) -> Iterator[bytes]:
    """A .karst file's content, in parts."""
    records = list(_records(field))
    header = _HEADER.pack(_MAGIC, VERSION, len(records))
    yield header + _CHECKSUM.pack(zlib.crc32(header))
    for name, record in records:
        yield from (_ENTRY.pack(len(name), len(record)), name.encode(), record)


def save_field(field: Field, path: object) -> None:
    target = as_path(path)
    with os_errors_as_karst("write", target):
        if target.is_file() and target.stat().st_size:
            try:
                _read_records(target)
            except DamagedError as error:
                # Someone may yet recover it, or open it with a later Karst.
                raise KarstError(f"{target.name} {error}. It was left as it is; save under another name.") from None
    with atomic_write(target) as temporary, with_retries(open, temporary, "wb") as file:
        remove_leftovers(temporary.parent)
        file.writelines(field_bytes(field))
        report(1)  # the last chance to leave the old file as it is


def _read_records(path: Path) -> dict[str, memoryview]:
    with os_errors_as_karst("read", path), with_retries(open, path, "rb") as file:
        count = _record_count(file)
        require_memory(path.name, path.stat().st_size, "open it on a larger machine")
        return _split_records(memoryview(file.read()), count)


def _record_count(file: IO[bytes]) -> int:
    """Read the header."""
    header, checksum = file.read(_HEADER.size), file.read(_CHECKSUM.size)
    if not header.startswith(_MAGIC[: len(header)]):
        raise DamagedError("is not a Karst world")
    if len(checksum) < _CHECKSUM.size:
        raise DamagedError("is damaged: it is truncated within its header")
    _, version, count = _HEADER.unpack(header)
    check_version(version)
    if checksum != _CHECKSUM.pack(zlib.crc32(header)):
        raise DamagedError("is damaged: its header fails its checksum")
    return count


def _split_records(data: memoryview, count: int) -> dict[str, memoryview]:
    records = dict[str, memoryview]()
    at = 0
    for _ in range(count):
        length, size = _ENTRY.unpack_from(data, at) if at + _ENTRY.size <= len(data) else (0, 0)
        start = at + _ENTRY.size + length
        if (at := start + size) > len(data):
            raise DamagedError(f"is damaged: it is truncated after {len(records)} of its {count:,} records")
        name = bytes(data[start - length : start]).decode("ascii", "replace")
        decode_record(name, data[start:at])
        records[name] = data[start:at]
    if at < len(data) or len(records) < count:
        raise DamagedError("is damaged: it holds more than its header declares")
    return records


def _field_from(records: dict[str, memoryview]) -> Field:
    settings = unpack_json(_SETTINGS, records)
    for name in records:
        if not is_edit_record(name) and name.partition("/")[0] not in _KNOWN:
            raise DamagedError(f"has a record {name!r} that this Karst does not know; it may be newer")
    with part(0, 0.2):
        elevation = elevation_from(records) if ELEVATION_RECORD in records else None
    with part(0.2, 0.95):
        edits = edits_after(Edits(), {name: record for name, record in records.items() if is_edit_record(name)})
    count = sum(name.rpartition("/")[0] == SHAPE_RECORD for name in records)
    edits = edits.with_shapes(Shapes(*(shape_from(records, f"{SHAPE_RECORD}/{number}") for number in range(count))))
    drained = drainage_from(records) if DRAINAGE_RECORD in records else None
    network = network_from(records) if NETWORK_RECORD in records else None
    waters = Waters(network, lakes_from(records) if LAKES_RECORD in records else ())
    caves = caves_from(records) if CAVES_RECORD in records else NO_CAVES
    titles = [name for name in records if name.rpartition("/")[0] == _STAMP]
    images = {None: None} | {title.rpartition("/")[2]: elevation_from(records, title) for title in titles}
    scatter = unpack_json(_SCATTER, records) if _SCATTER in records else {"rules": []}
    try:
        rules = numbered(scatter["rules"])
        values = {**settings["landscape"], "elevation": elevation}
        landforms = [{**form, "image": images[form["image"]]} for form in values.get("landforms", ())]
        landscape = Landscape().replace(**values | {"landforms": landforms})
        return Field(landscape, Resolution().replace(**settings["resolution"]), edits, drained, waters, rules, caves)
    except (KeyError, TypeError, KarstError) as error:
        raise DamagedError(f"is damaged: its settings are not valid ({str(error).rstrip('.')})") from None


def load_field(path: object) -> Field:
    source = existing_file(path)
    try:
        return _field_from(_read_records(source))
    except DamagedError as error:
        raise KarstError(f"{source.name} {error}.") from None


def field_from_bytes(data: bytes) -> Field:
    file = io.BytesIO(data)
    try:
        count = _record_count(file)
        return _field_from(_split_records(memoryview(data)[file.tell() :], count))
    except DamagedError as error:
        raise KarstError(f"The pickled world {error}.") from None
