"""The manual's pictures of limestone country, its caves, and beds of rock."""

import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from sheets import render_sheet
from staging import aim, new_scene, on_ground

from karst.core.base.arrays import Array
from karst.core.base.units import METRE
from karst.core.field.caves.network import CAVE_FLOOR, CAVE_HALF, CAVE_RISE, CAVE_RUBBLE

SEED = 0
_UP = np.array([0, 0, 1.0])


def _light(heading: float, height: float, exposure: float = 0, lens: float = 28) -> None:
    scene = bpy.context.scene
    bpy.data.objects["Light"].rotation_euler = math.radians(90 - height), 0, math.radians(heading + 90)
    scene.view_settings.exposure, scene.camera.data.lens = exposure, lens


def _add_lamp(place: Array, watts: float, colour: tuple[float, float, float] = (1, 0.9, 0.76)) -> None:
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    lamp.data.energy, lamp.data.color, lamp.data.shadow_soft_size = watts, colour, 0.5
    lamp.location = place
    bpy.context.scene.collection.objects.link(lamp)


def _country(preset: str = "karst", seed: int = SEED) -> Any:
    terrain = new_scene(preset, seed, 0)
    terrain.settings.view_distance = 6000
    bpy.context.scene.camera.data.clip_end = 20_000
    return terrain


def _show_chamber(terrain: Any) -> None:
    """The largest, from a passage that enters it."""
    sections = terrain.world._field.caves.sections / METRE
    domes = sections[sections[:, CAVE_RUBBLE] > 0]
    dome = domes[(domes[:, CAVE_HALF] * domes[:, CAVE_RISE]).argmax()]
    floor = dome[:3] - dome[CAVE_FLOOR] * _UP
    points = np.concatenate([passage.points for passage in terrain.world.caves()])
    misses = np.abs(np.linalg.norm(points - floor, axis=1) - dome[CAVE_HALF]) + 3 * np.abs(points[:, 2] - floor[2] - 2)
    eye = points[misses.argmin()]
    across = np.cross(floor - eye, _UP)
    aim(eye, floor + 5.5 * _UP)
    _add_lamp(floor + 0.45 * across + 5 * _UP, 3600)
    _add_lamp(floor - 0.4 * across + 7 * _UP, 1300, (0.7, 0.85, 1))
    _add_lamp(eye + _UP, 200)


def limestone() -> None:
    def shots() -> Iterator[None]:
        _country("karst", 1)
        _light(205, 27, lens=24)
        aim((185, -130, 34), (60, 300, 85))
        yield

    render_sheet("limestone", 1, 1280, 600, shots())


def caves() -> None:
    def shots() -> Iterator[None]:
        terrain = _country()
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
        aim((-215, -165, 30), (-520, -400, 125))
        yield
        _light(300, 38, lens=17)
        _show_chamber(terrain)
        yield

    render_sheet("caves", 2, 640, 380, shots())


def bedrock() -> None:
    def shots() -> Iterator[None]:
        terrain = _country("badlands", 1)
        _light(200, 26)
        aim(on_ground(terrain, 0, 0, 45), (420, -330, -20))
        yield
        terrain = _country("peaks", 2)
        _light(-145, 26, lens=50)
        aim(on_ground(terrain, 500, -500, 120), (1300, -1900, 520))
        yield

    render_sheet("bedrock", 2, 640, 340, shots())
