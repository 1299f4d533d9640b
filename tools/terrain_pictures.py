"""The manual's pictures of the noise presets, shapes, erosion and a real heightmap."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from sheets import render_sheet
from staging import aim, dig_into_a_hillside, empty_scene, new_scene, on_ground, sun_from

import karst


def _extremes(terrain: Any, reach: float) -> tuple[Any, Any]:
    """The highest place within reach, and a low, level one far from it."""
    places = np.linspace(-reach, reach, 90)
    heights = terrain.world._field.heights(places[:, None], places)
    top = np.unravel_index(heights.argmax(), heights.shape)
    shore = max(np.percentile(heights, 12), terrain.settings.landscape.sea_level + 2)
    apart = np.hypot(places[:, None] - places[top[0]], places - places[top[1]])
    cost = np.abs(heights - shore) + 3 * np.hypot(*np.gradient(heights)) + np.maximum(reach * 1.2 - apart, 0) / 10
    low = np.unravel_index(cost.argmin(), heights.shape)
    return on_ground(terrain, *places[list(top)]), on_ground(terrain, *places[list(low)])


def _preset(name: str, reach: float) -> tuple[Any, Any, Any]:
    terrain = new_scene(name, 7)
    top, low = _extremes(terrain, reach)
    heading = math.degrees(math.atan2(top.y - low.y, top.x - low.x))
    sun_from(heading + 110, 20 if name == "hills" else 32)
    return terrain, top, low


def presets() -> None:
    def shots() -> Iterator[None]:
        for name, reach in ("alpine", 2000), ("canyons", 900), ("islands", 1500), ("caves", 400), ("hills", 900):
            terrain, top, low = _preset(name, reach)
            terrain.settings.render_detail = 2
            aim(top.lerp(low, 0.5 * (name == "canyons")).xy.to_3d() + Vector((0, 0, top.z + reach / 4)), low)
            yield
            aim(low + Vector((0, 0, 1.8)), Vector((top.x, top.y, low.z + (top.z - low.z) / 3)))
            yield

    render_sheet("presets", 2, 480, 220, shots())


def close() -> None:
    def shots() -> Iterator[None]:
        terrain, top, low = _preset("canyons", 900)
        terrain.settings.render_detail = 2.5
        wall = Vector(terrain.world.raycast(low + Vector((0, 0, 25)), (top - low).to_2d().to_3d()).position)
        aim(on_ground(terrain, *(wall + (low - top).normalized() * 75).xy, 6), wall)
        yield
        terrain = new_scene("alpine", 7)
        terrain.settings.render_detail = 2.5
        dig_into_a_hillside(terrain, 0, 0, radius=7)
        yield

    render_sheet("close", 2, 640, 400, shots())


def shapes() -> None:
    def shots() -> Iterator[None]:
        terrain = new_scene("hills", 7, sun_heading=-130)
        terrain.settings.render_detail = 2.5
        terrain.settings.landscape.relief = 70
        terrain.settings.landscape.shaping.gullies = 2
        centre = on_ground(terrain, 0, 0)

        def curve(places: list[tuple[float, float]], above: float, **options: Any) -> None:
            bpy.ops.curve.primitive_nurbs_path_add()
            for point, place in zip(bpy.context.object.data.splines[0].points, places, strict=True):
                point.co = *on_ground(terrain, *place, above), 1
            terrain.add_shape(bpy.context.object, wire=True, **options)

        curve([(-150, -70), (-40, -95), (-5, -20), (-60, 60), (90, 220)], 0, mode="road", layer=4, width=7)
        curve([(30, -160), (75, -70), (35, -10), (110, 40), (160, 160)], -1.5, mode="river", layer=2, width=10)
        bpy.ops.mesh.primitive_torus_add(major_radius=24, minor_radius=6, location=on_ground(terrain, -24, 5, 3))
        bpy.context.object.rotation_euler = math.pi / 2, 0, 0.3
        terrain.add_shape(bpy.context.object, "add", blend=7, layer=1, wire=True)
        terrain.world.sculpt("roughen", [centre + Vector((x, 5, 18)) for x in (-30, -20)], 34, 0.25)
        bpy.ops.mesh.primitive_cube_add(size=30, location=on_ground(terrain, -75, -35, 15), rotation=(0, 0, 0.5))
        terrain.add_shape(bpy.context.object, side="base", layer=5, wire=True)
        aim(centre + Vector((0, -185, 62)), centre + Vector((-5, -15, 2)))
        yield

    render_sheet("shapes", 1, 960, 460, shots())


def erosion() -> None:
    def shots() -> Iterator[None]:
        terrain = new_scene("flat", 0, sun_heading=-175, sun_height=24)
        terrain.settings.render_detail = 6
        terrain.settings.voxel_size = 2
        terrain.settings.landscape.biomes.rock.slope_min = 34
        for x, y, radius, dabs in (0, 0, 620, 3), (-300, 90, 330, 2), (290, -60, 300, 2), (0, 60, 220, 1):
            for _ in range(dabs):
                terrain.world.sculpt("raise", [(x, y, 0)], radius)
        aim((100, -760, 620), (0, -60, 20))
        yield
        terrain.world.erode((-750, -750), (750, 750), resolution=2, strength=0.75)
        yield

    render_sheet("erosion", 2, 560, 340, shots())


def white_mountains() -> None:
    """Needs the SRTM tile N44W072.hgt among the reference data."""

    def shots() -> Iterator[None]:
        source = Path(os.environ["KARST_REFERENCE_DATA"], "heightmaps", "N44W072.hgt")
        window = {"window_center": (16_500, -26_000), "window_size": (30_000, 30_000)}
        for look in {"detail": 0}, {"detail": 1, "erosion": 1, "preset": "valley"}:
            empty_scene()
            bpy.ops.karst.import_heightmap(filepath=str(source), **window, **look)
            (terrain,) = karst.terrains()
            terrain.add_sky()
            sun_from(-25, 22)
            terrain.settings.render_detail, terrain.settings.view_distance = 2, 14_000
            aim(on_ground(terrain, -1653, 1641, 1.8), on_ground(terrain, -300, 4300, -150))
            yield

    render_sheet("white-mountains", 2, 640, 400, shots())
