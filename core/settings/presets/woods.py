"""Where the presets have woods, thickets and oases. Plants share these limits with their soil, and so its patches."""

from ..declaration import Values
from ..layers import FOREST_FLOOR

_WOODS: Values = {"noise_scale": 620.0, "softness": 0.4, "clearing": 130.0}
VALLEY_WOOD = _WOODS | {"slope_max": 36.0, "noise_min": 0.52, "height_softness": 110.0}
PEAKS_WOOD = _WOODS | {"slope_max": 40.0, "noise_min": 0.44, "height_softness": 170.0}
ISLAND_WOOD = _WOODS | {"slope_max": 38.0, "noise_min": 0.44, "height_softness": 90.0}
KARST_WOOD = _WOODS | {"noise_scale": 380.0, "clearing": 150.0}
KARST_MOSS: Values = {"slope_max": 68.0, "noise_min": 0.54, "noise_scale": 70.0, "softness": 0.3}
OASIS: Values = {"noise_min": 0.66, "noise_scale": 600.0, "height_max": 158.0}


def litter(wood: Values, tree_line: float) -> Values:
    """A biome rule. Grass reaches a little way in under the outermost trees."""
    inside = {"noise_min": wood["noise_min"] + 0.04, "slope_max": wood["slope_max"] - 4}
    return wood | inside | {"layer": FOREST_FLOOR, "height_max": tree_line - wood["height_softness"] / 3}
