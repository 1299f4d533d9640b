"""How far the rock is set back at a point, by its bed and its joints. `rock` is the address of the beds' table."""

from typing import NamedTuple

from ...base.units import ONE
from ...jit.decorators import routine
from ...jit.int32 import abs_i32, clamp, i32, int32_math, mul_q24, shift_down
from ...jit.intrinsics import i64, load32
from ..noise import PRIME_X, PRIME_Y, scramble, smoothstep
from .beds import (
    BED_BITS,
    BED_DIP_X,
    BED_DIP_Y,
    BED_FIRST,
    BED_FOLDS,
    BED_HARDNESS,
    BED_RATE,
    BED_ROWS,
    BED_SECOND,
    BED_STEPS,
    BED_WORDS,
    FOLD_COUNT,
    FOLD_WORDS,
    JOINT_BITS,
    JOINT_COS,
    JOINT_SEED,
    JOINT_SIN,
)

BLOCK_SHARPNESS = 4  # a block's side takes one part in so many of its width
SECOND_OFFSET = 0x5A5A5A5A


class RockColumn(NamedTuple):
    """What is the same up and down a column."""

    lift: int  # the phase of the beds at z = 0
    first: int  # two patterns of joints, within ±BED_STEPS
    second: int


@int32_math
def wave(phase: int) -> int:
    """The twin of `wave_at`, in ONE."""
    return 2 * smoothstep(abs_i32(shift_down(phase, 7) - ONE)) - ONE


@int32_math
def lift_of(rock: int, x: int, y: int) -> int:
    lift = mul_q24(x, load32(rock, BED_DIP_X)) + mul_q24(y, load32(rock, BED_DIP_Y))
    for fold in range(FOLD_COUNT):
        at = BED_FOLDS + fold * FOLD_WORDS
        phase = x * load32(rock, at) + y * load32(rock, at + 1) + load32(rock, at + 2)
        lift += mul_q24(wave(phase), load32(rock, at + 3))
    return lift * load32(rock, BED_RATE)


@int32_math
def phase_at(rock: int, lift: int, z: int) -> int:
    return lift + z * load32(rock, BED_RATE)


@int32_math
def bed_value(rock: int, phase: int, column: int) -> int:
    at = BED_ROWS + shift_down(phase, 32 - BED_BITS) * BED_WORDS + column
    within = (phase >> (24 - BED_BITS)) & 255
    here = i32(load32(rock, at))
    return here + (((load32(rock, at + BED_WORDS) - here) * within) >> 8)


@int32_math
def _face(cell_u: int, cell_v: int, u: int, v: int, seed: int) -> int:
    """One block's face: how far it stands out, and its tilt."""
    hashed = scramble(((cell_u & 255) * PRIME_X + seed) ^ ((cell_v & 255) * PRIME_Y))
    return (hashed >> 20) + ((((hashed << 12) >> 26) * u + ((hashed << 18) >> 26) * v) >> 6)


@int32_math
def joint_sides(u: int, v: int, sharpness: int) -> tuple[int, int]:
    """How far a place is across the side between two blocks, along each set of joints."""
    east = (((u >> (JOINT_BITS - BED_BITS)) & (BED_STEPS - 1)) - BED_STEPS // 2) * sharpness
    north = (((v >> (JOINT_BITS - BED_BITS)) & (BED_STEPS - 1)) - BED_STEPS // 2) * sharpness
    return clamp(east + BED_STEPS // 2, 0, BED_STEPS), clamp(north + BED_STEPS // 2, 0, BED_STEPS)


@int32_math
def joint_pattern(u: int, v: int, seed: int, sharpness: int) -> int:
    """Flat, tilted faces with short slopes between them, within ±BED_STEPS."""
    cell_u, cell_v = u >> JOINT_BITS, v >> JOINT_BITS
    s = (u >> (JOINT_BITS - BED_BITS)) & (BED_STEPS - 1)
    t = (v >> (JOINT_BITS - BED_BITS)) & (BED_STEPS - 1)
    east, north = joint_sides(u, v, sharpness)
    a, b = _face(cell_u, cell_v, s, t, seed), _face(cell_u + 1, cell_v, s - BED_STEPS, t, seed)
    c = _face(cell_u, cell_v + 1, s, t - BED_STEPS, seed)
    d = _face(cell_u + 1, cell_v + 1, s - BED_STEPS, t - BED_STEPS, seed)
    lower, upper = a + (((b - a) * east) >> BED_BITS), c + (((d - c) * east) >> BED_BITS)
    return clamp(lower + (((upper - lower) * north) >> BED_BITS), -BED_STEPS, BED_STEPS)


@int32_math
def among_joints(x: int, y: int, cos: int, sin: int) -> tuple[int, int]:
    """Joints are unevenly spaced, and not quite straight. The second set meets the first at about 75 degrees."""
    u = x * cos + y * sin
    v = y * (cos - (sin >> 2)) - x * (sin + (cos >> 2))
    return u + (wave(u * 67 + v * 19) >> 2), v + (wave(v * 59 - u * 23) >> 2)


@int32_math
def _patterns(rock: int, x: int, y: int) -> tuple[int, int]:
    u, v = among_joints(x, y, load32(rock, JOINT_COS), load32(rock, JOINT_SIN))
    seed = load32(rock, JOINT_SEED)
    second = joint_pattern(u + SECOND_OFFSET, v - SECOND_OFFSET, seed + 1, BLOCK_SHARPNESS)
    return joint_pattern(u, v, seed, BLOCK_SHARPNESS), second


@routine
def rock_column(rock: int, x: int, y: int) -> RockColumn:
    first, second = _patterns(rock, x, y)
    return RockColumn(i64(lift_of(rock, x, y)), i64(first), i64(second))


@int32_math
def _blockiness(rock: int, column: RockColumn, phase: int) -> int:
    jointed = bed_value(rock, phase, BED_FIRST) * column.first + bed_value(rock, phase, BED_SECOND) * column.second
    return clamp(jointed >> BED_BITS, -BED_STEPS // 2, BED_STEPS // 2)


@int32_math
def undercut(rock: int, column: RockColumn, z: int, ledges: int, blocks: int) -> int:
    """From 0 to ledges + blocks. Both are under 2^18."""
    phase = phase_at(rock, column.lift, z)
    softness = BED_STEPS - bed_value(rock, phase, BED_HARDNESS)
    return (softness * ledges + (_blockiness(rock, column, phase) + BED_STEPS // 2) * blocks) >> BED_BITS


@int32_math
def recess(rock: int, column: RockColumn, z: int, rough: int) -> int:
    """Within ±rough, for the walls of a cave."""
    return undercut(rock, column, z, rough, rough) - rough


@int32_math
def roof_relief(column: RockColumn, rough: int) -> int:
    return (column.first * rough) >> BED_BITS


@int32_math
def floor_relief(column: RockColumn, rough: int) -> int:
    """Sediment hides most of it."""
    return ((column.first + BED_STEPS) * rough) >> (BED_BITS + 3)
