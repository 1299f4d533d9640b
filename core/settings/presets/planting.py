"""What the presets are planted with. Heights are from sea level, and rules of one noise scale share their patches."""

from typing import Any

from ..declaration import Values
from ..landscape import Landscape
from ..layers import DIRT, DRY_GRASS, FOREST_FLOOR, GRASS, GRAVEL, MOSS, MUD, ROCK, SAND, SCREE
from ..scatter import ScatterRule, numbered
from ..sizing import fitted_rule
from .woods import ISLAND_WOOD, KARST_MOSS, KARST_WOOD, OASIS, PEAKS_WOOD, VALLEY_WOOD


def _rule(name: str, source: str, density: float, *groups: Values, **values: Any) -> Values:
    merged = {key: value for group in (*groups, values) for key, value in group.items()}
    return {"name": name, "source": source, "density": density, **merged}


def _clumps(size: float, clumping: float = 1.0) -> Values:
    return {"clumping": clumping, "clump_size": size}


def _ferns(density: float, *layers: int) -> Values:
    return _rule("Ferns", "fern", density, _clumps(11), layers=list(layers), slope_max=50.0)


def _meadow(flowers: float = 500) -> list[Values]:
    return [
        _rule("Grass", "grass", 9000, layers=[GRASS, DRY_GRASS]),
        # It gives a meadow its grain beyond the last blades.
        _rule("Rough Grass", "grass", 330, _clumps(13), layers=[GRASS, DRY_GRASS], scale_min=1.0, scale_max=1.7)
        | {"view_distance": 380.0, "seed": 3},
        _rule("Flowers", "flowers", flowers, _clumps(22), layers=[GRASS]),
        _rule("Woodland Grass", "grass", 900, _clumps(9), layers=[FOREST_FLOOR], scale_max=0.9, seed=1),
    ]


_REEDS = _rule("Reeds", "reeds", 2200, _clumps(45), water_min=0.55, slope_max=14.0, wading=0.45)
_FALLEN = _rule("Fallen Rock", "boulder", 45, _clumps(35), scree_min=0.55, slope_max=40.0, scale_max=2.4)
# They break the line of a shore.
_WATERSIDE = (
    _rule("Willows", "shrub", 150, _clumps(45), water_min=0.6, slope_max=30.0, scale_min=1.0, scale_max=2.8, seed=2)
    | {"view_distance": 1400.0},
    _rule("Shore Rocks", "boulder", 70, _clumps(30), water_min=0.75, slope_max=35.0, wading=0.5, seed=2),
)
_BOULDERS = _rule("Boulders", "boulder", 3, _clumps(90), slope_max=32.0, seed=1)
_STONES = _rule("Stones", "stones", 900, _clumps(12, 0.7), layers=[DIRT, GRAVEL, SCREE], slope_max=38.0, wading=0.3)

_SOIL: Values = {"layers": [GRASS, DRY_GRASS, FOREST_FLOOR, MOSS]}
_VALLEY_WOOD, _PEAKS_WOOD, _ISLAND_WOOD, _KARST_WOOD = (
    wood | _SOIL for wood in (VALLEY_WOOD, PEAKS_WOOD, ISLAND_WOOD, KARST_WOOD)
)

_PLANTINGS: dict[str, list[Values]] = {
    "valley": [
        _rule("Spruce", "spruce", 170, _VALLEY_WOOD, _clumps(55, 0.7), height_min=290.0, height_max=590.0),
        _rule("Pine", "pine", 35, _VALLEY_WOOD, _clumps(170), height_min=170.0, height_max=630.0),
        _rule("Broadleaf", "broadleaf", 52, _VALLEY_WOOD, _clumps(50, 0.85), height_max=310.0),
        _rule("Birch", "birch", 40, _VALLEY_WOOD, _clumps(90), noise_min=0.48, height_max=480.0),
        _rule("Shrubs", "shrub", 260, _VALLEY_WOOD, _clumps(25), noise_min=0.46, noise_max=0.54, height_max=700.0),
        _rule("Undergrowth", "shrub", 110, _VALLEY_WOOD, _clumps(18), height_max=590.0, scale_max=0.9, seed=1)
        | {"scale_min": 0.35, "view_distance": 160.0},
        _rule("Field Trees", "broadleaf", 2.2, _VALLEY_WOOD, _clumps(90), noise_min=0.3, noise_max=0.52, seed=1)
        | {"height_max": 420.0, "scale_max": 1.4, "clearing": 50.0},
        _rule("Logs", "log", 12, _VALLEY_WOOD, noise_min=0.55, slope_max=24.0, height_max=570.0),
        *_meadow(),
        _ferns(500, FOREST_FLOOR),
        _REEDS | {"layers": [GRASS, MUD, GRAVEL]},
        *_WATERSIDE,
        _FALLEN,
        _BOULDERS,
        _STONES,
    ],
    "peaks": [
        _rule("Spruce", "spruce", 180, _PEAKS_WOOD, _clumps(60, 0.7), height_max=640.0),
        _rule("Pine", "pine", 45, _PEAKS_WOOD, _clumps(120), height_max=720.0, scale_min=0.5, scale_max=1.0),
        _rule("Shrubs", "shrub", 160, _PEAKS_WOOD, _clumps(25), noise_min=0.38, noise_max=0.47, height_max=840.0),
        _rule("Logs", "log", 12, _PEAKS_WOOD, noise_min=0.48, slope_max=24.0, height_max=600.0),
        *_meadow(flowers=900),
        _rule("Tussocks", "tussock", 700, _clumps(10), layers=[GRASS, DRY_GRASS, SCREE], slope_max=36.0),
        _REEDS,
        *_WATERSIDE,
        _FALLEN | {"density": 60},
        _BOULDERS | {"density": 7},
        _STONES,
    ],
    "badlands": [
        _rule("Cactus", "cactus", 16, _clumps(170), layers=[GRASS, SAND], slope_max=20.0),
        _rule("Scrub", "sagebrush", 260, _clumps(50, 0.8), slope_max=26.0),
        _rule("Mesquite", "mesquite", 7, _clumps(140), slope_max=26.0, wetness_min=0.3, scale_min=0.35, scale_max=0.8),
        _rule("River Trees", "mesquite", 60, _clumps(90), water_min=0.15, slope_max=20.0, scale_max=1.5, seed=1),
        _rule("Dry Grass", "tussock", 5000, _clumps(14, 0.7), layers=[GRASS], slope_max=22.0),
        _rule("Tufts", "tussock", 900, _clumps(14), layers=[SAND, SCREE], slope_max=28.0, seed=1),
        _REEDS,
        _FALLEN,
        _BOULDERS,
        _STONES | {"layers": [], "density": 700},
    ],
    "karst": [
        _rule("Hill Forest", "broadleaf", 95, _KARST_WOOD, _clumps(45, 0.6), height_min=22.0, scale_min=0.4)
        | {"scale_max": 0.95, "slope_max": 54.0},
        _rule("Groves", "broadleaf", 34, _KARST_WOOD, _clumps(70), height_max=22.0, noise_min=0.5, seed=1),
        _rule("Pines", "pine", 22, _KARST_WOOD, _clumps(120), height_min=90.0, scale_min=0.5, scale_max=0.9),
        _rule("Shrubs", "shrub", 330, _clumps(22), slope_min=18.0, slope_max=44.0, scale_max=2.4)
        | _SOIL
        | {"view_distance": 800.0, "curvature_max": 0.3},
        _rule("Thickets", "shrub", 1100, KARST_MOSS, _clumps(18), slope_min=36.0, scale_max=2.6, seed=2)
        | {"view_distance": 800.0},
        *_meadow(flowers=90),
        _ferns(1300, MOSS, FOREST_FLOOR, GRASS),
        _rule("Sedge", "grass", 7500, _clumps(7, 0.3), layers=[MOSS], slope_max=50.0, scale_max=0.9, seed=2),
        _rule("Reeds", "reeds", 2200, _clumps(30), height_max=1.0, height_softness=1.0, slope_max=30.0, wading=0.45),
        _rule("Fallen Rock", "boulder", 40, _clumps(30), curvature_max=-0.25, slope_max=40.0, scale_max=2.6)
        | {"trunk": 0.6},
        _rule("Chips", "stones", 700, _clumps(30), curvature_max=-0.25, slope_max=40.0, scale_min=1.2, scale_max=3.0)
        | {"seed": 1},
        _rule("Bushes", "shrub", 110, _clumps(14), layers=[GRASS], slope_max=18.0, clearing=25.0, seed=1)
        | {"noise_min": 0.6, "noise_scale": 110.0, "scale_max": 2.0},
        _STONES,
        _rule("Stalactites", "stalactite", 1200, _clumps(16), daylight_min=6.0, scale_max=2.2),
        _rule("Stalagmites", "stalagmite", 330, _clumps(16), daylight_min=20.0, scale_max=2.2),
        _rule("Columns", "column", 70, _clumps(30), daylight_min=25.0, scale_min=0.4, scale_max=2.6),
        _rule("Rubble", "rubble", 190, _clumps(25), daylight_min=2.0, scale_max=2.8),
    ],
    "volcano": [
        _rule("Palms", "palm", 70, _clumps(110), height_min=2.0, height_max=32.0, slope_max=24.0),
        _rule("Forest", "broadleaf", 120, _ISLAND_WOOD, _clumps(50, 0.7), height_min=50.0, height_max=230.0)
        | {"scale_min": 0.35, "scale_max": 0.95, "view_distance": 6500.0},
        # Trees shrink towards the tree line, and stray out into the clearings.
        _rule("Dwarf Forest", "mesquite", 170, _ISLAND_WOOD, _clumps(45), height_min=150.0, height_max=420.0)
        | {"scale_min": 0.45, "scale_max": 1.0, "noise_min": 0.38, "view_distance": 4500.0},
        _rule("Shrubs", "shrub", 220, _ISLAND_WOOD, _clumps(25), noise_min=0.38, noise_max=0.5, height_max=520.0),
        *_meadow(flowers=40),
        _ferns(1700, GRASS, FOREST_FLOOR) | {"scale_max": 1.35},
        _rule("Tussocks", "tussock", 500, _clumps(16), layers=[GRASS, DRY_GRASS, SCREE], scale_min=1.0, scale_max=2.0),
        _REEDS | {"height_min": 14.0},
        _FALLEN,
        _BOULDERS,
        _STONES,
    ],
    "dunes": [
        _rule("Palms", "palm", 75, OASIS, _clumps(50), slope_max=9.0, view_distance=5000.0),
        _rule("Oasis Grass", "tussock", 9000, OASIS, _clumps(9, 0.7), slope_max=10.0),
        _rule("Oasis Shrubs", "shrub", 200, _clumps(20), layers=[GRASS], slope_max=9.0),
        _rule("Thorn Trees", "mesquite", 2.5, _clumps(120), height_max=163.0, slope_max=10.0),
        _rule("Scrub", "sagebrush", 90, _clumps(16), height_max=160.0, slope_max=10.0, scale_max=2.0),
        _rule("Dry Grass", "tussock", 480, _clumps(9, 0.9), slope_max=24.0, scale_max=1.9, view_distance=300.0, seed=1),
        _rule("Boulders", "boulder", 30, _clumps(40), layers=[ROCK, GRAVEL], slope_max=38.0),
        _STONES,
    ],
}


def preset_rules(name: str, size: float | None = None) -> tuple[ScatterRule, ...]:
    """A preset's scatter rules, fitted to a level of `size` metres. The noise presets have none."""
    rules = numbered([values | {"from_preset": True} for values in _PLANTINGS.get(name, [])])
    if size is None or not rules:
        return rules
    land = Landscape.preset(name)
    return tuple(fitted_rule(rule, land, size) for rule in rules)
