"""The 2-D half of the field: all that is the same up and down a column."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import HEIGHT_METRE, MAX_HEIGHT_METRES, MAX_HEIGHT_VOXELS, METRE, ONE, VOXEL, fixed
from ...jit.decorators import inline, kernel
from ...jit.int32 import clamp, div, hypot, i32, mul, words
from ...settings.landscape import Channel, Landscape
from ..noise import corner_hashes, fractal_2d, mix_seed, octave_of, octave_table, scramble
from .fractal import WORK_ROWS, Relief, detail_table, relief_heights, relief_of
from .heightmap import Fit, fit_of, lay_elevation

# Rows of a table of columns.
(
    X,  # lattice coordinates
    Y,
    EAST,  # positions
    NORTH,
    HEIGHT,
    NATURAL,  # 1 where the landscape is as generated, 0 where it has been levelled
    BULGE,  # how far overhang noise reaches above and below the height, in position units
    ARCH_RADIUS,  # 0 away from any arch
    ARCH_ALONG,
    ARCH_ACROSS,
    ARCH_FOOT,  # above the height
    GROUND,  # the height in field units
    SOIL,  # where depth is measured from, in field units
) = range(13)
ROWS = 13
_HEIGHT_SHIFT = 4  # from height units to position units
_ARCH_SPACING = 12


class Scale(NamedTuple):
    """Between the lattice and metres."""

    metres_per_voxel: int  # 30 fraction bits
    voxels_per_metre: int  # 28 fraction bits
    offset: int  # the iso level, in field units


class Ground(NamedTuple):
    relief: Relief
    fit: Fit
    detail_octaves: Array
    detail: int
    overhang: int
    arch_sites: Array
    arch_share: int
    arch_size: int


def scale_of(voxel_size: float, surface_offset: float) -> Scale:
    return Scale(round(voxel_size * 2**30), round(2**28 / voxel_size), fixed(surface_offset, VOXEL))


def ground_of(land: Landscape) -> Ground:
    volume = land.volume
    sites = Channel(scale=volume.arch_size * _ARCH_SPACING, octaves=1)
    return Ground(
        relief=relief_of(land),
        fit=fit_of(land.elevation, land.placement),
        detail_octaves=detail_table(land),
        detail=fixed(land.shaping.detail, HEIGHT_METRE),
        overhang=fixed(volume.overhang, METRE),
        arch_sites=octave_table(sites, mix_seed(land.seed, 6)),
        arch_share=fixed(volume.arches),
        arch_size=fixed(volume.arch_size, METRE),
    )


@inline
def to_position(lattice: int, scale: Scale) -> int:
    return lattice * scale.metres_per_voxel + (1 << 19) >> 20


@inline
def to_field(position: int, scale: Scale) -> int:
    return position * scale.voxels_per_metre >> 28


@words
def _find_arches(ground: Ground, columns: Array, centres: Array, first: int) -> int:
    """Place each column in its site's arch, if near one, and list that arch's centre after the `first`."""
    octave, side, found = octave_of(ground.arch_sites, 0), ground.arch_size * _ARCH_SPACING, i32(first)
    rate = hypot(octave[0], octave[1])
    cos, sin = div(octave[0], rate), div(octave[1], rate)
    for i in range(columns.shape[1]):
        luck, _, _, _, u, v = corner_hashes(columns[EAST, i], columns[NORTH, i], octave)
        if luck >> 8 & ONE - 1 >= ground.arch_share:
            continue
        where, turn = scramble(luck + 1), scramble(luck + 2)
        u, v = mul(u - ONE // 2 - (where >> 9), side), mul(v - ONE // 2 - (where << 12 >> 9), side)
        length = hypot(turn >> 16 | 1, turn << 12 >> 16)
        a, b = div(turn >> 16 | 1, length), div(turn << 12 >> 16, length)
        radius = mul(ground.arch_size, ONE // 2 + (scramble(luck + 3) >> 9 & ONE // 2 - 1))
        along, across = mul(u, a) + mul(v, b), mul(v, a) - mul(u, b)
        if hypot(along, 2 * across) < 2 * radius:
            columns[ARCH_RADIUS, i], columns[ARCH_ALONG, i], columns[ARCH_ACROSS, i] = radius, along, across
            # Snapped, because every column of an arch should find the same ground under it.
            centres[0, found] = columns[EAST, i] - mul(u, cos) + mul(v, sin) >> 6 << 6
            centres[1, found] = columns[NORTH, i] - mul(u, sin) - mul(v, cos) >> 6 << 6
            found += 1
    return found


@kernel
def settle(scale: Scale, columns: Array) -> tuple[int, int]:
    """Fill in the rows in field units. Returns the lattice heights that the surface stays between."""
    low, high, limit = MAX_HEIGHT_VOXELS, -MAX_HEIGHT_VOXELS, MAX_HEIGHT_VOXELS * VOXEL
    for i in range(columns.shape[1]):
        height = clamp(columns[HEIGHT, i], -MAX_HEIGHT_METRES * HEIGHT_METRE, MAX_HEIGHT_METRES * HEIGHT_METRE)
        level = max(-limit, min(limit, to_field(height, scale) >> _HEIGHT_SHIFT))
        above = below = to_field(mul(columns[BULGE, i], columns[NATURAL, i]), scale)
        if columns[ARCH_RADIUS, i]:
            above = max(above, to_field(columns[ARCH_FOOT, i] + 2 * columns[ARCH_RADIUS, i], scale))
        columns[GROUND, i], columns[SOIL, i] = level, level - below // 2 + scale.offset
        low, high = min(low, level - below >> 10), max(high, level + above >> 10)
    return low, high


@kernel
def survey(ground: Ground, scale: Scale, grid: tuple[int, int, int, int], columns: Array) -> tuple[int, int]:
    """Fill in a table of zeros for the unedited landscape, and `settle` it.

    `grid` is the first x and y, the stride and the columns along y. With a stride of 0, the table
    comes with its positions filled in.
    """
    count = columns.shape[1]
    x0, y0, stride, width = grid
    if stride:
        for i in range(count):
            x, y = x0 + i // width * stride, y0 + i % width * stride
            columns[X, i], columns[Y, i] = x, y
            columns[EAST, i], columns[NORTH, i] = to_position(x, scale), to_position(y, scale)
    # The centres of arches follow the columns, so that one pass finds the ground under both.
    places = np.empty((2, 2 * count), np.int32)
    for i in range(count):
        places[0, i], places[1, i] = columns[EAST, i], columns[NORTH, i]
    total = _find_arches(ground, columns, places, count) if ground.arch_share else count
    work = np.zeros((WORK_ROWS + 2, total), np.int32)
    xs, ys, bare, steepness = places[0, :total], places[1, :total], work[WORK_ROWS], work[WORK_ROWS + 1]
    relief_heights(ground.relief, xs, ys, bare, steepness, work)
    if ground.fit.levels.size:
        lay_elevation(ground.fit, xs, ys, bare, steepness)
    heights, bumps = columns[HEIGHT], columns[GROUND]
    if ground.detail:
        fractal_2d(ground.detail_octaves, columns[EAST], columns[NORTH], bumps)
    calm = ONE if ground.fit.levels.size else ONE // 2
    for i in range(count):
        heights[i] = bare[i] + mul(mul(bumps[i], ground.detail), calm + 2 * steepness[i])
        columns[BULGE, i] = mul(clamp(4 * steepness[i] - ONE, 0, 3 * ONE), ground.overhang)
        columns[NATURAL, i] = ONE
    at = count
    for i in range(count if total > count else 0):
        if columns[ARCH_RADIUS, i]:
            columns[ARCH_FOOT, i] = bare[at] - heights[i] >> _HEIGHT_SHIFT
            at += 1
    return settle(scale, columns)
