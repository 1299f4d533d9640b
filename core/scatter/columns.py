"""Where upright lines meet the surface that lies between the lattice's samples.

All is in integers, and a line gets the same answer whether or not others in its batch need the volume sampled.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.units import VOXEL
from ..field.height.stage import POS_X, POS_Y, ROWS, SCRATCH_ROWS, SOIL_TOP, SURFACE_Z, X, Y, run_heights
from ..field.material.stage import SURVEY_WORDS
from ..field.program import ENDLESS, Operation, Program, Stage, scale_in
from ..field.scale import Scale, to_field, to_position
from ..field.selection import Selected, box_around, select, selection_words
from ..field.volume.bands import band_words
from ..field.volume.stage import Volume, run_volume
from ..jit.annotations import IntRows, Ints, Longs
from ..jit.decorators import entry_point, inline, routine, subroutine
from ..jit.intrinsics import i64
from ..jit.memory import clear, row_of, scratch_for, take
from ..jit.records import read
from ..sparse.block_index import Box

GROUND, FLOOR, CEILING, WALL = range(4)  # as in SURFACES. Ground is the topmost surface, and a floor is any other
LINE, Z, DEPTH, SLOPE_X, SLOPE_Y, SLOPE_Z = range(6)  # rows of a table of crossings
_CROSSING_ROWS = 6
_BATCH = 256
_SLAB = 16


class Lines(NamedTuple):
    xs: Ints
    ys: Ints
    surfaces: Ints  # which each looks for
    level: int  # of detail: the lattice has samples 2^level voxels apart
    bottom: int  # the lattice heights between which volume edits may have put a surface
    top: int


class Batch(NamedTuple):
    """Some lines from `start` on. Each has four columns in turn: south-west, north-west, south-east, north-east."""

    start: int
    columns: IntRows
    within: IntRows  # how far east and north each lies in its cell, in VOXEL


@inline
def _blend(batch: Batch, line: int, a: int, b: int, c: int, d: int) -> int:
    """With 20 more bits."""
    u, v = i64(batch.within[0, line]), i64(batch.within[1, line])
    return (a * (VOXEL - v) + b * v) * (VOXEL - u) + (c * (VOXEL - v) + d * v) * u


@inline
def _corners(values: Ints, line: int) -> tuple[int, int, int, int]:
    at = 4 * line
    return i64(values[at]), i64(values[at + 1]), i64(values[at + 2]), i64(values[at + 3])


@routine
def _note(
    scale: Scale, batch: Batch, line: int, z: int, values: tuple[int, int, int, int], rise: int, found: IntRows, at: int
) -> None:
    """A crossing at the height `z`, where the field has `values` at the corners. All are in field units."""
    if at < found.shape[1]:
        a, b, c, d = values
        u, v = i64(batch.within[0, line]), i64(batch.within[1, line])
        soil = _corners(row_of(batch.columns, SOIL_TOP), line)
        found[LINE, at] = batch.start + line
        found[Z, at] = to_position(z, scale) >> 10
        found[DEPTH, at] = to_position((_blend(batch, line, *soil) >> 20) - z, scale) >> 10
        found[SLOPE_X, at] = ((c - a) * (VOXEL - v) + (d - b) * v) >> 10
        found[SLOPE_Y, at] = ((b - a) * (VOXEL - u) + (d - c) * u) >> 10
        found[SLOPE_Z, at] = rise


@subroutine
def _place(scale: Scale, lines: Lines, batch: Batch) -> None:
    columns, level = batch.columns, lines.level
    clear(columns)
    for line in range(batch.within.shape[1]):
        x = to_field(i64(lines.xs[batch.start + line]), scale) >> level
        y = to_field(i64(lines.ys[batch.start + line]), scale) >> level
        batch.within[0, line], batch.within[1, line] = x & (VOXEL - 1), y & (VOXEL - 1)
        for corner in range(4):
            at = 4 * line + corner
            column_x, column_y = ((x >> 10) + (corner >> 1)) << level, ((y >> 10) + (corner & 1)) << level
            columns[X, at], columns[Y, at] = column_x, column_y
            columns[POS_X, at], columns[POS_Y, at] = to_position(column_x, scale), to_position(column_y, scale)


@routine
def _volume_operations(code: Longs, around: Box, z0: int, z1: int, scratch: Ints) -> tuple[int, bool]:
    """How many act between two heights, and whether any can put a surface anywhere."""
    box = Box(around.x0, around.y0, z0, around.x1, around.y1, z1)
    selected, _ = select(code, Stage.VOLUME, Stage.VOLUME, box, scratch)
    anywhere = False
    for number in range(len(selected)):
        anywhere |= read(Operation, code, read(Selected, selected, number).operation).anywhere != 0
    return len(selected), anywhere


@subroutine
def _on_heights(scale: Scale, lines: Lines, batch: Batch, found: IntRows, count: int) -> int:
    for line in range(batch.within.shape[1]):
        if lines.surfaces[batch.start + line] == GROUND:
            a, b, c, d = _corners(row_of(batch.columns, SURFACE_Z), line)
            z = _blend(batch, line, a, b, c, d) >> 20
            _note(scale, batch, line, z, (-a, -b, -c, -d), VOXEL << lines.level, found, count)
            count += 1
    return count


@inline
def _level_of(samples: IntRows, line: int, k: int) -> tuple[int, int, int, int]:
    at = 4 * line
    return i64(samples[at, k]), i64(samples[at + 1, k]), i64(samples[at + 2, k]), i64(samples[at + 3, k])


@subroutine
def _in_slab(
    scale: Scale, lines: Lines, batch: Batch, volume: Volume, is_roofed: Ints, found: IntRows, count: int
) -> int:
    """From the top down."""
    step = VOXEL << lines.level
    for line in range(len(is_roofed)):
        wanted = lines.surfaces[batch.start + line]
        upper = _level_of(volume.samples, line, _SLAB)
        above = _blend(batch, line, *upper)
        for k in range(_SLAB - 1, -1, -1):
            if wanted == GROUND and is_roofed[line]:
                break
            lower = _level_of(volume.samples, line, k)
            below = _blend(batch, line, *lower)
            if (below < 0) != (above < 0):
                if wanted == (CEILING if above < 0 else FLOOR if is_roofed[line] else GROUND):
                    up = -below * step // (above - below)
                    values = (
                        lower[0] + (upper[0] - lower[0]) * up // step,
                        lower[1] + (upper[1] - lower[1]) * up // step,
                        lower[2] + (upper[2] - lower[2]) * up // step,
                        lower[3] + (upper[3] - lower[3]) * up // step,
                    )
                    z = i64(volume.bottoms[0]) * VOXEL + k * step + up
                    _note(scale, batch, line, z, values, (above - below) >> 20, found, count)
                    count += 1
                is_roofed[line] = 1
            upper, above = lower, below
    return count


@subroutine
def _in_volume(code: Longs, lines: Lines, batch: Batch, around: Box, found: IntRows, count: int, scratch: Ints) -> int:
    """The `around` box has the lattice heights between which the landscape's own surfaces lie."""
    scale = scale_in(code)
    is_roofed, scratch = take(scratch, np.int32, (batch.within.shape[1],))
    samples, scratch = take(scratch, np.int32, (batch.columns.shape[1], _SLAB + 1))
    bottoms, scratch = take(scratch, np.int32, (1,))
    clear(is_roofed)
    height = _SLAB << lines.level
    for slab in range(max(lines.top, around.z1) // height, min(lines.bottom, around.z0) // height - 1, -1):
        bottom, top = slab * height, (slab + 1) * height
        is_beyond = bottom > around.z1 or top < around.z0
        z0, z1 = to_position(bottom, scale), to_position(top, scale)
        if not is_beyond or _volume_operations(code, around, z0, z1, scratch)[1]:
            bottoms[0] = bottom
            volume = Volume(batch.columns, bottoms, 1 << lines.level, samples)
            run_volume(code, volume, scratch)
            count = _in_slab(scale, lines, batch, volume, is_roofed, found, count)
    return count


@entry_point
def find_crossings(code: Longs, lines: Lines, found: IntRows, scratch: Ints) -> int:
    """Returns how many there are, whether or not all fit."""
    scale = scale_in(code)
    count = 0
    for start in range(0, len(lines.xs), _BATCH):
        size = min(_BATCH, len(lines.xs) - start)
        columns, rest = take(scratch, np.int32, (ROWS, 4 * size))
        within, rest = take(rest, np.int32, (2, size))
        batch = Batch(start, columns, within)
        _place(scale, lines, batch)
        low, high = run_heights(code, columns, rest)
        box = box_around(row_of(columns, POS_X), row_of(columns, POS_Y), row_of(columns, POS_Y))
        if _volume_operations(code, box, -ENDLESS, ENDLESS, rest)[0] == 1:  # nothing but the heights
            count = _on_heights(scale, lines, batch, found, count)
        else:
            count = _in_volume(code, lines, batch, Box(box.x0, box.y0, low, box.x1, box.y1, high), found, count, rest)
    return count


def crossings(program: Program, lines: Lines) -> Array:
    """A table, in the order of the lines."""
    columns = 4 * _BATCH
    words = (ROWS + SCRATCH_ROWS + _SLAB + 3) * columns + band_words(columns, _SLAB + 1)
    scratch = scratch_for(selection_words(program.code) + SURVEY_WORDS + words)
    room = len(lines.xs)
    while True:
        found = np.empty((_CROSSING_ROWS, room), np.int32)
        if (count := find_crossings(program.code, lines, found, scratch)) <= room:
            break
        room = count
    found = found[:, :count]
    return found if (found[LINE, 1:] >= found[LINE, :-1]).all() else found[:, np.argsort(found[LINE], kind="stable")]
