"""What the beds and joints do to steep ground: cliffs and crags in the heights, and then ledges and blocks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.hashing import hash_of
from ...base.units import METRE, ONE, VOXEL, fixed
from ...jit.annotations import IntRows, Ints
from ...jit.int32 import abs_i32, clamp, div_q24, i32, int32_math, mul_q24
from ...jit.intrinsics import i64, load32
from ...jit.memory import row_of
from ...jit.records import read
from ...settings.landscape import Landscape
from ..height.stage import (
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
CRAG_SHARPNESS = 7


class CliffParams(NamedTuple):
    crags: int
    ledges: int
    blocks: int


@int32_math
def _benched(rock: int, x: int, y: int, height: int, slope: int) -> tuple[int, int]:
    weight = clamp(slope - GENTLEST_BENCHED, 0, ONE // 2) << 1
    phase = phase_at(rock, lift_of(rock, x, y), height >> HEIGHT_SHIFT)
    gain = mul_q24((bed_value(rock, phase, BED_GAIN) - BED_STEPS) << (24 - BED_BITS), weight)
    shift = mul_q24(bed_value(rock, phase, BED_SHIFT), weight)
    return height + (shift << HEIGHT_SHIFT), clamp(slope + mul_q24(slope, gain), 0, SHEER)


@int32_math
def _crag(rock: int, x: int, y: int, crags: int, slope: int) -> tuple[int, int]:
    """How far a buttress lifts the ground, and the share of its ledges that are left."""
    cos = div_q24(load32(rock, JOINT_COS), CRAG_JOINTS * ONE)
    sin = div_q24(load32(rock, JOINT_SIN), CRAG_JOINTS * ONE)
    u, v = among_joints(x, y, cos, sin)
    pattern = joint_pattern(u, v, load32(rock, JOINT_SEED) + 2, CRAG_SHARPNESS)
    # A buttress may end in a thin crest, which an undercut would set afloat.
    east, north = joint_sides(u, v, 3)
    from_crest = min(abs_i32(2 * east - BED_STEPS), abs_i32(2 * north - BED_STEPS))
    lift = mul_q24((pattern * crags) >> BED_BITS, slope - GENTLEST_CRAGGY)
    return lift << HEIGHT_SHIFT, (BED_STEPS + 3 * from_crest) << (22 - BED_BITS)


@base_opcode()
def cut_benches(step: Step, columns: IntRows, scratch: Ints) -> None:
    for i in range(columns.shape[1]):
        if columns[SLOPE, i] > GENTLEST_BENCHED:
            x, y = columns[POS_X, i], columns[POS_Y, i]
            columns[HEIGHT, i], columns[SLOPE, i] = _benched(step.data, x, y, columns[HEIGHT, i], columns[SLOPE, i])


@base_opcode(CliffParams)
def raise_crags(step: Step, columns: IntRows, scratch: Ints) -> None:
    params = read(CliffParams, step.code, step.params)
    for i in range(columns.shape[1]):
        x, y, height, slope = columns[POS_X, i], columns[POS_Y, i], columns[HEIGHT, i], columns[SLOPE, i]
        left = i32(ONE)
        if params.crags and slope > GENTLEST_CRAGGY:
            lift, left = _crag(step.data, x, y, params.crags, slope)
            height = i32(height + lift)
        columns[HEIGHT, i] = height
        columns[LEDGE_SLOPE, i] = mul_q24(clamp(2 * (slope - GENTLEST_LEDGED), 0, slope), left)
        columns[LEDGE_SPAN, i] = mul_q24(params.ledges + params.blocks, columns[LEDGE_SLOPE, i])


@volume_opcode(CliffParams)
def cut_ledges(step: Step, volume: Volume, scratch: Ints) -> None:
    """The field is a height above the ground, so moving a cliff sideways changes it by the slope times as much.

    Rock is only taken away, and least from the hard beds, so those stay joined to the hill.
    """
    params = read(CliffParams, step.code, step.params)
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
    slack = (rock.crags + rock.ledges + rock.blocks) * SHEER / ONE
    if rock.cliffs:
        slack += np.abs(rock_table(rock.shape, land.seed)[BED_ROWS + BED_SHIFT :: BED_WORDS]).max() / METRE
    return float(slack)


def bench_operations(land: Landscape) -> Iterator[Segment]:
    if land.bedrock.cliffs:
        table = rock_table(land.bedrock.shape, land.seed)
        yield cut_benches.operation((), table, hash=hash_of(table))


def cliff_operations(land: Landscape) -> Iterator[Segment]:
    rock = land.bedrock
    params = CliffParams(*(fixed(each, METRE) for each in (rock.crags, rock.ledges, rock.blocks)))
    if any(params):
        table = rock_table(rock.shape, land.seed)
        yield raise_crags.operation(params, table, hash=hash_of(table))
        if params.ledges or params.blocks:
            yield cut_ledges.operation(params, table, hash=hash_of(table))
