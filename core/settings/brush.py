"""What a brush is. This module loads no kernel, so the interface can be drawn from it."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..base.errors import KarstError
from ..base.units import PALETTE_SIZE
from .declaration import WORLD_HEIGHTS, Off, Settings, lower_limit, setting, upper_limit

if TYPE_CHECKING:
    from ..base.arrays import Array

VOLUME_KINDS = ("dig", "build", "smooth", "flatten", "roughen", "restore")
SURFACE_KINDS = ("raise", "lower", "soften", "level", "ramp", "terrace", "stamp", "erode")
PAINT_KINDS = ("paint", "erase")
SCATTER_BRUSH = "scatter"
BRUSH_KINDS = (*VOLUME_KINDS, *SURFACE_KINDS, *PAINT_KINDS, SCATTER_BRUSH)

MAX_VOLUME_VOXELS = 64
MAX_SURFACE_RADIUS = 2000.0
_WIDER = {
    "dig": "lower",
    "build": "raise",
    "smooth": "soften",
    "flatten": "level",
    "roughen": "stamp",
    "restore": "level",
}


@dataclass(frozen=True)
class Brush(Settings):
    kind: str = setting("dig", "Brush", "What the brush does", choices=BRUSH_KINDS)
    radius: float = setting(6.0, "Radius", "Radius of the brush, in the terrain's own metres", 0.01, 10_000, "m")
    strength: float = setting(1.0, "Strength", "How much each dab does", 0, 1)
    tip: str = setting("sphere", "Tip", "Shape of the brush", choices=("sphere", "box", "cylinder"))
    falloff: str = setting(
        "smooth",
        "Falloff",
        "How the effect fades to the rim",
        choices=("smooth", "round", "linear", "sharp", "constant"),
    )
    spacing: float = setting(0.25, "Spacing", "Distance between dabs, as a share of the radius", 0.05, 2)
    material: int = setting(
        -1,
        "Layer",
        "The palette layer to lay down or erase. With none, Erase takes all",
        -1,
        PALETTE_SIZE - 1,
        off=Off(-1, "None", 0),
    )
    step: float = setting(8.0, "Step", "Rise of one terrace", 0.1, 1000, "m")
    angle: float = setting(0.0, "Angle", "Turns the stamp anticlockwise, in degrees", -360, 360, "°")
    mirror_x: bool = setting(False, "X", "Repeat each dab across the terrain's x = 0")
    mirror_y: bool = setting(False, "Y", "Repeat each dab across the terrain's y = 0")
    slope_min: float = lower_limit("Slope Min", "Paint no gentler ground, in degrees", 0, 180, "°", start=30)
    slope_max: float = upper_limit("Slope Max", "Paint no steeper ground, in degrees", 0, 180, "°", start=30)
    height_min: float = lower_limit("Height Min", "Paint no lower ground", *WORLD_HEIGHTS, start=0)
    height_max: float = upper_limit("Height Max", "Paint no higher ground", *WORLD_HEIGHTS, start=100)
    rock: bool = setting(False, "Rock", "Give what is dug or built the beds and joints of the rock")
    flat_floor: bool = setting(False, "Flat Floor", "Leave a floor to walk on in what is dug")
    relief: str = setting("lumps", "Kind", "What Roughen leaves", choices=("lumps", "rock", "scallops"))
    size: float = setting(0.0, "Size", "The depth of Roughen's relief", 0, 8, "m", off=Off(0.0, "Automatic", 0.6))
    height: float | None = None  # to level to, or of a stamp
    normal: tuple[float, float, float] = (0.0, 0.0, 1.0)  # of the plane to flatten to
    image: "Array | None" = dataclasses.field(default=None, repr=False)  # a stamp, north row first
    rules: tuple[int, ...] = ()  # the numbers of the scatter rules to paint
    density: float | None = None  # to paint; None brings back the rule's own

    def check(self, voxel_size: float) -> None:
        if self.kind in VOLUME_KINDS and self.radius > MAX_VOLUME_VOXELS * voxel_size * 1.000001:
            raise KarstError(
                f"A {self.kind} radius of {self.radius:g} m is over {MAX_VOLUME_VOXELS} voxels "
                f"({MAX_VOLUME_VOXELS * voxel_size:g} m); use the {_WIDER[self.kind]} brush for wider work."
            )
        if self.kind in (*SURFACE_KINDS, SCATTER_BRUSH) and self.radius > MAX_SURFACE_RADIUS:
            raise KarstError(
                f"A {self.kind} radius of {self.radius:g} m is over the limit of {MAX_SURFACE_RADIUS:,g} m."
            )
        if self.kind == "paint" and self.material < 0:
            raise KarstError(f"Painting needs a material from 0 to {PALETTE_SIZE - 1}.")
        if self.kind == "stamp" and self.image is None:
            raise KarstError("The stamp brush needs a height image; choose one first.")
