"""Showing a mask on the ground, in place of all its layers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.units import METRE, ONE
from ...jit.annotations import Ints, LongRows
from ...jit.int32 import clamp
from ...jit.memory import clear, row_of, take
from ...jit.records import read
from ...settings.biomes import BiomeRule
from ...settings.landforms import Landform
from ...settings.landscape import Landscape
from ..height.stage import ROWS, SHOWN_MASK
from ..program import Segment, Step, kind_bits
from ..ramps import SHARE
from .biomes import INPUT_ROWS, rule_tables
from .rules import rule_claim
from .stage import PAINT, POINT_CURVATURE, POINT_DAYLIGHT, Paint, paint_opcode, row_for
from .survey import BASE_BATCH, base_at

_OF_RULE, _OF_LANDFORM = -1, -2
_DARKEST = 128 * METRE  # the way from daylight that shows as 1


class ShownMask(NamedTuple):
    source: BiomeRule | Landform | str  # the last is the name of an input that runs up to 1
    off_layer: int
    on_layer: int


class ShownParams(NamedTuple):
    ramps: LongRows
    noises: LongRows
    row: int  # of the table of points, or else what kind of mask it is
    off_layer: int
    on_layer: int


@paint_opcode(ShownParams)
def show_mask(step: Step, paint: Paint, scratch: Ints) -> None:
    params = read(ShownParams, step.code, step.params)
    surface = paint.surface
    values, scratch = take(scratch, np.int32, (surface.shape[1],))
    if params.row == _OF_RULE:
        rule_claim(params.ramps, params.noises, 0, surface, values)
    elif params.row == _OF_LANDFORM:
        for start in range(0, len(values), BASE_BATCH):
            columns, rest = take(scratch, np.int32, (ROWS, min(BASE_BATCH, len(values) - start)))
            base_at(step, surface, start, (0, 0), columns, rest)
            for i in range(columns.shape[1]):
                values[start + i] = columns[SHOWN_MASK, i]
    else:
        for i in range(len(values)):
            value = surface[params.row, i]
            if params.row == POINT_DAYLIGHT:
                value = min(value, _DARKEST) * (SHARE // _DARKEST)
            values[i] = clamp((value + SHARE) << 3 if params.row == POINT_CURVATURE else value << 4, 0, ONE)
    clear(paint.weights)
    off = row_of(paint.weights, row_for(paint.layers, params.off_layer))
    on = row_of(paint.weights, row_for(paint.layers, params.on_layer))
    for i in range(len(values)):
        on[i] = values[i] / ONE
        off[i] += 1 - on[i]


def shown_mask_operations(land: Landscape, shown: ShownMask | None) -> Iterator[Segment]:
    if shown is None:
        return
    source = shown.source
    row = INPUT_ROWS[source] if isinstance(source, str) else _OF_RULE if isinstance(source, BiomeRule) else _OF_LANDFORM
    tables = rule_tables(land, [source if isinstance(source, BiomeRule) else BiomeRule()])
    kinds = kind_bits({PAINT + shown.off_layer, PAINT + shown.on_layer})
    yield show_mask.operation(ShownParams(*tables, row, shown.off_layer, shown.on_layer), kinds=kinds)
