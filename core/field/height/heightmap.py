"""Imported elevation data as the base of a landscape."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.hashing import mix_seed
from ...base.units import HEIGHT_METRE, METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints, LongRows, Wide
from ...jit.decorators import inline
from ...jit.int32 import clamp, div_q24, hypot, int32_math, mul_q24
from ...jit.memory import array_at, clear, row_of, take
from ...jit.records import read
from ...settings.landscape import Landscape, NoiseSettings
from ..noise import octave_table, smoothstep
from ..program import Segment, Step
from ..ramps import has_range
from .erosion_noise import cut_gullies
from .grid_spline import CELL_BITS, sample_grid
from .stage import HEIGHT, POS_X, POS_Y, SLOPE, STEEPNESS, base_opcode

GENTLEST_ERODED = ONE // 16
_GULLY_CELLS = 3.5  # the spacing of the largest gullies. The data holds all that is wider
_GULLY_DEPTH = 0.3  # in cells
_LARGEST_GULLY_CELL = 100.0  # metres


class HeightmapParams(NamedTuple):
    """An elevation's size and placement in fixed point."""

    rows: int
    columns: int
    half_x: int
    half_y: int
    columns_per_unit: Wide  # 36 fraction bits
    rows_per_unit: Wide
    low: int
    height_per_level: Wide  # 24 fraction bits
    edge_width: int
    edge_level: int
    edge_is_level: int
    slope_per_level_x: Wide  # from a change of level over one cell to a slope, with 16 fraction bits
    slope_per_level_y: Wide


class SlopeParams(NamedTuple):
    fit: LongRows  # one row, of HeightmapParams
    gully_octaves: LongRows
    gully_depth: int


def _gully_cell(land: Landscape) -> float:
    rows, columns = land.elevation.levels.shape if land.elevation else (2, 2)
    cell = math.sqrt(land.placement.size_x / (columns - 1) * land.placement.size_y / (rows - 1))
    return min(cell, _LARGEST_GULLY_CELL)


def gully_depth(land: Landscape) -> float:
    """In metres, on a slope of 1."""
    return land.placement.erosion * _GULLY_DEPTH * _gully_cell(land)


def heightmap_operations(land: Landscape) -> Iterator[Segment]:
    elevation, placement = land.elevation, land.placement
    if elevation is None:
        return
    rows, columns = elevation.levels.shape
    half_x, half_y = fixed(placement.size_x / 2, METRE), fixed(placement.size_y / 2, METRE)
    rise = abs(placement.high - placement.low) / elevation.top * (ONE << 16)
    params = HeightmapParams(
        rows=rows,
        columns=columns,
        half_x=half_x,
        half_y=half_y,
        columns_per_unit=((columns - 1) << 35) // half_x,
        rows_per_unit=((rows - 1) << 35) // half_y,
        low=fixed(placement.low, HEIGHT_METRE),
        height_per_level=round((placement.high - placement.low) * HEIGHT_METRE * ONE / elevation.top),
        edge_width=fixed(placement.edge_width, METRE),
        edge_level=fixed(placement.edge_level, HEIGHT_METRE),
        edge_is_level=placement.edge == "level",
        slope_per_level_x=min(round(rise * (columns - 1) / placement.size_x), 1 << 36),
        slope_per_level_y=min(round(rise * (rows - 1) / placement.size_y), 1 << 36),
    )
    # The samples are not in its hash, which would take long: caches are dropped with their landscape.
    levels = np.ascontiguousarray(elevation.levels, np.int32)
    yield heightmap_heights.operation(params, levels)
    depth, rock = gully_depth(land), land.bedrock
    has_cliffs = rock.cliffs or rock.crags or rock.ledges or rock.blocks
    if depth or has_cliffs or any(has_range(form.mask, "slope") for form in land.landforms):
        gullies = NoiseSettings(scale=max(_GULLY_CELLS * _gully_cell(land), 2), octaves=5, persistence=0.4)
        octaves = octave_table(gullies, mix_seed(land.seed, 11), depth / 2)
        slopes = SlopeParams(np.array([params], np.int64), octaves, fixed(depth, HEIGHT_METRE))
        yield heightmap_slopes.operation(slopes, levels)


@int32_math
def _cubic(a: int, b: int, c: int, d: int, t: int, first: bool, last: bool) -> int:
    """Catmull-Rom between b and c. At the data's ends, the slope carries straight on."""
    a, d = 2 * b - c if first else a, 2 * c - b if last else d
    bend = 2 * a - 5 * b + 4 * c - d + mul_q24(t, 3 * (b - c) + d - a)
    return b + (mul_q24(t, c - a + mul_q24(t, bend)) >> 1)


@inline
def _cell(place: int, count: int) -> tuple[int, int]:
    cell = min(place >> 36, count - 2)
    return cell, (place - (cell << 36)) >> 12


@inline
def _along_row(row: Array, column: int, t: int) -> int:
    end = len(row) - 1
    before, after = row[max(column - 1, 0)], row[min(column + 2, end)]
    return _cubic(before, row[column], row[column + 1], after, t, column == 0, column + 1 == end)


@inline
def _nearest(fit: HeightmapParams, east: int, north: int) -> tuple[int, int, int]:
    """The nearest position on the data, and how far the ground has blended out of it."""
    x, y = clamp(east, -fit.half_x, fit.half_x), clamp(north, -fit.half_y, fit.half_y)
    away = hypot(min(abs(east - x), fit.edge_width), min(abs(north - y), fit.edge_width))
    return x, y, smoothstep(div_q24(min(away, fit.edge_width), fit.edge_width))


@base_opcode(HeightmapParams)
def heightmap_heights(step: Step, table: IntRows, scratch: Ints) -> None:
    """Replace the procedural heights by the data, blending back to them outside it."""
    fit = read(HeightmapParams, step.code, step.params)
    rows, columns = fit.rows, fit.columns
    levels = array_at(step.data, np.int32, (rows, columns))
    xs, ys = row_of(table, POS_X), row_of(table, POS_Y)
    heights, steepness = row_of(table, HEIGHT), row_of(table, STEEPNESS)
    for i in range(len(heights)):
        x, y, outside = _nearest(fit, xs[i], ys[i])
        around = fit.edge_level if fit.edge_is_level else heights[i]
        steepness[i] = 0 if fit.edge_is_level else mul_q24(steepness[i], outside)
        heights[i] = around
        if outside < ONE:
            column, u = _cell((x + fit.half_x) * fit.columns_per_unit, columns)
            row, v = _cell((fit.half_y - y) * fit.rows_per_unit, rows)
            level = _cubic(
                _along_row(row_of(levels, max(row - 1, 0)), column, u),
                _along_row(row_of(levels, row), column, u),
                _along_row(row_of(levels, row + 1), column, u),
                _along_row(row_of(levels, min(row + 2, rows - 1)), column, u),
                v,
                row == 0,
                row + 2 == rows,
            )
            height = fit.low + ((level * fit.height_per_level) >> 24)
            heights[i] = height + mul_q24(outside, around - height)


@inline
def _slope(change: int, slope_per_level: int) -> int:
    slope = min((abs(change) * slope_per_level) >> 16, 2 * ONE)
    return slope if change >= 0 else -slope


@base_opcode(SlopeParams)
def heightmap_slopes(step: Step, table: IntRows, scratch: Ints) -> None:
    """For cliffs and the masks of landforms. Between the samples, gullies run down them."""
    params = read(SlopeParams, step.code, step.params)
    fit = read(HeightmapParams, params.fit, 0)
    work, scratch = take(scratch, np.int32, (8, table.shape[1]))
    clear(work)
    across, down, outside = row_of(work, 0), row_of(work, 1), row_of(work, 2)
    east, north, steepness = row_of(work, 3), row_of(work, 4), row_of(work, 5)
    tendency, cut = row_of(work, 6), row_of(work, 7)
    for i in range(len(outside)):
        x, y, outside[i] = _nearest(fit, table[POS_X, i], table[POS_Y, i])
        across[i] = ((x + fit.half_x) * fit.columns_per_unit) >> (36 - CELL_BITS)
        down[i] = ((fit.half_y - y) * fit.rows_per_unit) >> (36 - CELL_BITS)
    levels = array_at(step.data, np.int32, (fit.rows, fit.columns))
    sample_grid(levels, across, down, steepness, east, north, scratch)
    for i in range(len(outside)):
        east[i], north[i] = _slope(east[i], fit.slope_per_level_x), -_slope(north[i], fit.slope_per_level_y)
        steepness[i] = mul_q24(ONE - outside[i], min(hypot(abs(east[i]), abs(north[i])), 2 * ONE))
        table[SLOPE, i] = table[STEEPNESS, i] + steepness[i]
    if params.gully_depth:
        cut_gullies(
            params.gully_octaves, row_of(table, POS_X), row_of(table, POS_Y), east, north, tendency, cut, scratch
        )
        for i in range(len(outside)):
            table[HEIGHT, i] += mul_q24(cut[i], mul_q24(max(steepness[i] - GENTLEST_ERODED, 0), params.gully_depth))
            table[STEEPNESS, i] = min(table[SLOPE, i], 2 * ONE)
