"""The properties of the aerial photo that tints a terrain."""

import math
from typing import Any

import bpy
from bpy.props import BoolVectorProperty, FloatProperty, FloatVectorProperty, PointerProperty

from ...core.base.units import PALETTE_SIZE
from ...shaders.photo import SMALLEST_SIDE
from .palette import on_look


def _pair(name: str, description: str, **options: Any) -> Any:
    return FloatVectorProperty(
        name=name, description=description, size=2, subtype="XYZ", unit="LENGTH", step=100, update=on_look, **options
    )


class KarstPhoto(bpy.types.PropertyGroup):
    image: PointerProperty(
        type=bpy.types.Image, name="Photo", description="The aerial photo that tints the ground", update=on_look
    )
    center: _pair("Center", "Where the middle of the photo lies on the terrain")
    size: _pair(
        "Size", "From the photo's west edge to its east, and south to north", default=(1000, 1000), min=SMALLEST_SIDE
    )
    strength: FloatProperty(
        name="Strength",
        description="How far the ground takes the photo's colours",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        update=on_look,
    )
    brightness: FloatProperty(
        name="Brightness",
        description="Multiplies the photo's colours, which are mostly paler than the ground is",
        default=0.8,
        min=0,
        max=4,
        update=on_look,
    )
    steepest: FloatProperty(
        name="Slope Max",
        description="The tint fades out towards this slope, so that cliffs are not streaked",
        default=math.radians(52),
        min=math.radians(5),
        max=math.radians(90),
        subtype="ANGLE",
        update=on_look,
    )
    edge_fade: FloatProperty(
        name="Edge Fade",
        description="Share of the photo's shorter side over which it fades out at its edges",
        default=0.03,
        min=0,
        max=0.5,
        subtype="FACTOR",
        update=on_look,
    )
    # By their numbers.
    layers: BoolVectorProperty(
        name="Layers",
        description="Whether the photo tints this layer",
        size=PALETTE_SIZE,
        default=(True,) * PALETTE_SIZE,
        update=on_look,
    )
