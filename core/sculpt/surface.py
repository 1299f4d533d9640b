"""Brushes that act on the height.

Each dab writes to the sheet that has a few dozen samples across its radius, so its cost does not
depend on the radius.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..field.blocks import KINDS_PER_SHEET, BlockMap, Patch
from ..field.edits import Edits
from ..field.field import Field
from ..field.tiles import ADD, FADE, FLOW, NO_TILES, SEDIMENT, spacing, tile_values
from ..field.units import HEIGHT_METRE, METRE, ONE
from .dab import Dab, falloff, smoothstep
from .windows import Window, stored_windows, tile_window, written

_SAMPLES_PER_RADIUS = {"terrace": 64, "soften": 48, "stamp": 96}
_HEIGHT_KINDS = ADD, FADE, FLOW, SEDIMENT
_RISE_PER_RADIUS = 0.1
_MAX_RAMP_SAMPLES = 600


def dab_window(field: Field, dab: Dab, per_radius: int = 16) -> Window:
    reach = dab.brush.radius * (math.sqrt(2) if dab.brush.kind == "stamp" else 1)
    low, high = np.minimum(dab.start, dab.centre) - reach, np.maximum(dab.start, dab.centre) + reach
    finest = max(dab.brush.radius / per_radius, field.voxel_size / 2, (high - low).max() / _MAX_RAMP_SAMPLES)
    return tile_window(field.edits, finest, low, high)


def positions_of(window: Window) -> tuple[Array, Array]:
    """The window's samples over the map, flat, in position units."""
    x, y = np.broadcast_arrays(*window.axes()[:2])
    return np.rint(x.ravel() * METRE).astype(np.int32), np.rint(y.ravel() * METRE).astype(np.int32)


class Spread:
    """A window's values as the spline that the field will see, for use on finer sheets."""

    def __init__(self, window: Window, values: Array, unit: int) -> None:
        self._sheet, self._unit = window.sheet, unit
        self._tiles = NO_TILES.written([window.patch(ADD, values * unit)])

    def over(self, window: Window) -> Array:
        values = tile_values(self._tiles, self._sheet, ADD, *positions_of(window))
        return values.reshape(*window.shape[:2], 1) / self._unit


def finer_windows(window: Window, kinds: range | tuple[int, ...]) -> list[Window]:
    low = (np.array(window.low) - 2) * window.step
    high = low + (np.array(window.shape) + 4) * window.step
    return list(stored_windows(window.blocks, spacing(np.arange(window.sheet)), kinds, low, high))


def coarser_tiles(window: Window) -> BlockMap:
    tiles = window.blocks
    others = tiles.index[0, tiles.region_places[:, 0] < window.channel(KINDS_PER_SHEET)]
    return tiles.with_regions(dict.fromkeys(others.tolist()))


def lay_heights(field: Field, window: Window, add: Array, fade: Array | None = None) -> Edits:
    """Make the height `height * (1 - fade) + add` metres, over all that has been done so far."""
    keep = 1 if fade is None else 1 - fade
    limit = field.ceiling * HEIGHT_METRE
    patches = [window.patch(ADD, np.clip(window.read(ADD) * keep + add * HEIGHT_METRE, -limit, limit))]
    if fade is not None:
        patches.append(window.patch(FADE, ONE - (ONE - window.read(FADE)) * keep))
    # Finer sheets apply later, so they must be brought in line for this dab to come last.
    if finer := finer_windows(window, (FADE,) if fade is None else (ADD, FADE)):
        adds, fades = Spread(window, add, HEIGHT_METRE), None if fade is None else Spread(window, fade, ONE)
        for fine in finer:
            kept = fine.read(ADD) * (1 - fades.over(fine) if fades else 1)
            patches.append(fine.patch(ADD, kept + adds.over(fine) * (fine.read(FADE) * (HEIGHT_METRE / ONE))))
    return written(field.edits, patches)


def _blurred(values: Array, passes: int) -> Array:
    """Binomial blur. Each pass loses one sample at every border."""
    for _ in range(passes):
        values = (values[:-2] + 2 * values[1:-1] + values[2:]) / 4
        values = (values[:, :-2] + 2 * values[:, 1:-1] + values[:, 2:]) / 4
    return values


def _softening(field: Field, window: Window) -> Array:
    rim = 12
    (x, y, _), (nx, ny, _) = window.low, window.shape
    xs, ys = np.arange(x - rim, x + nx + rim) * window.step, np.arange(y - rim, y + ny + rim) * window.step
    heights = field.under_shapes().heights(xs[:, None], ys)
    return (_blurred(heights, rim) - _blurred(heights, 1)[rim - 1 : 1 - rim, rim - 1 : 1 - rim])[..., None]


def _stamped(dab: Dab, x: Array, y: Array) -> Array:
    """The image over the square around the brush's ring, faded out at its border."""
    brush, image = dab.brush, dab.brush.image
    assert image is not None
    x, y, angle = x * dab.flip[0], y * dab.flip[1], math.radians(brush.angle)
    u, v = x * math.cos(angle) + y * math.sin(angle), y * math.cos(angle) - x * math.sin(angle)
    rows, columns = image.shape
    pixel = 2 * brush.radius / (max(rows, columns) - 1)
    u, v = u / (pixel * (columns - 1) / 2), v / (pixel * (rows - 1) / 2)
    column, row = np.clip((1 + u) / 2, 0, 1) * (columns - 1), np.clip((1 - v) / 2, 0, 1) * (rows - 1)
    left, top = np.minimum(column.astype(int), columns - 2), np.minimum(row.astype(int), rows - 2)
    s, t = column - left, row - top
    upper, lower = (image[each, left] * (1 - s) + image[each, left + 1] * s for each in (top, top + 1))
    border = smoothstep(8 * (1 - np.abs(u))) * smoothstep(8 * (1 - np.abs(v)))
    return (upper * (1 - t) + lower * t) * border * (brush.radius / 2 if brush.height is None else brush.height)


def shape_heights(field: Field, dab: Dab) -> Edits:
    brush = dab.brush
    window = dab_window(field, dab, _SAMPLES_PER_RADIUS.get(brush.kind, 16))
    x, y, _ = window.axes(dab.start)
    if brush.kind in ("level", "ramp"):
        run = dab.centre - dab.start
        along = np.clip((x * run[0] + y * run[1]) / max(run[0] ** 2 + run[1] ** 2, 1e-12), 0, 1)
        fade = falloff(brush, x - along * run[0], y - along * run[1], core=0.6) * dab.strength
        level = dab.anchor[2] if brush.height is None else brush.height
        target = dab.start[2] + along * run[2] if brush.kind == "ramp" else level
        return lay_heights(field, window, fade * (target - field.resolution.surface_offset * field.voxel_size), fade)
    if brush.kind == "stamp":
        change = _stamped(dab, x, y)
    elif brush.kind == "soften":
        change = _softening(field, window) * falloff(brush, x, y, core=0.4)
    elif brush.kind == "terrace":
        within = field.under_shapes().heights(*window.axes()[:2]) / brush.step % 1
        change = (smoothstep(3 * within - 1) - within) * brush.step * falloff(brush, x, y, core=0.6)
    else:
        change = falloff(brush, x, y) * brush.radius * _RISE_PER_RADIUS * (1 if brush.kind == "raise" else -1)
    return lay_heights(field, window, change * dab.strength)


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
    window = dab_window(field, dab)
    fade = falloff(dab.brush, *window.axes(dab.centre)[:2], core=0.7) * dab.strength
    # A coarser sheet cannot hold so small a hole, so what it adds is cancelled on this one.
    coarse = field.with_edits(Edits(coarser_tiles(window), shapes=field.edits.shapes))
    excess = coarse.heights(*window.axes()[:2]) - bare.heights(*window.axes()[:2]) if coarse.edits.tiles else 0
    yield window.patch(ADD, np.trunc(window.read(ADD) * (1 - fade) - excess * fade * HEIGHT_METRE))
    yield from (window.patch(kind, np.trunc(window.read(kind) * (1 - fade))) for kind in (FADE, FLOW, SEDIMENT))
    for fine in finer_windows(window, _HEIGHT_KINDS):
        keep = 1 - falloff(dab.brush, *fine.axes(dab.centre)[:2], core=0.7) * dab.strength
        yield from (fine.patch(kind, np.trunc(fine.read(kind) * keep)) for kind in _HEIGHT_KINDS)
