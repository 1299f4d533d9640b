"""Reading a shape's grids, in integers.

A grid's samples are 2^shift position units apart, and its first is sample `low` of the whole map.
"""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import HEIGHT_METRE, METRE
from ...jit.annotations import IntRows, Ints
from ...jit.decorators import inline
from ...jit.memory import array_at
from ...jit.records import read
from ..height.stage import HEIGHT, POS_X, POS_Y, UNFLATTENED, height_opcode
from ..material.paint import lay_over, take_coats
from ..material.stage import POINT_X, POINT_Y, POINT_Z, Paint, paint_opcode
from ..program import Step, scale_in
from ..scale import to_field, to_position
from ..volume.stage import Volume, bottom_of, volume_opcode

LEVEL, WEIGHT, PAINT_PLANE = range(3)  # planes of a grid of heights; only one with a layer has the last
FULL = 1 << 12  # of a weight or of paint
CELL = 256  # in a grid of distances
FAR = 32_767  # a distance that has no effect
SET, RAISE, LOWER, JOIN, SUBTRACT = range(5)  # effects


class GridParams(NamedTuple):
    """A grid of heights is [plane, x, y] in 32 bits, and one of distances is [x, y, z] in 16."""

    low_x: int
    low_y: int
    low_z: int
    nx: int
    ny: int
    nz: int  # or the number of planes
    shift: int
    effect: int
    blend: int  # of a volume, in position units


@inline
def _place(position: int, low: int, shift: int, count: int) -> tuple[int, int]:
    """The cell along one axis, or -1 outside the grid, and the place within it in 12 bits."""
    cell = (position >> shift) - low
    return cell if 0 <= cell < count - 1 else -1, ((position << 12) >> shift) & 4095


@inline
def _mix(a: int, b: int, t: int) -> int:
    return a + (((b - a) * t) >> 12)


@inline
def _bilinear(grid: Array, plane: int, x: int, y: int, u: int, v: int) -> int:
    west = _mix(grid[plane, x, y], grid[plane, x, y + 1], v)
    return _mix(west, _mix(grid[plane, x + 1, y], grid[plane, x + 1, y + 1], v), u)


@inline
def _upright(grid: Array, x: int, y: int, z: int, w: int) -> int:
    low, high = grid[x, y, z], grid[x, y, z + 1]
    return FAR if low == FAR or high == FAR else _mix(low, high, w)


@inline
def _distance(grid: Array, x: int, y: int, z: int, u: int, v: int, w: int) -> int:
    a, b = _upright(grid, x, y, z, w), _upright(grid, x, y + 1, z, w)
    c, d = _upright(grid, x + 1, y, z, w), _upright(grid, x + 1, y + 1, z, w)
    if a == FAR or b == FAR or c == FAR or d == FAR:
        return FAR
    return _mix(_mix(a, b, v), _mix(c, d, v), u)


@height_opcode(GridParams)
def shape_heights(step: Step, columns: IntRows, scratch: Ints) -> None:
    params = read(GridParams, step.code, step.params)
    grid = array_at(step.data, np.int32, (params.nz, params.nx, params.ny))
    for i in range(columns.shape[1]):
        x, u = _place(columns[POS_X, i], params.low_x, params.shift, params.nx)
        y, v = _place(columns[POS_Y, i], params.low_y, params.shift, params.ny)
        if x >= 0 and y >= 0:
            rise = _bilinear(grid, LEVEL, x, y, u, v) - columns[HEIGHT, i]
            weight = _bilinear(grid, WEIGHT, x, y, u, v)
            if params.effect == SET or (rise > 0) == (params.effect == RAISE):
                columns[HEIGHT, i] += (rise * weight) >> 12
                # Overhangs give way over the first metres of a change, or they would end in a step.
                calm = weight if params.effect == SET else (weight * min(abs(rise), 4 * HEIGHT_METRE)) >> 16
                columns[UNFLATTENED, i] = (columns[UNFLATTENED, i] * (FULL - calm)) >> 12


@volume_opcode(GridParams)
def shape_distances(step: Step, volume: Volume, scratch: Ints) -> None:
    """Join a shape to the samples with a smooth minimum, or cut it out of them."""
    params = read(GridParams, step.code, step.params)
    scale = scale_in(step.code)
    grid = array_at(step.data, np.int16, (params.nx, params.ny, params.nz))
    samples = volume.samples
    sign = 1 if params.effect == JOIN else -1
    soft = max(to_field(params.blend, scale), 1)
    for column in range(len(samples)):
        x, u = _place(volume.columns[POS_X, column], params.low_x, params.shift, params.nx)
        y, v = _place(volume.columns[POS_Y, column], params.low_y, params.shift, params.ny)
        if x < 0 or y < 0:
            continue
        bottom = bottom_of(volume, column)
        for k in range(samples.shape[1]):
            z, w = _place(to_position(bottom + k * volume.stride, scale), params.low_z, params.shift, params.nz)
            stored = _distance(grid, x, y, z, u, v, w) if z >= 0 else FAR
            if stored != FAR:
                ground = sign * samples[column, k]
                shape = to_field((stored << params.shift) >> 8, scale)
                overlap = max(soft - abs(ground - shape), 0)
                samples[column, k] = sign * (min(ground, shape) - overlap * overlap // (4 * soft))


@paint_opcode(GridParams)
def shape_ground_paint(step: Step, paint: Paint, scratch: Ints) -> None:
    params = read(GridParams, step.code, step.params)
    grid = array_at(step.data, np.int32, (params.nz, params.nx, params.ny))
    surface = paint.surface
    coats, scratch = take_coats(step, paint, scratch)
    for i in range(surface.shape[1]):
        x, u = _place(surface[POINT_X, i], params.low_x, params.shift, params.nx)
        y, v = _place(surface[POINT_Y, i], params.low_y, params.shift, params.ny)
        if x >= 0 and y >= 0:
            # Ground that a shape which only raises, or only lowers, has left alone is not painted.
            above = surface[POINT_Z, i] / METRE - _bilinear(grid, LEVEL, x, y, u, v) / HEIGHT_METRE
            spared = (0.0, above, -above)[params.effect] * METRE / (1 << params.shift)
            coats[0, i] = _bilinear(grid, PAINT_PLANE, x, y, u, v) * min(max(1.5 - spared, 0.0), 1.0)
    lay_over(paint, step.kinds, coats, scratch)


@paint_opcode(GridParams)
def shape_solid_paint(step: Step, paint: Paint, scratch: Ints) -> None:
    params = read(GridParams, step.code, step.params)
    grid = array_at(step.data, np.int16, (params.nx, params.ny, params.nz))
    reach = CELL * (1 + params.blend / (2 << params.shift))
    surface = paint.surface
    coats, scratch = take_coats(step, paint, scratch)
    for i in range(surface.shape[1]):
        x, u = _place(surface[POINT_X, i], params.low_x, params.shift, params.nx)
        y, v = _place(surface[POINT_Y, i], params.low_y, params.shift, params.ny)
        z, w = _place(surface[POINT_Z, i], params.low_z, params.shift, params.nz)
        if x >= 0 and y >= 0 and z >= 0:
            coats[0, i] = FULL * min(max(1.5 - _distance(grid, x, y, z, u, v, w) / reach, 0.0), 1.0)
    lay_over(paint, step.kinds, coats, scratch)
