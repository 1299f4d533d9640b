"""The presets that are made of landforms and drainage. Each is laid out for a level 8 km across.

Their lowlands lie at a known height, and a trunk valley at that height passes the origin. So at any seed, the ground
there is a little below z = 0, and a low knoll lifts it to 0 and gives it a view.
"""

from typing import Any

_GRASS, _ROCK, _SAND, _SNOW, _DIRT = range(5)


def _knoll(radius: float) -> dict[str, Any]:
    """A rise with a level top at z = 0."""
    top = {"kind": "noise", "blend": "replace", "height": 0, "raggedness": 0.4, "edge_softness": 0.95}
    return top | {"radius": radius, "after_drainage": True}


def _trunk(radius: float, floor: float) -> dict[str, Any]:
    """A trough that leaves the square in the south-west."""
    strip = {"kind": "canyon", "blend": "lowest", "height": 0, "raggedness": 1, "edge_softness": 1}
    return strip | {"radius": radius, "base": floor, "path": _WINDING}


def _swell(height: float) -> dict[str, Any]:
    """It lifts the whole level, so that even the trunk river has a fall."""
    return {"kind": "noise", "radius": 10_000, "height": height, "frequency": 2.5, "roughness": 0.25, "raggedness": 0}


def _spur(radius: float, height: float) -> dict[str, Any]:
    """It keeps rivers away from the origin."""
    return {"kind": "mountain", "radius": radius, "height": height, "roughness": 0, "raggedness": 0.3, "seed": 3}


_WINDING = [
    (-9000, -5600),
    (-5800, -4600),
    (-4500, -2200),
    (-3200, -900),
    (-2100, -1300),
    (-1000, -1300),
    (300, -700),
    (1300, 200),
    (1500, 1400),
    (2100, 2500),
    (3300, 2900),
    (4300, 4000),
]
_SCREE = {"layer": _DIRT, "scree_min": 0.5, "slope_max": 44.0}

SHAPED_PRESETS: dict[str, dict[str, Any]] = {
    "valley": {
        "relief": 560.0,
        "base_height": -320.0,
        "sea_level": -600.0,
        "height": {"scale": 5200.0, "octaves": 4, "persistence": 0.45},
        "shaping": {
            "ridges": 0.3,
            "warp": 700.0,
            "warp_scale": 3800.0,
            "valleys": 0.2,
            "gullies": 35.0,
            "gully_scale": 900.0,
            "gully_octaves": 4,
            "detail": 0.5,
        },
        "landforms": [
            {"kind": "mountain", "center": (-1500, 2900), "radius": 3000, "height": 450, "roughness": 0.5},
            {"kind": "mountain", "center": (2500, -2900), "radius": 2800, "height": 350, "roughness": 0.5, "seed": 1},
            _trunk(1700, -320),
            _swell(330),
            {"kind": "basin", "center": (1150, 150), "radius": 800, "height": 200, "stretch": 0.6, "rotation": 50},
            _spur(500, 90),
            _knoll(330),
        ],
        "drainage": {
            "enabled": True,
            "age": 0.9,
            "hardness": 0.35,
            "talus_angle": 34.0,
            "sediment": 0.6,
            "slope_length": 230.0,
            "basin_size": 1300.0,
            "gullies": 0.4,
        },
        "biomes": {
            "lapse": 0.3,
            "grass": {"flow_max": 1.0},
            "rock": {"slope_min": 40.0},
            "sand": {"moisture_max": 0.0, "height_max": -11_000.0},
        },
    },
    "peaks": {
        "relief": 1100.0,
        "base_height": -560.0,
        "sea_level": -600.0,
        "height": {"scale": 5600.0, "octaves": 4, "persistence": 0.45},
        "shaping": {
            "ridges": 0.6,
            "warp": 700.0,
            "warp_scale": 3800.0,
            "valleys": 0.15,
            "gullies": 110.0,
            "gully_scale": 900.0,
            "gully_octaves": 5,
            "detail": 1.2,
        },
        "landforms": [
            {"kind": "mountain", "center": (-1100, 2500), "radius": 2700, "height": 700, "roughness": 0.6},
            {"kind": "mountain", "center": (2200, -2600), "radius": 2600, "height": 650, "roughness": 0.6, "seed": 1},
            _trunk(1800, -560),
            _swell(600),
            _spur(600, 150),
            _knoll(260),
        ],
        "drainage": {
            "enabled": True,
            "age": 0.85,
            "hardness": 0.75,
            "talus_angle": 36.0,
            "sediment": 0.5,
            "slope_length": 330.0,
            "basin_size": 1100.0,
        },
        "biomes": {
            "lapse": 0.45,
            "grass": {"flow_max": 1.0, "temperature_min": 0.36},
            "rock": {"slope_min": 42.0},
            "sand": {"moisture_max": 0.0, "height_max": -11_000.0},
            "snow": {"temperature_max": 0.24},
            "rules": [_SCREE],
        },
    },
    "badlands": {
        "relief": 520.0,
        "base_height": -230.0,
        "sea_level": -600.0,
        "height": {"scale": 3600.0, "octaves": 4, "persistence": 0.45},
        "shaping": {
            "warp": 600.0,
            "warp_scale": 2500.0,
            "valleys": 0.3,
            "plateau": 0.62,
            "gullies": 16.0,
            "gully_scale": 400.0,
            "gully_octaves": 4,
            "detail": 0.4,
        },
        "landforms": [
            {
                "kind": "plateau",
                "center": (-1300, 2100),
                "radius": 2300,
                "height": 260,
                "base": -150,
                "blend": "highest",
            },
            {
                "kind": "plateau",
                "center": (1900, -2300),
                "radius": 2000,
                "height": 220,
                "base": -150,
                "blend": "highest",
                "seed": 1,
            },
            _trunk(1100, -230),
            _swell(190),
            _spur(400, 70),
            _knoll(200),
        ],
        "drainage": {
            "enabled": True,
            "age": 0.4,
            "hardness": 0.6,
            "talus_angle": 36.0,
            "sediment": 0.7,
            "slope_length": 90.0,
            "basins": 0,
            "gullies": 1.0,
        },
        "biomes": {
            "warmth": 0.9,
            "wetness": 0.2,
            "lapse": 0.1,
            "rock": {"slope_min": 24.0},
            "sand": {"height_max": 12_000.0, "moisture_max": 0.42},
        },
    },
    "volcano": {
        "relief": 60.0,
        "base_height": -130.0,
        "sea_level": -25.0,
        "water": True,
        "height": {"scale": 2000.0},
        "shaping": {"detail": 0.6},
        "landforms": [
            {"kind": "noise", "center": (0, 1000), "radius": 4300, "height": 220, "roughness": 0.6, "frequency": 1.2},
            {"kind": "volcano", "center": (200, 2100), "radius": 2500, "height": 1100},
            _knoll(250),
            {"kind": "crater", "center": (200, 2100), "radius": 420, "height": 90, "after_drainage": True},
        ],
        "drainage": {
            "enabled": True,
            "age": 0.3,
            "hardness": 0.6,
            "sediment": 0.5,
            "slope_length": 140.0,
            "basins": 0,
            "size": 13_000.0,
            "center_y": 1000.0,
        },
        "biomes": {
            "warmth": 0.95,
            "lapse": 0.6,
            "grass": {"flow_max": 1.0, "temperature_min": 0.58},
            "rock": {"slope_min": 42.0},
            "sand": {"height_max": 4.0, "moisture_max": 1.0, "height_softness": 3.0},
            "snow": {"height_min": 11_000.0},
        },
    },
    "dunes": {
        "relief": 50.0,
        "base_height": -60.0,
        "sea_level": -600.0,
        "height": {"scale": 3000.0, "octaves": 2},
        "landforms": [
            {"kind": "dunes", "radius": 30_000, "height": 55, "rotation": 20, "edge_softness": 0.3},
            {"kind": "dunes", "radius": 30_000, "height": 6, "rotation": 50, "edge_softness": 0.3, "seed": 1},
            _knoll(200),
        ],
        "biomes": {
            "warmth": 1.0,
            "wetness": 0.05,
            "lapse": 0.1,
            "rock": {"slope_min": 75.0},
            "sand": {"height_max": 12_000.0, "moisture_max": 1.0},
        },
    },
}
