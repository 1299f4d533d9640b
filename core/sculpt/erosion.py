"""Eroding a region, or the ground under a brush, into surface edits."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array, lowest_around
from ..base.easing import smoothstep
from ..base.errors import KarstError
from ..base.progress import report
from ..field.edits.edits import Edits
from ..field.edits.surface_tiles import FLOW, SEDIMENT
from ..field.material.stage import FULL_PAINT
from ..field.snapshot import Field
from ..settings.erosion import ErosionOptions
from .dab import Dab, dab_region, falloff
from .edit_region import EditRegion, tile_region, written
from .erosion_solver import ErosionSolver, Rates
from .surface_edits import HeightChange, lay_heights

MAX_CELLS = 4097**2
_USUAL_CELLS, _FEWEST_CELLS = 512, 8
_HALF_FLOW = 8  # the root of the catchment, in cells, at which the flow map is a half
_HALF_SEDIMENT = 0.5  # the depth in cells at which the sediment map is a half
_BRUSH = ErosionOptions(strength=0.25, iterations=6, thermal=0.4)
_FULL_TALUS = 0.25  # the deposition from which all that crumbles stays at the foot of its slope
_DELTA_SHARE = 0.7  # of the water's depth, which sediment may fill
_DELTA_DEPTH = 0.5  # metres of water that always stay over it
_SHORE_SLOPE = 0.12  # how fast sediment may thicken inland, so that a fan does not end in a cliff


def _slope_limited(values: Array, rise: float) -> Array:
    """The greatest values under these that differ from their neighbours by at most `rise`."""
    for _ in range(2):
        ramp = np.arange(len(values))[:, None] * rise
        for _ in range(2):
            values = (np.minimum.accumulate(values - ramp) + ramp)[::-1]
        values = values.T
    return values


def _headroom(field: Field, heights: Array, step: float) -> Array:
    """How many metres each cell may rise: under water, only so far that it stays there."""
    depths = _water_level(field) - heights
    if depths.max() <= 0:
        return np.full_like(heights, np.inf)
    room = np.maximum(np.minimum(depths * _DELTA_SHARE, depths - _DELTA_DEPTH), 0)
    # The spline that reads the result carries a cell's rise into its neighbours.
    room = lowest_around(np.where(depths > 0, room, np.inf), 1)
    return np.maximum(_slope_limited(room, _SHORE_SLOPE * step), 0)


def _water_level(field: Field) -> float:
    """As a height of the height stage, which the surface offset is added to."""
    land = field.landscape
    return land.sea_level - field.resolution.surface_offset * field.voxel_size if land.water else -math.inf


class Erosion:
    """Iterate over `run`, on any thread, then take `edits`."""

    def __init__(self, field: Field, region: EditRegion, mask: Array, options: ErosionOptions) -> None:
        self._field = field
        self._region = region
        self._mask = mask
        self._options = options
        self.edits = field.edits

    def finish(self) -> Edits:
        """Run to the end, with reports of progress, and return the edits."""
        for share in self.run():
            report(share)
        return self.edits

    def run(self) -> Iterator[float]:
        """Yields the share done."""
        region = self._region
        options = self._options
        ground = self._field.under_shapes()
        x, y, _ = region.axes()
        before = np.empty(region.shape[:2])
        for row in range(0, len(x), 128):
            before[row : row + 128] = ground.heights(x[row : row + 128], y)[..., 0]
            yield 0.1 * row / len(x)
        lowest = before.min()
        headroom = (_headroom(ground, before, region.step) / region.step).astype(np.float32)
        before = ((before - lowest) / region.step).astype(np.float32)
        weather = ErosionSolver(before, (_water_level(ground) - lowest) / region.step, before + headroom)
        # Rounded, because platforms' tangents differ in their last bit.
        talus = round(math.tan(math.radians(options.talus_angle)), 6)
        cutting = options.strength * (0.4 + 1.6 * options.strength)
        heaping = min(options.deposition / _FULL_TALUS, 1.0)
        rates = Rates(
            options.iterations, cutting, 2 * options.deposition, talus, options.thermal, heaping, options.seed
        )
        for done in itertools.accumulate(weather.run(rates)):
            yield min(0.1 + 0.65 * done / (before.size * options.iterations), 1)
        self.edits = self._laid(before, weather)

    def _laid(self, before: Array, weather: ErosionSolver) -> Edits:
        region, mask = self._region, self._mask
        change = (weather.heights - before) * mask
        if not change.any():
            return self._field.edits
        edits = lay_heights(self._field, HeightChange(region, change[..., None] * region.step))
        maps = []
        for kind, values, half in (FLOW, weather.flow, _HALF_FLOW), (SEDIMENT, weather.laid, _HALF_SEDIMENT):
            # In steps of 1/256, which is all that a picture holds, and compresses far better.
            fresh = np.floor(values / (values + half) * mask * 256)[..., None] * (FULL_PAINT // 256)
            maps.append(region.patch(kind, np.maximum(region.read(kind) * (1 - mask[..., None] / 2), fresh)))
        return written(edits, maps)


def region_erosion(field: Field, low: Array, high: Array, options: ErosionOptions) -> Erosion:
    size = high - low
    if size.min() <= 0:
        raise KarstError(f"The region from {low.tolist()} to {high.tolist()} is empty; give its low corner first.")
    wanted = options.resolution or max(math.sqrt(size[0]) * math.sqrt(size[1]) / _USUAL_CELLS, field.voxel_size)
    field.check_reach("The region", np.array([low, high]), min(4 * wanted, 4096))
    region = tile_region(field.edits, wanted * math.sqrt(2), low, high)
    cells = f"{region.shape[0]:,} by {region.shape[1]:,} cells of {region.step:g} m"
    if region.shape[0] * region.shape[1] > MAX_CELLS:
        raise KarstError(f"The region is too large: it has {cells}, and the limit is 4,097²; use a coarser resolution.")
    if size.min() < _FEWEST_CELLS * region.step:
        raise KarstError(f"The region is too small to erode: it has {cells}, and needs {_FEWEST_CELLS} a side.")
    # The splines that read the result reach a cell and a half, and must stay inside too.
    x, y = (
        smoothstep((np.minimum(axis - start, end - axis) - 1.5 * region.step) / (options.edge * size.min()))
        for axis, start, end in zip(region.axes(), low, high, strict=False)
    )
    return Erosion(field, region, (x * y)[..., 0], options)


def erode_dab(field: Field, dab: Dab) -> Edits:
    region = dab_region(field, dab)
    mask = falloff(dab.brush, *region.axes(dab.centre)[:2], core=0.4)[..., 0] * dab.strength
    if not mask.any():
        return field.edits
    return Erosion(field, region, mask, _BRUSH.replace(seed=(region.low[0] * 31 + region.low[1]) % 2**31)).finish()
