"""Carving a network's passages, by sweeping their cross-sections along them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.boxes import padded
from ...base.hashing import hash_of
from ...base.units import METRE, ONE, fixed
from ...jit.annotations import Ints
from ...jit.decorators import inline, routine
from ...jit.int32 import abs_i32, clamp, div_q24, hypot, i32, int32_math, mul_q24
from ...jit.intrinsics import i64, load32
from ...jit.memory import row_of
from ...jit.records import read
from ...settings.landscape import Landscape
from ..height.stage import POS_X, POS_Y
from ..program import Opcode, Segment, Step, scale_in
from ..rock.beds import BED_BITS, BED_STEPS, rock_table
from ..rock.relief import RockColumn, floor_relief, recess, rock_column, roof_relief
from ..scale import to_field, to_position
from ..volume.stage import Volume, bottom_of, volume_opcode
from .network import (
    CAVE_CLEAR,
    CAVE_DEEP,
    CAVE_EAST,
    CAVE_FLOOR,
    CAVE_HALF,
    CAVE_LAST_EAST,
    CAVE_LAST_NORTH,
    CAVE_LENGTH,
    CAVE_LIFT,
    CAVE_NORTH,
    CAVE_RISE,
    CAVE_ROUGH,
    CAVE_RUBBLE,
    CAVE_SHAFT,
    CAVE_SLOT,
    CAVE_WET,
    CAVE_WORDS,
    CAVE_X,
    CAVE_Y,
    CAVE_Z,
    WATER_DROP,
    CaveNetwork,
)

OVERLAP = 16  # position units by which neighbouring segments overlap, so that rounding leaves no gap
WATER_BANK = METRE  # how far beyond the water its channel begins
FAR_AWAY = 1 << 29


class PassageParams(NamedTuple):
    """Its data is the beds' table, and then the sections."""

    first: int  # the word where its first section starts
    end: int
    rim: int  # how far into the rock the distance is worked out, for normals and for coarser chunks
    x0: int  # its box
    y0: int
    z0: int
    x1: int
    y1: int
    z1: int


class Beside(NamedTuple):
    """A column's place beside the segment that starts at a section."""

    row: int
    share: int  # of the way along it
    away: int  # over the map. FAR_AWAY where the column belongs to another segment


@int32_math
def _place_beside(data: int, row: int, x: int, y: int) -> tuple[int, int]:
    """A segment has the columns that are square to it, and those around the outside of the bend at its start."""
    dx, dy = x - load32(data, row + CAVE_X), y - load32(data, row + CAVE_Y)
    east, north, length = load32(data, row + CAVE_EAST), load32(data, row + CAVE_NORTH), load32(data, row + CAVE_LENGTH)
    ahead = mul_q24(dx, east) + mul_q24(dy, north)
    if ahead > length + OVERLAP:
        return i32(0), i32(FAR_AWAY)
    if ahead > 0:
        return div_q24(clamp(ahead, 0, length), length), abs_i32(mul_q24(dy, east) - mul_q24(dx, north))
    past = mul_q24(dx, load32(data, row + CAVE_LAST_EAST)) + mul_q24(dy, load32(data, row + CAVE_LAST_NORTH))
    return i32(0), hypot(dx, dy) if past >= 0 else i32(FAR_AWAY)


@inline
def beside(data: int, row: int, x: int, y: int) -> Beside:
    share, away = _place_beside(data, row, x, y)
    return Beside(row, i64(share), i64(away))


@inline
def section_value(data: int, place: Beside, column: int) -> int:
    first = load32(data, place.row + column)
    return i64(first + mul_q24(load32(data, place.row + CAVE_WORDS + column) - first, place.share))


class Section(NamedTuple):
    """As one column meets it. Heights are from the axis."""

    away: int
    half: int
    rise: int
    lift: int
    slot: int
    floor: int
    ground: int  # the floor here, with its blocks and its channel
    clear: int
    shaft: int
    rough: int


@int32_math
def _sediment(rock: RockColumn, away: int, half: int, rough: int, rubble: int) -> int:
    """Sediment banks up against the walls, and fallen blocks stand on it."""
    across = div_q24(clamp(away, 0, half), half)
    banks = mul_q24(mul_q24(across, across), half >> 3) + floor_relief(rock, rough)
    return banks + ((clamp(4 * rock.second, 0, BED_STEPS) * rubble) >> BED_BITS)


@int32_math
def _with_channel(relief: int, away: int, wet: int, deep: int) -> int:
    across = div_q24(clamp(away, 0, wet + WATER_BANK), wet + WATER_BANK)
    within = mul_q24(ONE - mul_q24(across, across), div_q24(clamp(wet, 0, METRE // 2), METRE // 2))
    return relief - mul_q24(relief + deep + WATER_DROP, within)


@routine
def _section_at(data: int, place: Beside, rock: RockColumn) -> Section:
    half, rough = section_value(data, place, CAVE_HALF), section_value(data, place, CAVE_ROUGH)
    floor = section_value(data, place, CAVE_FLOOR)
    relief = _sediment(rock, place.away, half, rough, section_value(data, place, CAVE_RUBBLE))
    wet, deep = section_value(data, place, CAVE_WET), section_value(data, place, CAVE_DEEP)
    return Section(
        place.away,
        half,
        section_value(data, place, CAVE_RISE),
        section_value(data, place, CAVE_LIFT),
        section_value(data, place, CAVE_SLOT),
        floor,
        _with_channel(relief, place.away, wet, deep) - floor,
        section_value(data, place, CAVE_CLEAR),
        section_value(data, place, CAVE_SHAFT),
        rough,
    )


@int32_math
def _in_rounded_box(away: int, up: int, half: int, rise: int) -> int:
    radius = min(half, rise)
    return radius - hypot(clamp(away - half + radius, 0, FAR_AWAY), clamp(abs_i32(up) - rise + radius, 0, FAR_AWAY))


@int32_math
def _inside(section: Section, up: int, back: int, roof: int) -> int:
    """The beds move the walls only sideways, and the joints move the roof only up and down, so no rock is cut loose."""
    away = section.away - back
    box = _in_rounded_box(away, up - section.lift - roof, section.half, section.rise)
    reach = (section.lift + section.floor) >> 1
    slot = _in_rounded_box(away, up - section.lift + reach, section.slot, reach + section.slot)
    clear = section.clear - hypot(section.away, up - clamp(up, 0, section.shaft))
    return max(min(max(box, slot), up - section.ground), clear)


@volume_opcode(PassageParams)
def carve_passages(step: Step, volume: Volume, scratch: Ints) -> None:
    params = read(PassageParams, step.code, step.params)
    scale = scale_in(step.code)
    data, stride, rim = step.data, volume.stride, params.rim
    for i in range(len(volume.samples)):
        x, y = i64(volume.columns[POS_X, i]), i64(volume.columns[POS_Y, i])
        if x < params.x0 or x > params.x1 or y < params.y0 or y > params.y1:
            continue
        run, bottom = row_of(volume.samples, i), bottom_of(volume, i)
        for row in range(params.first, params.end, CAVE_WORDS):
            place = beside(data, row, x, y)
            if place.away == FAR_AWAY:
                continue
            if place.away > section_value(data, place, CAVE_HALF) + section_value(data, place, CAVE_ROUGH) + rim:
                continue
            rock = rock_column(data, x, y)
            section = _section_at(data, place, rock)
            axis = section_value(data, place, CAVE_Z)
            roof = roof_relief(rock, section.rough)
            low, high = min(section.ground, -section.clear) - rim, section.lift + section.rise + section.rough + rim
            for k in range(max(((to_field(axis + low, scale) >> 10) - bottom) // stride, 0), len(run)):
                z = to_position(bottom + k * stride, scale)
                if z - axis > high:
                    break
                inside = _inside(section, z - axis, recess(data, rock, z, section.rough), roof)
                if inside > -rim:
                    run[k] = max(run[k], to_field(inside, scale))


def rim_for(voxel_size: float) -> float:
    return max(5.0, 3 * voxel_size)


def passage_data(land: Landscape, network: CaveNetwork) -> Array:
    return np.concatenate([rock_table(land.bedrock.without_colour, land.seed), network.with_headings.ravel()])


def operations_along(opcode: Opcode, network: CaveNetwork, data: Array, voxel_size: float, **fields: int) -> Segment:
    """One for each run of sections."""
    start = len(data) - network.with_headings.size
    rim = fixed(rim_for(voxel_size), METRE)
    (x0, y0, z0), (x1, y1, z1) = padded(network.boxes, rim + METRE // 4).transpose(1, 2, 0)
    params = np.column_stack([start + network.runs * CAVE_WORDS, np.full(len(x0), rim), x0, y0, z0, x1, y1, z1])
    box = {"x0": x0, "y0": y0, "z0": z0, "x1": x1, "y1": y1, "z1": z1}
    return opcode.operations(params, [data], hash=network.hashes ^ hash_of(data[:start]), **box, **fields)


def passage_operations(network: CaveNetwork, data: Array, voxel_size: float) -> Iterator[Segment]:
    if len(network.sections):
        yield operations_along(carve_passages, network, data, voxel_size, anywhere=True)
