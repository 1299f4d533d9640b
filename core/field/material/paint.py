"""Which palette layers the ground is made of: biomes, under surface paint, under voxel paint."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.units import METRE, VOXEL
from ...jit.decorators import kernel
from ...settings.landscape import Landscape
from ...sparse.block_map import KINDS_PER_SHEET
from ..edits.edits import BARE, FULL_COVER, PAINT, Edits
from ..edits.shape_stack import Stage
from ..edits.surface_tiles import FLOW, SEDIMENT, tile_values
from ..edits.voxel_bricks import brick_rate, brick_values
from ..height.stage import SOIL
from ..snapshot import Field, Stamps
from .biomes import (
    AT_DEPTH,
    AT_EAST,
    AT_FLOW,
    AT_HEIGHT,
    AT_NORTH,
    AT_UPRIGHT,
    CLIMATE_ROWS,
    SHARE,
    SITE_ROWS,
    SNOW,
    rules_of,
    weigh_biomes,
)

Cover = dict[int, Array]  # layer -> its share at each point

# Surface paint soaks this deep, then fades out over half as much, so caves below keep their rock.
SOAK_DEPTH = 8.0
_F = np.float32
_FAINT = _F(1e-3)


class Channel(NamedTuple):
    """One layer's paint on one sheet."""

    in_bricks: bool
    sheet: int
    kind: int


def soaked(depths: Array) -> Array:
    return np.clip(3 - depths / (SOAK_DEPTH / 2), 0, 1).astype(np.float32)


def _laid_over(under: Cover, covers: Iterable[Cover]) -> Cover:
    for over in covers:
        if over:
            keep = np.maximum(1 - sum(over.values()), 0)
            under = {layer: under.get(layer, 0) * keep + over.get(layer, 0) for layer in under.keys() | over.keys()}
    return under


def painted_channels(stamps: Stamps) -> list[Channel]:
    return [
        Channel(in_bricks, sheet, BARE + kind)
        for in_bricks, each in ((False, stamps.tiles), (True, stamps.bricks))
        if each is not None and each[:, BARE:].any()
        for sheet, kind in np.argwhere(each[:, BARE:]).tolist()
    ]


def _stored(edits: Edits, sites: Array, channel: Channel) -> Array:
    if not channel.in_bricks:
        return tile_values(edits.tiles, channel.sheet, channel.kind, sites[AT_EAST], sites[AT_NORTH])
    values, rate = np.empty(sites.shape[1], np.int32), brick_rate(edits.brick_sizes[channel.sheet])
    brick_values(edits.bricks.index, channel.sheet * KINDS_PER_SHEET + channel.kind, rate, sites, values)
    return values


def paint_at(edits: Edits, sites: Array, stamps: Stamps, stored: Callable[[Channel], Array] | None = None) -> Cover:
    """The paint at a table of sites. `stored` gives a channel's values there, if they have been read already."""
    sheets: tuple[dict[int, Cover], dict[int, Cover]] = {}, {}
    for channel in painted_channels(stamps):
        values = stored(channel) if stored else _stored(edits, sites, channel)
        cover = sheets[channel.in_bricks].setdefault(channel.sheet, {})
        cover[channel.kind - PAINT] = values.astype(np.float32) * np.float32(1 / FULL_COVER)
    if not (sheets[0] or sheets[1] or stamps.shapes):
        return {}
    under, over, solid = (edits.shapes.covers(stage, stamps.shapes, sites) for stage in Stage)
    cover = _laid_over({}, [*under, *reversed(sheets[0].values()), *over])
    if cover:
        soak = soaked(sites[AT_DEPTH] / METRE)
        cover = {layer: values * soak for layer, values in cover.items()}
    cover = _laid_over(cover, [*solid, *sheets[1].values()])
    return {layer: values for layer, values in sorted(cover.items()) if layer >= 0 and values.any()}


def read_erosion(edits: Edits, sites: Array, tile_stamps: Array | None) -> bool:
    """Fill in the flow and sediment of a table of sites: the greatest on any sheet. False if there is none."""
    found = [] if tile_stamps is None else np.argwhere(tile_stamps[:, FLOW : SEDIMENT + 1]).tolist()
    for sheet, kind in found:
        values = tile_values(edits.tiles, sheet, FLOW + kind, sites[AT_EAST], sites[AT_NORTH])
        sites[AT_FLOW + kind] = np.maximum(sites[AT_FLOW + kind], values * (SHARE // FULL_COVER))
    return bool(found)


@kernel
def _share_out(climate: Array, paint: Array, rows: Array, shares: Array) -> int:
    """Add each biome, then each paint, to its row of `shares`. Returns a bit for each row that is not all 0."""
    count, present = shares.shape[1], 0
    painted, keep = np.zeros(count, _F), np.empty(count, _F)
    for layer in range(len(paint)):
        for i in range(count):
            painted[i] += paint[layer, i]
    for i in range(count):
        # Rounding leaves full paint a hair short of 1; the ground below must not show through it.
        gain = _F(1) / max(painted[i], _F(0.995))
        painted[i], keep[i] = gain, _F(1) - painted[i] * gain
    for at in range(len(rows)):
        target, scale = shares[rows[at]], keep if at <= SNOW else painted
        source = climate[at] if at <= SNOW else paint[at - SNOW - 1]
        for i in range(count):
            target[i] += source[i] * scale[i]
    for row in range(len(shares)):
        target, seen = shares[row], False
        for i in range(count):
            seen |= target[i] > _FAINT
            target[i] = target[i] if target[i] > _FAINT else _F(0)
        present |= int(seen) << row
    return present


def layer_weights(land: Landscape, climate: Array, paint: Cover) -> Cover:
    """Each layer's final share, given the rows of the climate. Traces too faint to see become 0."""
    sources, count = [*(rule.layer for rule in rules_of(land)), *paint], climate.shape[1]
    layers = sorted(set(sources))
    shares, covers = np.zeros((len(layers), count), _F), np.array(list(paint.values()), _F).reshape(len(paint), count)
    rows = np.array([layers.index(each) for each in sources], np.int64)
    present = _share_out(np.ascontiguousarray(climate), covers, rows, shares)
    return {layer: shares[row] for row, layer in enumerate(layers) if present >> row & 1}


def sites_at(field: Field, points: Array, normals: Array) -> tuple[Array, Stamps]:
    """The table of sites for points in metres, and the stamps of the box that holds them."""
    points = np.column_stack([points[:, :2], np.clip(points[:, 2], -field.ceiling, field.ceiling)])
    lattice = points / field.voxel_size
    cells = np.floor(lattice).astype(np.int64)
    u, v = (lattice - cells).T[:2]
    soil = sum(
        field.columns_at(cells[:, 0] + i, cells[:, 1] + j).table[SOIL] * (u if i else 1 - u) * (v if j else 1 - v)
        for i in (0, 1)
        for j in (0, 1)
    )
    sites = np.zeros((SITE_ROWS, len(points)), np.int32)
    sites[AT_EAST : AT_HEIGHT + 1], sites[AT_UPRIGHT] = np.rint(points.T * METRE), np.rint(normals[:, 2] * SHARE)
    sites[AT_DEPTH] = np.rint((soil * (field.voxel_size / VOXEL) - points[:, 2]) * METRE)
    return sites, field.stamps(tuple(cells.min(axis=0).tolist()), tuple((cells.max(axis=0) + 1).tolist()))


def weights_at(field: Field, points: Array, normals: Array | None = None) -> Cover:
    """Layer weights at points in metres. Without normals, the slope is that before volume edits."""
    if normals is None:
        normals = field.with_edits(Edits(field.edits.tiles, shapes=field.edits.shapes)).gradient(points)
    sites, stamps = sites_at(field, points, normals)
    read_erosion(field.edits, sites, stamps.tiles)
    weigh_biomes(field.climate, sites, climate := np.empty((CLIMATE_ROWS, len(points)), _F))
    return layer_weights(field.landscape, climate, paint_at(field.edits, sites, stamps))


def strongest_layers(field: Field, points: Array, normals: Array | None = None) -> Array:
    layers = np.empty(len(points), np.int32)
    for start in range(0, len(points), 16384):
        part = slice(start, start + 16384)
        weights = weights_at(field, points[part], None if normals is None else normals[part])
        layers[part] = np.array(list(weights))[np.argmax(list(weights.values()), axis=0)]
    return layers
