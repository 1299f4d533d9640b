"""The built-in plants and rocks: their sizes, and the settings that suit each."""

from typing import NamedTuple

VARIANTS, LODS = 4, 4  # of each kind
LOD_STEP = 3.0  # each level of detail reaches this many times as far as the one before
OWN_SOURCE = "own"  # an object or a collection of the user's


class Kind(NamedTuple):
    """Lengths are in metres, at a scale of 1."""

    height: float
    crown: float  # its radius, seen from above
    finest: float  # how far the finest level of detail reaches in a render
    # The rest are the defaults of a rule's settings.
    trunk: float
    density: float
    view_distance: float
    align: float = 0.0
    tilt_max: float = 3.0
    scale_min: float = 0.7
    scale_max: float = 1.25
    surface: str = "ground"


# A .blend stores a rule's source as its place in this list, so new kinds go at the end.
SCATTER_KINDS = {
    "pine": Kind(19.0, 3.8, 55.0, 0.4, 200.0, 3600.0),
    "spruce": Kind(21.0, 3.4, 55.0, 0.4, 250.0, 3600.0, tilt_max=2.0, scale_min=0.55),
    "broadleaf": Kind(16.0, 6.0, 55.0, 0.5, 100.0, 3600.0),
    "birch": Kind(15.0, 3.2, 50.0, 0.25, 150.0, 3600.0, tilt_max=6.0),
    "palm": Kind(11.0, 3.6, 45.0, 0.3, 60.0, 2000.0, tilt_max=5.0),
    "shrub": Kind(1.8, 1.3, 22.0, 0.2, 200.0, 450.0, align=0.4, tilt_max=8.0, scale_min=0.6, scale_max=1.5),
    "cactus": Kind(4.5, 0.9, 30.0, 0.3, 20.0, 900.0, scale_min=0.5),
    "grass": Kind(0.45, 0.9, 10.0, 0.0, 9000.0, 110.0, align=1.0, scale_min=0.8),
    "flowers": Kind(0.55, 0.6, 10.0, 0.0, 1200.0, 90.0, align=0.8, scale_min=0.8),
    "reeds": Kind(2.0, 0.7, 16.0, 0.0, 3000.0, 220.0, tilt_max=5.0),
    "log": Kind(0.6, 2.6, 20.0, 0.3, 10.0, 220.0, align=1.0, tilt_max=0.0),
    "boulder": Kind(1.4, 1.3, 30.0, 1.0, 15.0, 800.0, align=1.0, tilt_max=4.0, scale_min=0.4, scale_max=1.8),
    "stones": Kind(0.18, 0.7, 10.0, 0.0, 400.0, 100.0, align=1.0, tilt_max=0.0, scale_max=1.5),
    OWN_SOURCE: Kind(4.0, 1.0, 0.0, 0.3, 100.0, 500.0, scale_min=0.8, scale_max=1.2),
    "stalactite": Kind(
        2.0, 0.7, 16.0, 0.3, 500.0, 120.0, tilt_max=0.0, scale_min=0.4, scale_max=1.7, surface="ceiling"
    ),
    "stalagmite": Kind(1.6, 0.9, 16.0, 0.45, 200.0, 120.0, tilt_max=2.0, scale_min=0.4, scale_max=1.7, surface="floor"),
    "column": Kind(6.0, 1.4, 22.0, 1.0, 15.0, 120.0, tilt_max=0.0, surface="floor"),
    "rubble": Kind(0.9, 1.6, 18.0, 0.9, 40.0, 120.0, align=1.0, scale_min=0.5, scale_max=2.0, surface="floor"),
    "tussock": Kind(0.6, 0.5, 10.0, 0.0, 900.0, 160.0, align=0.5, tilt_max=10.0, scale_min=0.5, scale_max=1.4),
    "sagebrush": Kind(1.0, 0.9, 16.0, 0.15, 200.0, 700.0, align=0.5, tilt_max=8.0, scale_min=0.5, scale_max=1.6),
    "mesquite": Kind(6.5, 4.2, 40.0, 0.3, 20.0, 3000.0, tilt_max=8.0, scale_min=0.5),
    "fern": Kind(0.7, 0.85, 12.0, 0.0, 1500.0, 130.0, align=0.6, tilt_max=8.0, scale_min=0.6, scale_max=1.5),
}
BUILT_IN = tuple(name for name in SCATTER_KINDS if name != OWN_SOURCE)
TREES = "pine", "spruce", "broadleaf", "birch", "palm", "mesquite"
ON_GRASS = "pine", "spruce", "broadleaf", "birch", "shrub", "grass", "flowers", "reeds", "fern"  # in a new rule
GROUND_COVER = "grass", "flowers", "reeds", "stones", "tussock", "fern"
GROUND_COLOURED = "grass", "flowers", "reeds"
SOILED = "palm", "cactus", "boulder"  # their feet take the ground's colour
