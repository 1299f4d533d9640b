"""The node groups of one palette layer.

A layer has at most two images: albedo with height, and normal with occlusion and roughness. Each
has one image node, in a group that every plane and every parallax step calls.
"""

from typing import Any, NamedTuple

from .nodes import Node, Socket, Value, call, inputs, knob, math, mix, outputs, vector, weighted

PLANE_INPUTS = {"UV X": (0, 0, 0), "UV Y": (0, 0, 0), "UV Z": (0, 0, 0), "Weights": (0, 0, 1)}


def map_nodes(image: Any) -> None:
    (uv,) = inputs({"UV": (0, 0, 0)})
    texture = Node("TexImage", uv * knob("Repeat"), image=image, width=260)
    outputs({"Color": texture["Color"], "Alpha": texture["Alpha"]}, colours=["Color"])


class Maps(NamedTuple):
    """The groups that `map_nodes` built for a layer's images, where it has them."""

    colour: Any
    surface: Any


def layer_nodes(maps: Maps, triplanar: bool) -> None:
    *uvs, shares = inputs(PLANE_INPUTS)
    uvs, weights = (uvs, list(shares)) if triplanar else (uvs[2:], [])

    def blended(values: list[Socket]) -> Socket:
        return weighted(values, weights) if triplanar else values[0]

    colour, roughness = knob("Tint", colour=True), knob("Roughness")
    height: Value = 0.0
    u: Value = (0, 0, 0)
    v: Value = (0, 0, 0)
    if maps.colour:
        samples = [call(maps.colour, uv) for uv in uvs]
        colour *= blended([sample["Color"] for sample in samples])
        height = (blended([sample["Alpha"] for sample in samples]) - 0.5) * knob("Height Strength")
    if maps.surface:
        samples = [call(maps.surface, uv) for uv in uvs]
        reds, greens, occlusions = map(list, zip(*(sample["Color"] for sample in samples), strict=True))
        colour *= mix(1, blended(occlusions), knob("Occlusion Strength"))
        roughness *= blended([sample["Alpha"] for sample in samples])
        level = 128 / 255
        padding = [level] * (3 - len(uvs))
        u = (vector(*padding, *reds) - level) * knob("Normal X")
        v = (vector(*padding, *greens) - level) * knob("Normal Y")
    outputs(
        {
            "Color": colour,
            "Roughness": math("MINIMUM", roughness, 1),
            "Height": height,
            "U": u,
            "V": v,
            "Variation": knob("Variation"),
        },
        colours=["Color"],
    )


def depth_nodes() -> None:
    outputs({"Depth": knob("Depth")})
