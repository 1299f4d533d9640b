"""What each kind of landform looks like, as curves from its middle (0) to its edge (1).

Saved worlds depend on these numbers.
"""

from typing import NamedTuple

Curve = dict[float, float]


class KindShape(NamedTuple):
    """A landform's rise is (profile + gullies * gully depth) * (1 - dips * dip depth), in its own height."""

    profile: Curve
    gully_depth: Curve = {0: 0}
    gully_spacing: float = 0.5  # in radii, as are the other spacings
    dip_depth: float = 0.0
    dip_spacing: float = 1.0
    outline_spacing: float = 0.9
    outline_persistence: float = 0.45
    outline_wander: float = 1.0  # the share of the most that raggedness may give
    cell: float = 0.0  # in heights. With one, it is a field of forms so far apart, and the profile is that of each


_FLAT = {0.0: 1.0}
KIND_SHAPES = {
    "mountain": KindShape(
        {0: 1.02, 0.12: 0.8, 0.35: 0.5, 0.65: 0.2, 1: 0},
        {0: 0, 0.12: 0.13, 0.35: 0.27, 0.65: 0.2, 1: 0},
        gully_spacing=0.62,
    ),
    "ridge": KindShape(
        {0: 1.02, 0.15: 0.8, 0.4: 0.47, 0.7: 0.17, 1: 0},
        {0: 0, 0.15: 0.13, 0.4: 0.24, 0.7: 0.16, 1: 0},
        gully_spacing=0.7,
        dip_depth=0.4,
        dip_spacing=1.4,
    ),
    "canyon": KindShape(
        {0: -1, 0.14: -0.98, 0.3: -0.76, 0.35: -0.52, 0.52: -0.38, 0.58: -0.06, 0.7: -0.015, 1: 0},
        {0.14: 0, 0.26: 0.045, 0.5: 0.045, 0.62: 0},
        gully_spacing=0.28,
        outline_spacing=0.7,
        outline_persistence=0.6,
    ),
    "plateau": KindShape(
        {0: 1, 0.6: 0.98, 0.65: 0.55, 0.8: 0.2, 1: 0},
        {0.6: 0, 0.68: 0.1, 0.8: 0.09, 1: 0},
        gully_spacing=0.2,
        dip_depth=0.03,
        outline_spacing=0.7,
        outline_persistence=0.55,
    ),
    "basin": KindShape(
        {0: -1, 0.3: -0.95, 0.5: -0.72, 0.75: -0.25, 1: 0},
        {0.25: 0, 0.55: 0.14, 0.75: 0.12, 1: 0},
        gully_spacing=0.3,
    ),
    "volcano": KindShape(
        {0: 0.8, 0.06: 0.82, 0.115: 1.03, 0.2: 0.8, 0.35: 0.5, 0.6: 0.2, 1: 0},
        {0.06: 0, 0.12: 0.015, 0.3: 0.05, 0.6: 0.04, 1: 0},
        gully_spacing=0.17,
        outline_wander=0.55,
    ),
    "crater": KindShape(
        {0: -0.82, 0.1: -1, 0.3: -0.98, 0.45: -0.68, 0.58: -0.15, 0.65: 0.32, 0.74: 0.13, 0.85: 0.04, 1: 0},
        {0.3: 0, 0.5: 0.06, 0.65: 0.04, 0.75: 0.05, 1: 0},
        gully_spacing=0.13,
        outline_wander=0.25,
    ),
    "dunes": KindShape(_FLAT),
    "terraces": KindShape({0: 1, 0.2: 0.92, 0.8: 0.1, 1: 0}, dip_depth=0.2, dip_spacing=0.7),
    "noise": KindShape({0.45: 1, 1: 0}, dip_depth=1.0, dip_spacing=0.5),
    "stamp": KindShape(_FLAT),
    "towers": KindShape({0: 1, 0.14: 0.96, 0.32: 0.85, 0.46: 0.7, 0.54: 0.43, 0.62: 0.2, 0.8: 0.07, 1: 0}, cell=1.15),
    "dolines": KindShape({0: -1, 0.14: -0.97, 0.45: -0.52, 0.72: -0.12, 1: 0}, cell=5.0),
}
