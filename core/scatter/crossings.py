"""Where upright lines meet the surface that lies between the lattice's samples.

All is in integers, and a line gets the same answer whether or not others in its batch need the volume sampled.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.units import VOXEL
from ..field.height.stage import (
    POS_X,
    POS_Y,
    ROWS,
    SCRATCH_ROWS,
    SOIL_TOP,
    SURFACE_Z,
    X,
    Y,
    reach_of_column,
    run_heights,
)
from ..field.material.stage import SURVEY_WORDS
from ..field.program import ENDLESS, MARGIN_ABOVE, MARGIN_BELOW, Operation, Program, Stage, scale_in
from ..field.scale import Scale, to_field, to_position
from ..field.selection import Selected, box_around, select, selection_words
from ..field.volume.bands import band_words
from ..field.volume.stage import Volume, bottom_of, run_volume
from ..jit.annotations import IntRows, Ints, Longs
from ..jit.decorators import entry_point, inline, routine, subroutine
from ..jit.intrinsics import i64
from ..jit.memory import clear, row_of, scratch_for, take
from ..jit.records import read
from ..sparse.block_index import Box

GROUND, FLOOR, CEILING, WALL = range(4)  # as in SURFACES. Ground is the topmost surface, and a floor is any other
LINE, Z, DEPTH, HEADROOM, SLOPE_X, SLOPE_Y, SLOPE_Z = range(7)  # rows of a table of crossings
_CROSSING_ROWS = 7
# Rows of what is known of each line on its way down: whether it has met any surface, as -1 if the last was steep; the
# height of that; the crossing that waits for its headroom; and its place in the batch.
_IS_ROOFED, _LAST_Z, _WAITING, _OWNER = range(4)
_STATE_ROWS = 4
_NOTHING = 2**31 - 1
_BATCH = 256
_SLAB = 16


class Lines(NamedTuple):
    xs: Ints
    ys: Ints
    surfaces: Ints  # which each looks for
    level: int  # of detail: the lattice has samples 2^level voxels apart
    bottom: int  # the lattice heights between which volume edits may have put a surface
    top: int


class _LineGroup(NamedTuple):
    """Some lines from `start` on. Each has four columns in turn: south-west, north-west, south-east, north-east."""

    start: int
    columns: IntRows
    within: IntRows  # how far east and north each lies in its cell, in VOXEL


@inline
def _blend(batch: _LineGroup, line: int, a: int, b: int, c: int, d: int) -> int:
    """With 20 more bits."""
    u, v = i64(batch.within[0, line]), i64(batch.within[1, line])
    return (a * (VOXEL - v) + b * v) * (VOXEL - u) + (c * (VOXEL - v) + d * v) * u


@inline
def _corners(values: Ints, line: int) -> tuple[int, int, int, int]:
    at = 4 * line
    return i64(values[at]), i64(values[at + 1]), i64(values[at + 2]), i64(values[at + 3])


@routine
def _note(
    scale: Scale,
    batch: _LineGroup,
    line: int,
    z: int,
    values: tuple[int, int, int, int],
    rise: int,
    found: IntRows,
    at: int,
) -> None:
    """A crossing at the height `z`, where the field has `values` at the corners. All are in field units."""
    if at < found.shape[1]:
        a, b, c, d = values
        u, v = i64(batch.within[0, line]), i64(batch.within[1, line])
        soil = _corners(row_of(batch.columns, SOIL_TOP), line)
        found[LINE, at] = batch.start + line
        found[Z, at] = to_position(z, scale) >> 10
        found[DEPTH, at] = to_position((_blend(batch, line, *soil) >> 20) - z, scale) >> 10
        found[HEADROOM, at] = 0
        found[SLOPE_X, at] = ((c - a) * (VOXEL - v) + (d - b) * v) >> 10
        found[SLOPE_Y, at] = ((b - a) * (VOXEL - u) + (d - c) * u) >> 10
        found[SLOPE_Z, at] = rise


@subroutine
def _place(scale: Scale, lines: Lines, batch: _LineGroup) -> None:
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
def _has_hollows(code: Longs, around: Box, z0: int, z1: int, scratch: Ints) -> bool:
    """Whether anything that can put a surface anywhere acts between two heights."""
    box = Box(around.x0, around.y0, z0, around.x1, around.y1, z1)
    selected, _ = select(code, Stage.VOLUME, Stage.VOLUME, box, scratch)
    anywhere = False
    for number in range(len(selected)):
        anywhere |= read(Operation, code, read(Selected, selected, number).operation).anywhere != 0
    return anywhere


@inline
def _on_heights(scale: Scale, lines: Lines, batch: _LineGroup, line: int, found: IntRows, count: int) -> int:
    if lines.surfaces[batch.start + line] != GROUND:
        return count
    a, b, c, d = _corners(row_of(batch.columns, SURFACE_Z), line)
    _note(
        scale, batch, line, _blend(batch, line, a, b, c, d) >> 20, (-a, -b, -c, -d), VOXEL << lines.level, found, count
    )
    return count + 1


@inline
def _level_of(samples: IntRows, line: int, k: int) -> tuple[int, int, int, int]:
    at = 4 * line
    return i64(samples[at, k]), i64(samples[at + 1, k]), i64(samples[at + 2, k]), i64(samples[at + 3, k])


@inline
def _is_level(values: tuple[int, int, int, int], rise: int) -> bool:
    """Within about 35 degrees."""
    a, b, c, d = values
    return (c + d - a - b) ** 2 + (b + d - a - c) ** 2 < 2 * rise * rise


@routine
def _in_slab(
    scale: Scale, lines: Lines, batch: _LineGroup, volume: Volume, states: IntRows, found: IntRows, count: int
) -> int:
    """From the top down. The volume has four columns for each of the first states."""
    step = VOXEL << lines.level
    for at in range(len(volume.samples) // 4):
        line = i64(states[_OWNER, at])
        wanted = lines.surfaces[batch.start + line]
        upper = _level_of(volume.samples, at, _SLAB)
        above = _blend(batch, line, *upper)
        for k in range(_SLAB - 1, -1, -1):
            if wanted == GROUND and states[_IS_ROOFED, at]:
                break
            lower = _level_of(volume.samples, at, k)
            below = _blend(batch, line, *lower)
            if (below < 0) != (above < 0):
                up = -below * step // (above - below)
                z = bottom_of(volume, 4 * at) * VOXEL + k * step + up
                surface = CEILING if above < 0 else FLOOR if states[_IS_ROOFED, at] else GROUND
                if wanted == surface:
                    values = (
                        lower[0] + (upper[0] - lower[0]) * up // step,
                        lower[1] + (upper[1] - lower[1]) * up // step,
                        lower[2] + (upper[2] - lower[2]) * up // step,
                        lower[3] + (upper[3] - lower[3]) * up // step,
                    )
                    _note(scale, batch, line, z, values, (above - below) >> 20, found, count)
                    states[_WAITING, at] = count
                    count += 1
                if surface == FLOOR and states[_WAITING, at] < found.shape[1]:
                    headroom = to_position(states[_LAST_Z, at] - z, scale) >> 10
                    found[HEADROOM, states[_WAITING, at]] = headroom * states[_IS_ROOFED, at]
                states[_IS_ROOFED, at], states[_LAST_Z, at] = 1 if _is_level(lower, (above - below) >> 20) else -1, z
            upper, above = lower, below
    return count


@inline
def _fresh_state(states: IntRows, at: int, line: int) -> None:
    states[_IS_ROOFED, at], states[_WAITING, at], states[_OWNER, at] = 0, _NOTHING, line


@routine
def _in_volume(
    code: Longs, lines: Lines, batch: _LineGroup, around: Box, found: IntRows, count: int, scratch: Ints
) -> int:
    """The `around` box has the lattice heights between which the landscape's own surfaces lie."""
    scale = scale_in(code)
    states, scratch = take(scratch, np.int32, (_STATE_ROWS, batch.within.shape[1]))
    samples, scratch = take(scratch, np.int32, (batch.columns.shape[1], _SLAB + 1))
    bottoms, scratch = take(scratch, np.int32, (1,))
    for line in range(states.shape[1]):
        _fresh_state(states, line, line)
    height = _SLAB << lines.level
    for slab in range(max(lines.top, around.z1) // height, min(lines.bottom, around.z0) // height - 1, -1):
        bottom, top = slab * height, (slab + 1) * height
        is_beyond = bottom > around.z1 or top < around.z0
        z0, z1 = to_position(bottom, scale), to_position(top, scale)
        if not is_beyond or _has_hollows(code, around, z0, z1, scratch):
            bottoms[0] = bottom
            volume = Volume(batch.columns, bottoms, 1 << lines.level, samples)
            run_volume(code, volume, scratch)
            count = _in_slab(scale, lines, batch, volume, states, found, count)
    return count


@inline
def _span_of_line(code: Longs, batch: _LineGroup, line: int) -> tuple[int, int, bool]:
    """The lattice heights between which its surfaces lie, and whether its heights are all that there is."""
    low, high = ENDLESS, -ENDLESS
    is_plain = code[MARGIN_BELOW] == 1 and code[MARGIN_ABOVE] == 1
    for column in range(4 * line, 4 * line + 4):
        below, above = reach_of_column(scale_in(code), batch.columns, column)
        level = i64(batch.columns[SURFACE_Z, column])
        low, high, is_plain = min(low, level - below), max(high, level + above), is_plain and not (below or above)
    return (low >> 10) - code[MARGIN_BELOW], (high >> 10) + code[MARGIN_ABOVE], is_plain


@routine
def _near_heights(code: Longs, lines: Lines, batch: _LineGroup, found: IntRows, count: int, scratch: Ints) -> int:
    """Where nothing can put a surface anywhere, each line samples only its own span, and most need no samples."""
    scale = scale_in(code)
    size = batch.within.shape[1]
    states, scratch = take(scratch, np.int32, (_STATE_ROWS, size))
    spans, scratch = take(scratch, np.int32, (2, size))
    active = 0
    for line in range(size):
        low, high, is_plain = _span_of_line(code, batch, line)
        if is_plain:
            count = _on_heights(scale, lines, batch, line, found, count)
        else:
            spans[0, line], spans[1, line] = low, ((high >> lines.level) + 1) << lines.level
            _fresh_state(states, active, line)
            active += 1
    while active:
        columns, rest = take(scratch, np.int32, (ROWS, 4 * active))
        samples, rest = take(rest, np.int32, (4 * active, _SLAB + 1))
        bottoms, rest = take(rest, np.int32, (4 * active,))
        for at in range(active):
            line = states[_OWNER, at]
            spans[1, line] -= _SLAB << lines.level
            for corner in range(4):
                bottoms[4 * at + corner] = spans[1, line]
                for row in range(ROWS):
                    columns[row, 4 * at + corner] = batch.columns[row, 4 * line + corner]
        volume = Volume(columns, bottoms, 1 << lines.level, samples)
        run_volume(code, volume, rest)
        count = _in_slab(scale, lines, batch, volume, states, found, count)
        left = 0
        for at in range(active):
            line = states[_OWNER, at]
            if spans[1, line] > spans[0, line] and not (
                states[_IS_ROOFED, at] and lines.surfaces[batch.start + line] == GROUND
            ):
                for row in range(_STATE_ROWS):
                    states[row, left] = states[row, at]
                left += 1
        active = left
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
        batch = _LineGroup(start, columns, within)
        _place(scale, lines, batch)
        low, high = run_heights(code, columns, rest)
        box = box_around(row_of(columns, POS_X), row_of(columns, POS_Y), row_of(columns, POS_Y))
        deepest = to_position(low - (1 << lines.level), scale)
        for line in range(start, start + size):
            deepest = deepest if lines.surfaces[line] == GROUND else -ENDLESS
        if _has_hollows(code, box, deepest, ENDLESS, rest):
            count = _in_volume(code, lines, batch, Box(box.x0, box.y0, low, box.x1, box.y1, high), found, count, rest)
        else:
            count = _near_heights(code, lines, batch, found, count, rest)
    return count


def crossings_on(program: Program, lines: Lines) -> Array:
    """A table, in the order of the lines."""
    columns = 4 * _BATCH
    words = (2 * ROWS + SCRATCH_ROWS + _SLAB + 5) * columns + band_words(columns, _SLAB + 1)
    scratch = scratch_for(selection_words(program.code) + SURVEY_WORDS + words)
    room = len(lines.xs)
    while True:
        found = np.empty((_CROSSING_ROWS, room), np.int32)
        if (count := find_crossings(program.code, lines, found, scratch)) <= room:
            break
        room = count
    found = found[:, :count]
    return found if (found[LINE, 1:] >= found[LINE, :-1]).all() else found[:, np.argsort(found[LINE], kind="stable")]
