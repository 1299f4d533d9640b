"""From the valleys of one level to the ground that a world stores, with its maps."""

import numpy as np

from ..base.arrays import Array
from ..base.units import HEIGHT_METRE
from ..field.height.drained import FULL_MAP, MAPS, DrainedGround
from ..settings.drainage import Drainage
from .basins import Basins, digging
from .deposits import (
    rounded,
    with_channels,
    with_fans,
    with_flood_plains,
    with_inner_valleys,
    with_scree,
    with_slumps,
    with_soil,
)
from .grids import blurred, slopes_of, smooth_ramp
from .incision import Incision, Level, least_slopes, usual_catchment
from .marching import UNREACHED, Routes, filled
from .routing import at_nearest_stream, carried_up, drained_cells

_LAKE_SLOPE = 1e-4  # only so that water is routed across it
_HEIGHT_STEPS = 2048  # in a cell's width, at least. Finer steps would not show, and would not compress
_MAP_STEP = 4
_F = np.float32


def finished(settings: Drainage, incision: Incision, level: Level, basins: Basins, key: str) -> DrainedGround:
    grids = _with_deposits(settings, level, basins)
    if level.side > settings.cells:
        level.release()
    heights, dug, bare, scree, least = incision.bending.straightened(*grids)
    del grids
    outlets = incision.outlets_of(level.straight_uplift)
    is_outlet = outlets < UNREACHED
    is_dug = dug > 0
    heights = np.where(is_outlet, level.straight_uplift, heights - dug)
    # Fans dam the rivers beside them. What they dam silts up, but the basins stay open.
    surface, routes = filled(heights, outlets, _F(level.cell) * np.where(is_dug, _F(_LAKE_SLOPE), _F(0.3) * least))
    is_lake = is_dug & (surface > heights)
    maps = {"scree": _as_map(scree), "sediment": _as_map(smooth_ramp(surface - bare, 0, 0.02 * settings.slope_length))}
    levels = _as_levels(np.where(is_lake, heights, surface), level.cell)
    maps |= _water_maps(settings, level, surface, routes, is_lake | (is_outlet & (level.inside > 0)))
    stacked = np.stack([maps[name] for name in MAPS], axis=-1)
    return DrainedGround(key, (settings.center_x, settings.center_y), settings.size, levels, stacked)


def _with_deposits(settings: Drainage, level: Level, basins: Basins) -> tuple[Array, ...]:
    """The heights, how deep to dig them, the heights without sediment, the scree, and the least slopes."""
    worn = with_soil(settings, level, rounded(settings, level))
    worn = with_inner_valleys(settings, level, worn)
    bare, scree = with_scree(settings, level, with_slumps(settings, level, worn))
    heights = with_fans(settings, level, with_flood_plains(settings, level, bare)) if settings.sediment else bare
    heights = with_channels(settings, level, heights)
    return heights, digging(level, heights, basins), bare, scree, least_slopes(settings, level)


def _as_levels(heights: Array, cell: float) -> Array:
    step = 1 << max(int(cell * HEIGHT_METRE / _HEIGHT_STEPS).bit_length() - 1, 0)
    return np.rint(heights * _F(HEIGHT_METRE / step)).astype(np.int32) * step


def _as_map(shares: Array) -> Array:
    return np.clip(np.rint(shares * _F(FULL_MAP / _MAP_STEP)) * _MAP_STEP, 0, FULL_MAP).astype(np.int8)


def _water_maps(settings: Drainage, level: Level, surface: Array, routes: Routes, is_water: Array) -> dict[str, Array]:
    turns = level.rng.random(surface.shape, np.float32)
    size = np.sqrt(drained_cells(routes, turns)) * _F(level.cell / usual_catchment(settings))
    is_stream = is_water | (size > 0.6)
    slopes = slopes_of(surface, level.cell)
    above = surface - at_nearest_stream(routes, is_stream, surface)
    along = carried_up(routes, is_stream, -level.cell / settings.slope_length)
    near = np.clip(along - above / _F(0.1 * settings.slope_length), 0, 1)
    # As in the topographic wetness index: much water, on a gentle slope.
    gathered = blurred(size / (size + _F(0.1) + 2 * slopes), 1.0)
    return {
        "flow": _as_map(np.where(is_water, _F(0), size / (size + _F(0.6)))),
        "wetness": _as_map(np.maximum(_F(1.6) * gathered, is_water)),
        "water": _as_map(blurred(near, 1.0)),
    }
