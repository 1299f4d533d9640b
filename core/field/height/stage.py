"""The 2-D half of the field: all that is the same up and down a column."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import HEIGHT_METRE, MAX_HEIGHT_METRES, MAX_HEIGHT_VOXELS, METRE, ONE, VOXEL, fixed
from ...jit.decorators import inline_llvm, kernel
from ...jit.int32 import clamp, div_q24, hypot, i32, int32_math, mul_q24
from ...settings.landscape import Landscape, NoiseSettings
from ..noise import corner_hashes, fractal_2d, mix_seed, octave_of, octave_table, scramble
from .fractal import WORK_ROWS, FractalParams, detail_table, fractal_heights, fractal_params
from .heightmap import HeightmapParams, heightmap_params, lay_elevation

# Rows of a table of columns.
(
    X,  # lattice coordinates
    Y,
    POS_X,  # positions
    POS_Y,
    HEIGHT,
    UNFLATTENED,  # 1 where the landscape is as generated, 0 where it has been levelled
    OVERHANG_RANGE,  # how far overhang noise reaches above and below the height, in position units
    ARCH_RADIUS,  # 0 away from any arch
    ARCH_ALONG,
    ARCH_ACROSS,
    ARCH_FOOT,  # above the height
    SURFACE_Z,  # the height in field units
    SOIL_TOP,  # where depth is measured from, in field units
) = range(13)
ROWS = 13
_HEIGHT_SHIFT = 4  # from height units to position units
_ARCH_SPACING = 12


class Scale(NamedTuple):
    """Between the lattice and metres."""

    metres_per_voxel: int  # 30 fraction bits
    voxels_per_metre: int  # 28 fraction bits
    offset: int  # the iso level, in field units


class HeightParams(NamedTuple):
    relief: FractalParams
    fit: HeightmapParams
    detail_octaves: Array
    detail: int
    overhang: int
    arch_sites: Array
    arch_probability: int
    arch_size: int


def scale_of(voxel_size: float, surface_offset: float) -> Scale:
    return Scale(round(voxel_size * 2**30), round(2**28 / voxel_size), fixed(surface_offset, VOXEL))


def height_params(land: Landscape) -> HeightParams:
    volume = land.volume
    sites = NoiseSettings(scale=volume.arch_size * _ARCH_SPACING, octaves=1)
    return HeightParams(
        relief=fractal_params(land),
        fit=heightmap_params(land.elevation, land.placement),
        detail_octaves=detail_table(land),
        detail=fixed(land.shaping.detail, HEIGHT_METRE),
        overhang=fixed(volume.overhang, METRE),
        arch_sites=octave_table(sites, mix_seed(land.seed, 6)),
        arch_probability=fixed(volume.arches),
        arch_size=fixed(volume.arch_size, METRE),
    )


@inline_llvm
def to_position(lattice: int, scale: Scale) -> int:
    return (lattice * scale.metres_per_voxel + (1 << 19)) >> 20


@inline_llvm
def to_field(position: int, scale: Scale) -> int:
    return (position * scale.voxels_per_metre) >> 28


@int32_math
def _find_arches(ground: HeightParams, columns: Array, centres: Array, first: int) -> int:
    """Place each column in its site's arch, if near one, and list that arch's centre after the `first`."""
    octave = octave_of(ground.arch_sites, 0)
    side = ground.arch_size * _ARCH_SPACING
    found = i32(first)
    rate = hypot(octave[0], octave[1])
    cos, sin = div_q24(octave[0], rate), div_q24(octave[1], rate)
    for i in range(columns.shape[1]):
        cell_hash, _, _, _, u, v = corner_hashes(columns[POS_X, i], columns[POS_Y, i], octave)
        if ((cell_hash >> 8) & (ONE - 1)) >= ground.arch_probability:
            continue
        where, turn = scramble(cell_hash + 1), scramble(cell_hash + 2)
        u = mul_q24(u - ONE // 2 - (where >> 9), side)
        v = mul_q24(v - ONE // 2 - ((where << 12) >> 9), side)
        length = hypot((turn >> 16) | 1, (turn << 12) >> 16)
        a, b = div_q24((turn >> 16) | 1, length), div_q24((turn << 12) >> 16, length)
        radius = mul_q24(ground.arch_size, ONE // 2 + ((scramble(cell_hash + 3) >> 9) & (ONE // 2 - 1)))
        along, across = mul_q24(u, a) + mul_q24(v, b), mul_q24(v, a) - mul_q24(u, b)
        if hypot(along, 2 * across) < 2 * radius:
            columns[ARCH_RADIUS, i] = radius
            columns[ARCH_ALONG, i] = along
            columns[ARCH_ACROSS, i] = across
            # Snapped, because every column of an arch should find the same ground under it.
            centres[0, found] = ((columns[POS_X, i] - mul_q24(u, cos) + mul_q24(v, sin)) >> 6) << 6
            centres[1, found] = ((columns[POS_Y, i] - mul_q24(u, sin) - mul_q24(v, cos)) >> 6) << 6
            found += 1
    return found


@kernel
def surface_bounds(scale: Scale, columns: Array) -> tuple[int, int]:
    """Fill in the rows in field units. Returns the lattice heights that the surface stays between."""
    low = MAX_HEIGHT_VOXELS
    high = -MAX_HEIGHT_VOXELS
    limit = MAX_HEIGHT_VOXELS * VOXEL
    for i in range(columns.shape[1]):
        height = clamp(columns[HEIGHT, i], -MAX_HEIGHT_METRES * HEIGHT_METRE, MAX_HEIGHT_METRES * HEIGHT_METRE)
        level = max(-limit, min(limit, to_field(height, scale) >> _HEIGHT_SHIFT))
        above = below = to_field(mul_q24(columns[OVERHANG_RANGE, i], columns[UNFLATTENED, i]), scale)
        if columns[ARCH_RADIUS, i]:
            above = max(above, to_field(columns[ARCH_FOOT, i] + 2 * columns[ARCH_RADIUS, i], scale))
        columns[SURFACE_Z, i], columns[SOIL_TOP, i] = level, level - below // 2 + scale.offset
        low, high = min(low, (level - below) >> 10), max(high, (level + above) >> 10)
    return low, high


@kernel
def evaluate_heights(
    ground: HeightParams, scale: Scale, grid: tuple[int, int, int, int], columns: Array
) -> tuple[int, int]:
    """Fill in a table of zeros for the unedited landscape, and `surface_bounds` it.

    `grid` is the first x and y, the stride and the columns along y. With a stride of 0, the table
    comes with its positions filled in.
    """
    count = columns.shape[1]
    x0, y0, stride, width = grid
    if stride:
        for i in range(count):
            x, y = x0 + i // width * stride, y0 + i % width * stride
            columns[X, i], columns[Y, i] = x, y
            columns[POS_X, i], columns[POS_Y, i] = to_position(x, scale), to_position(y, scale)
    # The centres of arches follow the columns, so that one pass finds the ground under both.
    places = np.empty((2, 2 * count), np.int32)
    for i in range(count):
        places[0, i], places[1, i] = columns[POS_X, i], columns[POS_Y, i]
    total = _find_arches(ground, columns, places, count) if ground.arch_probability else count
    work = np.zeros((WORK_ROWS + 2, total), np.int32)
    xs = places[0, :total]
    ys = places[1, :total]
    bare = work[WORK_ROWS]
    steepness = work[WORK_ROWS + 1]
    fractal_heights(ground.relief, xs, ys, bare, steepness, work)
    if ground.fit.levels.size:
        lay_elevation(ground.fit, xs, ys, bare, steepness)
    heights, bumps = columns[HEIGHT], columns[SURFACE_Z]
    if ground.detail:
        fractal_2d(ground.detail_octaves, columns[POS_X], columns[POS_Y], bumps)
    calm = ONE if ground.fit.levels.size else ONE // 2
    for i in range(count):
        heights[i] = bare[i] + mul_q24(mul_q24(bumps[i], ground.detail), calm + 2 * steepness[i])
        columns[OVERHANG_RANGE, i] = mul_q24(clamp(4 * steepness[i] - ONE, 0, 3 * ONE), ground.overhang)
        columns[UNFLATTENED, i] = ONE
    at = count
    for i in range(count if total > count else 0):
        if columns[ARCH_RADIUS, i]:
            columns[ARCH_FOOT, i] = (bare[at] - heights[i]) >> _HEIGHT_SHIFT
            at += 1
    return surface_bounds(scale, columns)
