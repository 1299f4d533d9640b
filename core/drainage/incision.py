"""The valleys that rivers cut, by the stream power law, from a coarse grid to a fine one.

Rock rises towards a target and rivers wear it down, so the slope is (target - height) / length, where the length grows
with the area that drains through a point. That is one implicit step of the law, as in Braun and Willett (2013). It is
solved by turns for the heights and the areas, on a multigrid as in Tzathas, Gailleton, Steer and Cordonnier (2024).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array, lowest_around
from ..base.hashing import mix_seed
from ..settings.drainage import Drainage
from .bending import Bending
from .grids import blurred, doubled, inside_of, smooth_ramp, warped, white_noise
from .marching import UNREACHED, Law, Resistance, Routes, march
from .routing import carried_up, drained_cells
from .uplift import UpliftSampler

COARSEST = 65
_PASSES = {65: 6, 129: 4, 257: 4, 513: 3}  # finer grids only add twigs to the network
_FINE_PASSES = 2
_GRAIN = {65: 1.4, 129: 1.0, 257: 0.6, 513: 0.35}
_FINE_GRAIN = 0.15
_MATURE_LENGTH = 6.0
_MATURE_UPLIFT = 2.2  # how far the target overshoots, so that summits end near the heights that they had
_PROMINENT_UPLIFT = 6.0  # more under narrow hills, which wear down fastest
_YOUNG = 0.55  # the age below which the overshoot fades out
_TRUNK_GAIN = 2.0  # large rivers cut deeper than the power law says, which gives the land its main valleys
_PLAIN_SLOPE = 0.0015  # of a river that drains the usual area, far from any hills
_OUTER_SLOPE = 0.87  # in talus slopes, since inner valleys add to it
_WARP_CELLS = 2.6
_ALWAYS_SAMPLED = 513  # up to this side, the uplift is sampled however long the slopes are
_AVERAGING_CELLS = 16
_SOIL_LENGTH = 0.6  # how much longer slopes are under deep soil
_F = np.float32


@dataclass
class Level:
    """The solution on one grid. A catchment is the square root of the area that drains through a cell, in metres."""

    cell: float
    rng: np.random.Generator
    straight_uplift: Array  # the others lie on the bent map
    uplift: Array
    outlets: Array
    inside: Array  # 0 at the rim, and 1 beyond the band along it
    target: Array
    grain: Array  # noise of every size, about ±1, where the rock is harder or softer
    cliffs: Array  # how far the rock can stand steeper than talus
    soil: Array  # from 0 to 1: where deep soil makes slopes long and smooth
    load: Array  # the slope that a usual river needs for the sediment of the hills around
    catchments: Array
    heights: Array = field(init=False)
    routes: Routes = field(init=False)
    streams: Array = field(init=False)  # the catchments along those routes, before they are widened

    @property
    def side(self) -> int:
        return len(self.inside)

    def release(self) -> None:
        """Free all that the last steps of finishing do not read. Fine grids are large."""
        del self.uplift, self.outlets, self.target, self.grain, self.cliffs, self.soil, self.load
        del self.catchments, self.heights, self.routes, self.streams


def usual_catchment(settings: Drainage) -> float:
    """That of a small river. Other lengths are measured against it, so that a model of a range drains as it does."""
    return settings.size / 16


def talus_slope(settings: Drainage) -> float:
    return round(math.tan(math.radians(settings.talus_angle)), 6)


def passes_on(side: int) -> int:
    return _PASSES.get(side, _FINE_PASSES)


def least_slopes(settings: Drainage, level: Level) -> Array:
    """Those on which rivers still carry their sediment."""
    smallness = np.sqrt(_F(usual_catchment(settings)) / (level.catchments + _F(settings.slope_length)))
    return level.load * smallness


def river_lengths(settings: Drainage, catchments: Array) -> Array:
    """The length in the stream power law, for each catchment. Slope falls as area to a power of 0.25 to 0.4."""
    usual = _F(usual_catchment(settings))
    lengths = np.sqrt(catchments * usual) * (1 + _F(_TRUNK_GAIN) * catchments / (catchments + usual))
    return _F(_MATURE_LENGTH * settings.age * settings.age) * lengths


def _creep_lengths(settings: Drainage, level: Level) -> Array:
    """On hillsides soil creeps, which evens their slopes."""
    hillside = _F(settings.slope_length) * (1 + _F(_SOIL_LENGTH) * level.soil)
    lengths = hillside * hillside / (level.catchments * level.catchments / _F(level.cell) + hillside)
    return _F(_MATURE_LENGTH * settings.age * settings.age) * lengths


class Incision:
    def __init__(self, settings: Drainage, seed: int, sea_level: float | None, sampler: UpliftSampler) -> None:
        self._settings = settings
        self._seed = seed
        self._sea_level = -math.inf if sea_level is None else sea_level
        self._sampler = sampler
        self.bending = Bending(seed)
        self._lowland = self._surroundings = self._upland = np.zeros(0, np.float32)

    def passes(self) -> Iterator[tuple[Level, bool]]:
        """Give the level after each pass, and whether that was its last."""
        level = None
        while level is None or level.side <= self._settings.cells:
            level = self._next_level(level)
            yield from self._settle(level)
            yield level, True

    def _settle(self, level: Level) -> Iterator[tuple[Level, bool]]:
        softness = 1 + _F(0.12) * white_noise(level.rng, level.side)
        softness *= (1 - _F(0.3) * level.grain) * level.inside / (1 + 2 * level.cliffs)
        turns = level.rng.random(softness.shape, np.float32)
        # Young ground has not yet slid to its talus angle.
        steepest = _F(_OUTER_SLOPE * talus_slope(self._settings) / min(2 * self._settings.age, 1))
        most = _F(level.cell) * steepest * (1 + _F(0.18) * level.grain + 2 * level.cliffs)
        beds = self._sampler.resistance(level.side)
        if len(beds.gains):
            beds = beds._replace(lifts=self.bending.bent(beds.lifts))
        self._cut(level, softness, most, beds, turns)
        for _ in range(passes_on(level.side) - 1):
            yield level, False
            del level.heights, level.routes, level.streams  # on the finest grid, these are large
            self._cut(level, softness, most, beds, turns)

    def outlets_of(self, uplift: Array) -> Array:
        """The rim, and the sea. Rivers end at its surface."""
        outlets = np.maximum(uplift, _F(self._sea_level))
        outlets[1:-1, 1:-1][uplift[1:-1, 1:-1] >= self._sea_level] = UNREACHED
        return outlets

    def _next_level(self, coarse: Level | None) -> Level:
        settings = self._settings
        side = 2 * coarse.side - 1 if coarse else COARSEST
        cell = settings.size / (side - 1)
        rng = np.random.default_rng(mix_seed(self._seed, 13, side))
        straight_uplift = self._uplift(coarse, side)
        uplift = self.bending.bent(straight_uplift)
        if coarse:
            self._lowland, self._surroundings = doubled(self._lowland), doubled(self._surroundings)
            self._upland = doubled(self._upland)
            # The warp bends what would be straight along the coarse grid's axes.
            east, north = (doubled(blurred(white_noise(rng, coarse.side), 0.8)) * _F(_WARP_CELLS) for _ in "xy")
            catchments = warped(doubled(coarse.catchments), east, north)
            grain = blurred(doubled(coarse.grain))
        else:
            surface = np.maximum(uplift, _F(self._sea_level))
            self._lowland = blurred(lowest_around(surface, side // 8), side / 16)
            self._surroundings = blurred(surface, side / 28)
            self._upland = blurred(np.maximum(uplift - self._lowland, 0), side / 14)
            catchments = np.full_like(uplift, 2 * cell)
            grain = np.zeros_like(uplift)
        grain = np.clip(grain + blurred(white_noise(rng, side)) * _F(_GRAIN.get(side, _FINE_GRAIN)), -1.5, 1.5)
        inside = inside_of(side)
        relief = np.maximum(uplift - self._lowland, 0)
        target = uplift + inside * self._overshoot(uplift, relief)
        # Bare rock is found high up.
        altitude = relief / (relief + _F(3 * settings.slope_length))
        cliffs = _F(settings.hardness) * smooth_ramp(grain + 2 * altitude, 0.7, 1.7)
        load = doubled(coarse.load) if coarse else self._load(relief)
        soil = blurred(doubled(coarse.soil)) if coarse else self._soil(altitude)
        outlets = self.outlets_of(uplift)
        if side > settings.cells:  # on the finest grid these are large, and no level follows
            del self._lowland, self._surroundings, self._upland
        if coarse:
            coarse.release()
        rock = grain, cliffs, soil
        return Level(cell, rng, straight_uplift, uplift, outlets, inside, target, *rock, load, catchments)

    def _uplift(self, coarse: Level | None, side: int) -> Array:
        """Long slopes average the finest detail away, so it is not sampled. The bed of a sea would keep it."""
        settings = self._settings
        slope_cells = _MATURE_LENGTH * settings.age * settings.age * settings.slope_length * (side - 1) / settings.size
        is_averaged = side > _ALWAYS_SAMPLED and slope_cells > _AVERAGING_CELLS
        if coarse is None:
            return self._sampler.on_grid(side)
        if is_averaged and coarse.straight_uplift.min() > self._sea_level:
            return blurred(doubled(coarse.straight_uplift))
        return self._sampler.on_grid(side, coarse.straight_uplift)

    def _overshoot(self, uplift: Array, relief: Array) -> Array:
        """Young ground follows its target closely, so that must not be much higher than the ground was."""
        age = self._settings.age
        prominence = np.maximum(uplift - self._surroundings, 0)
        # Rock rises as fast beside a valley as in the hills around, which keeps its sides steep down to the floor.
        regional = np.clip(self._upland, relief, 4 * relief)
        mature = _F(_MATURE_UPLIFT) * regional + _F(_PROMINENT_UPLIFT * age) * prominence
        return _F(age * age * min(age / _YOUNG, 1)) * mature

    def _soil(self, altitude: Array) -> Array:
        """It lies in wide patches, low down and on soft rock."""
        patches = blurred(white_noise(np.random.default_rng(mix_seed(self._seed, 15)), len(altitude)), 2.2)
        return smooth_ramp(12 * patches - 2 * altitude - _F(2 * self._settings.hardness), -2.6, -0.6)

    def _load(self, relief: Array) -> Array:
        settings = self._settings
        hilliness = blurred(relief, len(relief) / 16) / _F(usual_catchment(settings))
        return _F(_PLAIN_SLOPE) + _F(settings.age * (0.015 + 0.035 * settings.sediment)) * hilliness

    def _law(self, level: Level, softness: Array, most: Array) -> Law:
        settings = self._settings
        cell = _F(level.cell)
        rates = cell / ((river_lengths(settings, level.catchments) + _creep_lengths(settings, level)) * softness + cell)
        least = cell * least_slopes(settings, level) * (1 + _F(0.5) * level.grain)
        return Law(level.target, rates, least, most)

    def _cut(self, level: Level, softness: Array, most: Array, beds: Resistance, turns: Array) -> None:
        """`most` is the greatest rise over a cell, and streams pick their way by the random `turns`."""
        level.heights, level.routes = march(level.outlets, self._law(level, softness, most), beds)
        level.streams = np.sqrt(drained_cells(level.routes, turns)) * _F(level.cell)
        # A river wears at its banks too, which widens the floor of its valley.
        floor_width = 0.004 + 0.04 * self._settings.sediment
        level.catchments *= _F(0.3)
        level.catchments += _F(0.7) * carried_up(level.routes, level.streams, -level.cell / floor_width)
