"""What a shape does. This module loads no kernel, so the interface can be drawn from it."""

from dataclasses import dataclass

from ..base.errors import KarstError
from ..base.units import PALETTE_SIZE
from .declaration import WORLD_HEIGHTS, Off, Settings, lower_limit, setting, upper_limit

MESH_MODES = "project", "add", "subtract"
CURVE_MODES = "road", "river", "tunnel"
VOLUME_MODES = "add", "subtract", "tunnel"
PAD_APRON = 2.0  # metres: how one starts in the interface


@dataclass(frozen=True)
class ShapeOptions(Settings):
    mode: str = setting("project", "Mode", "What the source does to the ground", choices=MESH_MODES + CURVE_MODES)
    effect: str = setting(
        "set", "Effect", "Set the height, or only raise or only lower it", choices=("set", "raise", "lower")
    )
    side: str = setting(
        "top",
        "Side",
        "Follow the mesh's top or its underside, or make a level pad at its base",
        choices=("top", "underside", "base"),
    )
    margin: float = setting(8.0, "Margin", "Width of the banks that blend out to the ground", 0, 2000, "m")
    blend: float = setting(1.0, "Blend", "Width of the fillet where it meets the ground", 0, 100, "m")
    offset: float = setting(0.0, "Height Offset", "Moves the result up or down", *WORLD_HEIGHTS)
    min_height: float = lower_limit("Lowest", "The shape's heights are cut off below this", *WORLD_HEIGHTS, start=-100)
    max_height: float = upper_limit("Highest", "The shape's heights are cut off above this", *WORLD_HEIGHTS, start=500)
    width: float = setting(8.0, "Width", "Where the curve's radius is 1", 0.1, 1000, "m")
    depth: float = setting(2.0, "Depth", "Of the bed under the curve, where its radius is 1", 0, 500, "m")
    flat_floor: bool = setting(True, "Flat Floor", "Give the tunnel a floor, which follows the curve's tilt")
    resolution: float = setting(
        0.0,
        "Resolution",
        "Spacing of the shape's samples, rounded to a power of two",
        0,
        1000,
        "m",
        off=Off(0, "Automatic", 1),
    )
    layer: int = setting(-1, "Layer", "The palette layer that it paints", -1, PALETTE_SIZE - 1, off=Off(-1, "None", 0))
    over_edits: bool = setting(
        True, "Over Edits", "Keep its height whatever surface brushes do. Off, they sculpt it further"
    )

    graded: bool = setting(
        False, "Graded", "A road keeps to its grade between sloping banks, and a river only descends and holds water"
    )
    drape: bool = setting(False, "Drape", "Take the heights from the ground, not from the curve. This also grades it")
    grade: float = setting(12.0, "Grade", "The steepest that a graded road may be", 1, 100, "%")
    deepest: float = setting(
        20.0, "Earthworks", "The deepest cut or fill that may be made to keep the grade", 0, 60, "m"
    )
    verge: float = setting(1.5, "Verge", "Width of the level strip on each side of a graded road", 0, 50, "m")
    cut_angle: float = setting(50.0, "Cut Angle", "The slope of the banks above a graded road", 15, 80, "°")
    fill_angle: float = setting(36.0, "Fill Angle", "The slope of the banks below a graded road", 15, 80, "°")

    section: str = setting(
        "round", "Section", "The shape of the tunnel, seen along it", choices=("round", "canyon", "keyhole", "low")
    )
    roughness: float = setting(0.0, "Roughness", "How far the rock's beds and blocks stand out from its walls", 0, 2)
    variation: float = setting(0.0, "Width Variation", "How much the tunnel widens and narrows along its way", 0, 1)
    apron: float = setting(
        0.0, "Apron", "Width of the ground around a projected mesh that keeps its height", 0, 500, "m"
    )

    @property
    def follows_ground(self) -> bool:
        """Whether its samples depend on the ground under it."""
        return self.mode in CURVE_MODES and (self.drape or (self.graded and self.mode != "tunnel"))

    def check(self) -> None:
        if self.min_height > self.max_height:
            raise KarstError(f"min_height ({self.min_height:g} m) is above max_height ({self.max_height:g} m).")
