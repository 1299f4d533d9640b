"""Rivers and lakes as records."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..base.units import MAX_HEIGHT_METRES, MAX_METRES, METRE
from ..field.water import rivers as table
from ..field.water.lakes import WET, LakeMask
from ..field.water.rivers import NO_RIVERS, Rivers
from ..field.water.waters import RiverNetwork
from .records import DamagedError, array_record, json_record, stored_array, table_from, table_record, unpack_json

NETWORK_RECORD, LAKES_RECORD = "network", "lakes"
_FARTHEST = 1.04 * MAX_METRES


def rivers_from(records: Mapping[str, Any], name: str, count: Any) -> Rivers:
    """Raises ValueError if they are not rivers."""
    if count == 0:
        return NO_RIVERS
    rivers = Rivers(table_from(records, name, count, table.COLUMNS))
    rows = rivers.rows.astype(np.int64)
    sizes = rows[:, table.RIVER_HALF : table.RIVER_FILL + 1]
    shares = rows[:, table.RIVER_GRAVEL : table.RIVER_SHOWN + 1]
    numbers = rows[:, table.RIVER_NUMBER]
    if (
        np.abs(rows[:, table.RIVER_LEVEL]).max() > MAX_HEIGHT_METRES * METRE
        or not 0 <= sizes.min() <= sizes.max() <= table.WIDEST_REACH
        or rows[:, [table.RIVER_HALF, table.RIVER_BANK]].min() < 4
        or not 0 <= shares.min() <= shares.max() <= METRE
        or np.diff(numbers, prepend=0).min() < 0
        or np.unique(numbers, return_counts=True)[1].min() < 2
        or np.abs(np.diff(rows[:, :2], axis=0)[rivers.segments]).max() > table.WIDEST_REACH
    ):
        raise ValueError
    return rivers


def lake_records(lakes: Sequence[LakeMask], name: str = LAKES_RECORD) -> Iterator[tuple[str, bytes]]:
    yield json_record(name, {"lakes": [lake.header() | {"shape": lake.mask.shape} for lake in lakes]})
    for number, lake in enumerate(lakes):
        yield array_record(f"{name}/{number}", lake.mask)


def _numbers(values: Sequence[Any], count: int, farthest: float) -> Any:
    if len(values) != count or not all(type(each) in (int, float) and abs(each) <= farthest for each in values):
        raise ValueError
    return tuple(map(float, values))


def _lake(records: Mapping[str, Any], name: str, header: dict[str, Any]) -> LakeMask:
    rows, columns = header["shape"]
    mask = stored_array(records, name, (rows, columns), np.int8)
    level, cell = _numbers([header["level"], header["cell"]], 2, MAX_HEIGHT_METRES)
    has_border = not (mask[[0, -1]].any() or mask[:, [0, -1]].any())
    if not (1 / 64 <= cell <= _FARTHEST / max(rows, columns) and mask.min() >= 0 and mask.max() == WET and has_border):
        raise ValueError
    bottom, corner = _numbers(header["bottom"], 3, _FARTHEST), _numbers(header["corner"], 2, _FARTHEST)
    return LakeMask(level, bottom, corner, cell, mask, str(header["ground_key"]), str(header["edits_key"]))


def lakes_from(records: Mapping[str, Any], name: str = LAKES_RECORD) -> tuple[LakeMask, ...]:
    header = unpack_json(name, records)
    try:
        return tuple(_lake(records, f"{name}/{number}", each) for number, each in enumerate(header["lakes"]))
    except (KeyError, TypeError, ValueError):
        raise DamagedError(f"is damaged: its record {name!r} does not describe lakes") from None


def network_records(network: RiverNetwork) -> Iterator[tuple[str, bytes]]:
    rows = network.rivers.rows
    header = {"key": network.key, "region": network.region, "is_asked_for": network.is_asked_for, "points": len(rows)}
    yield json_record(NETWORK_RECORD, header)
    if len(rows):
        yield table_record(f"{NETWORK_RECORD}/rivers", rows)
    yield from lake_records(network.lakes, f"{NETWORK_RECORD}/{LAKES_RECORD}")


def network_from(records: Mapping[str, Any]) -> RiverNetwork:
    header = unpack_json(NETWORK_RECORD, records)
    try:
        west, south, east, north = region = _numbers(header["region"], 4, _FARTHEST)
        if west >= east or south >= north:
            raise ValueError
        rivers = rivers_from(records, f"{NETWORK_RECORD}/rivers", header["points"])
        lakes = lakes_from(records, f"{NETWORK_RECORD}/{LAKES_RECORD}")
        return RiverNetwork(str(header["key"]), region, bool(header["is_asked_for"]), rivers, lakes)
    except (KeyError, TypeError, ValueError):
        raise DamagedError(f"is damaged: its record {NETWORK_RECORD!r} does not describe rivers") from None
