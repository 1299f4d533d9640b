"""Limestone country: towers on a plain, and a pitted upland with a gorge through it and caves under it.

It needs no drainage, since its water runs underground. Its river is the water table, which lies at the sea's level.
"""

import itertools

from ..declaration import Values
from ..layers import DIRT, FOREST_FLOOR, GRAVEL, MOSS, ROCK
from .woods import KARST_MOSS, KARST_WOOD

Course = tuple[tuple[float, float], ...]
_SILT = DIRT  # which stands in for it
_GORGE = (
    *((500, 4700), (1300, 3700), (900, 2900), (520, 2100), (300, 1600), (560, 1150)),
    *((310, 750), (370, 380), (200, 90), (190, -130), (55, -195)),
)
_MEANDERS = (55, -195), (-80, -260), (-480, -130), (-950, -520), (-700, -1100), (-1300, -1700), (-2300, -1700)
_LOWER_COURSE = (-2300, -1700), (-3200, -1700), (-3300, -2700), (-4700, -3000)
_EVERYWHERE: Values = {"kind": "towers", "radius": 14_000, "edge_softness": 0.1, "raggedness": 0}
_ON_THE_UPLAND: Values = {"center": (50, 1000), "radius": 1700, "raggedness": 0}
_ON_THE_UPLAND |= {"mask": {"height_min": 60, "height_softness": 70}}


def _rounded(course: Course) -> Course:
    """With its corners cut off."""
    cuts = (
        (x0 + share * (x1 - x0), y0 + share * (y1 - y0))
        for (x0, y0), (x1, y1) in itertools.pairwise(course)
        for share in (0.25, 0.75)
    )
    return course[0], *cuts, course[-1]


def _upland(x: float, y: float, radius: float, top: float, seed: int, roughness: float = 0) -> Values:
    """Only the cliff at its rim, and a little of the scree below that, stand above the plain."""
    table = {"kind": "plateau", "blend": "highest", "center": (x, y), "radius": radius, "seed": seed}
    return table | {"base": -1.05 * top, "height": 2.05 * top, "raggedness": 0.6, "roughness": roughness}


def _river(course: Course) -> Values:
    """It is in parts, since each point of a curve costs time all over the box around it."""
    canyon = {
        "kind": "canyon",
        "blend": "lowest",
        "path": _rounded(course),
        "radius": 175,
        "edge_softness": 0.42,
        "raggedness": 1,
    }
    return canyon | {"base": 220, "height": 230, "roughness": 0}


KARST: Values = {
    "relief": 5.0,
    "base_height": -4.0,
    "sea_level": -5.0,
    "water": True,
    "height": {"scale": 700.0, "octaves": 3},
    "shaping": {"detail": 0.4},
    "landforms": [
        _EVERYWHERE | {"height": 250, "frequency": 1.0, "seed": 1},
        _EVERYWHERE | {"height": 125, "frequency": 0.75, "seed": 2},
        {"kind": "noise", "blend": "lowest", "radius": 520, "base": -2, "height": 0, "edge_softness": 0.45},
        _upland(-40, 520, 520, 85, 0, roughness=0.6),
        _upland(-330, 950, 760, 105, 1),
        _upland(520, 900, 780, 115, 2),
        _ON_THE_UPLAND | {"kind": "noise", "height": 55, "frequency": 3.2, "seed": 3},
        _ON_THE_UPLAND | {"kind": "dolines", "height": 38, "frequency": 1.25},
        _river(_GORGE),
        _river(_MEANDERS),
        _river(_LOWER_COURSE),
        {"kind": "noise", "blend": "replace", "radius": 80, "height": 0, "edge_softness": 0.97},
    ],
    "bedrock": {"thickness": 7.5, "joint_spacing": 9.0, "cliffs": 0.55, "crags": 11.0, "ledges": 1.9, "blocks": 1.2}
    | {"bands": 0.45, "stains": 0.9},
    "caves": {"enabled": True, "length": 5000.0, "entrances": 7, "maze": 0.75, "depth": 190.0, "size": 1500.0},
    "biomes": {
        "warmth": 0.9,
        "wetness": 0.75,
        "grass": {"flow_max": 1.0, "slope_max": 58.0},
        "rock": {"slope_min": 55.0},
        # It has neither, and their layers would take room in its material.
        "sand": {"height_max": -11_000.0, "layer": _SILT},
        "snow": {"height_min": 11_000.0, "layer": ROCK},
        "rules": [
            {"layer": MOSS, "slope_max": 30.0, "noise_max": 0.3, "noise_scale": 45.0, "softness": 1.0},
            KARST_WOOD | {"layer": FOREST_FLOOR, "height_min": 28.0, "slope_max": 32.0, "noise_min": 0.4},
            KARST_MOSS | {"layer": MOSS},
            {"layer": GRAVEL, "height_max": 0.9, "height_softness": 1.0, "slope_max": 40.0},
            {"layer": _SILT, "surface": "floor", "slope_max": 24.0},
            {"layer": MOSS, "surface": "underground", "daylight_max": 10.0, "slope_max": 60.0, "softness": 0.8}
            | {"noise_min": 0.52, "noise_scale": 7.0},
            {"layer": GRAVEL, "surface": "floor", "gravel_min": 0.5},
            {"layer": GRAVEL, "gravel_min": 0.5},
        ],
    },
}
