"""The manual's pictures of limestone country, its caves, and beds of rock."""

import math
from collections.abc import Iterator

import bpy
import numpy as np
from sheets import render_sheet
from staging import aim, new_scene, on_ground, sun_from

from karst.core.base.arrays import Array
from karst.core.base.units import METRE

_UP = np.array([0, 0, 1.0])


def _light(heading: float, height: float, exposure: float = 0, lens: float = 28) -> None:
    scene = bpy.context.scene
    sun_from(heading, height)
    scene.view_settings.exposure, scene.camera.data.lens = exposure, lens


def _add_lamp(place: Array, watts: float, colour: tuple[float, float, float] = (1, 0.9, 0.76)) -> None:
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    lamp.data.energy, lamp.data.color, lamp.data.shadow_soft_size = watts, colour, 0.5
    lamp.location = place
    bpy.context.scene.collection.objects.link(lamp)


def _show_chamber() -> None:
    floor = np.array([139.3, 646.2, 40])
    aim(floor + (16, 1.5, 4.6), floor + (0, -1, 4.4))
    _add_lamp(floor + (1, -3.5, 6.5), 1500)
    _add_lamp(floor + (-4, 5, 6), 800, (0.7, 0.85, 1))
    _add_lamp(floor + (12, 3.5, 6), 750)


def caves() -> None:
    def shots() -> Iterator[None]:
        terrain = new_scene("karst", 0)
        mouth, inside = terrain.world._field.caves.mouths[0].reshape(2, 3) / METRE
        inward = (inside - mouth) * (1, 1, 0) / math.dist(inside[:2], mouth[:2])
        trunk = terrain.world.caves()[0].points
        _light(205, 30, lens=26)
        aim(on_ground(terrain, *(mouth - 62 * inward + 20 * np.cross(inward, _UP))[:2], 3), mouth + 14 * _UP)
        yield
        _light(300, 38, exposure=0.7, lens=19)
        aim(trunk[np.linalg.norm(trunk - mouth, axis=1).argmin() + 8], mouth - 20 * inward + 2 * _UP)
        yield
        _light(330, 34, lens=25)
        aim((-215, -165, 30), (-520, -400, 140))
        yield
        _light(300, 38, lens=17)
        _show_chamber()
        yield

    render_sheet("caves", 2, 640, 380, shots())


def bedrock() -> None:
    def shots() -> Iterator[None]:
        terrain = new_scene("badlands", 1)
        _light(150, 24, lens=40)
        aim(on_ground(terrain, 55, -245, 48), (900, 300, -95))
        yield
        terrain = new_scene("peaks", 2)
        _light(280, 24, lens=22)
        aim(on_ground(terrain, 495, -2602, 247), (760, -2360, 700))
        yield

    render_sheet("bedrock", 2, 640, 340, shots())
