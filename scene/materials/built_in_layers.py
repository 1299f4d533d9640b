"""The built-in layers' usual settings and titles."""

from typing import Any

# A layer's place in this table is its usual number, and is what a .blend stores as its source. New ones go at the end.
LAYER_DEFAULTS: dict[str, dict[str, Any]] = {
    "grass": {"scale": 3.0, "parallax_depth": 0.04, "variation": 0.75, "colour": (0.16, 0.27, 0.07)},
    "rock": {
        "scale": 11.0,
        "two_scales": True,
        "normal_strength": 1.7,
        "parallax_depth": 0.3,
        "variation": 1.0,
        "colour": (0.27, 0.25, 0.23),
    },
    "sand": {"scale": 4.0, "parallax_depth": 0.05, "variation": 0.35, "colour": (0.62, 0.5, 0.3)},
    "snow": {"scale": 9.0, "parallax_depth": 0.1, "variation": 0.08, "colour": (0.9, 0.92, 0.95)},
    "dirt": {"scale": 3.0, "parallax_depth": 0.05, "variation": 0.5, "colour": (0.22, 0.14, 0.08)},
    "cobbles": {"scale": 2.5, "parallax_depth": 0.07, "variation": 0.3, "colour": (0.33, 0.31, 0.3)},
    "gravel": {"scale": 2.2, "parallax_depth": 0.05, "variation": 0.4, "colour": (0.44, 0.38, 0.28)},
    "limestone": {
        "scale": 5.5,
        "two_scales": True,
        "normal_strength": 1.3,
        "parallax_depth": 0.12,
        "variation": 0.55,
        "colour": (0.56, 0.55, 0.5),
    },
    "silt": {"scale": 3.5, "parallax_depth": 0.05, "variation": 0.45, "colour": (0.42, 0.28, 0.14)},
    "dry_grass": {
        "scale": 2.2,
        "normal_strength": 0.6,
        "parallax_depth": 0.04,
        "variation": 0.55,
        "mottle": 0.8,
        "colour": (0.45, 0.41, 0.14),
    },
    "forest_floor": {
        "scale": 2.5,
        "parallax_depth": 0.04,
        "variation": 0.55,
        "mottle": 0.8,
        "colour": (0.13, 0.105, 0.03),
    },
    "moss": {"scale": 2.0, "parallax_depth": 0.05, "variation": 0.6, "mottle": 0.9, "colour": (0.045, 0.14, 0.045)},
    "scree": {"scale": 3.4, "parallax_depth": 0.04, "variation": 0.9, "mottle": 1.1, "colour": (0.38, 0.42, 0.48)},
    "mud": {"scale": 4.0, "parallax_depth": 0.04, "variation": 0.45, "mottle": 0.3, "colour": (0.085, 0.055, 0.04)},
    "sandstone": {
        "scale": 4.0,
        "two_scales": True,
        "normal_strength": 1.3,
        "parallax_depth": 0.15,
        "variation": 0.6,
        "colour": (0.56, 0.22, 0.12),
    },
    "basalt": {
        "scale": 7.0,
        "two_scales": True,
        "normal_strength": 1.3,
        "parallax_depth": 0.2,
        "variation": 0.6,
        "colour": (0.035, 0.035, 0.045),
    },
    "ice": {"scale": 7.0, "parallax_depth": 0.06, "variation": 0.2, "colour": (0.42, 0.68, 0.85)},
    "asphalt": {"scale": 3.0, "parallax_depth": 0.01, "variation": 0.25, "colour": (0.115, 0.12, 0.135)},
    "meadow": {"scale": 3.0, "parallax_depth": 0.04, "variation": 0.6, "mottle": 1.0, "colour": (0.25, 0.3, 0.11)},
    "hardpan": {
        "scale": 3.0,
        "normal_strength": 1.6,
        "parallax_depth": 0.03,
        "variation": 0.5,
        "mottle": 0.4,
        "colour": (0.66, 0.38, 0.24),
    },
    "dune_sand": {
        "scale": 3.6,
        "occlusion_strength": 0.4,
        "parallax_depth": 0.02,
        "variation": 0.55,
        "mottle": 0.2,
        "colour": (0.82, 0.66, 0.42),
    },
    "red_sand": {"scale": 5.0, "parallax_depth": 0.03, "variation": 0.55, "mottle": 0.3, "colour": (0.5, 0.17, 0.05)},
}
SOURCES = tuple(LAYER_DEFAULTS)


def layer_title(source: str) -> str:
    return source.replace("_", " ").title()
