"""Which palette layers the ground is made of: biomes, under surface paint, under voxel paint."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import METRE, VOXEL
from ...jit.decorators import kernel
from ...settings.landscape import Landscape
from ...sparse.block_map import KINDS_PER_SHEET
from ..edits.edits import BARE, FULL_PAINT, PAINT, Edits
from ..edits.shape_stack import ShapeStage
from ..edits.surface_tiles import FLOW, SEDIMENT, tile_values
from ..edits.voxel_bricks import brick_rate, brick_values
from ..height.stage import SOIL_TOP
from ..snapshot import EditHashes, Field
from .biomes import (
    CLIMATE_ROWS,
    DEPTH,
    NORMAL_Z,
    POINT_FLOW,
    POINT_ROWS,
    POINT_X,
    POINT_Y,
    POINT_Z,
    SHARE,
    SNOW,
    rules_of,
    weigh_biomes,
)

LayerWeights = dict[int, Array]  # layer -> its share at each point

# Surface paint soaks this deep, then fades out over half as much, so caves below keep their rock.
SOAK_DEPTH = 8.0
_F = np.float32
_FAINT = _F(1e-3)


class PaintChannel(NamedTuple):
    """One layer's paint on one sheet."""

    in_bricks: bool
    sheet: int
    kind: int


def soaked(depths: Array) -> Array:
    return np.clip(3 - depths / (SOAK_DEPTH / 2), 0, 1).astype(np.float32)


def _laid_over(under: LayerWeights, covers: Iterable[LayerWeights]) -> LayerWeights:
    for over in covers:
        if over:
            keep = np.maximum(1 - sum(over.values()), 0)
            under = {layer: under.get(layer, 0) * keep + over.get(layer, 0) for layer in under.keys() | over.keys()}
    return under


def painted_channels(hashes: EditHashes) -> list[PaintChannel]:
    return [
        PaintChannel(in_bricks, sheet, BARE + kind)
        for in_bricks, each in ((False, hashes.tiles), (True, hashes.bricks))
        if each is not None and each[:, BARE:].any()
        for sheet, kind in np.argwhere(each[:, BARE:]).tolist()
    ]


def _stored(edits: Edits, surface: Array, channel: PaintChannel) -> Array:
    if not channel.in_bricks:
        return tile_values(edits.tiles, channel.sheet, channel.kind, surface[POINT_X], surface[POINT_Y])
    values = np.empty(surface.shape[1], np.int32)
    rate = brick_rate(edits.brick_sizes[channel.sheet])
    brick_values(edits.bricks.index, channel.sheet * KINDS_PER_SHEET + channel.kind, rate, surface, values)
    return values


def paint_at(
    edits: Edits, surface: Array, hashes: EditHashes, stored: Callable[[PaintChannel], Array] | None = None
) -> LayerWeights:
    """The paint at a table of surface points. `stored` gives a channel's values, if they have been read."""
    sheets: tuple[dict[int, LayerWeights], dict[int, LayerWeights]] = {}, {}
    for channel in painted_channels(hashes):
        values = stored(channel) if stored else _stored(edits, surface, channel)
        cover = sheets[channel.in_bricks].setdefault(channel.sheet, {})
        cover[channel.kind - PAINT] = values.astype(np.float32) * np.float32(1 / FULL_PAINT)
    if not (sheets[0] or sheets[1] or hashes.shapes):
        return {}
    under, over, solid = (edits.shapes.covers(stage, hashes.shapes, surface) for stage in ShapeStage)
    cover = _laid_over({}, [*under, *reversed(sheets[0].values()), *over])
    if cover:
        soak = soaked(surface[DEPTH] / METRE)
        cover = {layer: values * soak for layer, values in cover.items()}
    cover = _laid_over(cover, [*solid, *sheets[1].values()])
    return {layer: values for layer, values in sorted(cover.items()) if layer >= 0 and values.any()}


def read_erosion(edits: Edits, surface: Array, tile_hashes: Array | None) -> bool:
    """Fill in the flow and sediment of a table of surface points: the greatest on any sheet. False if there is none."""
    found = [] if tile_hashes is None else np.argwhere(tile_hashes[:, FLOW : SEDIMENT + 1]).tolist()
    for sheet, kind in found:
        values = tile_values(edits.tiles, sheet, FLOW + kind, surface[POINT_X], surface[POINT_Y])
        surface[POINT_FLOW + kind] = np.maximum(surface[POINT_FLOW + kind], values * (SHARE // FULL_PAINT))
    return bool(found)


@kernel
def _share_out(climate: Array, paint: Array, rows: Array, shares: Array) -> int:
    """Add each biome, then each paint, to its row of `shares`. Returns a bit for each row that is not all 0."""
    count = shares.shape[1]
    present = 0
    painted = np.zeros(count, _F)
    keep = np.empty(count, _F)
    for layer in range(len(paint)):
        for i in range(count):
            painted[i] += paint[layer, i]
    for i in range(count):
        # Rounding leaves full paint a hair short of 1; the ground below must not show through it.
        gain = _F(1) / max(painted[i], _F(0.995))
        painted[i], keep[i] = gain, _F(1) - painted[i] * gain
    for at in range(len(rows)):
        target = shares[rows[at]]
        scale = keep if at <= SNOW else painted
        source = climate[at] if at <= SNOW else paint[at - SNOW - 1]
        for i in range(count):
            target[i] += source[i] * scale[i]
    for row in range(len(shares)):
        target = shares[row]
        seen = False
        for i in range(count):
            seen |= target[i] > _FAINT
            target[i] = target[i] if target[i] > _FAINT else _F(0)
        present |= int(seen) << row
    return present


def layer_weights(land: Landscape, climate: Array, paint: LayerWeights) -> LayerWeights:
    """Each layer's final share, given the rows of the climate. Traces too faint to see become 0."""
    sources = [*(rule.layer for rule in rules_of(land)), *paint]
    count = climate.shape[1]
    layers = sorted(set(sources))
    shares = np.zeros((len(layers), count), _F)
    covers = np.array(list(paint.values()), _F).reshape(len(paint), count)
    rows = np.array([layers.index(each) for each in sources], np.int64)
    present = _share_out(np.ascontiguousarray(climate), covers, rows, shares)
    return {layer: shares[row] for row, layer in enumerate(layers) if (present >> row) & 1}


def surface_points(field: Field, points: Array, normals: Array) -> tuple[Array, EditHashes]:
    """The table of surface points for points in metres, and the hashes of the box that holds them."""
    points = np.column_stack([points[:, :2], np.clip(points[:, 2], -field.max_z, field.max_z)])
    lattice = points / field.voxel_size
    cells = np.floor(lattice).astype(np.int64)
    u, v = (lattice - cells).T[:2]
    soil = sum(
        field.columns_at(cells[:, 0] + i, cells[:, 1] + j).table[SOIL_TOP] * (u if i else 1 - u) * (v if j else 1 - v)
        for i in (0, 1)
        for j in (0, 1)
    )
    surface = np.zeros((POINT_ROWS, len(points)), np.int32)
    surface[POINT_X : POINT_Z + 1], surface[NORMAL_Z] = np.rint(points.T * METRE), np.rint(normals[:, 2] * SHARE)
    surface[DEPTH] = np.rint((soil * (field.voxel_size / VOXEL) - points[:, 2]) * METRE)
    return surface, field.hashes(tuple(cells.min(axis=0).tolist()), tuple((cells.max(axis=0) + 1).tolist()))


def weights_at(field: Field, points: Array, normals: Array | None = None) -> LayerWeights:
    """Layer weights at points in metres. Without normals, the slope is that before volume edits."""
    if normals is None:
        normals = field.with_edits(Edits(field.edits.tiles, shapes=field.edits.shapes)).gradient(points)
    surface, hashes = surface_points(field, points, normals)
    read_erosion(field.edits, surface, hashes.tiles)
    weigh_biomes(field.climate, surface, climate := np.empty((CLIMATE_ROWS, len(points)), _F))
    return layer_weights(field.landscape, climate, paint_at(field.edits, surface, hashes))


def strongest_layers(field: Field, points: Array, normals: Array | None = None) -> Array:
    layers = np.empty(len(points), np.int32)
    for start in range(0, len(points), 16384):
        part = slice(start, start + 16384)
        weights = weights_at(field, points[part], None if normals is None else normals[part])
        layers[part] = np.array(list(weights))[np.argmax(list(weights.values()), axis=0)]
    return layers
