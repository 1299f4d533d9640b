"""Eroding a region, or the ground under a brush, into surface edits."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..errors import KarstError
from ..field.edits import FULL_COVER, Edits
from ..field.field import Field
from ..field.tiles import FLOW, SEDIMENT
from .dab import Dab, falloff, smoothstep
from .erosion_options import ErosionOptions
from .surface import dab_window, lay_heights
from .weathering import Rates, Weathering
from .windows import Window, tile_window, written

MAX_CELLS = 4097**2
_USUAL_CELLS, _FEWEST_CELLS = 512, 8
_FULL_FLOW = 8  # the root of the catchment, in cells, at which the flow map is a half
_FULL_SEDIMENT = 0.5  # the depth in cells at which the sediment map is a half
_FILL = 0.4  # of the way up to a level, so that the ground keeps the direction of its slopes
_BRUSH = ErosionOptions(strength=0.25, iterations=6, thermal=0.4)


def _total(values: Array) -> float:
    return math.fsum(np.cumsum(values, axis=1)[:, -1])  # in an order that no platform changes


def _fill(heights: Array, mask: Array, volume: float) -> Array:
    """Lay a volume on the low ground: what the water took out of the region, or the blend left out."""

    def depths(level: float, every: int) -> Array:
        under = np.maximum(level - heights[::every, ::every], 0)
        return mask[::every, ::every] * (_FILL * under * under / (under + 1) + 1e-6)

    every, low, high = max(min(mask.shape) // 128, 1), heights.min(), heights.max() + 2
    for _ in range(20):
        level = (low + high) / 2
        low, high = (level, high) if _total(depths(level, every)) * every**2 < volume else (low, level)
    fill = depths(low, 1)
    return fill * (volume / _total(fill))


class Erosion:
    """Iterate over `run`, on any thread, then take `edits`."""

    def __init__(self, field: Field, window: Window, mask: Array, options: ErosionOptions) -> None:
        self._field, self._window, self._mask, self._options = field, window, mask, options
        self.edits = field.edits

    def run(self) -> Iterator[float]:
        """Yields the share done."""
        window, options, ground = self._window, self._options, self._field.under_shapes()
        x, y, _ = window.axes()
        before = np.empty(window.shape[:2])
        for row in range(0, len(x), 128):
            before[row : row + 128] = ground.heights(x[row : row + 128], y)[..., 0]
            yield 0.1 * row / len(x)
        before = ((before - before.min()) / window.step).astype(np.float32)
        weather = Weathering(before)
        # Rounded, because platforms' tangents differ in their last bit.
        talus = round(math.tan(math.radians(options.talus_angle)), 6)
        cutting = options.strength * (0.4 + 1.6 * options.strength)
        rates = Rates(options.iterations, cutting, 2 * options.deposition, talus, options.thermal, options.seed)
        for done in itertools.accumulate(weather.run(rates)):
            yield min(0.1 + 0.65 * done / (before.size * options.iterations), 1)
        self.edits = self._laid(before, weather)

    def _laid(self, before: Array, weather: Weathering) -> Edits:
        window, mask = self._window, self._mask
        change = (weather.heights - before) * mask
        if not change.any():
            return self._field.edits
        change += _fill(before + change, mask, -_total(change))
        edits = lay_heights(self._field, window, change[..., None] * window.step)
        maps = []
        for kind, values, half in (FLOW, weather.flow, _FULL_FLOW), (SEDIMENT, weather.laid, _FULL_SEDIMENT):
            # In steps of 1/256, which is all that a picture holds, and compresses far better.
            fresh = np.floor(values / (values + half) * mask * 256)[..., None] * (FULL_COVER // 256)
            maps.append(window.patch(kind, np.maximum(window.read(kind) * (1 - mask[..., None] / 2), fresh)))
        return written(edits, maps)


def region_erosion(field: Field, low: Array, high: Array, options: ErosionOptions) -> Erosion:
    size = high - low
    if size.min() <= 0:
        raise KarstError(f"The region from {low.tolist()} to {high.tolist()} is empty; give its low corner first.")
    wanted = options.resolution or max(math.sqrt(size[0]) * math.sqrt(size[1]) / _USUAL_CELLS, field.voxel_size)
    field.check_reach("The region", np.array([low, high]), min(4 * wanted, 4096))
    window = tile_window(field.edits, wanted * math.sqrt(2), low, high)
    cells = f"{window.shape[0]:,} by {window.shape[1]:,} cells of {window.step:g} m"
    if window.shape[0] * window.shape[1] > MAX_CELLS:
        raise KarstError(f"The region is too large: it has {cells}, and the limit is 4,097²; use a coarser resolution.")
    if size.min() < _FEWEST_CELLS * window.step:
        raise KarstError(f"The region is too small to erode: it has {cells}, and needs {_FEWEST_CELLS} a side.")
    # The splines that read the result reach a cell and a half, and must stay inside too.
    x, y = (
        smoothstep((np.minimum(axis - start, end - axis) - 1.5 * window.step) / (options.edge * size.min()))
        for axis, start, end in zip(window.axes(), low, high, strict=False)
    )
    return Erosion(field, window, (x * y)[..., 0], options)


def erode_dab(field: Field, dab: Dab) -> Edits:
    window = dab_window(field, dab, 32)
    mask = falloff(dab.brush, *window.axes(dab.centre)[:2], core=0.4)[..., 0] * dab.strength
    if not mask.any():
        return field.edits
    erosion = Erosion(field, window, mask, _BRUSH.replace(seed=(window.low[0] * 31 + window.low[1]) % 2**31))
    for _ in erosion.run():
        pass
    return erosion.edits
