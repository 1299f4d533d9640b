"""Painting and erasing palette layers.

Paint on open ground goes on the surface, where it follows later changes of height. Paint in caves
and on sculpted volumes goes into the voxels.
"""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..field.edits.edits import BARE, FULL_COVER, PAINT, Edits
from ..field.edits.shape_stack import Stage
from ..field.edits.surface_tiles import tile_stamps
from ..field.edits.voxel_bricks import FILL
from ..field.material.biomes import AT_EAST, AT_NORTH, SITE_ROWS
from ..field.material.paint import SOAK_DEPTH, paint_at, soaked
from ..field.snapshot import Field, Stamps
from ..settings.brush import MAX_VOLUME_VOXELS, Brush
from ..sparse.block_map import KINDS_PER_SHEET, Patch
from .dab import Dab, falloff, smoothstep
from .edit_region import Window, stored_windows, top_window, with_top_sheet, written
from .height_brushes import Spread, coarser_tiles, dab_window, finer_windows, positions_of

_CORE = 0.6
_COVERS = range(BARE, KINDS_PER_SHEET)


def cover_patches(window: Window, layer: int, alpha: Array, own_share_only: bool = False) -> Iterator[Patch]:
    """Lay a layer over a window's paint.

    With `own_share_only`, only as far as the window is painted already: the rest shows a coarser
    sheet, which has the new paint too.
    """
    covers = {kind: window.read(kind) for kind in window.kinds() if kind >= BARE}
    fresh = alpha * (sum(covers.values()) if own_share_only else FULL_COVER)
    for kind in covers.keys() | {PAINT + layer}:
        yield window.patch(kind, covers.get(kind, 0) * (1 - alpha) + (fresh if kind == PAINT + layer else 0))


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


def _surface_alpha(field: Field, dab: Dab) -> tuple[Window, Array]:
    limited = _is_limited(dab.brush)
    window = dab_window(field, dab, 96 if limited else 16)
    alpha = falloff(dab.brush, *window.axes(dab.centre)[:2], core=_CORE) * dab.strength
    if limited:
        heights = field.heights(*window.axes()[:2])
        slopes = np.arctan(np.hypot(*np.gradient(heights, window.step, axis=(0, 1))))
        alpha = alpha * _allowed(dab.brush, slopes, heights, window.step / 2)
    return window, alpha


def _voxel_alpha(field: Field, dab: Dab, window: Window) -> Array:
    alpha = falloff(dab.brush, *window.axes(dab.centre, np.float32), core=_CORE) * dab.strength
    if _is_limited(dab.brush) and alpha.any():
        if window.step == field.voxel_size:
            values = field.box(window.low, window.shape)
        else:
            values = field.sample(np.stack(np.broadcast_arrays(*window.axes()), -1).reshape(-1, 3)).reshape(
                window.shape
            )
        x, y, z = np.gradient(values.astype(np.float32))
        alpha = alpha * _allowed(dab.brush, np.arctan2(np.hypot(x, y), z), window.axes()[2], window.step)
    return alpha


def _painted_bricks(field: Field, dab: Dab, window: Window, alpha: Array) -> Iterator[tuple[Window, Array]]:
    """The voxel paint under a surface dab, and how strongly the dab soaks into it."""
    edits, spread = field.edits, None
    reach = np.array([dab.brush.radius, dab.brush.radius, 2 * field.ceiling])
    for brick in stored_windows(edits.bricks, edits.brick_sizes, _COVERS, dab.centre - reach, dab.centre + reach):
        spread = spread or Spread([(window, alpha)], FULL_COVER)
        x, y, z = brick.axes()
        yield brick, spread.over(brick) * soaked(field.heights(x, y) - z)


def _on_open_ground(field: Field, dab: Dab) -> bool:
    radius, size = dab.brush.radius, field.voxel_size
    if radius > MAX_VOLUME_VOXELS * size:
        return True
    low, high = (tuple(math.floor(each / size) for each in dab.centre + side) for side in (-radius, radius))
    _, bricks, near = field.stamps(low, high)
    shapes = field.edits.shapes
    painted_over = any(shape.form.layer >= 0 for shape, _ in shapes.at(Stage.OVER, near))
    if painted_over or shapes.at(Stage.VOLUME, near) or (bricks is not None and bricks[:, : FILL + 1].any()):
        return False
    return abs(field.heights(*dab.centre[:2]) - dab.centre[2]) <= min(max(radius / 4, size), SOAK_DEPTH / 2)


def paint(field: Field, dab: Dab) -> Edits:
    layer = dab.brush.material
    if not _on_open_ground(field, dab):
        edits = with_top_sheet(field.edits, field.voxel_size)
        window = top_window(edits, dab.centre - dab.brush.radius, dab.centre + dab.brush.radius)
        return written(edits, bricks=cover_patches(window, layer, _voxel_alpha(field, dab, window)))
    window, alpha = _surface_alpha(field, dab)
    tiles = list(cover_patches(window, layer, alpha))
    if finer := finer_windows(window, _COVERS):
        spread = Spread([(window, alpha)], FULL_COVER)
        tiles += (patch for fine in finer for patch in cover_patches(fine, layer, spread.over(fine), True))
    soaks = _painted_bricks(field, dab, window, alpha)
    return written(
        field.edits, tiles, (patch for brick, soak in soaks for patch in cover_patches(brick, layer, soak, True))
    )


def _thinned(window: Window, layer: int, alpha: Array) -> Iterator[Patch]:
    for kind in window.kinds():
        if kind == PAINT + layer if layer >= 0 else kind >= PAINT:
            yield window.patch(kind, np.floor(window.read(kind) * (1 - alpha)))


def _hide_coarser(window: Window, layer: int, alpha: Array) -> Array:
    """The BARE cover that hides a layer on the sheets too coarse for this eraser."""
    tiles, (xs, ys) = coarser_tiles(window), positions_of(window)
    stamps = tile_stamps(tiles, xs.min(), ys.min(), xs.max(), ys.max())
    sites = np.zeros((SITE_ROWS, len(xs)), np.int32)
    sites[AT_EAST], sites[AT_NORTH] = xs, ys
    under = paint_at(Edits(tiles), sites, Stamps(stamps))
    total = sum(under.values(), np.zeros(len(xs)))
    share = (under.get(layer, 0) if layer >= 0 else total) / np.maximum(total, 1e-6)
    return alpha * share.reshape(alpha.shape)


def erase(field: Field, dab: Dab) -> Edits:
    edits, layer, radius = field.edits, dab.brush.material, dab.brush.radius
    wide = radius > MAX_VOLUME_VOXELS * field.voxel_size
    bricks: list[Patch] = []
    if not wide:
        for brick in stored_windows(edits.bricks, edits.brick_sizes, _COVERS, dab.centre - radius, dab.centre + radius):
            bricks += _thinned(brick, layer, _voxel_alpha(field, dab, brick))
        if field.heights(*dab.centre[:2]) - dab.centre[2] > 1.5 * SOAK_DEPTH:
            return written(edits, bricks=bricks)
    window, alpha = _surface_alpha(field, dab)
    if wide:
        bricks += (
            patch
            for brick, soak in _painted_bricks(field, dab, window, alpha)
            for patch in _thinned(brick, layer, soak)
        )
    tiles = list(_thinned(window, layer, alpha))
    spread = Spread([(window, alpha)], FULL_COVER)
    tiles += (patch for fine in finer_windows(window, _COVERS) for patch in _thinned(fine, layer, spread.over(fine)))
    edits = written(edits, tiles, bricks)
    window.blocks = edits.tiles
    uncovered = FULL_COVER - sum(window.read(kind) for kind in window.kinds() if kind >= BARE)
    return written(
        edits, [window.patch(BARE, window.read(BARE) + _hide_coarser(window, layer, alpha) * np.maximum(uncovered, 0))]
    )


def without_layer(edits: Edits, layer: int) -> Edits:
    tiles, bricks = (
        blocks.with_regions(
            dict.fromkeys(blocks.index[0, blocks.region_places[:, 0] % KINDS_PER_SHEET == PAINT + layer].tolist())
        )
        for blocks in (edits.tiles, edits.bricks)
    )
    return dataclasses.replace(edits, tiles=tiles, bricks=bricks)
