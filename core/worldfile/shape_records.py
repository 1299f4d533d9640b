"""Shapes as records: a header, and one record for each piece."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..base.memory import require_memory
from ..base.units import HEIGHT_METRE, MAX_HEIGHT_METRES, PALETTE_SIZE
from ..field.edits.shape_sampling import FULL, LEVEL, WEIGHT
from ..field.edits.shape_stack import OPERATIONS, Form, Piece, Shape, Stage
from .records import MAX_EXPANSION, DamagedError, pack_array, pack_json, seal, unpack_array, unpack_json, unseal

SHAPE_RECORD = "shape"


def shape_records(shape: Shape, name: str = SHAPE_RECORD) -> Iterator[tuple[str, bytes]]:
    pieces = [[*piece.low, *piece.data.shape] for piece in shape.pieces]
    header = {"name": shape.name, **shape.form._asdict(), "pieces": pieces, "digest": shape.digest}
    yield name, pack_json(name, header)
    for number, piece in enumerate(shape.pieces):
        yield f"{name}/{number}", seal(f"{name}/{number}", pack_array(piece.data))


def _form(header: dict[str, Any]) -> Form:
    form = Form(*(header[key] for key in Form._fields))
    limits = (0, 2), (4, 20), (0, 1 << 20), (-1, PALETTE_SIZE - 1)
    in_range = all(
        type(value) is int and low <= value <= high for value, (low, high) in zip(form[1:], limits, strict=True)
    )
    if not in_range or form.operation not in (OPERATIONS[3:] if form.stage == Stage.VOLUME else OPERATIONS[:3]):
        raise ValueError
    return form._replace(stage=Stage(form.stage))


def _piece(name: str, record: object, form: Form, numbers: list[int]) -> Piece:
    x, y, z, *shape = numbers
    solid = form.stage == Stage.VOLUME
    if any(type(each) is not int or abs(each << form.shift) > 1 << 32 for each in numbers) or len(shape) != 3:
        raise ValueError
    packed = unseal(name, record)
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
    return Piece((x, y, z), data)


def shape_from(records: Mapping[str, Any], name: str = SHAPE_RECORD) -> Shape:
    header = unpack_json(name, records)
    try:
        form = _form(header)
        names = [f"{name}/{number}" for number in range(len(header["pieces"]))]
        pieces = tuple(
            _piece(key, records.get(key), form, each) for key, each in zip(names, header["pieces"], strict=True)
        )
        return Shape(str(header["name"]), form, pieces)
    except (KeyError, TypeError, ValueError):
        raise DamagedError(f"is damaged: its record {name!r} does not describe a shape") from None
