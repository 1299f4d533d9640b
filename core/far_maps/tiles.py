"""One tile of the far maps: the ground seen from above, at every 2ⁿth column of the lattice."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.units import PALETTE_SIZE, VOXEL
from ..field.height.stage import (
    POS_X,
    POS_Y,
    ROWS,
    SCRATCH_ROWS,
    SURFACE_Z,
    Grid,
    place_grid,
    reach_of_column,
    run_heights,
)
from ..field.material import stage as material
from ..field.material.stage import (
    BIOME_COUNT,
    NORMAL_Y,
    NORMAL_Z,
    POINT_X,
    POINT_Y,
    POINT_Z,
    SHARE,
    Paint,
    layers_near,
    run_materials,
    run_paint,
)
from ..field.material.weights import biome_layers, share_out
from ..field.program import operations_in, scale_in
from ..field.scale import Scale, to_position
from ..field.selection import selection_words
from ..field.snapshot import Field
from ..jit.annotations import FloatRows, IntRows, Ints, Longs
from ..jit.decorators import entry_point, inline, routine, subroutine
from ..jit.intrinsics import count_bits
from ..jit.memory import clear, row_of, scratch_for, span_of, take
from .format import HEIGHT_STEPS, LEVEL_NORMAL, PLANES, SLOTS, TILE

_F = np.float32
_SIDE = TILE + 2  # with an apron, for the slopes
_TEXELS = TILE * TILE
_SLOT_PLANES = 1, 1, 1, 2, 2, 2, 0
_SLOT_SHIFTS = 0, 8, 16, 0, 8, 16, 24
_WORDS = (ROWS + SCRATCH_ROWS + material.POINT_ROWS + material.SCRATCH_ROWS + 3 * PALETTE_SIZE + 16) * _SIDE**2


class Tile(NamedTuple):
    level: int
    x: int  # in tiles
    y: int


@inline
def _byte(value: Any) -> Any:
    return np.int32(value + _F(0.5))


@subroutine
def _read_columns(scale: Scale, stride: int, columns: IntRows, surface: IntRows, texels: IntRows) -> None:
    """Fill in the table of points, and every channel but the weights."""
    clear(surface)
    zs = row_of(columns, SURFACE_Z)
    texel = _F(stride * VOXEL)
    for y in range(TILE):
        for x in range(TILE):
            i, column = y * TILE + x, (x + 1) * _SIDE + y + 1
            east = _F(zs[column - _SIDE] - zs[column + _SIDE]) / (_F(2) * texel)
            north = _F(zs[column - 1] - zs[column + 1]) / (_F(2) * texel)
            up = _F(1) / _F(math.sqrt(_F(1) + east * east + north * north))
            z = zs[column] + scale.offset
            surface[POINT_X, i] = columns[POS_X, column]
            surface[POINT_Y, i] = columns[POS_Y, column]
            surface[POINT_Z, i] = to_position(z, scale) >> 10
            surface[NORMAL_Y, i] = np.int32(north * up * _F(SHARE))
            surface[NORMAL_Z, i] = np.int32(up * _F(SHARE))
            # Heights know nothing of ledges and overhangs, so where those are larger than a texel, the mesh rules.
            below, above = reach_of_column(scale, columns, column)
            trust = min(max(_F(2) - _F(max(below, above)) * up / texel, _F(0)), _F(1))
            height = (z * HEIGHT_STEPS // (stride * VOXEL)) & 0xFFFF
            texels[0, i] = height | (_byte(trust * _F(255)) << 16)
            texels[1, i] = _byte(east * up * _F(127) + _F(LEVEL_NORMAL)) << 24
            texels[2, i] = _byte(north * up * _F(127) + _F(LEVEL_NORMAL)) << 24


@routine
def _write_weights(shares: FloatRows, layers: int, slots: Longs, texels: IntRows) -> None:
    for slot in range(len(slots)):
        bit = 1 << slots[slot]
        if layers & bit:
            weights, words = row_of(shares, count_bits(layers & (bit - 1))), row_of(texels, _SLOT_PLANES[slot])
            shift = _SLOT_SHIFTS[slot]
            for i in range(len(words)):
                words[i] |= _byte(min(weights[i], _F(1)) * _F(255)) << shift


@entry_point
def map_tile(code: Longs, grid: Grid, biomes: Longs, slots: Longs, texels: IntRows, scratch: Ints) -> None:
    """texels[plane, y * TILE + x] holds four bytes. `slots` is the layer whose weight each slot holds."""
    columns, scratch = take(scratch, np.int32, (ROWS, _SIDE * _SIDE))
    surface, scratch = take(scratch, np.int32, (material.POINT_ROWS, _TEXELS))
    climate, scratch = take(scratch, np.float32, (material.CLIMATE_ROWS, _TEXELS))
    place_grid(code, grid, columns)
    run_heights(code, columns, scratch)
    _read_columns(scale_in(code), grid.stride, columns, surface, texels)
    run_materials(code, surface, climate, scratch)
    layers = layers_near(code, surface, scratch)
    paint, scratch = take(scratch, np.float32, (count_bits(layers), _TEXELS))
    run_paint(code, Paint(surface, layers, paint), scratch)
    sources, scratch = take(scratch, np.int64, (BIOME_COUNT + PALETTE_SIZE,))
    count = BIOME_COUNT
    for layer in range(PALETTE_SIZE):
        if (layers >> layer) & 1:
            sources[count] = layer
            count += 1
    for biome in range(BIOME_COUNT):
        sources[biome] = biomes[biome]
        layers |= 1 << biomes[biome]
    shares, scratch = take(scratch, np.float32, (count_bits(layers), _TEXELS))
    share_out(climate, paint, span_of(sources, 0, count), shares, scratch)
    _write_weights(shares, layers, slots, texels)


def mapped_layers(field: Field) -> tuple[int, ...]:
    """Those of the biomes, and then painted ones while there is room. The others keep the weights of their vertices."""
    natural = sorted({rule.layer for rule in field.landscape.biomes.all_rules})
    kinds = int(np.bitwise_or.reduce(operations_in(field.program.code)["kinds"]))
    painted = [layer for layer in range(PALETTE_SIZE) if (kinds >> (material.PAINT + layer)) & 1]
    return tuple(dict.fromkeys([*natural, *painted]))[:SLOTS]


def map_tiles(field: Field, layers: tuple[int, ...], tiles: list[Tile]) -> dict[Tile, Array]:
    """The texels of each, as [plane, y, x]."""
    code = field.program.code
    biomes, slots = np.array(biome_layers(field.landscape), np.int64), np.array(layers, np.int64)
    scratch = scratch_for(_WORDS + selection_words(code) + material.SURVEY_WORDS)
    mapped = {}
    for tile in tiles:
        stride = 1 << tile.level
        grid = Grid((tile.x * TILE - 1) * stride, (tile.y * TILE - 1) * stride, stride, _SIDE, _SIDE)
        texels = np.empty((PLANES, _TEXELS), np.int32)
        map_tile(code, grid, biomes, slots, texels, scratch)
        mapped[tile] = texels.reshape(PLANES, TILE, TILE)
    return mapped
