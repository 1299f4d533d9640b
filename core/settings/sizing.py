"""Fitting a preset to the size of a level."""

import math
from typing import TYPE_CHECKING, Any, TypeVar

from ..base.checks import Spec, checked
from .biomes import Limits
from .caves import DEEPEST_CAVES, WIDEST_CAVES
from .declaration import Settings
from .drainage import LARGEST_SQUARE, MOST_SAMPLES, Drainage
from .landforms import Landform

if TYPE_CHECKING:
    from .landscape import Landscape

S = TypeVar("S", bound=Settings)
USUAL_SIZE = 8000.0
LEVEL_SIZE = Spec("Level Size", "Width of the level that the landscape is fitted to", 500, 60_000, "m")
_WIDEST_CELL = 32.0  # metres, beyond which drainage gets more samples
# Lengths over the map. Most others are heights, and `slope_length` goes with those, so that slopes stay as steep.
_WIDTHS = {
    *("scale", "offset_x", "offset_y", "warp", "warp_scale", "gully_scale", "island_radius", "noise_scale"),
    *("radius", "size", "center_x", "center_y", "basin_size", "clump_size", "clearing", "fold_scale"),
}
_PATCHES = "noise_scale", "clump_size"  # Trees keep their size, so woods shrink less than the land does.
# These suit a person, whatever the size of the land.
_UNSCALED = {
    *("soil_depth", "detail_scale", "volume", "placement", "view_distance", "sink", "trunk", "crown", "wading"),
    *("caves", "daylight_min", "daylight_max"),
}
_SMALLEST_WITH_CAVES = 0.6  # of the usual size. Lower hills could not hold passages


def _factor(settings: Settings, name: str, wider: float, taller: float) -> float:
    if isinstance(settings, Limits) and name in _PATCHES:
        return max(wider, math.sqrt(wider))
    return wider if name in _WIDTHS else taller


def _scaled(settings: S, wider: float, taller: float) -> S:
    changes: dict[str, Any] = {}
    for name, _, spec in settings.declared():
        value = getattr(settings, name)
        if name in _UNSCALED:
            continue
        if spec is None:
            changes[name] = _scaled(value, wider, taller)
        elif spec.unit == "m" and spec.low < value < spec.high:
            changes[name] = min(max(value * _factor(settings, name, wider, taller), spec.low), spec.high)
    for name, _, _ in settings.lists():
        changes[name] = [_scaled(item, wider, taller) for item in getattr(settings, name)]
    if isinstance(settings, Landform):
        changes["center"] = [value * wider for value in settings.center]
        changes["path"] = [(x * wider, y * wider) for x, y in settings.path]
    return settings.replace(**changes)


def heightened(settings: S, factor: float) -> S:
    """With its heights multiplied, and its widths as they are."""
    return _scaled(settings, 1, factor)


def _widening(size: float, drainage: Drainage) -> float:
    """The land around the level shrinks as the level grows, until the largest fills the largest drained square."""
    if size <= USUAL_SIZE or not drainage.enabled:
        return size / USUAL_SIZE
    most = LARGEST_SQUARE / drainage.size
    return 1 + (most - 1) * (size - USUAL_SIZE) / (LEVEL_SIZE.high - USUAL_SIZE)


def _factors(land: "Landscape", size: float) -> tuple[float, float]:
    """A smaller level is a model of the usual one. A larger one is wider by more than it is taller, as ranges are."""
    wider = _widening(checked("size", size, 0.0, LEVEL_SIZE), land.drainage)
    if land.caves.enabled:
        wider = max(wider, _SMALLEST_WITH_CAVES)
    return wider, min(wider, math.sqrt(wider))


def fitted_rule(rule: S, land: "Landscape", size: float) -> S:
    """Scale a scatter rule by the factors that `fitted` uses for its landscape."""
    return _scaled(rule, *_factors(land, size))


def fitted(land: "Landscape", size: float) -> "Landscape":
    """Scale a preset to a level of `size` metres."""
    wider, taller = _factors(land, size)
    scaled = _scaled(land, wider, taller)
    drainage = scaled.drainage
    caves = {"size": min(land.caves.size * wider, WIDEST_CAVES), "depth": min(land.caves.depth * taller, DEEPEST_CAVES)}
    return scaled.replace(
        caves=caves if land.caves.enabled else {},
        drainage={"samples": MOST_SAMPLES} if drainage.size > _WIDEST_CELL * drainage.samples else {},
        shaping={"detail": min(scaled.shaping.detail, land.shaping.detail)},
        biomes={"lapse": min(land.biomes.lapse / taller, 10)},
    )
