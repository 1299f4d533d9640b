"""What the beds and joints do to steep ground: cliffs and crags in the heights, and then ledges and blocks."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.hashing import hash_of
from ...base.units import METRE, ONE, VOXEL, fixed
from ...jit.annotations import IntRows, Ints
from ...jit.int32 import abs_i32, clamp, div_q24, int32_math, mul_q24
from ...jit.intrinsics import i64, load32
from ...jit.memory import row_of
from ...jit.records import read
from ...settings.bedrock import Bedrock
from ...settings.landscape import Landscape
from ..height.stage import (
    CRAG_SIDE,
    HEIGHT,
    HEIGHT_SHIFT,
    LEDGE_SLOPE,
    LEDGE_SPAN,
    POS_X,
    POS_Y,
    SHEER,
    SLOPE,
    SURFACE_Z,
    UNFLATTENED,
    base_opcode,
    height_opcode,
)
from ..program import Segment, Step, scale_in
from ..scale import to_field, to_position
from ..volume.stage import Volume, bottom_of, volume_opcode
from .beds import (
    BED_BITS,
    BED_GAIN,
    BED_ROWS,
    BED_SHIFT,
    BED_STEPS,
    BED_WORDS,
    CRAG_JOINTS,
    JOINT_COS,
    JOINT_SEED,
    JOINT_SIN,
    rock_table,
)
from .relief import among_joints, bed_value, joint_pattern, joint_sides, lift_of, phase_at, rock_column, undercut

GENTLEST_BENCHED = ONE // 8
GENTLEST_CRAGGY = 5 * ONE // 8
GENTLEST_LEDGED = 7 * ONE // 8
MOST_CRAG_LIFT = 3 * ONE  # in crags. Sheerer ground changes its slope too fast, and would grow spikes
CRAG_SHARPNESS = 7
_FOLD_SLOPE = 6.0  # of the folds at their steepest, for each unit of height over width
_BLADES = 8.0


class CliffParams(NamedTuple):
    crags: int
    has_benches: int


class LedgeParams(NamedTuple):
    ledges: int
    blocks: int


@int32_math
def _crag(rock: int, x: int, y: int, crags: int, slope: int) -> tuple[int, int]:
    """How far a buttress lifts the ground, and how near its side is."""
    cos = div_q24(load32(rock, JOINT_COS), CRAG_JOINTS * ONE)
    sin = div_q24(load32(rock, JOINT_SIN), CRAG_JOINTS * ONE)
    u, v = among_joints(x, y, cos, sin)
    pattern = joint_pattern(u, v, load32(rock, JOINT_SEED) + 2, CRAG_SHARPNESS)
    east, north = joint_sides(u, v, 3)
    from_side = min(abs_i32(2 * east - BED_STEPS), abs_i32(2 * north - BED_STEPS))
    lift = mul_q24((pattern * crags) >> BED_BITS, clamp(slope - GENTLEST_CRAGGY, 0, MOST_CRAG_LIFT))
    return lift << HEIGHT_SHIFT, clamp(2 * (BED_STEPS - from_side), 0, BED_STEPS) << (24 - BED_BITS)


@int32_math
def _benched(rock: int, x: int, y: int, height: int, slope: int) -> tuple[int, int]:
    weight = clamp(slope - GENTLEST_BENCHED, 0, ONE // 2) << 1
    phase = phase_at(rock, lift_of(rock, x, y), height >> HEIGHT_SHIFT)
    gain = mul_q24((bed_value(rock, phase, BED_GAIN) - BED_STEPS) << (24 - BED_BITS), mul_q24(weight, weight))
    shift = mul_q24(bed_value(rock, phase, BED_SHIFT), weight)
    return height + (shift << HEIGHT_SHIFT), clamp(slope + mul_q24(slope, gain), 0, SHEER)


@base_opcode(CliffParams)
def shape_cliffs(step: Step, columns: IntRows, scratch: Ints) -> None:
    params = read(CliffParams, step.code, step.params)
    for i in range(columns.shape[1]):
        x, y, slope = columns[POS_X, i], columns[POS_Y, i], columns[SLOPE, i]
        if params.crags and slope > GENTLEST_CRAGGY:
            lift, columns[CRAG_SIDE, i] = _crag(step.data, x, y, params.crags, slope)
            columns[HEIGHT, i] += lift
        if params.has_benches and slope > GENTLEST_BENCHED:
            columns[HEIGHT, i], columns[SLOPE, i] = _benched(step.data, x, y, columns[HEIGHT, i], slope)


@height_opcode(LedgeParams)
def find_ledge_spans(step: Step, columns: IntRows, scratch: Ints) -> None:
    """The side of a buttress has no ledges. It may end in a thin crest, which an undercut would set afloat."""
    params = read(LedgeParams, step.code, step.params)
    for i in range(columns.shape[1]):
        slope = clamp(2 * (columns[SLOPE, i] - GENTLEST_LEDGED), 0, columns[SLOPE, i])
        columns[LEDGE_SLOPE, i] = mul_q24(slope, ONE - columns[CRAG_SIDE, i])
        columns[LEDGE_SPAN, i] = mul_q24(params.ledges + params.blocks, columns[LEDGE_SLOPE, i])


@volume_opcode(LedgeParams)
def cut_ledges(step: Step, volume: Volume, scratch: Ints) -> None:
    """The field is a height above the ground, so moving a cliff sideways changes it by the slope times as much.

    Rock is only taken away, and least from the hard beds, so those stay joined to the hill.
    """
    params = read(LedgeParams, step.code, step.params)
    scale = scale_in(step.code)
    columns, stride = volume.columns, volume.stride
    rise = stride * VOXEL
    for i in range(columns.shape[1]):
        span = to_field(mul_q24(columns[LEDGE_SPAN, i], columns[UNFLATTENED, i]), scale)
        if span <= 1:
            continue
        rim = span >> 1
        bottom = bottom_of(volume, i)
        first = bottom * VOXEL - columns[SURFACE_Z, i]
        start = max(0, (-span - rim - first) // rise + 1)
        end = min(volume.samples.shape[1], (rim - first - 1) // rise + 1)
        if start >= end:
            continue
        rock = rock_column(step.data, i64(columns[POS_X, i]), i64(columns[POS_Y, i]))
        slope = mul_q24(columns[LEDGE_SLOPE, i], columns[UNFLATTENED, i])
        run = row_of(volume.samples, i)
        for k in range(start, end):
            back = undercut(step.data, rock, to_position(bottom + k * stride, scale), params.ledges, params.blocks)
            above = first + k * rise
            fading = div_q24(min(above + span + rim, rim - above, rim), rim)
            run[k] += to_field(mul_q24(mul_q24(back, slope), fading), scale)


def cliff_slack(land: Landscape) -> float:
    """The most that the beds and joints move the surface up or down, in metres."""
    rock = land.bedrock
    slack = (rock.crags * MOST_CRAG_LIFT + (rock.ledges + rock.blocks) * SHEER) / ONE
    if rock.cliffs:
        slack += np.abs(rock_table(rock.without_colour, land.seed)[BED_ROWS + BED_SHIFT :: BED_WORDS]).max() / METRE
    return float(slack)


def cliff_operations(land: Landscape) -> Iterator[Segment]:
    rock = land.bedrock
    if any(params := CliffParams(fixed(rock.crags, METRE), rock.cliffs > 0)):
        table = rock_table(rock.without_colour, land.seed)
        yield shape_cliffs.operation(params, table, hash=hash_of(table))


def _share_of_ledges(rock: Bedrock) -> float:
    """Deep undercuts along steep beds would leave the hard ones as loose blades, so they are made shallower."""
    tilt = round(math.tan(math.radians(rock.dip)), 7) + _FOLD_SLOPE * rock.folding / rock.fold_scale
    return 1 / max(_BLADES * tilt * (rock.ledges + rock.blocks) / rock.thickness, 1)


def ledge_operations(land: Landscape) -> Iterator[Segment]:
    rock = land.bedrock
    unit = METRE * _share_of_ledges(rock)
    if any(params := LedgeParams(round(rock.ledges * unit), round(rock.blocks * unit))):
        table = rock_table(rock.without_colour, land.seed)
        yield find_ledge_spans.operation(params)
        yield cut_ledges.operation(params, table, hash=hash_of(table))
