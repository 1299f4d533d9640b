"""Haze, worked out in each material from the ray that reaches it. A world volume would be slow and noisy."""

import math as arithmetic
from typing import Any

from .daylight import Air, read_air
from .graph.library import shared_group
from .graph.nodes import SHADER, Node, Socket, call, inputs, knob, math, mix, outputs, ramp, smooth_ramp

SCALE_HEIGHT = 1100.0  # metres, over which the haze thins by a factor of e
CLEAR_DISTANCE = 150.0  # metres. A cave is so dark that any haze would show, and few have a longer view
_BLUENESS = (0.7, 0.92, 1.25)  # thin haze scatters blue first
_CLOSING = 0.6  # the share of the view distance from which the ground fades into the lowland
_HIDDEN = 14_000.0  # metres at which the lowland fades out, since no one colour of it would suit both desert and sea
_LOWLAND = (0.1, 0.1, 0.085)  # what lies beyond the ground, for each unit of the haze's red, green and blue


def _exp(power: Socket) -> Socket:
    return math("EXPONENT", power)


@shared_group(".Karst Haze Depth")
def haze_depth() -> None:
    """The optical depth along a ray, whose heights are from the haze's base"""
    start, end, length, extinction = inputs({"Start": 0.0, "End": 0.0, "Length": 0.0, "Extinction": 0.0})
    low = math("MAXIMUM", math("MINIMUM", start, end) / SCALE_HEIGHT, -0.5)
    rise = math("MAXIMUM", abs(start - end) / SCALE_HEIGHT, 0.01)
    density = _exp(low * -1) * (1 - _exp(rise * -1)) / rise
    outputs({"Depth": extinction * density * math("MAXIMUM", length - CLEAR_DISTANCE, 0) / 1000})


def _scattered(depth: Socket) -> Socket:
    """The share of deep haze's colour that an optical depth has."""
    return 1 - math("POWER", (arithmetic.e,) * 3, depth * _BLUENESS * -1)


def _veiled(surface: Socket, amount: Socket, colour: Socket) -> Socket:
    return Node("MixShader", amount, surface, Node("Emission", colour)[0])[0]


@shared_group(".Karst Horizon")
def horizon() -> None:
    """The colour of deep haze in a direction, and that of an endless lowland seen through it from a height"""
    lights = dict.fromkeys(("Sun", "Sunlight", "Skylight"), (0, 0, 0))
    given = inputs({"Direction": (0, 1, 0), "Height": 0.0} | lights | {"Extinction": 0.0})
    direction, height, sun, sunlight, skylight, extinction = given
    facing = direction.dot(sun).scaled(0.5, 0.5, clamp=True)
    glow = (facing**5).scaled(0.2, (facing**48).scaled(0.35, 0.05))
    colour = sunlight.scaled(glow, skylight)
    height = math("MAXIMUM", height, 2 * CLEAR_DISTANCE)
    length = height / math("MAXIMUM", direction.dot((0, 0, -1)), 1e-6)
    across = math("LENGTH", direction * (1, 1, 0)) * length
    depth = call(haze_depth(), height, 0, length, extinction)[0] + (across / _HIDDEN) ** 3
    lowland = colour.scaled(_scattered(depth), colour.dot((1, 1, 1)) * _exp(depth * -1) * _LOWLAND)
    outputs({"Haze": colour, "Lowland": lowland}, colours=["Haze", "Lowland"])


def horizon_in(air: Air, direction: Socket, height: Socket) -> Node:
    return call(horizon(), direction, height, air.sun, air.sunlight, air.skylight, air.extinction)


@shared_group("Karst Haze")
def haze() -> None:
    """Fades a shader into the haze of Karst's sky. Given a View Distance, it also hides the end of the ground"""
    surface, view_distance = inputs({"Shader": SHADER, "View Distance": 0.0})
    path, geometry = Node("LightPath"), Node("NewGeometry")
    air = read_air()
    # A bake's rays start at the surface, so they pass through no haze.
    length, direction = path["Ray Length"], geometry["Incoming"] * -1
    climb = direction.dot((0, 0, 1))
    end = geometry["Position"].dot((0, 0, 1)) - air.base
    start = end - climb * length
    depth = call(haze_depth(), start, end, length, air.extinction)[0]
    behind = horizon_in(air, direction, start)
    # Only where the world's lowland is behind it. Against the sky, the ground's end is one more skyline.
    is_low = ramp(climb, 0.025, 0) * air.has_sky
    across = math("LENGTH", direction * (1, 1, 0)) * length
    depth += (across / math("MAXIMUM", view_distance * _CLOSING, _HIDDEN)) ** 3 * is_low * ramp(air.extinction, 0, 0.02)
    closing = smooth_ramp(across / view_distance, _CLOSING, 0.98) * is_low
    amount = mix(1 - _exp(depth * -1), 1, closing)
    colour = mix(behind["Haze"] * _scattered(depth), behind["Lowland"], closing) / amount
    # It is seen, and reflected, but it lights nothing.
    amount *= math("MAXIMUM", path["Is Camera Ray"], path["Is Glossy Ray"])
    outputs({"Shader": _veiled(surface, amount, colour), "Amount": amount, "Color": colour}, colours=["Color"])


def terrain_haze_nodes(is_needed: bool) -> None:
    """The shared group, at one terrain's view distance. Until a file has a sky, it is spared the cost."""
    (surface,) = inputs({"Shader": SHADER})
    hazy: Any = {"Shader": surface, "Amount": 0.0, "Color": (0, 0, 0)}
    if is_needed:
        hazy = call(haze(), surface, knob("View Distance"))
    outputs({name: hazy[name] for name in ("Shader", "Amount", "Color")}, colours=["Color"])


def in_haze(group: Any, surface: Socket) -> Socket:
    """Apply this before any transparency: what shows through has its own haze."""
    return call(group, surface)["Shader"]


def _has_transparency(node: Any) -> bool:
    sources = (link.from_node for socket in node.inputs if socket.type == "SHADER" for link in socket.links)
    return node.type == "BSDF_TRANSPARENT" or any(map(_has_transparency, sources))


def splice_haze(tree: Any, group: Any) -> None:
    """Put the haze into a finished material, over each part that is not transparent."""
    sockets = [node.inputs["Surface"] for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]
    for socket in sockets:
        for source, output in [(link.from_node, link.from_socket) for link in socket.links]:
            if _has_transparency(source):
                sockets += [each for each in source.inputs if each.type == "SHADER"]
                continue
            hazy = tree.nodes.new("ShaderNodeGroup")
            hazy.node_tree, hazy.location = group, (source.location.x + 100, source.location.y + 160)
            tree.links.new(output, hazy.inputs["Shader"])
            tree.links.new(hazy.outputs["Shader"], socket)


class Veil:
    """The haze of a material that has several shaders, which is then worked out only once."""

    def __init__(self, group: Any) -> None:
        self._haze = call(group)

    def over(self, surface: Socket) -> Socket:
        return _veiled(surface, self._haze["Amount"], self._haze["Color"])

    def clear(self, colour: Socket | tuple[float, ...]) -> Socket:
        """Tinted transparency that does not tint the haze in front of it."""
        return Node("BsdfTransparent", mix(colour, (1, 1, 1), self._haze["Amount"]))[0]
