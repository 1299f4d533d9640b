"""The sky's world and its lamp.

Drivers tie both to the settings, so that those can be keyed. All are simple expressions, which Blender evaluates
without Python: they need no trust in the file, and nothing from Karst while it renders.
"""

import math
import re
from collections.abc import Sequence
from typing import Any

import bpy

from ...core.settings.sky import LATITUDE, SkySettings
from ...shaders.daylight import AIR, AIR_MASS, GAIN, OPTICAL_DEPTHS, UNHIDDEN, value_path
from ...shaders.graph.nodes import building, ensure_nodes
from ...shaders.sky import SKY_NODE, SUN_RADIUS, WEATHER, sky_nodes

_SUN_STRENGTH = 6.0
_SOLID_SKY = 0.36, 0.55, 0.8  # what Solid view shows of it
SUN = "karst_sun"  # the direction to it, on the world's node tree
_VARIABLES = {
    **{name: f"karst_sky.{name}" for name, _, _ in SkySettings.declared()},
    **{name: f"{value_path(SUN)}[{at}]" for at, name in enumerate(("east", "north", "up"))},
    "overcast": f"{value_path(WEATHER)}[2]",
}
_HOUR_ANGLE = "radians(15 * time - 180)"
_BEARING = "atan2(east, north)"
_EXTINCTION = "0.1 * haze + 0.55 * pow(haze, 3)"  # for each kilometre


def _sun_direction() -> list[str]:
    noonward, westward = f"{math.sin(LATITUDE):.6f} * cos({_HOUR_ANGLE})", f"sin({_HOUR_ANGLE})"
    sine, cosine = "sin(radians(direction))", "cos(radians(direction))"
    return [
        f"{noonward} * {sine} + {westward} * {cosine}",
        f"{noonward} * {cosine} - {westward} * {sine}",
        f"{math.cos(LATITUDE):.6f} * cos({_HOUR_ANGLE})",
    ]


def _drive(owner: Any, path: str, world: Any, expression: str, index: int = -1) -> None:
    curve = owner.driver_add(path, index)
    curve.keyframe_points.clear()  # a value very near one of them would snap to it
    driver = curve.driver
    for name in sorted(_VARIABLES.keys() & re.findall(r"\w+", expression)):
        variable = driver.variables.new()
        variable.name = name
        target = variable.targets[0]
        target.id_type, target.id, target.data_path = "WORLD", world, _VARIABLES[name]
    driver.expression = expression


def _drive_vector(owner: Any, path: str, world: Any, expressions: Sequence[str]) -> None:
    for index, expression in enumerate(expressions):
        _drive(owner, path, world, expression, index)


def new_world() -> Any:
    world = bpy.data.worlds.new("Karst Sky")
    world.color = _SOLID_SKY
    ensure_nodes(world)
    with building(world.node_tree):
        sky_nodes()
    if cycles := getattr(world, "cycles", None):  # a sky without its sun is smooth, and a fine map takes seconds
        cycles.sampling_method, cycles.sample_map_resolution = "MANUAL", 128
    scaled_sun = [f"{each} * (1 + {_EXTINCTION})" for each in ("east", "north", "up")]
    values = {
        SUN: _sun_direction(),
        WEATHER: ["cloud", "0.9 * time", "smoothstep(0.6, 1, cloud)"],
        AIR: [*scaled_sun, "round(haze_base) + overcast / 2"],
    }
    for name, expressions in values.items():
        world.node_tree[name] = [0.0] * len(expressions)
        _drive_vector(world.node_tree, f'["{name}"]', world, expressions)
    sky = world.node_tree.nodes[SKY_NODE]
    _drive(sky, "sun_elevation", world, "asin(up)")
    _drive(sky, "sun_rotation", world, _BEARING)
    return world


def new_sun(world: Any) -> Any:
    lamp = bpy.data.lights.new("Karst Sun", "SUN")
    sun = bpy.data.objects.new(lamp.name, lamp)
    _drive_vector(sun, "rotation_euler", world, ["acos(up)", "0", f"pi - {_BEARING}"])
    red = OPTICAL_DEPTHS[0]
    _drive_vector(lamp, "color", world, [f"exp({red - each:.3f} * {AIR_MASS})" for each in OPTICAL_DEPTHS])
    _drive(lamp, "energy", world, f"{_SUN_STRENGTH} * {GAIN} * exp(-{red} * {AIR_MASS}) * {UNHIDDEN}")
    _drive(lamp, "angle", world, f"{2 * SUN_RADIUS:.5f} + 0.5 * overcast")
    return sun
