"""What rivers and lakes tell the biome rules: gravel, mud, flow and the nearness of water."""

import weakref
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...base.hashing import hash_of
from ...base.units import METRE, ONE, fixed
from ...jit.annotations import FloatRows, IntRows, Ints
from ...jit.decorators import inline
from ...jit.int32 import div_q24, mul_q24
from ...jit.intrinsics import i64
from ...jit.memory import array_at
from ...jit.records import read
from ..material.stage import (
    POINT_FLOW,
    POINT_GRAVEL,
    POINT_MUD,
    POINT_WATER,
    POINT_WETNESS,
    POINT_X,
    POINT_Y,
    POINT_Z,
    survey_opcode,
)
from ..noise import falloff
from ..program import Segment, Step
from .beds import entries_at, nearest_on_river, operation_on, river_value
from .lakes import OUTSIDE, LakeMask
from .rivers import RIVER_BANK, RIVER_GRAVEL, RIVER_HALF, RIVER_LEVEL, IndexParams, Rivers

_WASHED = fixed(1.3, METRE)  # how high above the water its gravel and mud give out
_BEACH = fixed(4, METRE)  # how deep in a lake the gravel does


@inline
def _wash(surface: IntRows, point: int, washed: int, gravel: int) -> None:
    stones = mul_q24(washed, gravel)
    surface[POINT_GRAVEL, point] = max(surface[POINT_GRAVEL, point], stones >> 4)
    surface[POINT_MUD, point] = max(surface[POINT_MUD, point], (washed - stones) >> 4)
    surface[POINT_WETNESS, point] = max(surface[POINT_WETNESS, point], washed >> 4)


@survey_opcode(IndexParams)
def survey_rivers(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    index = read(IndexParams, step.code, step.params)
    data = step.data
    for i in range(surface.shape[1]):
        x, y = i64(surface[POINT_X, i]), i64(surface[POINT_Y, i])
        entry, end = entries_at(index, data, x, y)
        while entry < end:
            nearest = nearest_on_river(data, entry, end, x, y)
            entry = nearest.following
            outside = nearest.distance - river_value(data, nearest, RIVER_HALF)
            near = falloff(outside, river_value(data, nearest, RIVER_BANK))
            if near > 0:
                above = surface[POINT_Z, i] - river_value(data, nearest, RIVER_LEVEL)
                washed = mul_q24(near, falloff(above, _WASHED))
                _wash(surface, i, washed, river_value(data, nearest, RIVER_GRAVEL) * (ONE // METRE))
                surface[POINT_FLOW, i] = max(surface[POINT_FLOW, i], washed >> 4)
                surface[POINT_WATER, i] = max(surface[POINT_WATER, i], near >> 4)


class LakeParams(NamedTuple):
    x: int
    y: int
    cell: int
    nx: int
    ny: int
    level: int


@survey_opcode(LakeParams)
def survey_lake(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    lake = read(LakeParams, step.code, step.params)
    mask = array_at(step.data, np.int8, (lake.ny, lake.nx))
    for i in range(surface.shape[1]):
        east, north = surface[POINT_X, i] - lake.x, surface[POINT_Y, i] - lake.y
        if not (0 <= east < lake.cell * (lake.nx - 1) and 0 <= north < lake.cell * (lake.ny - 1)):
            continue
        x, y = east // lake.cell, north // lake.cell
        u, v = i64(div_q24(east - x * lake.cell, lake.cell)), i64(div_q24(north - y * lake.cell, lake.cell))
        lower = (mask[y, x] != OUTSIDE) * (ONE - u) + (mask[y, x + 1] != OUTSIDE) * u
        upper = (mask[y + 1, x] != OUTSIDE) * (ONE - u) + (mask[y + 1, x + 1] != OUTSIDE) * u
        above = surface[POINT_Z, i] - lake.level
        washed = mul_q24(lower + mul_q24(upper - lower, v), falloff(above, _WASHED))
        _wash(surface, i, washed, falloff(-above, _BEACH))
        surface[POINT_WATER, i] = max(surface[POINT_WATER, i], washed >> 4)


_lake_operations: weakref.WeakKeyDictionary[LakeMask, Segment] = weakref.WeakKeyDictionary()


def _lake_operation(lake: LakeMask) -> Segment:
    """Kept, since each step of a dragged landform asks again."""
    if lake not in _lake_operations:
        x0, y0, x1, y1 = (fixed(each, METRE) for each in lake.box.ravel())
        rows, columns = lake.mask.shape
        params = LakeParams(x0, y0, fixed(lake.cell, METRE), columns, rows, fixed(lake.level, METRE))
        operation = survey_lake.operation(params, lake.mask, x0=x0, y0=y0, x1=x1, y1=y1, hash=hash_of(lake.mask))
        _lake_operations[lake] = operation
    return _lake_operations[lake]


def shore_operations(rivers: Rivers, lakes: Iterable[LakeMask]) -> Iterator[Segment]:
    if rivers:
        yield operation_on(survey_rivers, rivers)
    yield from map(_lake_operation, lakes)
