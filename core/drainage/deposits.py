"""What softens the cut ground: creeping soil, slumps, flood plains, fans and scree."""

import math

import numpy as np

from ..base.arrays import Array
from ..jit.annotations import FloatRows
from ..jit.decorators import entry_point
from ..settings.drainage import Drainage
from .grids import blurred, refined, slopes_of, smooth_ramp, spread_out, white_noise
from .incision import Level, least_slopes, talus_slope, usual_catchment
from .marching import UNREACHED
from .routing import at_nearest_stream, carried_down, carried_up, lowest_of

_PLAIN_DEPTH = 0.04  # in slope lengths, under a usual river with the most sediment
_PLAIN_SPREAD = 0.12  # in slope lengths
_SLUMP_SIZE = 3.0  # in their own spacing, on a slope of 1
_FAN_HEIGHT = 0.25  # in slope lengths
_SOIL_SPREAD = 0.5  # in slope lengths
_RAVINE_SLOPE = 0.12
_INNER_DEPTH = 0.18  # in the geometric mean of the slope length and the usual catchment
_INNER_HEAD = 0.3  # the catchment at which one begins, in that same length
_INNER_SLOPE = 0.9  # in talus slopes
_SILTED_DEPTH = 0.05  # in slope lengths
_BANK_HEIGHT, _BANK_WIDTH = 0.006, 0.04  # in usual catchments
_TRUNK_SIZE = 3.0  # in usual catchments
_TERRACE_HEIGHT = 2.5  # in banks
_F = np.float32


def rounded(settings: Drainage, level: Level) -> Array:
    """The heights, with the crests of soft rock worn round."""
    soft = 1 - settings.hardness
    spread = 0.4 * soft * soft * soft * settings.age * settings.slope_length / level.cell
    smooth = blurred(level.heights, min(spread, level.side / 16))
    heights = level.heights + (smooth - level.heights) * np.where(smooth < level.heights, _F(1), _F(0.35))
    return blurred(heights, min(spread / 2, 1.0))


def with_soil(settings: Drainage, level: Level, heights: Array) -> Array:
    """Deep soil buries the smallest valleys. Streams keep ravines open through it."""
    spread = min(_SOIL_SPREAD * settings.age * settings.slope_length / level.cell, level.side / 64)
    cover = level.soil * level.inside * blurred(np.maximum(1 - 3 * level.cliffs, 0), spread / 2)
    depths = cover * (blurred(heights, spread) - heights)
    filling = np.maximum(depths, 0)
    streams = smooth_ramp(level.catchments / _F(settings.slope_length), 0.6, 1.6)
    ravines = carried_up(level.routes, filling * streams, -_RAVINE_SLOPE * level.cell)
    return heights + depths - blurred(np.minimum(ravines, filling))


def with_inner_valleys(settings: Drainage, level: Level, heights: Array) -> Array:
    """Streams have cut down lately, so slopes steepen towards them. They end at a sharp line, or at a level floor."""
    usual = usual_catchment(settings)
    length = math.sqrt(usual * settings.slope_length)
    deepest = _INNER_DEPTH * min(length, usual / 2)
    width = 2 * deepest / (_INNER_SLOPE * talus_slope(settings))
    size = level.streams / _F(usual)
    shares = np.sqrt(np.maximum(size - _F(_INNER_HEAD * length / usual), 0) / (size + _F(0.3)))
    # A share above 1 makes a floor. Large rivers have one, and so have the hollows that they silted up.
    shares += _F(0.6 * settings.sediment) * smooth_ramp(size, 1, 4) * (1 - _F(0.8) * level.grain)
    np.maximum(shares, level.heights > level.target + _F(_SILTED_DEPTH * settings.slope_length), out=shares)
    losses = _F(level.cell / width) / (1 + _F(0.4) * level.grain)
    shares = blurred(np.minimum(spread_out(shares, losses), 1))
    above_outlet = level.heights - at_nearest_stream(level.routes, level.outlets < UNREACHED, level.heights)
    cuts = np.minimum(_F(deepest * settings.age), _F(0.6) * above_outlet) * shares * shares
    # Two cuts would meet in a sharp crest, which only hard rock keeps.
    spread = min(0.3 * (1 - settings.hardness) * width / level.cell, level.side / 64)
    return heights - np.maximum(cuts, blurred(cuts, spread))


def with_channels(settings: Drainage, level: Level, heights: Array) -> Array:
    """Streams cut down again into soil and sediment, which leaves banks along them."""
    usual = usual_catchment(settings)
    size = level.streams / _F(usual)
    # A share above 1 makes a level floor between the banks.
    shares = np.clip(2 * (size - _F(0.25)), 0, 3)
    widths = _F(_BANK_WIDTH * usual) * (1 + _F(0.6) * level.grain)
    shares = np.minimum(carried_up(level.routes, shares, -_F(level.cell) / widths), 1)
    # A trunk river lies lower still, between terraces.
    trunks = np.clip(size - _F(_TRUNK_SIZE), 0, 1.6)
    shares += _F(_TERRACE_HEIGHT) * np.minimum(spread_out(trunks, _F(level.cell / 1.5) / widths), 1)
    return heights - blurred(shares) * level.inside * _F(_BANK_HEIGHT * usual * settings.age)


def with_slumps(settings: Drainage, level: Level, heights: Array) -> Array:
    """No real hillside is a plane. Each has benches and hollows, which are the larger the steeper it is."""
    spacing = max(settings.slope_length / 5 / level.cell, 2)
    stride = min(1 << (int(spacing).bit_length() - 1), (level.side - 1) // 8)
    lumps = white_noise(level.rng, (level.side - 1) // stride + 1)
    for _ in range(3):  # one wide blur would leave a weave along the axes
        lumps = blurred(lumps)
    lumps = refined(lumps, level.side)
    slopes = blurred(np.minimum(slopes_of(heights, level.cell), 1), 2.0)
    hillsides = blurred(level.inside * (1 - smooth_ramp(level.catchments / _F(settings.slope_length), 0.5, 2.5)))
    return heights + lumps * slopes * hillsides * _F(_SLUMP_SIZE * settings.age * stride * level.cell)


def with_flood_plains(settings: Drainage, level: Level, heights: Array) -> Array:
    """Each river's bed is raised, and the sediment spreads level across its valley."""
    size = level.catchments / _F(usual_catchment(settings))
    depths = _F(_PLAIN_DEPTH * settings.slope_length * settings.sediment) * np.sqrt(size) * smooth_ramp(size, 0.3, 1.5)
    steps = _F(0.5 * level.cell) * least_slopes(settings, level)
    beds = heights + depths * level.inside * (level.outlets > heights)
    surface = carried_up(level.routes, beds, steps)
    # Each stream's sediment spreads over its neighbours', or it would lie in strips.
    is_plain = (surface > heights).astype(np.float32) + _F(1e-4)
    spread = min(_PLAIN_SPREAD * settings.slope_length / level.cell, level.side / 64)
    plain_around = blurred(is_plain, spread)
    surface = blurred(surface * is_plain, spread) / plain_around
    return heights + blurred(np.maximum(surface - heights, 0) * np.minimum(4 * plain_around, 1), 0.5)


@entry_point
def _heap_cones(cones: FloatRows, ground: FloatRows, heights: FloatRows) -> None:
    """A cone is its row and column, the height of its apex, its fall, and its radius in cells."""
    for cone in range(len(cones)):
        row, column, top, fall, radius = (
            int(cones[cone, 0]),
            int(cones[cone, 1]),
            cones[cone, 2],
            cones[cone, 3],
            cones[cone, 4],
        )
        reach = int(radius)
        for y in range(max(row - reach, 1), min(row + reach + 1, len(ground) - 1)):
            for x in range(max(column - reach, 1), min(column + reach + 1, len(ground) - 1)):
                left = max(1 - math.sqrt((y - row) * (y - row) + (x - column) * (x - column)) / radius, 0.0)
                surface = top - fall * (1 - left * (0.5 + 0.5 * left))
                # It thins to nothing at its rim, even where that hangs over a lower valley.
                heights[y, x] = max(heights[y, x], min(surface, ground[y, x] + fall * left))


def with_fans(settings: Drainage, level: Level, heights: Array) -> Array:
    """Where a steep stream comes down to a plain, it drops a cone. The smaller the stream, the steeper the cone."""
    usual = usual_catchment(settings)
    slopes = slopes_of(heights, level.cell)
    above_plain = heights - at_nearest_stream(level.routes, (level.catchments > usual) | (slopes < 0.02), heights)
    size = level.catchments / _F(usual)
    falls = _F(_FAN_HEIGHT * settings.slope_length * settings.sediment) * np.sqrt(size) * level.inside
    # The apex is where the stream has climbed so far above the plain.
    rows, columns = np.divmod(lowest_of(level.routes, above_plain > falls), level.side)
    is_large = (size[rows, columns] > 0.15) & (falls[rows, columns] > 0)
    rows, columns = rows[is_large], columns[is_large]
    fall = np.minimum(above_plain[rows, columns], 1.5 * falls[rows, columns])
    # A cone that was steeper than the ground above it would be a knob.
    hillside = blurred(slopes, 2.0)[rows, columns]
    slope = np.minimum(0.06 / size[rows, columns], _F(0.6) * hillside + _F(1e-3))
    radius = np.clip(fall / slope / level.cell, 1, level.side / 32)
    lift = 0.15 * slope * np.minimum(radius, 12) * level.cell
    cones = np.column_stack([rows, columns, heights[rows, columns] + lift, fall + lift, radius])
    heaped = heights.copy()
    _heap_cones(cones.astype(np.float32), heights, heaped)
    return heaped


def with_scree(settings: Drainage, level: Level, heights: Array) -> tuple[Array, Array]:
    """Rock falls from cliffs and buries the gullies below them. Also gives how much of the ground it covers."""
    talus = talus_slope(settings)
    slopes = slopes_of(heights, level.cell)
    cliffs = smooth_ramp(slopes, 1.15 * talus, 1.5 * talus)
    fallen = carried_down(level.routes, 1.5 * cliffs, level.cell / settings.slope_length)
    scree = blurred(np.minimum(fallen, 1) * (1 - cliffs) * smooth_ramp(slopes, 0.2 * talus, 0.5 * talus))
    buried = np.maximum(blurred(heights, settings.slope_length / 6 / level.cell) - heights, 0)
    return heights + scree * buried, scree
