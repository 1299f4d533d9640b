"""Shapes as records: a header, and one record for each block."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.memory import require_memory
from ..base.units import HEIGHT_METRE, MAX_HEIGHT_METRES, METRE, PALETTE_SIZE
from ..field.edits.shape_sampling import FULL, LEVEL, WEIGHT
from ..field.edits.shape_stack import OPERATIONS, Shape, ShapeBlock, ShapeParams, ShapeStage
from .records import (
    MAX_EXPANSION,
    DamagedError,
    array_record,
    decode_record,
    json_record,
    table_from,
    table_record,
    unpack_array,
    unpack_json,
)
from .water_records import rivers_from

SHAPE_RECORD = "shape"


def shape_records(shape: Shape, name: str = SHAPE_RECORD) -> Iterator[tuple[str, bytes]]:
    blocks = [[*block.low, *block.data.shape] for block in shape.blocks]
    header = {"name": shape.name, **shape.form._asdict(), "pieces": blocks, "digest": shape.hash}
    if shape.rivers:
        header["river_points"] = len(shape.rivers.rows)
        yield table_record(f"{name}/rivers", shape.rivers.rows)
    if shape.roads:
        header["road_points"] = list(map(len, shape.roads))
        yield table_record(f"{name}/roads", np.rint(np.concatenate(shape.roads) * METRE).astype(np.int32))
    yield json_record(name, header)
    for number, block in enumerate(shape.blocks):
        yield array_record(f"{name}/{number}", block.data)


def _form(header: dict[str, Any]) -> ShapeParams:
    form = ShapeParams(*(header[key] for key in ShapeParams._fields))
    limits = {"stage": (0, 2), "shift": (4, 20), "blend": (0, 1 << 20), "layer": (-1, PALETTE_SIZE - 1)}
    in_range = all(type(header[key]) is int and low <= header[key] <= high for key, (low, high) in limits.items())
    if not in_range or form.operation not in (OPERATIONS[3:] if form.stage == ShapeStage.VOLUME else OPERATIONS[:3]):
        raise ValueError
    return form._replace(stage=ShapeStage(form.stage))


def _block(name: str, record: object, form: ShapeParams, numbers: list[int]) -> ShapeBlock:
    x, y, z, *shape = numbers
    solid = form.stage == ShapeStage.VOLUME
    if any(type(each) is not int or abs(each << form.shift) > (1 << 32) for each in numbers) or len(shape) != 3:
        raise ValueError
    packed = decode_record(name, record)
    if (
        min(shape) < 2
        or math.prod(shape) > len(packed) * MAX_EXPANSION
        or not (solid or shape[0] == 2 + (form.layer >= 0))
    ):
        raise ValueError
    require_memory("A shape", math.prod(shape) * 16, "open it on a larger machine")
    data = unpack_array(name, packed, tuple(shape), np.int16 if solid else np.int32)
    if not solid and (
        max(-int(data[LEVEL].min()), data[LEVEL].max()) > MAX_HEIGHT_METRES * HEIGHT_METRE
        or not 0 <= data[WEIGHT:].min() <= data[WEIGHT:].max() <= FULL
    ):
        raise ValueError
    return ShapeBlock((x, y, z), data)


def _roads(records: Mapping[str, Any], name: str, counts: list[int]) -> tuple[Array, ...]:
    if not counts:
        return ()
    if min(counts) < 2:
        raise ValueError
    return tuple(np.split(table_from(records, f"{name}/roads", sum(counts), 4) / METRE, np.cumsum(counts)[:-1]))


def shape_from(records: Mapping[str, Any], name: str = SHAPE_RECORD) -> Shape:
    header = unpack_json(name, records)
    try:
        form = _form(header)
        names = [f"{name}/{number}" for number in range(len(header["pieces"]))]
        blocks = tuple(
            _block(key, records.get(key), form, each) for key, each in zip(names, header["pieces"], strict=True)
        )
        rivers = rivers_from(records, f"{name}/rivers", header.get("river_points", 0))
        return Shape(str(header["name"]), form, blocks, rivers, _roads(records, name, header.get("road_points", [])))
    except (KeyError, TypeError, ValueError):
        raise DamagedError(f"is damaged: its record {name!r} does not describe a shape") from None
