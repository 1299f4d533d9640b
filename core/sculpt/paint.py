"""Painting and erasing palette layers.

Paint on open ground goes on the surface, where it follows later changes of height. Paint in caves
and on sculpted volumes goes into the voxels.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ..base.arrays import Array
from ..base.easing import smoothstep
from ..base.progress import counted
from ..field.edits.edits import Edits
from ..field.edits.shape_stack import ShapeStage
from ..field.edits.surface_tiles import tile_operations
from ..field.edits.voxel_bricks import FILL
from ..field.evaluate import evaluate_paint
from ..field.material.paint import SOAK_DEPTH, soaked
from ..field.material.stage import BARE, FULL_PAINT, PAINT, POINT_ROWS, POINT_X, POINT_Y
from ..field.program import Program
from ..field.snapshot import Field
from ..settings.brush import MAX_VOLUME_VOXELS, Brush
from ..sparse.block_map import KINDS_PER_SHEET, Patch
from .dab import Dab, dab_region, falloff, tip_distance
from .edit_region import EditRegion, stored_regions, top_region, with_top_sheet, written
from .surface_edits import Spread, coarser_tiles, finer_regions, positions_of

Coats = Mapping[int, Array]  # how much each layer covers. Together they cover no more than all
_CORE = 0.6
_FINE_RADIUS = 2.0  # voxels. The rim of a brush up to this is narrower than a voxel, and its edges would be stepped
_FINE_RIM = 0.9  # voxels, on either side of such a brush's radius
_PAINT_KINDS = range(BARE, KINDS_PER_SHEET)


def paint_patches(region: EditRegion, coats: Coats, own_share_only: bool = False) -> Iterator[Patch]:
    """Lay coats over a region's paint.

    With `own_share_only`, only as far as the region is painted already: the rest shows a coarser
    sheet, which has the new paint too.
    """
    covers = {kind: region.read(kind) for kind in region.kinds() if kind >= BARE}
    full = sum(covers.values()) if own_share_only else FULL_PAINT
    left = np.asarray(1 - sum(coats.values()))
    for kind in counted(covers.keys() | {PAINT + layer for layer in coats}):
        yield region.patch(kind, covers.get(kind, 0) * left + coats.get(kind - PAINT, 0) * full)


def _is_limited(brush: Brush) -> bool:
    free = Brush()
    return any(
        getattr(brush, name) != getattr(free, name) for name in ("slope_min", "slope_max", "height_min", "height_max")
    )


def _allowed(brush: Brush, slopes: Array, heights: Array, step: float) -> Array:
    """1 within the brush's limits and 0 outside them, with a narrow soft edge."""
    degrees = np.degrees(slopes)
    allowed = smoothstep((heights - brush.height_min) / step + 0.5) * smoothstep(
        (brush.height_max - heights) / step + 0.5
    )
    if brush.slope_min > 0:
        allowed = allowed * smoothstep((degrees - brush.slope_min) / 4 + 0.5)
    if brush.slope_max < 180:
        allowed = allowed * smoothstep((brush.slope_max - degrees) / 4 + 0.5)
    return allowed


def _with_rim(field: Field, dab: Dab) -> tuple[Dab, float]:
    """A fine brush's dab, widened by its rim, and that rim. Other brushes have none."""
    radius = dab.brush.radius
    if radius > _FINE_RADIUS * field.voxel_size:
        return dab, 0.0
    rim = min(_FINE_RIM * field.voxel_size, radius)
    return dab._replace(brush=dab.brush.replace(radius=radius + rim)), rim


def _soft_tip(brush: Brush, region: EditRegion, x: Array, y: Array, z: Array | float = 0.0) -> Array:
    return falloff(brush, x, y, z, core=_CORE)


def _fine_tip(rim: float, brush: Brush, region: EditRegion, x: Array, y: Array, z: Array | float = 0.0) -> Array:
    """It fills up to an even ramp, which vertices can blend into a straight edge. Dabs that piled up would not."""
    ceiling = np.clip(-tip_distance(brush.tip, x, y, z, brush.radius) / (2 * rim), 0, 1)
    painted = region.read(PAINT + brush.material) / FULL_PAINT
    return np.clip((ceiling - painted) / np.maximum(1 - painted, 1e-6), 0, 1)


def _surface_alpha(field: Field, dab: Dab, tip: Callable[..., Array] = _soft_tip) -> tuple[EditRegion, Array]:
    limited = _is_limited(dab.brush)
    region = dab_region(field, dab, 96 if limited else 16)
    alpha = tip(dab.brush, region, *region.axes(dab.centre)[:2]) * dab.strength
    if limited:
        heights = field.heights(*region.axes()[:2])
        slopes = np.arctan(np.hypot(*np.gradient(heights, region.step, axis=(0, 1))))
        alpha = alpha * _allowed(dab.brush, slopes, heights, region.step / 2)
    return region, alpha


def _voxel_alpha(field: Field, dab: Dab, region: EditRegion, tip: Callable[..., Array] = _soft_tip) -> Array:
    alpha = tip(dab.brush, region, *region.axes(dab.centre, np.float32)) * dab.strength
    if _is_limited(dab.brush) and alpha.any():
        if region.step == field.voxel_size:
            values = field.sample_grid(region.low, region.shape)
        else:
            values = field.sample(np.stack(np.broadcast_arrays(*region.axes()), -1).reshape(-1, 3)).reshape(
                region.shape
            )
        x, y, z = np.gradient(values.astype(np.float32))
        alpha = alpha * _allowed(dab.brush, np.arctan2(np.hypot(x, y), z), region.axes()[2], region.step)
    return alpha


def _painted_bricks(field: Field, region: EditRegion) -> list[EditRegion]:
    """The voxel paint under a region of the surface."""
    xs, ys, _ = region.axes()
    low, high = np.array([xs.min(), ys.min(), -2 * field.max_z]), np.array([xs.max(), ys.max(), 2 * field.max_z])
    return list(stored_regions(field.edits.bricks, field.edits.brick_sizes, _PAINT_KINDS, low, high))


def _soak(field: Field, brick: EditRegion) -> Array:
    """How strongly what is done on the surface acts on voxel paint."""
    x, y, z = brick.axes()
    return soaked(field.heights(x, y) - z)


def _on_open_ground(field: Field, dab: Dab) -> bool:
    radius, size = dab.brush.radius, field.voxel_size
    if radius > MAX_VOLUME_VOXELS * size:
        return True
    low, high = (tuple(math.floor(each / size) for each in dab.centre + side) for side in (-radius, radius))
    _, bricks, near = field.hashes(low, high)
    shapes = field.edits.shapes
    painted_over = any(shape.form.layer >= 0 for shape, _ in shapes.at(ShapeStage.OVER, near))
    if painted_over or shapes.at(ShapeStage.VOLUME, near) or (bricks is not None and bricks[:, : FILL + 1].any()):
        return False
    return abs(field.heights(*dab.centre[:2]) - dab.centre[2]) <= min(max(radius / 4, size), SOAK_DEPTH / 2)


def paint(field: Field, dab: Dab) -> Edits:
    layer = dab.brush.material
    dab, rim = _with_rim(field, dab)
    tip: Callable[..., Array] = functools.partial(_fine_tip, rim) if rim else _soft_tip
    if not _on_open_ground(field, dab):
        edits = with_top_sheet(field.edits, field.voxel_size)
        region = top_region(edits, dab.centre - dab.brush.radius, dab.centre + dab.brush.radius)
        return written(edits, bricks=paint_patches(region, {layer: _voxel_alpha(field, dab, region, tip)}))
    region, alpha = _surface_alpha(field, dab, tip)
    return painted_region(field, region, {layer: alpha})


def painted_region(field: Field, region: EditRegion, coats: Coats) -> Edits:
    """Lay coats on the surface, and over the finer paint and the voxel paint there."""
    finer, bricks = finer_regions(region, _PAINT_KINDS), _painted_bricks(field, region)
    spreads = {layer: Spread([(region, alpha)], FULL_PAINT) for layer, alpha in coats.items() if finer or bricks}

    def spread_onto(other: EditRegion, soak: Array | int = 1) -> Iterator[Patch]:
        return paint_patches(other, {layer: each.over(other) * soak for layer, each in spreads.items()}, True)

    tiles = itertools.chain(paint_patches(region, coats), *map(spread_onto, finer))
    return written(field.edits, tiles, (patch for each in bricks for patch in spread_onto(each, _soak(field, each))))


def _thinned(region: EditRegion, layer: int, alpha: Array) -> Iterator[Patch]:
    for kind in region.kinds():
        is_erased = (kind == PAINT + layer) if layer >= 0 else (kind >= PAINT)
        if is_erased:
            yield region.patch(kind, np.floor(region.read(kind) * (1 - alpha)))


def _hide_coarser(field: Field, region: EditRegion, layer: int, alpha: Array) -> Array:
    """The BARE cover that hides a layer on the sheets too coarse for this eraser."""
    tiles = coarser_tiles(region)
    xs, ys = positions_of(region)
    surface = np.zeros((POINT_ROWS, len(xs)), np.int32)
    surface[POINT_X], surface[POINT_Y] = xs, ys
    under = evaluate_paint(Program(field.scale, tile_operations(tiles)), surface)
    total = sum(under.values(), np.zeros(len(xs)))
    share = (under.get(layer, 0) if layer >= 0 else total) / np.maximum(total, 1e-6)
    return alpha * share.reshape(alpha.shape)


def erase(field: Field, dab: Dab) -> Edits:
    dab, _ = _with_rim(field, dab)
    edits = field.edits
    layer = dab.brush.material
    radius = dab.brush.radius
    wide = radius > MAX_VOLUME_VOXELS * field.voxel_size
    bricks: list[Patch] = []
    if not wide:
        for brick in stored_regions(
            edits.bricks, edits.brick_sizes, _PAINT_KINDS, dab.centre - radius, dab.centre + radius
        ):
            bricks += _thinned(brick, layer, _voxel_alpha(field, dab, brick))
        if field.heights(*dab.centre[:2]) - dab.centre[2] > 1.5 * SOAK_DEPTH:
            return written(edits, bricks=bricks)
    region, alpha = _surface_alpha(field, dab)
    spread = Spread([(region, alpha)], FULL_PAINT)
    for brick in _painted_bricks(field, region) if wide else ():
        bricks += _thinned(brick, layer, spread.over(brick) * _soak(field, brick))
    tiles = list(_thinned(region, layer, alpha))
    tiles += (
        patch for fine in finer_regions(region, _PAINT_KINDS) for patch in _thinned(fine, layer, spread.over(fine))
    )
    edits = written(edits, tiles, bricks)
    region.blocks = edits.tiles
    uncovered = FULL_PAINT - sum(region.read(kind) for kind in region.kinds() if kind >= BARE)
    return written(
        edits,
        [region.patch(BARE, region.read(BARE) + _hide_coarser(field, region, layer, alpha) * np.maximum(uncovered, 0))],
    )


def without_layer(edits: Edits, layer: int) -> Edits:
    tiles, bricks = (blocks.without_kinds([PAINT + layer]) for blocks in (edits.tiles, edits.bricks))
    return dataclasses.replace(edits, tiles=tiles, bricks=bricks)
