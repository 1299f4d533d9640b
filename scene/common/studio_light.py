"""A studio light for Solid view that shades land as a relief map does, and reaches the roofs of caves.

Of Blender's own, some leave level ground dark and roofs black, and the rest are too even to show slopes.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

import bpy
from mathutils import Vector

NAME = "Karst.sl"
KEY_DIRECTION = -0.7, 0.55, 0.45  # raking, from the upper left


class _Lamp(NamedTuple):
    direction: tuple[float, float, float]  # to it: right, up, and towards the viewer
    colour: tuple[float, float, float]
    wrap: float  # how far it reaches round to the far side


_AMBIENT = 0.03, 0.03, 0.035
_LAMPS = (
    _Lamp(KEY_DIRECTION, (1.0, 0.96, 0.88), 0.05),
    _Lamp((0.4, 0.45, 0.8), (0.2, 0.23, 0.29), 0.15),  # the sky, so that shade has form too
    _Lamp((0.15, -0.9, 0.4), (0.24, 0.22, 0.19), 0.15),  # from the floor
    _Lamp((0, 0, 1), (0, 0, 0), 0),  # the format has four
)


def _text() -> str:
    vectors = {"light_ambient": _AMBIENT}
    lines = ["version 1"]
    for index, lamp in enumerate(_LAMPS):
        light = f"light[{index}]"
        lines += [f"{light}.flag {int(any(lamp.colour))}", f"{light}.smooth {lamp.wrap}"]
        vectors[f"{light}.col"] = lamp.colour
        vectors[f"{light}.spec"] = 0.05, 0.05, 0.05
        vectors[f"{light}.vec"] = Vector(lamp.direction).normalized()[:]
    for name, vector in vectors.items():
        lines += [f"{name}.{axis} {value:f}" for axis, value in zip("xyz", vector, strict=True)]
    return "\n".join(lines) + "\n"


def load() -> None:
    """Load the light. Blender reads lights only from files, so it goes through a temporary one."""
    lights = bpy.context.preferences.studio_lights
    if NAME not in lights:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, NAME)
            path.write_text(_text(), encoding="utf-8", newline="\n")
            lights.load(str(path), "STUDIO")


def unload() -> None:
    lights = bpy.context.preferences.studio_lights
    if NAME in lights:
        lights.remove(lights[NAME])
