"""The world's nodes: Blender's physical sky, under a layer of clouds, behind the same haze as the ground."""

import math as arithmetic
from typing import Any

import bpy

from .daylight import Air, read_air, world_value
from .graph.nodes import Node, Socket, math, mix, ramp, vector
from .haze import SCALE_HEIGHT, horizon_in

SKY_NODE = "Physical Sky"
WEATHER = "karst_weather"  # the cloud's cover, how far it has drifted, and how far it hides the sun
SUN_RADIUS = arithmetic.radians(0.4)
_NIGHT = (0.004, 0.007, 0.016)
_FILL = 1.9
_BOUNCED = (1.12, 0.98, 0.85)  # light that has come off sunlit ground
_CLOUD_SIZE = 0.85  # in heights of their layer


def _physical_sky() -> Socket:
    """The two models are brought to about the same brightness and hue."""
    shared: dict[str, Any] = {"name": SKY_NODE, "sun_disc": False, "ozone_density": 2.5}
    if bpy.app.version < (5, 0):
        return Node("TexSky", sky_type="NISHITA", dust_density=0.2, **shared)[0] * (0.082, 0.1, 0.113)
    return Node("TexSky", sky_type="MULTIPLE_SCATTERING", aerosol_density=0.2, **shared)[0] * (0.07, 0.067, 0.059)


def _noise(place: Socket, detail: float, roughness: float) -> Socket:
    named = {"Scale": 1, "Detail": detail, "Roughness": roughness, "Lacunarity": 2.15}
    return Node("TexNoise", place, named=named, noise_dimensions="2D")[0]


def _clouds(air: Air, direction: Socket, up: Socket, cover: Socket, drift: Socket) -> tuple[Socket, Socket]:
    """Their colour and opacity. The layer curves with the earth, so that it does not crowd at the horizon."""
    overhead = direction * (1, 1, 0) / (up + 0.11)
    place = overhead / _CLOUD_SIZE + vector(drift + 7.3, 2.1)
    sun, skylight = air.sun, air.skylight
    threshold = mix(0.76, 0.2, cover**0.8) + (_noise(place * 0.23, 0, 0) - 0.5) * 0.3
    depth = _noise(place, 7, 0.58) - threshold
    # Where there is more cloud towards the sun, it is in shade. Its far side is its base, which is darker too.
    towards = overhead.unit().scaled(-0.07, sun * (0.1, 0.1, 0))
    shade = ramp(depth.scaled(0.4, _noise(place + towards, 3, 0.55) - threshold), -0.03, 0.26)
    facing = direction.dot(sun).scaled(0.5, 0.5, clamp=True)
    sunlit = air.sunlight * (facing**12).scaled(0.8, 1.05) * mix(1, 0.1, shade)
    ambient = mix(skylight, skylight.dot((0.33, 0.33, 0.33)), 0.4) * mix(0.85, 0.6, ramp(depth, 0.05, 0.45))
    return sunlit + ambient, ramp(depth, 0, 0.13) ** 1.3 * ramp(up, 0.005, 0.09)


def sky_nodes() -> None:
    direction = Node("TexCoord")["Generated"].unit()
    height = direction.dot((0, 0, 1))
    up = math("MAXIMUM", height, 0)
    air = read_air()
    cover, drift, _ = world_value(WEATHER)["Vector"]
    sky = _physical_sky().scaled(air.gain, _NIGHT)
    # The lamp gives the sun's light, so its disc is only for the eye.
    off_sun = math("DISTANCE", direction, air.sun)
    disc = ramp(off_sun, 1.15 * SUN_RADIUS, 0.85 * SUN_RADIUS) * Node("LightPath")["Is Camera Ray"]
    aureole = math("EXPONENT", off_sun * -22)
    sky = air.sunlight.scaled(disc.scaled(60, aureole * 0.9), sky)
    sky = mix(sky, *_clouds(air, direction, up, cover, drift))
    eye = Node("VectorTransform", (0, 0, 0), vector_type="POINT", convert_from="CAMERA", convert_to="WORLD")[0]
    below = horizon_in(air, direction, eye.dot((0, 0, 1)) - air.base)
    depth = air.extinction.scaled(0.4 * SCALE_HEIGHT / 1000, 0.008) / (up + 1e-4)
    sky = mix(mix(below["Haze"], sky, math("EXPONENT", depth * -1)), below["Lowland"], height < 0)
    # Renders allow few bounces, so shade would be too dark and too blue without more light than the eye sees.
    sky = mix(mix(sky, sky.dot((0.33, 0.33, 0.33)) * _BOUNCED, 0.36) * _FILL, sky, Node("LightPath")["Is Camera Ray"])
    Node("OutputWorld", Node("Background", sky)[0])
