"""The state of the sky, as shaders read it from the scene's world. Under any other world, all of it is 0.

EEVEE searches for each such value in a loop, and a software renderer takes minutes to compile a shader with many loops.
So a material reads only one, which packs five numbers, and works out the light from those.
"""

import math as arithmetic
from typing import Any, NamedTuple

from .graph.library import shared_group
from .graph.nodes import Node, Socket, attribute, call, math, mix, outputs, smooth_ramp

# The direction to the sun, times 1 + the haze's extinction for each kilometre. Then the haze's base in whole metres,
# plus half of how overcast the sky is.
AIR = "karst_air"
OPTICAL_DEPTHS = (0.045, 0.095, 0.185)  # of the air overhead, for red, green and blue
# `_gain` and `_sunlight` as driver expressions, for the lamp in scene/materials/sky.py. Change both.
GAIN = "1.2 * pow(0.22 + 1.7 * max(up, 0), -0.8) * exp(22 * clamp(-up, 0, 0.08))"
AIR_MASS = "1 / (max(up, 0) + 0.05 * exp(-11 * max(up, 0)))"
UNHIDDEN = "smoothstep(-0.03, 0.01, up) * (1 - 0.93 * overcast)"
_DAY_HAZE, _DUSK_HAZE, _NIGHT_HAZE = (0.47, 0.64, 0.77), (0.74, 0.66, 0.76), (0.006, 0.01, 0.02)


class Air(NamedTuple):
    sun: Socket  # the direction to it
    sunlight: Socket  # its colour, at about 1 by day
    skylight: Socket  # the colour of deep haze, away from the sun
    gain: Socket  # that exposes the picture
    extinction: Socket
    base: Socket
    has_sky: Socket


def value_path(name: str) -> str:
    """From the world. Values are on its node tree, since a driver within one datablock would depend on itself."""
    return f'node_tree["{name}"]'


def is_sky(world: Any) -> bool:
    return bool(world and world.node_tree and AIR in world.node_tree)


def world_value(name: str) -> Node:
    return attribute(value_path(name), "VIEW_LAYER")


def _gain(up: Socket) -> Socket:
    """As an eye would, it makes up for most of the light that a low sun loses."""
    dusk = math("MINIMUM", math("MAXIMUM", up * -1, 0), 0.08)
    return math("MAXIMUM", up, 0).scaled(1.7, 0.22) ** -0.8 * math("EXPONENT", dusk * 22) * 1.2


def _sunlight(up: Socket, overcast: Socket) -> Socket:
    height = math("MAXIMUM", up, 0)
    air_mass = math("DIVIDE", 1, math("EXPONENT", height * -11).scaled(0.05, height))
    left = math("POWER", (1 / arithmetic.e,) * 3, air_mass * OPTICAL_DEPTHS)
    return left * (smooth_ramp(up, -0.03, 0.01) * overcast.scaled(-0.93, 1))


def _skylight(up: Socket, overcast: Socket) -> Socket:
    """Fitted to the physical sky near its horizon."""
    brightness = (math("MAXIMUM", up, 0) + 0.012) ** 0.62 * math("EXPONENT", math("MINIMUM", up, 0) * 30) * 1.65
    colour = mix(_DUSK_HAZE, _DAY_HAZE, smooth_ramp(up, 0, 0.17))
    return mix(colour, (0.85, 0.85, 0.85), overcast * 0.8) * brightness


@shared_group(".Karst Daylight")
def daylight() -> None:
    """The sun, its light and the air, under Karst's sky"""
    packed = world_value(AIR)
    sun, size = packed["Vector"].unit(), math("LENGTH", packed["Vector"])
    base = math("FLOOR", packed["Alpha"] + 0.25)
    up, overcast = sun.dot((0, 0, 1)), (packed["Alpha"] - base) * 2
    gain = _gain(up)
    skylight = _skylight(up, overcast).scaled(gain, _NIGHT_HAZE)
    air = Air(sun, _sunlight(up, overcast) * gain, skylight, gain, math("MAXIMUM", size - 1, 0), base, size > 0.5)
    outputs({name.replace("_", " ").title(): value for name, value in air._asdict().items()})


def read_air() -> Air:
    return Air(*call(daylight()))
