"""What a cave network tells the rules: how far it is to daylight, and where its water washes the floor."""

from collections.abc import Iterator

from ...base.arrays import Array
from ...base.units import METRE, ONE, fixed
from ...jit.annotations import FloatRows, IntRows, Ints
from ...jit.decorators import inline
from ...jit.int32 import clamp, div_q24, mul_q24
from ...jit.intrinsics import i64
from ...jit.records import read
from ..material.stage import (
    DEPTH,
    POINT_DAYLIGHT,
    POINT_GRAVEL,
    POINT_IN_PASSAGE,
    POINT_IN_THE_WAY,
    POINT_WATER,
    POINT_WETNESS,
    POINT_X,
    POINT_Y,
    POINT_Z,
    survey_opcode,
)
from ..material.survey import daylight_under
from ..noise import falloff
from ..program import Segment, Step
from .network import (
    CAVE_CLEAR,
    CAVE_DARK,
    CAVE_DEEP,
    CAVE_FLOOR,
    CAVE_HALF,
    CAVE_LIFT,
    CAVE_RISE,
    CAVE_ROUGH,
    CAVE_WET,
    CAVE_WORDS,
    CAVE_Z,
    WATER_DROP,
    CaveNetwork,
)
from .passages import FAR_AWAY, WATER_BANK, Beside, PassageParams, beside, operations_along, section_value

_SIDE_CLEARANCE, _HEAD_CLEARANCE = METRE, 5 * METRE  # how far beside and above a passage's path nothing may stand
_WASHED = fixed(1.0, METRE)  # how far from the water its gravel gives out


@inline
def _outside(data: int, place: Beside, up: int) -> int:
    """How far a point is from the box around a section."""
    rough = section_value(data, place, CAVE_ROUGH)
    over = up - section_value(data, place, CAVE_LIFT) - section_value(data, place, CAVE_RISE) - rough
    under = -up - section_value(data, place, CAVE_FLOOR) - section_value(data, place, CAVE_DEEP) - 2 * WATER_DROP
    return max(place.away - section_value(data, place, CAVE_HALF) - rough, over, under, 0)


@survey_opcode(PassageParams)
def survey_passages(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    params = read(PassageParams, step.code, step.params)
    data = step.data
    for i in range(surface.shape[1]):
        x, y = i64(surface[POINT_X, i]), i64(surface[POINT_Y, i])
        if not (
            params.z0 <= surface[POINT_Z, i] <= params.z1
            and params.x0 <= x <= params.x1
            and params.y0 <= y <= params.y1
        ):
            continue
        for row in range(params.first, params.end, CAVE_WORDS):
            place = beside(data, row, x, y)
            if place.away == FAR_AWAY:
                continue
            up = surface[POINT_Z, i] - section_value(data, place, CAVE_Z)
            within = falloff(_outside(data, place, up), params.rim)
            if not within:
                continue
            elsewhere = daylight_under(surface[DEPTH, i])
            is_roofed = div_q24(clamp(elsewhere, 0, 4 * METRE), 4 * METRE)
            along = mul_q24(section_value(data, place, CAVE_DARK), is_roofed)
            daylight = elsewhere + mul_q24(along - elsewhere, within)
            # The nearest passage counts. Within two, so does the shorter way out.
            nearness = surface[POINT_IN_PASSAGE, i]
            if within > nearness or (within == nearness and daylight < surface[POINT_DAYLIGHT, i]):
                surface[POINT_IN_PASSAGE, i], surface[POINT_DAYLIGHT, i] = within, daylight
            wet = section_value(data, place, CAVE_WET)
            clear = section_value(data, place, CAVE_CLEAR)
            if (
                within == ONE
                and (clear or wet)
                and place.away < max(clear, wet) + _SIDE_CLEARANCE
                and up < clear + _HEAD_CLEARANCE
            ):
                surface[POINT_IN_THE_WAY, i] = 1
            if wet:
                above = up + section_value(data, place, CAVE_FLOOR)
                washed = mul_q24(within, falloff(max(place.away - wet - WATER_BANK, above), _WASHED)) >> 4
                for quantity in POINT_GRAVEL, POINT_WETNESS, POINT_WATER:
                    surface[quantity, i] = max(surface[quantity, i], washed)


def daylight_operations(network: CaveNetwork, data: Array, voxel_size: float) -> Iterator[Segment]:
    if len(network.sections):
        yield operations_along(survey_passages, network, data, voxel_size)
