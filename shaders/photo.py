"""Tinting the ground with an aerial photo.

The engines' ground shaders and `export/meshes/photo_tint.py` repeat these formulas.
"""

import math as arithmetic
from typing import Any, NamedTuple

from .graph.nodes import Node, Socket, inputs, knob, math, mix, outputs, smooth_ramp, vector

LUMINANCE = (0.2126, 0.7152, 0.0722)
DARKEST = 0.004  # added to both sides of a ratio of albedos, so that a black layer divides by no zero
OWN_HUE = 0.35  # the share of a layer's changes of hue that is kept. All of them would speckle a grey road
PALEST = 0.9
SMALLEST_SIDE = 0.01  # of its box, in metres
_FULL_SLOPE = 0.65  # the share of the steepest slope up to which the tint is whole
_NARROWEST_EDGE = 0.001  # metres
_FRAY, _MOST_FRAY = 4.0, 12.0  # in pixels, and in metres. The noise itself is mostly within 0.15


class Draping(NamedTuple):
    """Where a photo lies and how it tints, as every shader takes it."""

    box: tuple[float, float, float, float]  # west, south, east, north
    strength: float
    brightness: float
    edge: float  # metres over which it fades in from the sides of the box
    upness: tuple[float, float]  # the normal's z at which it starts to show, and at which it is whole
    fray: float  # metres by which the mottle noise moves it, which hides the steps of its pixels


def draping_of(photo: Any) -> Draping:
    (x, y), (width, height) = photo.center, photo.size
    box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    edge = max(photo.edge_fade * min(width, height), _NARROWEST_EDGE)
    upness = arithmetic.cos(photo.steepest), arithmetic.cos(photo.steepest * _FULL_SLOPE)
    fray = min(_FRAY * width / max(photo.image.size[0], 1), _MOST_FRAY)
    return Draping(box, photo.strength, photo.brightness, edge, upness, fray)


def photo_knobs(draping: Draping) -> dict[str, float]:
    west, south, east, north = draping.box
    steep, gentle = draping.upness
    knobs = {"West": west, "South": south, "Width": east - west, "Height": north - south}
    knobs |= {"Edge": draping.edge, "Fray": draping.fray}
    return knobs | {"Strength": draping.strength, "Brightness": draping.brightness, "Steep": steep, "Gentle": gentle}


def photo_nodes(image: Any, interpolation: str) -> None:
    """The photo's colour at a point, and how far the ground there takes it."""
    position, fine, normal = inputs({"Position": (0, 0, 0), "Mottle Noise": (0, 0, 0), "Normal": (0, 0, 1)})
    size = vector(knob("Width"), knob("Height"))
    offset = position - vector(knob("West"), knob("South"))
    uv = fine.scaled(knob("Fray"), offset) / size
    texture = Node("TexImage", uv, image=image, interpolation=interpolation, extension="EXTEND", width=260)
    from_x, from_y, _ = math("MINIMUM", offset, size - offset)
    edge = knob("Edge")
    inside = smooth_ramp(from_x, 0, edge) * smooth_ramp(from_y, 0, edge)
    level = smooth_ramp(normal.dot((0, 0, 1)), knob("Steep"), knob("Gentle"))
    cover = texture["Alpha"] * inside * level * knob("Strength")
    outputs({"Photo": texture["Color"] * knob("Brightness"), "Cover": cover})


def recoloured(colour: Socket, mean: Socket, photo: Socket) -> Socket:
    """The photo's colour, made lighter and darker as a colour is against its mean."""
    colour, mean = colour + DARKEST, mean + DARKEST
    detail = mix(colour.dot(LUMINANCE) / mean.dot(LUMINANCE), colour / mean, OWN_HUE)
    return math("MINIMUM", photo * detail, PALEST)
