"""The arithmetic that blends layers. It is in groups that materials share, since Blender is slow with many nodes."""

import functools
import math as arithmetic
from collections.abc import Sequence

from .graph.nodes import Node, Socket, call, inputs, math, mix, outputs, ramp, weighted
from .photo import recoloured
from .triplanar import whiteout

_VECTOR = (0, 0, 0)
_WATER_ABSORPTION = (-0.34, -0.11, -0.07)  # for each metre of depth
_HUMMOCKS = (0.8, 0.8, 0)
_WET_SHADE, _WET_ROUGHNESS = 0.5, 0.35
DEEP_WATER = (0.004, 0.035, 0.075)
FOAM = (0.58, 0.62, 0.63)
# What `blend_nodes` takes after its common inputs, for each layer in turn.
TRAIT_INPUTS = {"Weight": 0.0, "Fray": _VECTOR, "Mottle": 0.0}
SAMPLE_INPUTS = {"Color": _VECTOR, "Roughness": 0.0, "Height": 0.0, "U": _VECTOR, "V": _VECTOR, "Variation": 0.0}
# With a photo, its colour and cover follow those, and then these for each layer in turn.
PHOTO_INPUTS = {"Mean": _VECTOR, "Tinted": 0.0}


def _shares(weights: Sequence[Socket], sharpness: Socket) -> list[Socket]:
    """Sharpened weights that sum to 1. A weight of 0 stays 0, so an absent layer leaves no trace."""
    greatest = functools.reduce(lambda a, b: math("MAXIMUM", a, b), weights)
    sharp = [(weight / greatest) ** sharpness for weight in weights]
    total = functools.reduce(Socket.__add__, sharp)
    return [weight / total for weight in sharp]


def depth_nodes(have_heights: Sequence[bool]) -> None:
    """The blended depth of parallax, and the part of it that is due to each layer with heights."""
    count = len(have_heights)
    numbered = {f"{name} {at}": 0.0 for name in ("Weight", "Depth") for at in range(count)}
    sharpness, *given = inputs({"Blend Sharpness": 1.0} | numbered)
    shares = _shares(given[:count], sharpness)
    depths = [shares[at] * given[count + at] for at in range(count) if have_heights[at]]
    depth = functools.reduce(Socket.__add__, depths)
    parts = {f"Part {at}": each / depth for at, each in enumerate(depths)}
    outputs({"Depth": depth, **parts})


def broad_shade(broad: Socket, variation: Socket) -> Socket:
    """What the broad noise multiplies a colour by."""
    hue, _, light = broad
    return math("POWER", (2, 2, 2), light.scaled(3.0, hue * (1.7, 0.6, -0.5)) * variation)


def mottled_shade(mottling: Socket) -> Socket:
    """What the finer noise multiplies a colour by. Its light patches are the drier, and so the warmer."""
    hue, _, light = mottling
    return math("POWER", (2, 2, 2), light.scaled((2.9, 2.3, 2.2), hue * (1.0, 0.1, 0.3)))


def _foam(depth: Socket, surf: Socket, broad: Socket, fine: Socket) -> Socket:
    """Lines of it follow the shore, and break up further out. It lies on the bed, which is too shallow to tell."""
    out = depth / surf
    crests = math("COSINE", broad.dot((14, 0, 0)) + out * 17)
    lace = crests.scaled(0.3, fine.dot((2.5, 0, 0))) + broad.dot((0, 1.5, 0))
    return ramp(lace - out * 0.6, -0.2, 0.15) * ramp(out, 1, 0.7) * (out > 0)


def _under_photo(colour: Socket, shares: Sequence[Socket]) -> Socket:
    """The photo replaces the layers' mean colour, and their detail stays."""
    numbered = {f"{name} {at}": value for at in range(len(shares)) for name, value in PHOTO_INPUTS.items()}
    photo, cover, *rest = inputs({"Photo": _VECTOR, "Cover": 0.0} | numbered)
    mean, tinted = weighted(rest[0::2], shares), weighted(rest[1::2], shares)
    return mix(colour, recoloured(colour, mean, photo), cover * tinted)


def blend_nodes(count: int, bumpy: bool, has_photo: bool = False) -> None:
    common = {"Position": _VECTOR, "Normal": _VECTOR, "Planes": (0, 0, 1), "Broad Noise": _VECTOR}
    common |= {"Mottle Noise": _VECTOR}
    knobs = {"Blend Sharpness": 1.0, "Height Blend": 0.0, "Sea Level": 0.0, "Wet Band": 0.0, "Surf": 0.0}
    own = TRAIT_INPUTS | SAMPLE_INPUTS
    numbered = {f"{name} {at}": value for at in range(count) for name, value in own.items()}
    position, normal, planes, broad, fine, *given = inputs(common | knobs | numbered)
    sharpness, height_blend, sea_level, wet_band, surf, *rest = given
    layers = [dict(zip(own, rest[at * len(own) :], strict=False)) for at in range(count)]
    lifted = []
    for layer in layers:
        height = layer["Height"] + fine.scaled(layer["Mottle"], broad).dot(layer["Fray"])
        lifted.append(layer["Weight"] * math("EXPONENT", height * height_blend))
    shares = _shares(lifted, sharpness)

    def blended(name: str) -> Socket:
        return weighted([layer[name] for layer in layers], shares)

    variation = blended("Variation")
    mottling = fine * blended("Mottle")
    colour = blended("Color") * broad_shade(broad, variation) * mottled_shade(mottling)
    if has_photo:
        colour = _under_photo(colour, shares)
    # Cliffs get relief from the same noise, since distant chunks are too coarse to have their own.
    bumped = broad.scaled(
        variation * ramp(normal.dot((0, 0, 1)), 1.05, 0.6) * 1.8, mottling.scaled(_HUMMOCKS, normal)
    ).unit()
    if bumpy:
        bumped = call(whiteout(), bumped, planes, blended("U"), blended("V"))[0]
    above_sea = position.dot((0, 0, 1)) - sea_level
    wet = ramp(broad.dot((2, 0, 0)) + above_sea / wet_band, 1, 0.55) * (wet_band > 0) * ramp(above_sea, -2, 0)
    colour *= mix(1, _WET_SHADE, wet)
    under_water = math("MAXIMUM", above_sea * -1, 0)
    light_left = math("POWER", (arithmetic.e,) * 3, under_water * _WATER_ABSORPTION)
    colour = mix(mix(DEEP_WATER, colour, light_left), FOAM, _foam(under_water, surf, broad, fine))
    tint = Node("ObjectInfo")
    in_world = Node("VectorTransform", bumped, vector_type="NORMAL", convert_from="OBJECT", convert_to="WORLD")
    results = {
        "Base Color": mix(tint["Color"], colour, tint["Alpha"]),
        "Roughness": mix(blended("Roughness"), _WET_ROUGHNESS, wet),
        "Normal": in_world[0],
    }
    outputs(results, colours=["Base Color"])
