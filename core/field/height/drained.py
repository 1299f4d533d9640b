"""The ground that drainage has left, in place of the uplift that it was solved from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.hashing import mix_seed
from ...base.units import HEIGHT_METRE, METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints, LongRows, Wide
from ...jit.decorators import inline, routine
from ...jit.int32 import abs_i32, clamp, div_q24, hypot, int32_math, mul_q24
from ...jit.memory import array_at, clear, row_of, take
from ...jit.records import read
from ...settings.landscape import Landscape, NoiseSettings
from ..noise import octave_table, smoothstep
from ..program import Segment, Step
from ..volume.arches import arch_reach
from .erosion_noise import GULLY_BOUND, cut_gullies
from .grid_spline import CELL_BITS, sample_grid
from .stage import HEIGHT, POS_X, POS_Y, SLOPE, STEEPNESS, UNFLATTENED, base_opcode

MAPS = "flow", "sediment", "wetness", "water", "scree"
FULL_MAP = 127
EDGE_SHARE = 1 / 16  # of the square's width, over which it blends into the land around it
GENTLEST_GULLIED = ONE // 6
_FULL_AGE = 0.1  # younger ground keeps some of the uplift's own fine detail
_GULLY_CELLS = 4.0  # the spacing of the largest gullies
_GULLY_DEPTH = 0.46  # in cells, on a slope of 1


@dataclass(frozen=True, eq=False)
class DrainedGround:
    """What drainage gives, and a world stores. Rows run from south to north."""

    key: str  # a hash of what it was solved from; empty for a coarse preview
    center: tuple[float, float]
    size: float
    heights: Array  # int32 [y, x], in height units
    maps: Array  # int8 [y, x, map], up to FULL_MAP

    @property
    def cell(self) -> float:
        return self.size / (len(self.heights) - 1)


class SquareParams(NamedTuple):
    """Where a drained square lies."""

    samples: int
    x: int
    y: int
    half_width: int
    edge: int
    cells_per_unit: Wide  # 36 fraction bits
    strength: int


class DrainedParams(NamedTuple):
    square: LongRows  # one row, of SquareParams
    gully_octaves: LongRows
    gully_depth: int
    cell: int  # in height units


def square_table(land: Landscape, ground: DrainedGround) -> Array:
    half = fixed(ground.size / 2, METRE)
    samples = len(ground.heights)
    x, y = (fixed(each, METRE) for each in ground.center)
    edge = fixed(ground.size * EDGE_SHARE, METRE)
    strength = fixed(min(land.drainage.age / _FULL_AGE, 1))
    return np.array([SquareParams(samples, x, y, half, edge, ((samples - 1) << 35) // half, strength)], np.int64)


def square_box(ground: DrainedGround, margin: float = 0.0) -> dict[str, int]:
    x, y = ground.center
    half = ground.size / 2 + margin
    sides = {"x0": x - half, "y0": y - half, "x1": x + half, "y1": y + half}
    return {side: fixed(at, METRE) for side, at in sides.items()}


@inline
def _along_axis(square: SquareParams, position: int, center: int) -> tuple[int, int]:
    offset = clamp(position, center - square.half_width, center + square.half_width) - center
    inside = clamp(square.half_width - abs_i32(offset), 0, square.edge)
    place = ((offset + square.half_width) * square.cells_per_unit) >> (36 - CELL_BITS)
    return place, smoothstep(div_q24(inside, square.edge))


@routine
def place_in_square(table: LongRows, xs: Ints, ys: Ints, across: Ints, up: Ints, weights: Ints) -> None:
    """The places of positions in the grid, and how much the drained ground counts there."""
    square = read(SquareParams, table, 0)
    for i in range(len(weights)):
        across[i], weights[i] = _along_axis(square, xs[i], square.x)
    for i in range(len(weights)):
        up[i], weight = _along_axis(square, ys[i], square.y)
        weights[i] = mul_q24(mul_q24(weights[i], weight), square.strength)


@int32_math
def _to_slopes(cell: int, slope_x: Ints, slope_y: Ints, steepness: Ints) -> None:
    for i in range(len(steepness)):
        slope_x[i] = div_q24(clamp(slope_x[i], -4 * cell, 4 * cell), cell)
        slope_y[i] = div_q24(clamp(slope_y[i], -4 * cell, 4 * cell), cell)
        steepness[i] = clamp(hypot(slope_x[i], slope_y[i]), 0, 2 * ONE)


@int32_math
def _mix(weights: Ints, values: Ints, target: Ints) -> None:
    for i in range(len(weights)):
        target[i] += mul_q24(weights[i], values[i] - target[i])


@base_opcode(DrainedParams)
def drained_heights(step: Step, columns: IntRows, scratch: Ints) -> None:
    """Below the grid's cells, gullies carry on down its slopes."""
    params = read(DrainedParams, step.code, step.params)
    samples = read(SquareParams, params.square, 0).samples
    xs, ys = row_of(columns, POS_X), row_of(columns, POS_Y)
    work, scratch = take(scratch, np.int32, (9, len(xs)))
    clear(work)
    across, up, weights, heights = row_of(work, 0), row_of(work, 1), row_of(work, 2), row_of(work, 3)
    slope_x, slope_y, steepness = row_of(work, 4), row_of(work, 5), row_of(work, 6)
    tendency, cut = row_of(work, 7), row_of(work, 8)
    place_in_square(params.square, xs, ys, across, up, weights)
    sample_grid(array_at(step.data, np.int32, (samples, samples)), across, up, heights, slope_x, slope_y, scratch)
    _to_slopes(params.cell, slope_x, slope_y, steepness)
    if params.gully_depth:
        cut_gullies(params.gully_octaves, xs, ys, slope_x, slope_y, tendency, cut, scratch)
    for i in range(len(xs)):
        depth = mul_q24(clamp(steepness[i] - GENTLEST_GULLIED, 0, 2 * ONE), params.gully_depth)
        heights[i] += mul_q24(cut[i], depth)
        columns[UNFLATTENED, i] = ONE
    _mix(weights, heights, row_of(columns, HEIGHT))
    _mix(weights, steepness, row_of(columns, STEEPNESS))
    _mix(weights, steepness, row_of(columns, SLOPE))


def _gully_depth(land: Landscape) -> float:
    # A coarse preview has the gullies of the finished ground.
    return land.drainage.gullies * _GULLY_DEPTH * land.drainage.cell


def drained_span(land: Landscape, ground: DrainedGround) -> tuple[float, float]:
    slack = GULLY_BOUND * _gully_depth(land)
    return ground.heights.min() / HEIGHT_METRE - slack, ground.heights.max() / HEIGHT_METRE + slack


def drained_operations(land: Landscape, ground: DrainedGround | None, may_hide: bool) -> Iterator[Segment]:
    """If it `may_hide` the uplift, that is not worked out where none of it shows."""
    if ground is None:
        return
    depth = _gully_depth(land)
    gullies = NoiseSettings(scale=max(_GULLY_CELLS * land.drainage.cell, 2), octaves=4, persistence=0.4)
    octaves = octave_table(gullies, mix_seed(land.seed, 11), depth / 2)
    params = DrainedParams(
        square_table(land, ground), octaves, fixed(depth, HEIGHT_METRE), fixed(ground.cell, HEIGHT_METRE)
    )
    margin = arch_reach(land)
    is_whole = may_hide and land.drainage.age >= _FULL_AGE
    hidden = max(ground.size * (0.5 - EDGE_SHARE) - margin - 1, 0) if is_whole else 0
    yield drained_heights.operation(params, ground.heights, hides=fixed(hidden, METRE), **square_box(ground, margin))
