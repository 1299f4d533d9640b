"""Imported elevation data as the base of a landscape."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import HEIGHT_METRE, METRE, ONE, fixed
from ...jit.annotations import IntRows, Ints, Wide
from ...jit.decorators import inline
from ...jit.int32 import clamp, div_q24, hypot, int32_math, mul_q24
from ...jit.memory import array_at, row_of, take
from ...jit.records import read
from ...settings.landscape import Landscape
from ..noise import smoothstep
from ..program import Segment, Step
from ..ramps import has_range
from .grid_spline import CELL_BITS, sample_grid
from .stage import HEIGHT, POS_X, POS_Y, SLOPE, STEEPNESS, base_opcode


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
    if any(has_range(form.mask, "slope") for form in land.landforms):
        yield heightmap_slopes.operation(params, levels)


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


@base_opcode(HeightmapParams)
def heightmap_slopes(step: Step, table: IntRows, scratch: Ints) -> None:
    """For the masks of landforms."""
    fit = read(HeightmapParams, step.code, step.params)
    work, scratch = take(scratch, np.int32, (6, table.shape[1]))
    across, down, outside = row_of(work, 0), row_of(work, 1), row_of(work, 2)
    change_x, change_y = row_of(work, 3), row_of(work, 4)
    for i in range(len(outside)):
        x, y, outside[i] = _nearest(fit, table[POS_X, i], table[POS_Y, i])
        across[i] = ((x + fit.half_x) * fit.columns_per_unit) >> (36 - CELL_BITS)
        down[i] = ((fit.half_y - y) * fit.rows_per_unit) >> (36 - CELL_BITS)
    levels = array_at(step.data, np.int32, (fit.rows, fit.columns))
    sample_grid(levels, across, down, row_of(work, 5), change_x, change_y, scratch)
    for i in range(len(outside)):
        east = min((abs(change_x[i]) * fit.slope_per_level_x) >> 16, 2 * ONE)
        north = min((abs(change_y[i]) * fit.slope_per_level_y) >> 16, 2 * ONE)
        table[SLOPE, i] = table[STEEPNESS, i] + mul_q24(ONE - outside[i], min(hypot(east, north), 2 * ONE))
