"""A cave network as records."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.units import MAX_HEIGHT_METRES, METRE
from ..field.caves import network as table
from ..field.caves.network import CaveNetwork
from .records import DamagedError, json_record, table_from, table_record, unpack_json

CAVES_RECORD = "caves"
_TABLES = {"sections": table.SECTION_COLUMNS, "ways": table.WAY_COLUMNS, "mouths": table.MOUTH_COLUMNS}
_LARGEST = 10_000 * METRE  # of each length in a section, and of the step to the next
_ROUGHEST = 32 * METRE


def cave_records(network: CaveNetwork) -> Iterator[tuple[str, bytes]]:
    counts = {name: len(getattr(network, name)) for name in _TABLES}
    yield json_record(CAVES_RECORD, {"key": network.key, "notice": network.notice, **counts})
    for name in filter(counts.get, _TABLES):
        yield table_record(f"{CAVES_RECORD}/{name}", getattr(network, name))


def _table(records: Mapping[str, Any], name: str, count: Any) -> Array:
    if count == 0:
        return table.no_rows(_TABLES[name])
    return np.ascontiguousarray(table_from(records, f"{CAVES_RECORD}/{name}", count, _TABLES[name]))


def _is_sound(sections: Array, ways: Array) -> bool:
    rows = sections.astype(np.int64)
    sizes = rows[:, table.CAVE_HALF : table.CAVE_NUMBER]
    is_joined = np.diff(rows[:, table.CAVE_NUMBER]) == 0
    return bool(
        (np.abs(rows[:, table.CAVE_Z]) <= MAX_HEIGHT_METRES * METRE).all()
        and ((sizes >= 0) & (sizes <= _LARGEST)).all()
        and (rows[:, table.CAVE_HALF] > 4).all()
        and (rows[:, [table.CAVE_ROUGH, table.CAVE_RUBBLE]] <= _ROUGHEST).all()
        and (np.abs(np.diff(rows[:, :3], axis=0)[is_joined]) <= _LARGEST).all()
        and (np.diff(rows[:, table.CAVE_NUMBER], prepend=0) >= 0).all()
        and (np.diff(ways[:, table.WAY_NUMBER].astype(np.int64), prepend=0) >= 0).all()
    )


def caves_from(records: Mapping[str, Any]) -> CaveNetwork:
    header = unpack_json(CAVES_RECORD, records)
    try:
        sections, ways, mouths = (_table(records, name, header[name]) for name in _TABLES)
        if not _is_sound(sections, ways):
            raise ValueError
        return CaveNetwork(str(header["key"]), sections, ways, mouths, str(header["notice"]))
    except (KeyError, TypeError, ValueError):
        raise DamagedError(f"is damaged: its record {CAVES_RECORD!r} does not describe caves") from None
