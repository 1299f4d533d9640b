"""Landforms: features that a user places on the base of a landscape."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..base.checks import Spec, checked
from ..base.errors import KarstError, brief
from .declaration import HEIGHTS, SEEDS, Settings, lower_limit, setting, upper_limit
from .drainage import PLACES

if TYPE_CHECKING:
    from ..heightmaps.elevation import Elevation

LANDFORM_KINDS = {
    "mountain": "A peak with ridges and spurs",
    "ridge": "A chain of summits and saddles along a curve",
    "canyon": "A gorge with stepped walls along a curve",
    "plateau": "A tableland edged with cliffs",
    "basin": "A wide, shallow hollow",
    "volcano": "A gullied cone with a crater at its top",
    "crater": "A bowl with a raised rim",
    "dunes": "Waves of sand",
    "terraces": "Cuts the ground, and a hill of its own, into steps",
    "noise": "Rolling hills",
    "stamp": "Any heightmap file",
    "towers": "A field of sheer limestone towers, or when small, of hoodoos",
    "dolines": "Ground that is pitted with sinkholes",
}
CURVE_KINDS = "ridge", "canyon"
BLENDS = "add", "highest", "lowest", "replace"
REACH = 1.5  # radii, beyond which a landform changes nothing
MOST_LANDFORMS = 1000
MOST_PATH_POINTS = 128
LONGEST_PATH = 100  # radii across
_PLACE = Spec("", "", *PLACES)

Point = tuple[float, float]


@dataclass(frozen=True)
class Mask(Settings):
    """Ranges of the ground below a landform, outside which it does not act. A limit at its end is no limit."""

    slope_min: float = lower_limit("Slope Min", "Gentlest slope, in degrees", 0, 90, "°", start=20)
    slope_max: float = upper_limit("Slope Max", "Steepest slope, in degrees", 0, 90, "°", start=35)
    height_min: float = lower_limit("Height Min", "Lowest ground, from z = 0", *HEIGHTS, start=50)
    height_max: float = upper_limit("Height Max", "Highest ground, from z = 0", *HEIGHTS, start=200)
    noise_min: float = lower_limit("Patches Min", "Raise this to break the landform into patches", 0, 1, start=0.5)
    noise_max: float = upper_limit("Patches Max", "Lower this to leave holes in the landform", 0, 1, start=0.5)
    noise_scale: float = setting(600.0, "Patch Size", "Width of the patches", 2, 100_000, "m")
    softness: float = setting(0.8, "Softness", "Width of the slope and noise edges", 0.01, 4)
    height_softness: float = setting(100.0, "Height Edge", "Width of the height edges", 0.1, 2000, "m")


@dataclass(frozen=True)
class Landform(Settings):
    """One feature. A `path` is the (x, y) points of a ridge or a canyon, from its center and before its rotation.

    The `image` of a stamp is a heightmap file, a Heightmap or an array. It is read at once, and kept with the world.
    """

    kind: str = setting("mountain", "Kind", "What it looks like", choices=tuple(LANDFORM_KINDS))
    center: Point = (0.0, 0.0)
    radius: float = setting(800.0, "Radius", "From its middle, or its curve, to its edge", 1, 100_000, "m")
    height: float = setting(400.0, "Height", "Its rise, or for a hollow its depth", 0, 10_000, "m")
    base: float = setting(0.0, "Base", "The height that it stands on, unless it is added to the ground", *HEIGHTS)
    rotation: float = setting(0.0, "Rotation", "Anticlockwise, seen from above", -360, 360, "°")
    stretch: float = setting(1.0, "Stretch", "Its radius along its own Y, against that along its X", 0.05, 20)
    seed: int = setting(0, "Variant", "Another number gives another of the same kind", *SEEDS)
    blend: str = setting("add", "Blend", "How it meets the ground below it in the stack", choices=BLENDS)
    strength: float = setting(1.0, "Strength", "How much of it shows", 0, 1)
    roughness: float = setting(1.0, "Roughness", "Depth of its gullies and saddles", 0, 2)
    frequency: float = setting(
        1.0, "Frequency", "Higher gives more and smaller ridges, hills, dunes or towers", 0.25, 16
    )
    step_height: float = setting(50.0, "Step Height", "Rise of one terrace", 0.5, 1000, "m")
    edge_softness: float = setting(0.25, "Fade Out", "Share of its radius over which it fades out", 0.01, 1)
    raggedness: float = setting(0.7, "Raggedness", "How far its outline wanders", 0, 1)
    mask: Mask = Mask()
    after_drainage: bool = setting(False, "After Drainage", "Keep its own form, where rivers would reshape it")
    muted: bool = setting(False, "Muted", "Leave it out of the ground")
    from_preset: bool = setting(False, "Part of the Preset", "Choosing another preset takes it away")
    path: tuple[Point, ...] = ()
    image: "Elevation | None" = dataclasses.field(default=None, repr=False)
    brink: float = setting(0.0, "Brink", "How much a dune steepens towards a sharp crest", 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "center", _as_point("center", self.center))
        object.__setattr__(self, "path", _as_path(self.path))
        if self.kind in CURVE_KINDS and self.path:
            self._check_length()
        if self.image is not None:
            from ..heightmaps.stamps.landform_image import as_landform_image

            object.__setattr__(self, "image", as_landform_image(self.image))
        elif self.kind == "stamp":
            raise KarstError("A stamp has no image; give it a heightmap file as `image`.")

    @property
    def acts(self) -> bool:
        return not self.muted and self.strength > 0

    @property
    def follows_path(self) -> bool:
        return self.kind in CURVE_KINDS and len(self.path) > 1

    def to_dict(self) -> dict[str, Any]:
        """An image is given by its key."""
        image = self.image and self.image.key
        return super().to_dict() | {"center": self.center, "path": self.path, "image": image}

    def axes(self) -> tuple[float, float]:
        """The cosine and sine of its rotation, rounded so that they are the same on every machine."""
        angle = math.radians(self.rotation)
        return round(math.cos(angle), 7), round(math.sin(angle), 7)

    def bounds(self) -> tuple[float, float, float, float]:
        """The x0, y0, x1, y1 outside which it changes nothing."""
        cos, sin = self.axes()
        stretch = 1.0 if self.follows_path else self.stretch
        half_x = REACH * self.radius * math.hypot(cos, sin * stretch)
        half_y = REACH * self.radius * math.hypot(sin, cos * stretch)
        points = self.path if self.follows_path else [(0.0, 0.0)]
        xs = [self.center[0] + x * cos - y * sin for x, y in points]
        ys = [self.center[1] + x * sin + y * cos for x, y in points]
        return min(xs) - half_x, min(ys) - half_y, max(xs) + half_x, max(ys) + half_y

    def _check_length(self) -> None:
        across = max(max(values) - min(values) for values in zip(*self.path, strict=True))
        if across > LONGEST_PATH * self.radius:
            raise KarstError(
                f"A {self.kind}'s path is {across:,.0f} m across, and the limit is {LONGEST_PATH} times its radius; "
                "widen it, or split it in two."
            )


def _as_point(name: str, point: Any) -> Point:
    """A z is ignored."""
    try:
        x, y, *rest = point
        if len(rest) <= 1:
            return checked(f"{name}'s x", x, 0.0, _PLACE), checked(f"{name}'s y", y, 0.0, _PLACE)
    except (TypeError, ValueError):
        pass
    raise KarstError(f"{name} is {brief(point)}; give (x, y).")


def _as_path(points: Any) -> tuple[Point, ...]:
    if not (isinstance(points, Sequence) or getattr(points, "ndim", None)):
        raise KarstError(f"path is {brief(points)}; give a list of (x, y).")
    if len(points) == 1 or len(points) > MOST_PATH_POINTS:
        raise KarstError(f"A path has {len(points):,} points; give from 2 to {MOST_PATH_POINTS}.")
    return tuple(_as_point("A path's point", point) for point in points)
