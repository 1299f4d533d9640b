"""What the Overlays panel stores on a terrain object: `Object.karst_overlays`."""

from dataclasses import dataclass

from ...core.settings.declaration import Settings, setting
from .generate import group_of


@dataclass(frozen=True)
class Overlays(Settings):
    contours: bool = setting(False, "Contours", "Draw lines of equal height on the ground")
    contour_interval: float = setting(
        5.0, "Interval", "The height between contours. Every fifth is stronger", 0.05, 1000, "m"
    )
    walkable_slope: bool = setting(False, "Walkable Slope", "Tint the ground that is too steep to walk on")
    max_slope: float = setting(45.0, "Max Slope", "The steepest ground that can be walked on", 1, 89, "°")
    figure: bool = setting(
        False, "Figure for Scale", "Stand a 1.8 m figure under the mouse with a Karst tool, or else at the 3D cursor"
    )
    bounds: bool = setting(False, "Level Bounds", "Draw the edge of the level on the ground")
    map: bool = setting(False, "Map", "Show the level from above, and the view's place in it. Click it to go there")


CLASSES: list[type] = []
KarstOverlays = group_of("KarstOverlays", Overlays(), None, CLASSES)
