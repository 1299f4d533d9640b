"""What biome rules can know of the land around a point: its curvature, wetness, nearby water, scree and beds.

These run on the CPU for every backend, and only for landscapes that ask.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.hashing import hash_of
from ...base.units import HEIGHT_METRE, METRE, ONE, fixed
from ...jit.annotations import FloatRows, IntRows, Ints, LongRows, Wide
from ...jit.decorators import inline, routine
from ...jit.int32 import clamp, div_q24, hypot, mul_q24
from ...jit.memory import array_at, clear, row_of, span_of, take
from ...jit.records import pack, read
from ...settings.landscape import Landscape
from ..height.drained import FULL_MAP, MAPS, DrainedGround, SquareParams, place_in_square, square_box, square_table
from ..height.grid_spline import CELL_BITS, sample_grid
from ..height.stage import HEIGHT, POS_X, POS_Y, ROWS, run_base
from ..program import Segment, Step
from ..ramps import SHARE
from ..rock.beds import BED_HARDNESS, BED_STEPS, rock_table
from ..rock.relief import bed_value, lift_of, phase_at
from .stage import (
    DEPTH,
    NORMAL_Z,
    POINT_CURVATURE,
    POINT_DAYLIGHT,
    POINT_FLOW,
    POINT_FROM_ORIGIN,
    POINT_HARDNESS,
    POINT_MOISTURE,
    POINT_SCREE,
    POINT_WATER,
    POINT_WETNESS,
    POINT_X,
    POINT_Y,
    POINT_Z,
    survey_opcode,
)

BASE_BATCH = 256  # points whose columns are worked out at once
_SHORE_HEIGHT = 12.0  # metres above the sea at which it is no longer near
_MAP_COUNT = len(MAPS)
_CLEARANCE = 0.25  # in cells of the drained grid
_WAY_PER_DEPTH = 4
_FARTHEST = float(1 << 29)  # in position units; far beyond any clearing
_FADING = 3  # clearances, over which the maps fade out


@inline
def daylight_under(depth: int) -> int:
    """A guess at the way to daylight, for a place that no network knows of."""
    return _WAY_PER_DEPTH * max(depth - METRE // 2, 0)


class ShoreParams(NamedTuple):
    sea_level: int
    band: int  # 0 without a sea


@survey_opcode(ShoreParams)
def survey_shore(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    """The first of any survey."""
    params = read(ShoreParams, step.code, step.params)
    clear(span_of(surface, POINT_WETNESS, POINT_MOISTURE - POINT_WETNESS))
    for i in range(surface.shape[1]):
        surface[POINT_DAYLIGHT, i] = daylight_under(surface[DEPTH, i])
    for i in range(surface.shape[1]):
        x, y = np.float64(surface[POINT_X, i]), np.float64(surface[POINT_Y, i])
        surface[POINT_FROM_ORIGIN, i] = np.int32(min(np.sqrt(x * x + y * y), _FARTHEST))
    for i in range(surface.shape[1] if params.band else 0):
        above = clamp(surface[POINT_Z, i] - params.sea_level, 0, params.band)
        surface[POINT_WATER, i] = surface[POINT_WETNESS, i] = SHARE - (div_q24(above, params.band) >> 4)


@routine
def base_at(step: Step, surface: IntRows, start: int, offset: tuple[int, int], columns: IntRows, scratch: Ints) -> None:
    """Fill in a table with the bare landscape beside some of the points."""
    clear(columns)
    for i in range(columns.shape[1]):
        columns[POS_X, i] = surface[POINT_X, start + i] + offset[0]
        columns[POS_Y, i] = surface[POINT_Y, start + i] + offset[1]
    run_base(step.code, columns, scratch)


class ReliefParams(NamedTuple):
    offsets: LongRows  # the point itself, and then east, west, north and south of it
    span: int  # that far, in height units
    is_drained: int


@survey_opcode(ReliefParams)
def survey_relief(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    """Curvature, and without drainage a guess from it at wetness and scree."""
    params = read(ReliefParams, step.code, step.params)
    span = params.span
    for start in range(0, surface.shape[1], BASE_BATCH):
        count = min(BASE_BATCH, surface.shape[1] - start)
        heights, rest = take(scratch, np.int32, (len(params.offsets), count))
        columns, rest = take(rest, np.int32, (ROWS, count))
        for row in range(len(heights)):
            base_at(step, surface, start, (params.offsets[row, 0], params.offsets[row, 1]), columns, rest)
            for i in range(count):
                heights[row, i] = columns[HEIGHT, i]
        for i in range(count):
            here = heights[0, i]
            east, west, north, south = heights[1, i], heights[2, i], heights[3, i], heights[4, i]
            curvature = div_q24(clamp(2 * (4 * here - east - west - north - south), -span, span), span)
            surface[POINT_CURVATURE, start + i] = curvature >> 4
            if not params.is_drained:
                hollow = clamp(-2 * curvature, 0, ONE)
                level = clamp(surface[NORMAL_Z, start + i] << 4, 0, ONE)
                wetness = mul_q24(mul_q24(level, level), (ONE + 3 * hollow) >> 2) >> 4
                surface[POINT_WETNESS, start + i] = max(surface[POINT_WETNESS, start + i], wetness)
                # A cliff is above where the ground climbs by more than 40 degrees.
                climb = hypot(max(east, west, here) - here, max(north, south, here) - here)
                cliff = div_q24(clamp(4 * climb - 3 * span, 0, span), span)
                surface[POINT_SCREE, start + i] = mul_q24(cliff, hollow) >> 4


class MapParams(NamedTuple):
    square: LongRows
    heights: Wide  # the address of the drained heights, which their own operation keeps alive
    clearance: int  # how far above them the maps begin to fade, in the units of a position


@survey_opcode(MapParams)
def survey_drainage(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    """The maps fade on whatever stands above the drained ground, such as a later landform or a sculpted hill."""
    params = read(MapParams, step.code, step.params)
    table = params.square
    samples = read(SquareParams, table, 0).samples
    maps = array_at(step.data, np.int8, (samples, samples, _MAP_COUNT))
    work, scratch = take(scratch, np.int32, (6, surface.shape[1]))
    across, up, weights, heights = row_of(work, 0), row_of(work, 1), row_of(work, 2), row_of(work, 3)
    place_in_square(table, row_of(surface, POINT_X), row_of(surface, POINT_Y), across, up, weights)
    grid = array_at(params.heights, np.int32, (samples, samples))
    sample_grid(grid, across, up, heights, row_of(work, 4), row_of(work, 5), scratch)
    for i in range(len(weights)):
        above = surface[POINT_Z, i] - heights[i] // (HEIGHT_METRE // METRE)
        faded = div_q24(clamp(above - params.clearance, 0, _FADING * params.clearance), _FADING * params.clearance)
        x, y = min(across[i] >> CELL_BITS, samples - 2), min(up[i] >> CELL_BITS, samples - 2)
        u, v = across[i] - (x << CELL_BITS), up[i] - (y << CELL_BITS)
        gain = (mul_q24(weights[i], ONE - faded) * (SHARE // FULL_MAP)) >> 24
        for number in range(_MAP_COUNT):
            south = (maps[y, x, number] << CELL_BITS) + u * (maps[y, x + 1, number] - maps[y, x, number])
            north = (maps[y + 1, x, number] << CELL_BITS) + u * (maps[y + 1, x + 1, number] - maps[y + 1, x, number])
            value = (((south << CELL_BITS) + v * (north - south)) * gain) >> (2 * CELL_BITS)
            surface[POINT_FLOW + number, i] = max(surface[POINT_FLOW + number, i], value)


@survey_opcode()
def survey_beds(step: Step, surface: IntRows, climate: FloatRows, scratch: Ints) -> None:
    for i in range(surface.shape[1]):
        phase = phase_at(step.data, lift_of(step.data, surface[POINT_X, i], surface[POINT_Y, i]), surface[POINT_Z, i])
        surface[POINT_HARDNESS, i] = bed_value(step.data, phase, BED_HARDNESS) * (SHARE // BED_STEPS)


def _map_operation(land: Landscape, ground: DrainedGround) -> Segment:
    clearance = max(fixed(_CLEARANCE * ground.cell + land.shaping.detail, METRE), 1)
    params = MapParams(square_table(land, ground), ground.heights.ctypes.data, clearance)
    segment = survey_drainage.operation(params, ground.maps, **square_box(ground))
    # The same ground at another address must not count as a change.
    segment.operations["hash"] = hash_of(pack(params._replace(heights=0)))
    return segment


def survey_operations(land: Landscape, ground: DrainedGround | None, inputs: set[str]) -> Iterator[Segment]:
    """For a landscape whose rules use these inputs."""
    yield survey_shore.operation(ShoreParams(fixed(land.sea_level, METRE), fixed(_SHORE_HEIGHT * land.water, METRE)))
    if "curvature" in inputs or (ground is None and inputs & {"wetness", "scree"}):
        span = land.biomes.curvature_scale / 2
        offsets = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)], np.int64) * fixed(span, METRE)
        yield survey_relief.operation(ReliefParams(offsets, fixed(span, HEIGHT_METRE), ground is not None))
    if "hardness" in inputs:
        table = rock_table(land.bedrock.without_colour, land.seed)
        yield survey_beds.operation((), table, hash=hash_of(table))
    if ground is not None:
        yield _map_operation(land, ground)
