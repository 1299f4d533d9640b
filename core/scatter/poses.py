"""How each instance is scaled, turned and tilted. All of it follows from its random bits."""

import math

import numpy as np

from ..base.arrays import Array
from ..base.polylines import unit_circle
from ..base.units import METRE
from ..jit.annotations import DoubleRows, Ints, Longs
from ..jit.decorators import entry_point, inline
from ..settings.scatter_kinds import VARIANTS
from .crossings import CEILING, GROUND
from .rules import RuleSet
from .sites import Sites

SCALE, TURN, TILT, HEADING, TINT, CHOICE = range(0, 60, 10)  # where the ten bits of each draw start
_STEPS = 1024
_STEEPEST = 0.86  # the z of the normal of ground that a formation stands on
_MOST_HEADROOM = 0.38  # that a formation takes, unless it is a column
_CIRCLE = unit_circle(_STEPS)
Quaternion = tuple[float, float, float, float]


@inline
def draw(random_bits: Array, which: int) -> Array:
    """A whole number below 1024."""
    return (random_bits >> which) & (_STEPS - 1)


def shares_of(sites: Sites, which: int) -> Array:
    return draw(sites.random_bits, which) / (_STEPS - 1)


def scales_of(rules: RuleSet, sites: Sites) -> Array:
    low, high = rules.values["scale_min"], rules.values["scale_max"]
    scales = low[sites.rules] + (high - low)[sites.rules] * shares_of(sites, SCALE)
    if len(fitted := fitted_sites(rules, sites)):
        own, headrooms = sites.rules[fitted], np.abs(sites.headrooms[fitted]) / METRE
        heights = rules.values["formation_height"][own]
        most = _MOST_HEADROOM * headrooms / heights
        is_column = rules.values["source"][own] == "column"
        scales[fitted] = np.where(is_column, headrooms / heights, np.minimum(scales[fitted], most))
    return scales


def fitted_sites(rules: RuleSet, sites: Sites) -> Array:
    """The indexes of the cave formations, whose size goes by the room that they have."""
    heights = rules.values["formation_height"]
    return np.flatnonzero(heights[sites.rules] * sites.headrooms) if heights.any() else np.zeros(0, np.int64)


def is_cramped(rules: RuleSet, sites: Sites) -> Array:
    """Whether each formation would have to be scaled beyond its rule's range, or would stick out of a slope."""
    cramped = np.zeros(len(sites.xs), bool)
    if len(fitted := fitted_sites(rules, sites)):
        scales, own = scales_of(rules, sites)[fitted], sites.rules[fitted]
        low, high = np.sort([rules.values["scale_min"], rules.values["scale_max"]], axis=0)
        is_askew = np.abs(sites.normals[fitted, 2]) < _STEEPEST
        is_askew |= (sites.headrooms[fitted] < 0) & (rules.values["source"][own] == "column")
        cramped[fitted] = (scales < low[own]) | (scales > high[own]) | is_askew
    return cramped


def variants_of(sites: Sites) -> Array:
    return (draw(sites.random_bits, CHOICE) % VARIANTS).astype(np.int32)


@inline
def _product(a: Quaternion, b: Quaternion) -> Quaternion:
    return (
        a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
        a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
        a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
        a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0],
    )


@inline
def _standing(x: float, y: float, z: float) -> Quaternion:
    """The shortest turn from straight up to a direction."""
    w = math.sqrt(x * x + y * y + z * z) + z
    length = math.sqrt(w * w + x * x + y * y)
    return (w / length, -y / length, x / length, 0.0) if length > 1e-9 else (0.0, 1.0, 0.0, 0.0)


@entry_point
def orient(
    table: DoubleRows, circle: DoubleRows, rules: Ints, random_bits: Longs, normals: DoubleRows, out: DoubleRows
) -> None:
    """The table's columns are the ranges of half the turn and half the tilt, the alignment, and the z that is up."""
    for i in range(len(rules)):
        row = rules[i]
        turn = table[row, 0] + (table[row, 1] - table[row, 0]) * draw(random_bits[i], TURN) / (_STEPS - 1)
        tilt = table[row, 2] + (table[row, 3] - table[row, 2]) * draw(random_bits[i], TILT) / (_STEPS - 1)
        align, heading, lean = table[row, 4], draw(random_bits[i], HEADING), math.sin(tilt)
        up = _standing(
            normals[i, 0] * align, normals[i, 1] * align, normals[i, 2] * align + table[row, 5] * (1 - align)
        )
        tilted = math.sqrt(1 - lean * lean), lean * circle[heading, 0], lean * circle[heading, 1], 0.0
        turned = math.cos(turn), 0.0, 0.0, math.sin(turn)
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = _product(up, _product(tilted, turned))


def rotations_of(rules: RuleSet, sites: Sites) -> Array:
    """Unit quaternions, as w, x, y, z. What is on a ceiling hangs."""
    values = rules.values
    halves = [np.radians(values[name]) / 2 for name in ("turn_min", "turn_max", "tilt_min", "tilt_max")]
    table = np.column_stack([*halves, values["align"], np.where(values["surface"] == CEILING, -1.0, 1.0)])
    rotations = np.empty((len(sites.xs), 4))
    orient(table, _CIRCLE, sites.rules, sites.random_bits, np.ascontiguousarray(sites.normals), rotations)
    return rotations


def positions_of(rules: RuleSet, sites: Sites, scales: Array) -> Array:
    """In metres. On open ground, sinking is straight down."""
    positions = sites.metres
    if rules.values["sink"].any():
        is_ground = rules.values["surface"][sites.rules, None] == GROUND
        positions -= (
            np.where(is_ground, (0, 0, 1), sites.normals) * (rules.values["sink"][sites.rules] * scales)[:, None]
        )
    return positions
