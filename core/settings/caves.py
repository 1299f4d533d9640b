"""The settings of a cave network."""

from dataclasses import dataclass

from .declaration import HEIGHTS, SEEDS, Settings, list_of, setting
from .drainage import PLACES

MOST_CAVE_PLACES = 100
WIDEST_CAVES, DEEPEST_CAVES = 4000, 400
FLOOR = 0.6  # how far a flat floor is under the middle of a dug or bored tunnel, in its radii
# In passage sizes: half the width, half the height, the height of the middle, and half the width of the slot below it.
SECTION_FORMS = {
    "tube": (1.0, 0.85, 0.58, 0.55),
    "canyon": (0.56, 1.55, 1.2, 0.45),
    "keyhole": (1.1, 0.62, 1.7, 0.42),
    "low": (2.0, 0.6, 0.42, 0.55),
}


def roughness_of(radius: float) -> float:
    """How far beds and blocks usually stand out from the walls of a passage, in metres."""
    return min(0.36 * radius, 1.6)


@dataclass(frozen=True)
class CavePlace(Settings):
    """An entrance or a chamber that the network must reach. An entrance lies on the ground, whatever its z."""

    kind: str = setting("chamber", "Kind", "What the network makes here", choices=("chamber", "entrance"))
    x: float = setting(0.0, "X", "East of the origin", *PLACES)
    y: float = setting(0.0, "Y", "North of the origin", *PLACES)
    z: float = setting(0.0, "Z", "The height of a chamber's floor", *HEIGHTS)
    radius: float = setting(12.0, "Radius", "Half its width", 1, 60, "m")


@dataclass(frozen=True)
class CaveSettings(Settings):
    """Passages that join sinkholes on the heights to springs in the valleys."""

    enabled: bool = setting(False, "Cave Network", "Join sinkholes on the heights to springs in the valleys")
    length: float = setting(4000.0, "Length", "How much passage there is in all, if it fits", 0, 40_000, "m")
    entrances: int = setting(6, "Entrances", "How many sinkholes and mouths there are, if they fit", 0, 40)
    radius: float = setting(4.0, "Passage Size", "Half the width of a usual passage", 1.5, 12, "m")
    clear_width: float = setting(2.5, "Least Width", "A ball of this width fits through every passage", 0.5, 16, "m")
    depth: float = setting(120.0, "Depth", "How far the lowest level lies below the heights", 20, DEEPEST_CAVES, "m")
    levels: int = setting(3, "Levels", "How many storeys of passages there are", 1, 8)
    maze: float = setting(0.5, "Maze", "At 0 passages only branch, and at 1 many form loops", 0, 1)
    chambers: float = setting(0.5, "Chambers", "How many junctions and ends open into chambers", 0, 1)
    roughness: float = setting(1.0, "Rough Walls", "How far beds and blocks stand out from the walls", 0, 2)
    water: bool = setting(True, "Stream and Pools", "Put water in the lowest passages")
    size: float = setting(1200.0, "Square Size", "Width of the square that the caves lie in", 200, WIDEST_CAVES, "m")
    center_x: float = setting(0.0, "Center X", "Moves the square east. The main mouth faces its middle", *PLACES)
    center_y: float = setting(0.0, "Center Y", "Moves the square north. The main mouth faces its middle", *PLACES)
    seed: int = setting(0, "Layout", "Another number gives other caves in the same ground", *SEEDS)
    places: tuple[CavePlace, ...] = list_of(CavePlace, MOST_CAVE_PLACES)
