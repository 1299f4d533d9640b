"""Drained ground as records: a header, its heights and its maps."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..base.errors import KarstError
from ..base.units import HEIGHT_METRE, MAX_HEIGHT_METRES
from ..field.height.drained import MAPS, DrainedGround
from ..settings.drainage import Drainage
from .records import DamagedError, array_record, decode_record, json_record, unpack_array, unpack_json

DRAINAGE_RECORD = "drainage"
_HEIGHTS, _MAPS = f"{DRAINAGE_RECORD}/heights", f"{DRAINAGE_RECORD}/maps"


def drainage_records(ground: DrainedGround) -> Iterator[tuple[str, bytes]]:
    bits = int(np.bitwise_or.reduce(ground.heights, axis=None)) | HEIGHT_METRE
    step = bits & -bits  # of which every height is a multiple
    header = {"key": ground.key, "center": ground.center, "size": ground.size, "samples": len(ground.heights)}
    yield json_record(DRAINAGE_RECORD, header | {"step": step})
    yield array_record(_HEIGHTS, ground.heights // step)
    yield array_record(_MAPS, ground.maps.transpose(2, 0, 1))


def drainage_from(records: Mapping[str, Any]) -> DrainedGround:
    header = unpack_json(DRAINAGE_RECORD, records)
    refusal = DamagedError(f"is damaged: its record {DRAINAGE_RECORD!r} does not describe drained ground")
    try:
        x, y = header["center"]
        square = Drainage(size=header["size"], center_x=x, center_y=y, samples=header["samples"])
        key, step = str(header["key"]), header["step"]
    except (KeyError, TypeError, ValueError, KarstError):
        raise refusal from None
    shape = square.samples, square.samples
    levels = unpack_array(_HEIGHTS, decode_record(_HEIGHTS, records.get(_HEIGHTS)), shape, np.int32)
    maps = unpack_array(_MAPS, decode_record(_MAPS, records.get(_MAPS)), (len(MAPS), *shape), np.int8)
    farthest = max(-int(levels.min()), int(levels.max()), 1)
    if type(step) is not int or not 0 < step * farthest <= MAX_HEIGHT_METRES * HEIGHT_METRE or maps.min() < 0:
        raise refusal
    center = square.center_x, square.center_y
    return DrainedGround(key, center, square.size, levels * np.int32(step), maps.transpose(1, 2, 0).copy())
