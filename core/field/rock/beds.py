"""The beds as a few waves, and as the table that kernels read. Shaders add up the same waves.

A place in the beds is a phase: 32 bits that run once round as the beds repeat. Saved worlds depend on all this.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.hashing import mix_seed
from ...base.units import METRE, ONE, fixed
from ...settings.bedrock import Bedrock

TURN = 1 << 32
BED_BITS = 12
BED_STEPS = 1 << BED_BITS  # rows of the table, and 1.0 in its shares
JOINT_BITS = 24  # the fraction bits of a place among the joints, which repeat after 256 cells
CRAG_JOINTS = 5  # joints from one buttress to the next
# Words of the table's head. Each fold is its phase for a unit of x and of y, its phase at the origin, and its height.
BED_RATE, BED_DIP_X, BED_DIP_Y, JOINT_COS, JOINT_SIN, JOINT_SEED, BED_FOLDS = range(7)
FOLD_WORDS, FOLD_COUNT = 4, 3
BED_ROWS = BED_FOLDS + FOLD_WORDS * FOLD_COUNT
# Columns of its rows: the hardness; the share of each of two patterns of joints; and what Cliffs does to a height
# that lies here, as a shift in position units and a gain in slope.
BED_HARDNESS, BED_FIRST, BED_SECOND, BED_SHIFT, BED_GAIN = range(5)
BED_WORDS = 5
# Waves of hardness, as their number in each repeat and their size. Formations are runs of mostly hard or soft beds.
FORMATION_WAVES = (9, 0.5), (23, 0.42), (4, 0.2)
BED_WAVES = (79, 0.7), (128, 0.62), (203, 0.5)
FORMATION_CONTRAST = 1.7
FORMATION_SHARE = 0.5  # in the hardness of a bed
_BEDS_IN_A_REPEAT = 128
_FOLDS = (1.0, 0.55, 0), (0.57, 0.3, 67), (0.31, 0.15, 131)  # wavelength, height and heading
_SHEEREST = 0.87  # the share of a slope's run that Cliffs takes from a hard formation
_STEP_BITS = 32 - BED_BITS


class Fold(NamedTuple):
    x: int
    y: int
    start: int
    height: int


class Beds(NamedTuple):
    """In the units of the table's head."""

    rate: int
    dip: tuple[int, int]
    folds: tuple[Fold, ...]
    formation_starts: tuple[int, ...]
    bed_starts: tuple[int, ...]


def heading_of(degrees: float) -> tuple[float, float]:
    """Rounded, so that it is the same on every machine."""
    return round(math.cos(math.radians(degrees)), 7), round(math.sin(math.radians(degrees)), 7)


def beds_of(rock: Bedrock, land_seed: int) -> Beds:
    starts = [mix_seed(land_seed, 20, rock.seed, part) for part in range(9)]
    slope = round(math.tan(math.radians(rock.dip)), 7)
    east, north = heading_of(rock.dip_direction)
    folds = []
    for (wavelength, height, heading), start in zip(_FOLDS, starts, strict=False):
        x, y = (
            round(each * TURN / (wavelength * rock.fold_scale * METRE)) for each in heading_of(heading + start % 40)
        )
        folds.append(Fold(x, y, start, fixed(height * rock.folding, METRE)))
    rate = round(TURN / (_BEDS_IN_A_REPEAT * rock.thickness * METRE))
    return Beds(rate, (fixed(slope * east), fixed(slope * north)), tuple(folds), tuple(starts[3:6]), tuple(starts[6:]))


def wave_at(turns: Array) -> Array:
    """Much like a cosine, but in arithmetic that every machine agrees on."""
    t = np.abs(2 * (turns - np.floor(turns)) - 1)
    return 2 * t * t * (3 - 2 * t) - 1


def lift_at(beds: Beds, xs: Array, ys: Array) -> Array:
    """What to add to a height at places in metres, to get the height of the same bed where it is level."""
    lift = (xs * beds.dip[0] + ys * beds.dip[1]) / ONE
    for fold in beds.folds:
        lift = lift + wave_at(((xs * fold.x + ys * fold.y) * METRE + fold.start) / TURN) * (fold.height / METRE)
    return lift


def _summed(waves: tuple[tuple[int, float], ...], starts: tuple[int, ...]) -> Array:
    turns = np.arange(BED_STEPS) / BED_STEPS
    total = np.zeros(BED_STEPS)
    for (count, size), start in zip(waves, starts, strict=True):
        total += size * wave_at(count * turns + start / TURN)
    return total


def formation_hardness(beds: Beds) -> Array:
    """From 0 to 1, at each step of a repeat."""
    return np.clip(0.5 + FORMATION_CONTRAST * _summed(FORMATION_WAVES, beds.formation_starts), 0, 1)


def bed_hardness(beds: Beds) -> Array:
    """From 0 to 1, at each step of a repeat."""
    formations = _summed(FORMATION_WAVES, beds.formation_starts)
    return np.clip(0.5 + FORMATION_SHARE * formations + _summed(BED_WAVES, beds.bed_starts), 0, 1)


def steps_in_a_metre(beds: Beds) -> float:
    return beds.rate * METRE / (1 << _STEP_BITS)


def _joint_shares(beds: Beds, seed: int) -> Array:
    """(steps, 2): each bed mixes the two patterns in its own way, so that its blocks are its own."""
    is_above = _summed(BED_WAVES, beds.bed_starts) > 0
    numbers = np.cumsum(is_above != np.roll(is_above, 1))
    headings = [heading_of(mix_seed(seed, number) % 360) for number in range(numbers[-1])]
    shares = np.rint(np.array(headings) * BED_STEPS).astype(np.int64)[numbers % numbers[-1]]
    return np.sum([np.roll(shares, shift, axis=0) for shift in range(-2, 3)], axis=0) // 5


def _benches(beds: Beds, cliffs: float) -> Array:
    """(steps, 2): a hard formation takes little of a slope's run, and so stands as a cliff."""
    runs = np.rint((1 - _SHEEREST * cliffs * formation_hardness(beds)) * BED_STEPS).astype(np.int64)
    runs = np.roll(runs, 1) + 2 * runs + np.roll(runs, -1)
    starts, total = np.cumsum(runs) - runs, int(runs.sum())
    rows = np.arange(BED_STEPS, dtype=np.int64)
    wanted = rows * total // BED_STEPS
    steps = np.searchsorted(starts, wanted, "right") - 1
    moved = ((steps - rows) << _STEP_BITS) + ((wanted - starts[steps]) << _STEP_BITS) // runs[steps]
    # Starting the sum elsewhere leaves the ground as high as it was, on average.
    mean = int(moved.sum()) // BED_STEPS >> _STEP_BITS
    return np.roll(np.column_stack([(moved - (mean << _STEP_BITS)) // beds.rate, total // runs[steps]]), mean, axis=0)


@functools.lru_cache(8)
def rock_table(rock: Bedrock, land_seed: int) -> Array:
    """Callers share it, and must not change it."""
    beds = beds_of(rock, land_seed)
    seed = mix_seed(land_seed, 21, rock.seed)
    joints = (round(each * (1 << JOINT_BITS) / (rock.joint_spacing * METRE)) for each in heading_of(rock.joint_angle))
    head = [beds.rate, *beds.dip, *joints, seed, *(word for fold in beds.folds for word in fold)]
    hardness = np.rint(bed_hardness(beds) * BED_STEPS).astype(np.int64)
    rows = np.column_stack([hardness, _joint_shares(beds, seed), _benches(beds, rock.cliffs)])
    return np.concatenate([head, rows.ravel(), rows[0]]).astype(np.int32)
