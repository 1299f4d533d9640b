"""The presets that are made of landforms and drainage. Each is laid out for a level 8 km across.

In the drained ones, a trunk valley passes the origin and widens there into a plain. The river's height is much the same
at any seed, a little below z = 0, and a spur beside the plain reaches 0 and gives the origin its view.
"""

import math

from ..declaration import Values
from ..layers import DRY_GRASS, FOREST_FLOOR, GRASS, GRAVEL, HARDPAN, MUD, RED_SAND, ROCK, SAND, SCREE, SNOW
from ..rivers import bed_rules
from .karst import KARST
from .woods import ISLAND_WOOD, OASIS, PEAKS_WOOD, VALLEY_WOOD, litter

Course = tuple[tuple[int, int], ...]
# Each preset keeps to six layers, so that all its unpainted ground shares one material.
_NO_SNOW = {"height_min": 11_000.0, "layer": ROCK}
_BEDS = bed_rules(GRAVEL, MUD)
_DRY: Values = {"layer": DRY_GRASS, "slope_max": 33.0, "wetness_max": 0.45, "softness": 0.8}
_SUNBURNT = _DRY | {"northness_max": -0.22}
_SUMMIT_GRASS = _DRY | {"height_softness": 200.0, "noise_min": 0.4, "noise_scale": 160.0}
_LOWER_COURSE = (-9000, -5600), (-5800, -4400), (-4500, -2000), (-3200, -700), (-2000, -1000), (-900, -900), (300, -200)
_PLAIN_COURSE = (-2000, -900), (-1300, -1150), (-700, -800), (-200, -250), (600, 0), (850, 700), (800, 1400)


def _mountain(x: float, y: float, radius: float, height: float, seed: int) -> Values:
    return {"kind": "mountain", "center": (x, y), "radius": radius, "height": height, "roughness": 0.5, "seed": seed}


def _mesa(x: float, y: float, radius: float, top: float, seed: int) -> Values:
    mesa = {"kind": "plateau", "blend": "highest", "center": (x, y), "radius": radius, "seed": seed}
    return mesa | {"base": top - 250, "height": 250}


def _trunk(radius: float, floor: float, *upper_courses: Course) -> list[Values]:
    """A trough that leaves the square in the south-west. Its branches are shallower, since rivers steepen upstream."""
    trough = {"kind": "canyon", "blend": "lowest", "radius": radius, "height": 0, "base": floor}
    trough |= {"raggedness": 1, "edge_softness": 1}
    branches = [trough | {"path": path, "strength": 0.55, "seed": seed} for seed, path in enumerate(upper_courses, 1)]
    return [trough | {"path": _LOWER_COURSE}, *branches]


def _turned(degrees: float, *forms: Values) -> list[Values]:
    """About the origin."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def turn(form: Values) -> Values:
        x, y = form.get("center", (0, 0))
        center = round(x * cos - y * sin), round(x * sin + y * cos)
        return form | {"center": center, "rotation": form.get("rotation", 0) + degrees}

    return [turn(form) for form in forms]


def _swell(height: float) -> Values:
    """It lifts the whole level, so that even the trunk river has a fall."""
    return {"kind": "noise", "radius": 10_000, "height": height, "roughness": 0, "raggedness": 0}


def _plain(radius: float, depth: float) -> Values:
    """A long hollow that the river fills, but for a lake where it is deepest."""
    hollow = {"kind": "canyon", "path": _PLAIN_COURSE, "raggedness": 1, "edge_softness": 0.1, "roughness": 2, "seed": 7}
    return hollow | {"radius": radius, "height": depth}


def _knoll(radius: float) -> list[Values]:
    """A low, rolling spur, and on it a rise whose top is at z = 0."""
    both = {"kind": "noise", "edge_softness": 0.97, "raggedness": 0.45, "after_drainage": True}
    spur = {"blend": "highest", "center": (-radius / 5, radius / 6), "radius": radius, "stretch": 0.6, "rotation": -35}
    spur |= {"base": -radius / 35, "height": radius / 35, "seed": 2, "roughness": 1.3}
    return [both | spur, both | {"blend": "replace", "radius": radius / 3.5, "height": 0}]


def _spur(radius: float, height: float, roughness: float = 0.3) -> list[Values]:
    """It runs out from the valley's side, and ends in a rise whose top is at z = 0."""
    path = [(round(x * radius), round(y * radius)) for x, y in ((-0.05, 0.05), (-0.7, 0.5), (-1.0, 1.5))]
    spur = {
        "kind": "ridge",
        "blend": "highest",
        "path": path,
        "radius": radius,
        "base": -height,
        "height": (1 + roughness / 7.5) * height,  # which makes up for its saddles
    }
    top = {"kind": "noise", "blend": "replace", "radius": radius / 3.2, "height": 0, "edge_softness": 0.97}
    return [form | {"after_drainage": True} for form in (spur | {"edge_softness": 0.4, "roughness": roughness}, top)]


def _crags(radius: float, height: float, above: float) -> Values:
    """Knolls and outcrops on the high slopes, which would be too smooth without them."""
    knolls = {"kind": "noise", "radius": radius, "height": height, "frequency": 16, "roughness": 1.6, "seed": 5}
    return knolls | {"mask": {"height_min": above, "height_softness": 4 * height}, "after_drainage": True}


def _summit(x: float, y: float, radius: float, height: float, above: float) -> Values:
    """Sharp ribs and couloirs on a mountain's top, which the rivers have left round."""
    ribs = _mountain(x, y, radius, height, 4) | {"roughness": 1.5, "frequency": 1.7, "edge_softness": 0.6}
    return ribs | {"mask": {"height_min": above, "height_softness": 380}, "after_drainage": True}


def _surroundings(gullies: float, detail: float, **more: float) -> Values:
    """The shaping of the noise, which is the land beyond the square and part of the uplift within it."""
    bends = {"warp": 700.0, "warp_scale": 3800.0}
    return bends | {"gullies": gullies, "gully_scale": 900.0, "gully_octaves": 4, "detail": detail} | more


def _drainage(**values: float) -> Values:
    return {"enabled": True, **values}


def _butte(x: float, y: float, radius: float, top: float, seed: int) -> Values:
    """A mesa that its cap rock has kept from the rivers."""
    return _mesa(x, y, radius, top, seed) | {"base": top - 170, "height": 170, "after_drainage": True}


def _hoodoos(x: float, y: float, radius: float, seed: int) -> Values:
    field = {"kind": "towers", "center": (x, y), "radius": radius, "height": 34, "frequency": 1.75, "seed": seed}
    return field | {"edge_softness": 0.5, "after_drainage": True}


def _headland(x: float, y: float, radius: float, top: float, seed: int) -> list[Values]:
    """An old lava flow with a hummocky top. It ends in a cliff, whose scree is under the sea."""
    both = {"center": (x, y), "raggedness": 1, "seed": seed, "after_drainage": True}
    table = _mesa(x, y, radius, top, seed) | {"base": top - 150, "height": 150}
    return [table | both, {"kind": "mountain", "radius": 0.75 * radius, "height": 95, "frequency": 1.5} | both]


def _cinder_cone(x: float, y: float, radius: float, seed: int) -> Values:
    cone = {"kind": "volcano", "center": (x, y), "radius": radius, "height": 0.33 * radius, "seed": seed}
    return cone | {"after_drainage": True}


def _stacks(x: float, y: float, radius: float, seed: int) -> Values:
    """What the sea has left of a headland."""
    return _hoodoos(x, y, radius, seed) | {"height": 95, "frequency": 0.8}


# Rivers would cut through the rim of the crater.
_YOUNG_CONE: Values = {"kind": "volcano", "center": (200, 2650), "radius": 1900, "base": 130, "height": 780, "seed": 1}
_YOUNG_CONE |= {"blend": "replace", "edge_softness": 0.8, "raggedness": 0.3, "after_drainage": True}
_YOUNG_CONE |= {"roughness": 1.25, "frequency": 1.3}
_SAND_SEA: Values = {"kind": "dunes", "radius": 24_000, "brink": 1}
_ON_WINDWARD_SLOPES = {"slope_max": 19, "noise_min": 0.4, "noise_scale": 900, "height_min": -72, "height_softness": 30}
_DESERT_FLOOR: Values = {"slope_max": 5.0, "height_max": OASIS["height_max"], "noise_scale": 500.0, "softness": 1.0}
_ISLETS = (-6600, 6400, 1700, 400, 2), (6400, 6000, 1300, 310, 3), (4800, -7900, 1500, 330, 4)
# Far ranges, which give the sand sea its depth.
_OUTLIERS = (
    (2600, 9000, 2400, 620, 2),
    (-9000, 6500, 2600, 700, 3),
    (9500, -3000, 2200, 560, 4),
    (-4000, -9500, 2500, 640, 5),
)

SHAPED_PRESETS: dict[str, Values] = {
    "valley": {
        "relief": 560.0,
        "base_height": -160.0,
        "sea_level": -270.0,
        "height": {"scale": 4000.0, "octaves": 4, "persistence": 0.45},
        "shaping": _surroundings(35, 0.6, ridges=0.3, valleys=0.2),
        "landforms": [
            _mountain(-1900, 3100, 3000, 500, 0),
            _mountain(2900, -3000, 2500, 420, 1),
            _mountain(-1700, -3300, 1700, 260, 2),
            _mountain(3700, 900, 1600, 260, 3),
            *_trunk(1700, -160, ((700, 300), (1300, 1700), (2000, 2700), (3300, 3100), (4700, 4500), (5200, 6000))),
            _swell(185),
            _plain(1550, 300),
            *_spur(600, 125, roughness=0),
            _crags(7000, 32, 260),
            _summit(-1700, 2400, 2100, 230, 190),
            _summit(2900, -3000, 1600, 190, 220),
        ],
        "drainage": _drainage(
            age=0.66, hardness=0.43, talus_angle=26, gullies=1.05, sediment=0.6, slope_length=270, basin_size=1200
        ),
        "biomes": {
            "warmth": 0.85,
            "grass": {"flow_max": 1.0},
            "rock": {"slope_min": 35.0},
            "sand": {"layer": DRY_GRASS, "height_max": 12_000.0, "moisture_max": 0.42, "softness": 1.0},
            "snow": _NO_SNOW,
            "rules": [
                _SUNBURNT | {"height_min": 330.0, "height_softness": 200.0},
                _SUMMIT_GRASS | {"height_min": 640.0},
                litter(VALLEY_WOOD, 590),
                {"layer": ROCK, "slope_min": 24.0, "height_min": 540.0, "height_softness": 160.0, "noise_min": 0.4},
                {"layer": GRAVEL, "scree_min": 0.75, "slope_max": 38.0, "noise_min": 0.4},
                *_BEDS,
            ],
        },
    },
    "peaks": {
        "relief": 1100.0,
        "base_height": -310.0,
        "sea_level": -430.0,
        "height": {"scale": 5600.0, "octaves": 4, "persistence": 0.45},
        "shaping": _surroundings(110, 1.4, ridges=0.6, valleys=0.15),
        "landforms": _turned(
            180,
            _mountain(-1700, 2700, 2800, 900, 0),
            _mountain(3300, 500, 2300, 800, 1),
            _mountain(-1300, -3400, 2100, 600, 2),
            *_trunk(
                1600,
                -310,
                ((700, 300), (1100, 1600), (900, 2900), (1700, 4200), (1500, 6000)),
                ((500, -400), (1300, -1500), (1600, -2800), (3000, -3900), (4600, -4300)),
            ),
            _swell(380),
            _plain(1200, 520),
            *_spur(650, 210),
            _crags(6000, 45, 240),
            _summit(-1700, 2700, 2100, 230, 500),
            _summit(3300, 500, 1800, 200, 450),
            _summit(-1300, -3400, 1500, 170, 400),
        ),
        "drainage": _drainage(age=0.8, hardness=0.52, talus_angle=34, slope_length=310, basin_size=1000, gullies=0.8),
        "bedrock": {"thickness": 9.0, "dip": 17.0, "folding": 45.0, "fold_scale": 2400.0, "joint_spacing": 10.0}
        | {"cliffs": 0.4, "crags": 16.0, "ledges": 1.4, "blocks": 1.8, "bands": 0.3, "stains": 0.35},
        "biomes": {
            "warmth": 0.8,
            "lapse": 0.54,
            "curvature_scale": 130.0,
            "grass": {"flow_max": 1.0, "temperature_min": 0.3},
            "rock": {"slope_min": 39.0, "softness": 0.2},
            "sand": {"layer": DRY_GRASS, "height_max": 12_000.0, "moisture_max": 0.36, "softness": 1.0},
            "snow": {"temperature_max": 0.13, "slope_max": 66.0, "softness": 0.9},
            "rules": [
                _SUNBURNT | {"height_min": 480.0, "height_softness": 260.0, "temperature_min": 0.3},
                _SUMMIT_GRASS | {"temperature_min": 0.28, "temperature_max": 0.4},
                litter(PEAKS_WOOD, 620),
                {"layer": SCREE, "slope_max": 34.0, "temperature_min": 0.13, "temperature_max": 0.29},
                {"layer": SCREE, "scree_min": 0.6, "slope_max": 42.0, "temperature_min": 0.16}
                | {"noise_min": 0.36, "noise_scale": 45.0, "softness": 0.7},
                # Snow lasts longest on the shaded side, and in the gullies that avalanches fill.
                {"layer": SNOW, "temperature_max": 0.24, "northness_min": 0.3, "slope_max": 50.0, "softness": 0.6},
                {"layer": SNOW, "temperature_max": 0.19, "curvature_max": -0.06, "slope_max": 66.0, "softness": 0.6},
                {"layer": SNOW, "temperature_max": 0.25, "curvature_max": -0.2, "slope_max": 60.0, "softness": 0.6}
                | {"noise_min": 0.45, "noise_scale": 300.0},
                # The wind strips it from steep ribs.
                {"layer": ROCK, "slope_min": 44.0, "curvature_min": 0.16, "softness": 0.5},
                *bed_rules(SCREE, FOREST_FLOOR),
            ],
        },
    },
    "badlands": {
        "relief": 480.0,
        "base_height": -265.0,
        "sea_level": -340.0,
        "height": {"scale": 3600.0, "octaves": 4, "persistence": 0.45},
        "shaping": _surroundings(16, 0.5, valleys=0.3, plateau=0.6, gully_scale=400.0),
        "landforms": _turned(
            116,
            _mesa(-1500, 2200, 2400, 35, 0),
            _mesa(2100, -2500, 2200, -5, 1),
            *_trunk(800, -265, ((700, 300), (1900, 100), (2700, 1100), (2500, 2500), (3800, 3300), (5600, 3400))),
            _swell(170),
            {"kind": "basin", "center": (380, 30), "radius": 1100, "height": 220, "stretch": 0.7, "rotation": 35},
            *_spur(480, 140),
            _butte(-250, -1150, 420, 80, 0),
            _butte(1500, 750, 520, 110, 1),
            _butte(-1500, -250, 330, 70, 2),
            _hoodoos(170, -130, 150, 0),
            _hoodoos(-450, -420, 300, 1),
            _hoodoos(900, 650, 330, 2),
        ),
        "drainage": _drainage(
            age=0.68, hardness=0.55, talus_angle=34, sediment=0.7, slope_length=85, basins=0, gullies=1.3
        ),
        "bedrock": {"dip": 0.7, "folding": 6.0, "fold_scale": 2500.0, "hardness": 0.6, "cliffs": 0.85, "crags": 5.0}
        | {"ledges": 1.7, "blocks": 1.0, "bands": 0.9, "stains": 0.25},
        "volume": {"arches": 0.1, "arch_size": 30.0},
        "biomes": {
            "warmth": 0.9,
            "wetness": 0.2,
            "lapse": 0.1,
            "rock": {"slope_min": 23.0},
            "sand": {"height_max": 12_000.0, "moisture_max": 0.3, "softness": 0.8},
            "snow": _NO_SNOW,
            "grass": {"flow_max": 1.0, "moisture_min": 0.0},
            "rules": [
                {"layer": GRASS, "slope_max": 14.0, "noise_min": 0.58, "noise_scale": 22.0, "softness": 1.0},
                {"layer": GRASS, "slope_max": 20.0, "wetness_min": 0.6, "softness": 0.8},
                {"layer": SAND, "slope_max": 16.0, "noise_min": 0.57, "noise_scale": 7.0, "softness": 1.0},
                {"layer": SCREE, "slope_min": 16.0, "slope_max": 29.0, "noise_min": 0.48, "noise_scale": 45.0},
                {"layer": SCREE, "scree_min": 0.7, "slope_max": 34.0},
                *_BEDS,
            ],
        },
    },
    "karst": KARST,
    "volcano": {
        "relief": 60.0,
        "base_height": -205.0,
        "sea_level": -100.0,
        "water": True,
        "height": {"scale": 2000.0},
        "shaping": {"detail": 0.7},
        "landforms": [
            {"kind": "noise", "center": (0, 1400), "radius": 4000, "height": 150, "roughness": 0.25, "frequency": 1.5},
            {"kind": "volcano", "center": (200, 2650), "radius": 2700, "height": 950, "roughness": 0.5},
            _mountain(-2200, 1100, 1400, 330, 0),
            _mountain(2200, 600, 1200, 240, 1),
            *_headland(750, -1200, 750, -50, 0),
            *_headland(-1900, -450, 1000, -40, 1),
            *_headland(3000, 1700, 1000, -30, 2),
            *_headland(-1200, 4700, 1200, -25, 3),
            _stacks(1400, -1450, 420, 0),
            _stacks(-2400, -1150, 420, 1),
            *_knoll(700),
            _YOUNG_CONE,
            _cinder_cone(1550, 1500, 520, 2),
            _cinder_cone(-1150, -150, 430, 3),
            _crags(3600, 15, 130) | {"center": (200, 2000)},
            *(_mountain(*islet) | {"roughness": 1, "after_drainage": True} for islet in _ISLETS),
        ],
        "drainage": _drainage(
            age=0.42, hardness=0.5, slope_length=110, basins=0, gullies=1.0, center_y=1400, size=10_000
        ),
        "bedrock": {"thickness": 11.0, "dip": 4.0, "joint_spacing": 6.0, "cliffs": 0.15, "crags": 9.0}
        | {"bands": 0.45, "stains": 0.4},
        "biomes": {
            "warmth": 0.95,
            "lapse": 0.6,
            "grass": {"flow_max": 1.0},
            "rock": {"slope_min": 42.0},
            "sand": {"height_max": 2.5, "moisture_max": 1.0, "height_softness": 3.0},
            "snow": _NO_SNOW,
            "rules": [
                {"layer": DRY_GRASS, "moisture_max": 0.36, "height_min": 8.0, "slope_max": 38.0, "softness": 1.0},
                _SUMMIT_GRASS | {"temperature_max": 0.68},
                litter(ISLAND_WOOD, 370) | {"height_min": 70.0},
                {"layer": SCREE, "temperature_max": 0.54, "slope_max": 40.0, "softness": 0.6},
                {"layer": SCREE, "scree_min": 0.85, "slope_max": 38.0},
                # Rocky shores part the beaches.
                {"layer": ROCK, "height_min": -0.5, "height_max": 4.0, "height_softness": 3.0}
                | {"noise_min": 0.57, "noise_scale": 420.0},
                *bed_rules(SCREE, SAND),
            ],
        },
    },
    "dunes": {
        "relief": 40.0,
        "base_height": -116.0,
        "sea_level": -230.0,
        "height": {"scale": 3000.0, "octaves": 2},
        "landforms": [
            _SAND_SEA | {"height": 105, "rotation": 14, "frequency": 1.35, "roughness": 1.15},
            # The old floor of the desert shows between the dunes.
            {"kind": "noise", "radius": 24_000, "blend": "highest", "base": -78, "height": 3, "frequency": 16},
            _mountain(-1500, 3300, 1200, 400, 0) | {"roughness": 1},
            _mountain(3000, 1500, 850, 290, 1) | {"roughness": 1},
            _SAND_SEA | {"height": 13, "rotation": -28, "frequency": 1.05, "seed": 1, "mask": _ON_WINDWARD_SLOPES},
            *(_mountain(*outlier) | {"roughness": 1} for outlier in _OUTLIERS),
            *_knoll(380),
            _crags(1300, 16, 10) | {"center": (-1500, 3300)},
            _crags(1000, 13, 0) | {"center": (3000, 1500)},
        ],
        "biomes": {
            "warmth": 1.0,
            "wetness": 0.05,
            "lapse": 0.1,
            "rock": {"slope_min": 20.0, "height_min": 265.0, "height_softness": 30.0},
            "sand": {"height_max": 12_000.0, "moisture_max": 1.0},
            "snow": _NO_SNOW,
            "rules": [
                {"layer": RED_SAND, "height_max": 178.0, "height_softness": 60.0, "softness": 1.0},
                {"layer": RED_SAND, "curvature_max": -0.1, "softness": 1.0},
                _DESERT_FLOOR | {"layer": GRAVEL, "noise_min": 0.5},
                _DESERT_FLOOR | {"layer": HARDPAN, "noise_max": 0.45},
                OASIS | {"layer": GRASS, "slope_max": 8.0, "softness": 0.9},
                # Drifts break up the pans and the oases.
                _DESERT_FLOOR | {"layer": RED_SAND, "slope_max": 10.0, "noise_min": 0.56, "noise_scale": 24.0},
                {"layer": GRAVEL, "slope_min": 14.0, "slope_max": 26.0, "height_min": 275.0, "height_softness": 30.0},
            ],
        },
    },
}
