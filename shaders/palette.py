"""The palette group, which blends a few layers for each pixel, and the material around it."""

import functools
import math as arithmetic
from collections.abc import Sequence
from typing import Any, NamedTuple

from .dither import dither_clip
from .nodes import Node, Socket, call, inputs, knob, math, mix, outputs, ramp, weighted
from .parallax import march, parallax
from .triplanar import coordinates, triplanar, whiteout

KNOBS = (
    "Blend Sharpness",
    "Height Blend",
    "Triplanar Sharpness",
    "Min Steps",
    "Parallax Distance",
    "Variation Scale",
    "Sea Level",
)
_WATER_ABSORPTION = (-0.34, -0.11, -0.07)  # for each metre of depth
_DEEP_WATER = (0.004, 0.035, 0.075)


class Layer(NamedTuple):
    group: Any
    traits: Any
    bumpy: bool
    heights: Any  # the group of its height map, if parallax uses it


def knob_nodes() -> None:
    outputs({name: knob(name) for name in KNOBS})


def sunk_nodes(layers: Sequence[Layer]) -> None:
    """How far the blended heights lie below their top, from 0 to 1."""
    uv, drift, *shares = inputs(
        {"UV": (0, 0, 0), "Drift": (0, 0, 0)} | {f"Share {at}": 0.0 for at in range(len(layers))}
    )
    heights = [call(layer.heights, drift.scaled(call(layer.traits)["Variation"], uv))["Alpha"] for layer in layers]
    outputs({"Sunk": weighted([1 - height for height in heights], shares)})


def _shares(weights: Sequence[Socket], sharpness: Socket) -> list[Socket]:
    """Sharpened weights that sum to 1. A weight of 0 stays 0, so an absent layer leaves no trace."""
    greatest = functools.reduce(lambda a, b: math("MAXIMUM", a, b), weights)
    sharp = [(weight / greatest) ** sharpness for weight in weights]
    total = functools.reduce(Socket.__add__, sharp)
    return [weight / total for weight in sharp]


def _sunken_position(
    layers: Sequence[Layer], traits: list[Node], place: Node, drift: Socket, knobs: Node, sunk: Any, steps: int
) -> Socket:
    shares = _shares([each["Weight"] for each in traits], knobs["Blend Sharpness"])
    depths = [share * own["Depth"] for layer, own, share in zip(layers, traits, shares, strict=True) if layer.heights]
    depth = functools.reduce(Socket.__add__, depths)
    parts = [each / depth for each in depths]
    rays = call(parallax(), *place, depth, 1, knobs["Min Steps"], steps, knobs["Parallax Distance"])
    return rays["Ray"].scaled(march(rays, lambda uv: call(sunk, uv, drift, *parts)[0], steps), place["Position"])


def _noise(position: Socket, detail: float, roughness: float) -> Socket:
    return Node("TexNoise", position, named={"Scale": 1, "Detail": detail, "Roughness": roughness})["Color"] - 0.5


def palette_nodes(layers: Sequence[Layer], knob_group: Any, sunk: Any, steps: int, planes: bool) -> None:
    place, knobs = call(coordinates()), call(knob_group)
    position, normal = place["Position"], place["Normal"]
    traits = [call(layer.traits) for layer in layers]
    # Noise far larger than any map hides their tiling, and frays the borders that vertices draw.
    broad = _noise(position * (1, 1, 1.8) / knobs["Variation Scale"], 6, 0.68)
    drift = _noise(position * 2 / knobs["Variation Scale"], 0, 0) * (knobs["Variation Scale"] * 0.22)
    shifted = _sunken_position(layers, traits, place, drift, knobs, sunk, steps) if sunk else position
    mapping = list(call(triplanar(), shifted, normal, knobs["Triplanar Sharpness"])) if planes else [shifted] * 3
    samples = [call(layer.group, drift, *mapping) for layer in layers]
    lifted = []
    for own, sample in zip(traits, samples, strict=True):
        height = sample["Height"] + broad.dot(own["Fray"])
        lifted.append(own["Weight"] * math("EXPONENT", height * knobs["Height Blend"]))
    shares = _shares(lifted, knobs["Blend Sharpness"])

    def blended(name: str) -> Socket:
        return weighted([sample[name] for sample in samples], shares)

    variation = blended("Variation")
    hue, _, light = broad
    shade = light.scaled(3.0, hue * (1.7, 0.6, -0.5))
    colour = blended("Color") * math("POWER", (2, 2, 2), shade * variation)
    # Cliffs get relief from the same noise, since distant chunks are too coarse to have their own.
    bumped = broad.scaled(variation * ramp(normal.dot((0, 0, 1)), 1.05, 0.6) * 1.8, normal).unit()
    if any(layer.bumpy for layer in layers):
        bumped = call(whiteout(), bumped, mapping[3] if planes else (0, 0, 1), blended("U"), blended("V"))[0]
    light_left = math(
        "POWER",
        (arithmetic.e,) * 3,
        math("MAXIMUM", knobs["Sea Level"] - position.dot((0, 0, 1)), 0) * _WATER_ABSORPTION,
    )
    tint = Node("ObjectInfo")
    outputs(
        {
            "Base Color": mix(tint["Color"], mix(_DEEP_WATER, colour, light_left), tint["Alpha"]),
            "Roughness": blended("Roughness"),
            "Normal": Node("VectorTransform", bumped, vector_type="NORMAL", convert_from="OBJECT", convert_to="WORLD")[
                0
            ],
        },
        colours=["Base Color"],
    )


def material_nodes(palette: Any) -> None:
    ground = call(palette)
    sockets: dict[str, Any] = {name: ground[name] for name in ("Base Color", "Roughness", "Normal")}
    surface = Node("BsdfPrincipled", named=sockets | {"Alpha": call(dither_clip())[0], "Specular IOR Level": 0.15})
    Node("OutputMaterial", surface[0])


def water_nodes() -> None:
    ripples = _noise(Node("NewGeometry")["Position"] * (0.25, 0.4, 0.3), 3, 0.6)
    normal = ripples.scaled((0.3, 0.3, 0), Node("NewGeometry")["Normal"]).unit()
    gloss = Node("BsdfAnisotropic", named={"Color": 1, "Roughness": 0.12, "Normal": normal})
    clear = Node("BsdfTransparent", (0.85, 0.97, 1.0))
    # The sea bed ends at the view distance, two thirds of the way out, so the water turns opaque before that.
    rim = ramp(math("LENGTH", Node("TexCoord")["Object"]), 0.4, 0.62)
    clear = Node("MixShader", rim, clear[0], Node("BsdfDiffuse", _DEEP_WATER)[0])
    reflection = math("MINIMUM", Node("Fresnel", 1.33, normal)[0], 0.5)
    Node("OutputMaterial", Node("MixShader", reflection, clear[0], gloss[0])[0])
