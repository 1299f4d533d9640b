"""Which palette layers the ground is made of: biomes, under surface paint, under voxel paint."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from .biomes import SNOW, TEMPERATURE, rules_of, weigh_biomes
from .blocks import KINDS_PER_SHEET
from .bricks import brick_values
from .columns import SOIL
from .edits import BARE, FULL_COVER, PAINT, Edits
from .field import Field
from .landscape import Landscape
from .tiles import tile_values
from .units import METRE, VOXEL

Cover = dict[int, Array]  # layer -> its share at each point

# Surface paint soaks this deep, then fades out over half as much, so caves below keep their rock.
SOAK_DEPTH = 8.0
_FAINT = 1e-3


def soaked(depths: Array) -> Array:
    return np.clip(3 - depths / (SOAK_DEPTH / 2), 0, 1).astype(np.float32)


def _laid_over(under: Cover, over: Cover) -> Cover:
    if not over:
        return under
    keep = np.maximum(1 - sum(over.values()), 0)
    return {layer: under.get(layer, 0) * keep + over.get(layer, 0) for layer in under.keys() | over.keys()}


def _painted_sheets(stamps: Array | None) -> Iterable[tuple[int, list[int]]]:
    if stamps is not None:
        for sheet in np.flatnonzero(stamps[:, BARE:].any(axis=1)).tolist():
            yield sheet, (np.flatnonzero(stamps[sheet, BARE:]) + BARE - PAINT).tolist()


def paint_at(
    edits: Edits, positions: Array, ground: Array, tile_stamps: Array | None, brick_stamps: Array | None
) -> Cover:
    """The paint at points given as for `weigh_biomes`."""
    cover: Cover = {}
    share = np.float32(1 / FULL_COVER)
    for sheet, layers in reversed(list(_painted_sheets(tile_stamps))):
        values = {n: tile_values(edits.tiles, sheet, PAINT + n, *positions).astype(np.float32) * share for n in layers}
        cover = _laid_over(cover, values)
    if cover:
        soak = soaked(ground[2])
        cover = {layer: values * soak for layer, values in cover.items()}
    for sheet, layers in _painted_sheets(brick_stamps):
        metres = np.column_stack([positions.T / METRE, ground[1]])
        places = np.rint(metres * (256 / edits.brick_sizes[sheet])).astype(np.int64)
        stored = np.empty((len(layers), len(places)), np.float32)
        for layer, row in zip(layers, stored, strict=True):
            brick_values(edits.bricks.index, sheet * KINDS_PER_SHEET + PAINT + layer, places, row)
        cover = _laid_over(cover, dict(zip(layers, stored * share, strict=True)))
    return {layer: values for layer, values in cover.items() if layer >= 0 and values.any()}


def layer_weights(land: Landscape, biomes: Array, paint: Cover) -> Cover:
    """Each layer's final share, given (4, n) biome weights. Traces too faint to see become 0."""
    natural: Cover = {}
    for rule, weights in zip(rules_of(land), biomes, strict=True):
        natural[rule.layer] = natural.get(rule.layer, 0) + weights
    if paint:
        # Rounding leaves full paint a hair short of 1; the ground below must not show through it.
        gain = 1 / np.maximum(sum(paint.values()), np.float32(0.995))
        natural = _laid_over(natural, {layer: values * gain for layer, values in paint.items()})
    shares = {layer: values * (values > _FAINT) for layer, values in sorted(natural.items())}
    return {layer: values for layer, values in shares.items() if values.any()}


def weights_at(field: Field, points: Array, normals: Array | None = None) -> Cover:
    """Layer weights at points in metres. Without normals, the slope is that before volume edits."""
    if normals is None:
        normals = field.with_edits(Edits(tiles=field.edits.tiles)).gradient(points)
    lattice = np.clip(points / field.voxel_size, -(2**30), 2**30)
    cells = np.floor(lattice).astype(np.int64)
    u, v = (lattice - cells).T[:2]
    soil = sum(
        field.columns_at(cells[:, 0] + i, cells[:, 1] + j).table[SOIL] * (u if i else 1 - u) * (v if j else 1 - v)
        for i in (0, 1)
        for j in (0, 1)
    )
    depths = soil * (field.voxel_size / VOXEL) - points[:, 2]
    positions = np.ascontiguousarray(np.rint(points[:, :2].T * METRE), np.int32)
    ground = np.array([normals[:, 2], np.clip(points[:, 2], -field.ceiling, field.ceiling), depths], np.float32)
    result = np.empty((TEMPERATURE + 1, len(points)), np.float32)
    weigh_biomes(field.climate, positions, ground, result)
    low, high = cells.min(axis=0).tolist(), (cells.max(axis=0) + 1).tolist()
    stamps = field.tile_stamps(*low[:2], *high[:2]), field.brick_stamps(tuple(low), tuple(high))
    return layer_weights(field.landscape, result[: SNOW + 1], paint_at(field.edits, positions, ground, *stamps))


def strongest_layers(field: Field, points: Array, normals: Array | None = None) -> Array:
    layers = np.empty(len(points), np.int32)
    for start in range(0, len(points), 16384):
        part = slice(start, start + 16384)
        weights = weights_at(field, points[part], None if normals is None else normals[part])
        layers[part] = np.array(list(weights))[np.argmax(list(weights.values()), axis=0)]
    return layers
