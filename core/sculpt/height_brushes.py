"""Brushes that act on the height.

Each dab writes to the sheet that has a few dozen samples across its radius, so its cost does not
depend on the radius.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..base.easing import smoothstep
from ..base.units import HEIGHT_METRE
from ..field.edits.edits import Edits
from ..field.edits.surface_tiles import ADD, FADE, FLOW, SEDIMENT
from ..field.snapshot import Field
from ..sparse.block_map import Patch
from .dab import Dab, dab_boxes, dab_region, dab_step, falloff
from .edit_region import EditRegion, square_regions
from .surface_edits import HeightChange, coarser_tiles, finer_regions, lay_heights

_HEIGHT_KINDS = ADD, FADE, FLOW, SEDIMENT
_RISE_PER_RADIUS = 0.1
_MOST_RAMP_SAMPLES = 600  # along one region; a longer ramp is laid in squares


def _blurred(values: Array, passes: int) -> Array:
    """Binomial blur. Each pass loses one sample at every border."""
    for _ in range(passes):
        values = (values[:-2] + 2 * values[1:-1] + values[2:]) / 4
        values = (values[:, :-2] + 2 * values[:, 1:-1] + values[:, 2:]) / 4
    return values


def _softening(field: Field, region: EditRegion) -> Array:
    rim = 12
    (x, y, _), (nx, ny, _) = region.low, region.shape
    xs = np.arange(x - rim, x + nx + rim) * region.step
    ys = np.arange(y - rim, y + ny + rim) * region.step
    heights = field.under_shapes().heights(xs[:, None], ys)
    return (_blurred(heights, rim) - _blurred(heights, 1)[rim - 1 : 1 - rim, rim - 1 : 1 - rim])[..., None]


def _stamped(dab: Dab, x: Array, y: Array) -> Array:
    """The image over the square around the brush's ring, faded out at its border."""
    brush, image = dab.brush, dab.brush.image
    assert image is not None
    x = x * dab.flip[0]
    y = y * dab.flip[1]
    angle = math.radians(brush.angle)
    u = x * math.cos(angle) + y * math.sin(angle)
    v = y * math.cos(angle) - x * math.sin(angle)
    rows, columns = image.shape
    pixel = 2 * brush.radius / (max(rows, columns) - 1)
    u, v = u / (pixel * (columns - 1) / 2), v / (pixel * (rows - 1) / 2)
    column = np.clip((1 + u) / 2, 0, 1) * (columns - 1)
    row = np.clip((1 - v) / 2, 0, 1) * (rows - 1)
    left = np.minimum(column.astype(np.int64), columns - 2)
    top = np.minimum(row.astype(np.int64), rows - 2)
    s, t = column - left, row - top
    upper, lower = (image[each, left] * (1 - s) + image[each, left + 1] * s for each in (top, top + 1))
    border = smoothstep(8 * (1 - np.abs(u))) * smoothstep(8 * (1 - np.abs(v)))
    return (upper * (1 - t) + lower * t) * border * (brush.radius / 2 if brush.height is None else brush.height)


def _levelled(field: Field, dab: Dab, region: EditRegion) -> HeightChange:
    brush = dab.brush
    run = dab.centre - dab.start
    x, y, _ = region.axes(dab.start)
    along = np.clip((x * run[0] + y * run[1]) / max(run[0] ** 2 + run[1] ** 2, 1e-12), 0, 1)
    fade = falloff(brush, x - along * run[0], y - along * run[1], core=0.6) * dab.strength
    level = dab.anchor[2] if brush.height is None else brush.height
    target = dab.start[2] + along * run[2] if brush.kind == "ramp" else level
    return HeightChange(region, fade * (target - field.resolution.surface_offset * field.voxel_size), fade)


def level_heights(field: Field, dab: Dab) -> Edits:
    """Level, or lay a ramp. A ramp's cost follows its length, not the area of the box around it."""
    regions = [dab_region(field, dab)]
    step = dab_step(field, dab.brush)
    if np.ptp(dab_boxes(dab), axis=1).max() > _MOST_RAMP_SAMPLES * step:
        regions = square_regions(field.edits, step, dab_boxes(dab, 4 * step))
    return lay_heights(field, *(_levelled(field, dab, region) for region in regions))


def shape_heights(field: Field, dab: Dab) -> Edits:
    brush = dab.brush
    region = dab_region(field, dab)
    x, y, _ = region.axes(dab.start)
    if brush.kind == "stamp":
        change = _stamped(dab, x, y)
    elif brush.kind == "soften":
        change = _softening(field, region) * falloff(brush, x, y, core=0.4)
    elif brush.kind == "terrace":
        within = field.under_shapes().heights(*region.axes()[:2]) / brush.step % 1
        change = (smoothstep(3 * within - 1) - within) * brush.step * falloff(brush, x, y, core=0.6)
    else:
        change = falloff(brush, x, y) * brush.radius * _RISE_PER_RADIUS * (1 if brush.kind == "raise" else -1)
    return lay_heights(field, HeightChange(region, change * dab.strength))


def restore_heights(field: Field, dab: Dab) -> Iterator[Patch]:
    """Take surface edits back under a dab, unless it is deep in the ground or high above it."""
    edits, radius = field.edits, dab.brush.radius
    if not edits.tiles:
        return
    field = field.under_shapes()
    bare = field.with_edits(Edits(shapes=field.edits.shapes))
    heights = [float(each.heights(*dab.centre[:2])) for each in (field, bare)]
    if not min(heights) - radius <= dab.centre[2] <= max(heights) + radius:
        return
    region = dab_region(field, dab)
    fade = falloff(dab.brush, *region.axes(dab.centre)[:2], core=0.7) * dab.strength
    # A coarser sheet cannot hold so small a hole, so what it adds is cancelled on this one.
    coarse = field.with_edits(Edits(coarser_tiles(region), shapes=field.edits.shapes))
    excess = coarse.heights(*region.axes()[:2]) - bare.heights(*region.axes()[:2]) if coarse.edits.tiles else 0
    yield region.patch(ADD, np.trunc(region.read(ADD) * (1 - fade) - excess * fade * HEIGHT_METRE))
    yield from (region.patch(kind, np.trunc(region.read(kind) * (1 - fade))) for kind in (FADE, FLOW, SEDIMENT))
    for fine in finer_regions(region, _HEIGHT_KINDS):
        keep = 1 - falloff(dab.brush, *fine.axes(dab.centre)[:2], core=0.7) * dab.strength
        yield from (fine.patch(kind, np.trunc(fine.read(kind) * keep)) for kind in _HEIGHT_KINDS)
