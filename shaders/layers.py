"""The node groups of one palette layer.

A layer has at most two images: albedo with height, and normal with occlusion and roughness. Each
has one image node, in a group that every plane and every parallax step calls.
"""

import cmath
from collections.abc import Sequence
from typing import Any, NamedTuple

from .graph.nodes import Node, Socket, Value, call, inputs, knob, math, mix, outputs, set_knobs, vector, weighted

_FAR_SCALE, _FAR_SHARE = 9.3, 0.6
_INPUTS = {"Drift": (0, 0, 0), "UV X": (0, 0, 0), "UV Y": (0, 0, 0), "UV Z": (0, 0, 0), "Weights": (0, 0, 1)}


def map_nodes(image: Any) -> None:
    (uv,) = inputs({"UV": (0, 0, 0)})
    texture = Node("TexImage", uv * knob("Repeat"), image=image, width=260)
    outputs({"Color": texture["Color"], "Alpha": texture["Alpha"]}, colours=["Color"])


class Maps(NamedTuple):
    """The groups that `map_nodes` built for a layer's images, where it has them."""

    colour: Any
    surface: Any


def layer_nodes(maps: Maps, triplanar: bool, two_scales: bool) -> None:
    """Drift bends the grid that tiles lie in. A second, far larger repeat gives distant ground its own pattern."""
    drift, *uvs, shares = inputs(_INPUTS)
    variation = knob("Variation")
    uvs = [drift.scaled(variation, uv) for uv in (uvs if triplanar else uvs[2:])]
    weights = list(shares) if triplanar else []

    def sampled(group: Any) -> list[tuple[Socket, Socket]]:
        """Colour and alpha on each plane."""
        near = [tuple(call(group, uv)) for uv in uvs]
        if not two_scales:
            return [(colour, alpha) for colour, alpha in near]
        far = [tuple(call(group, uv / _FAR_SCALE)) for uv in uvs]
        return [(mix(a[0], b[0], _FAR_SHARE), a[1]) for a, b in zip(near, far, strict=True)]

    def blended(values: Sequence[Socket]) -> Socket:
        return weighted(values, weights) if triplanar else values[0]

    colour, roughness = knob("Tint", colour=True), knob("Roughness")
    height: Value = 0.0
    u: Value = (0, 0, 0)
    v: Value = (0, 0, 0)
    if maps.colour:
        albedos, heights = zip(*sampled(maps.colour), strict=True)
        colour *= blended(albedos)
        height = (blended(heights) - 0.5) * knob("Height Strength")
    if maps.surface:
        packed, roughnesses = zip(*sampled(maps.surface), strict=True)
        reds, greens, occlusions = zip(*packed, strict=True)
        colour *= mix(1, blended(occlusions), knob("Occlusion Strength"))
        roughness *= blended(roughnesses)
        level = 128 / 255
        padding = [level] * (3 - len(uvs))
        u = (vector(*padding, *reds) - level) * knob("Normal X")
        v = (vector(*padding, *greens) - level) * knob("Normal Y")
    results = {"Color": colour, "Roughness": math("MINIMUM", roughness, 1), "Height": height, "U": u, "V": v}
    outputs({**results, "Variation": variation}, colours=["Color"])


def weight_attribute(layer: int) -> str:
    return f"karst_layer_{layer}"


def packed_attribute(number: int) -> str:
    return f"karst_packed_{number}"


def trait_nodes(component: int | None) -> None:
    """What the palette needs of a layer before it samples any map. `set_layer` says which layer.

    Given a component, the weight is that one of a packed vector.
    """
    source = Node("Attribute", name="Weight")
    weight = source["Fac"] if component is None else list(source["Vector"])[component]
    fray = vector(knob("Fray X"), knob("Fray Y"))
    knobs = {name: knob(name) for name in ("Depth", "Variation", "Mottle", "Number", "Facets")}
    outputs({"Weight": weight, "Fray": fray} | knobs)


def set_layer(traits: Any, number: int, attribute_name: str) -> None:
    """Each layer reads the broad noise along a direction of its own, so that its borders fray differently."""
    if (node := traits.nodes.get("Weight")) and node.attribute_name != attribute_name:
        node.attribute_name = attribute_name
    turn = cmath.rect(3, number * 2.4)
    set_knobs(traits, {"Fray X": turn.real, "Fray Y": turn.imag, "Number": number})
