"""The built-in landscapes, as changes to the default settings."""

from typing import Any

from .shaped import SHAPED_PRESETS

# These give the same ground in every release.
NOISE_PRESETS: dict[str, dict[str, Any]] = {
    "flat": {},
    "hills": {
        "relief": 230.0,
        "base_height": -80.0,
        "sea_level": -120.0,
        "height": {"scale": 620.0, "octaves": 6, "persistence": 0.33},
        "shaping": {
            "damping": 3.0,
            "warp": 120.0,
            "warp_scale": 700.0,
            "valleys": 0.3,
            "gullies": 8.0,
            "gully_scale": 230.0,
            "gully_octaves": 3,
            "detail": 0.35,
        },
        "biomes": {"rock": {"slope_min": 34.0}},
    },
    "alpine": {
        "relief": 1500.0,
        "sea_level": -20.0,
        "height": {"scale": 2700.0, "octaves": 3, "persistence": 0.42},
        "shaping": {
            "ridges": 0.15,
            "warp": 300.0,
            "warp_scale": 2200.0,
            "valleys": 0.66,
            "gullies": 85.0,
            "gully_scale": 650.0,
            "gully_octaves": 6,
            "detail": 1.8,
            "detail_scale": 36.0,
        },
        "biomes": {
            "lapse": 0.7,
            "grass": {"temperature_min": 0.34},
            "rock": {"slope_min": 43.0},
            "sand": {"moisture_max": 0.3},
            "snow": {"temperature_max": 0.3},
        },
    },
    "canyons": {
        "relief": 700.0,
        "base_height": -20.0,
        "height": {"scale": 1600.0, "octaves": 3, "persistence": 0.22, "lacunarity": 2.6},
        "shaping": {
            "ridges": -1.0,
            "warp": 230.0,
            "warp_scale": 700.0,
            "valleys": 0.27,
            "plateau": 0.85,
            "gullies": 14.0,
            "gully_scale": 170.0,
            "gully_octaves": 3,
            "terraces": 0.9,
            "terrace_height": 48.0,
            "detail": 0.7,
        },
        "volume": {"overhang": 5.0, "overhang_scale": 26.0, "arches": 0.3, "arch_size": 34.0},
        "biomes": {
            "warmth": 0.9,
            "wetness": 0.2,
            "rock": {"slope_min": 30.0},
            "sand": {"height_max": 12_000.0, "moisture_max": 0.42},
        },
    },
    "islands": {
        "relief": 370.0,
        "base_height": -42.0,
        "sea_level": 0.0,
        "water": True,
        "height": {"scale": 1200.0, "octaves": 4, "persistence": 0.42},
        "shaping": {
            "warp": 200.0,
            "warp_scale": 900.0,
            "valleys": 0.78,
            "gullies": 20.0,
            "gully_scale": 240.0,
            "detail": 0.6,
            "island_radius": 3200.0,
        },
        "biomes": {
            "warmth": 0.9,
            "rock": {"slope_min": 44.0},
            "sand": {"height_max": 5.0, "moisture_max": 1.0, "height_softness": 3.0},
        },
    },
    "caves": {
        "relief": 210.0,
        "base_height": -60.0,
        "height": {"scale": 380.0, "octaves": 3, "persistence": 0.35},
        "shaping": {
            "warp": 40.0,
            "warp_scale": 300.0,
            "valleys": 0.6,
            "gullies": 5.0,
            "gully_scale": 90.0,
            "gully_octaves": 3,
            "terraces": 0.3,
            "terrace_height": 42.0,
            "detail": 0.7,
        },
        "volume": {"overhang": 5.0, "overhang_scale": 20.0, "cave_radius": 7.0, "cave_depth": 50.0},
        "biomes": {"wetness": 0.75, "rock": {"slope_min": 45.0}},
    },
}
PRESETS = NOISE_PRESETS | SHAPED_PRESETS
SUMMARIES = {
    "valley": "A green valley with woods, rivers and a lake, between mountains",
    "peaks": "High, rocky mountains with crags, snow and scree",
    "badlands": "Dry, banded rock, with mesas, hoodoos and arches",
    "karst": "Limestone towers and caves. A level of under 4.8 km is a piece of it",
    "volcano": "An island with a crater, cinder cones, sea cliffs and coves",
    "dunes": "A sand sea with oases, outcrops and far ranges",
    "flat": "Level ground, for making everything by hand",
    "hills": "Rolling green hills",
    "alpine": "Large mountains with gullies and snow",
    "canyons": "Stepped tablelands, with overhangs and arches",
    "islands": "Hilly islands with beaches",
    "caves": "Low hills that are riddled with holes",
}
