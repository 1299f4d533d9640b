"""Short ways to set up the manual's pictures, from what any script can use."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

import karst
from karst.core.settings.sky import LATITUDE


def empty_scene() -> None:
    """With only a camera."""
    karst.register()
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.batch_remove([bpy.data.objects["Cube"], bpy.data.objects["Light"]])
    bpy.context.scene.camera.data.lens = 28


def new_scene(preset: str, seed: int, sun_heading: float = 0, sun_height: float = 32) -> Any:
    """A terrain under its sky. Angles are in degrees."""
    empty_scene()
    terrain = karst.add_terrain(preset, seed)
    terrain.add_sky()
    sun_from(sun_heading, sun_height)
    return terrain


def sun_from(heading: float, height: float = 32) -> None:
    """Choose the afternoon that has the sun at these angles. The heading is anticlockwise from +X."""
    sky = bpy.context.scene.world.karst_sky
    hour_angle = math.acos(math.sin(math.radians(height)) / math.cos(LATITUDE))
    past_noon = math.atan2(math.sin(hour_angle), math.sin(LATITUDE) * math.cos(hour_angle))
    sky.time, sky.direction = 12 + math.degrees(hour_angle) / 15, (90 - heading - math.degrees(past_noon)) % 360


def on_ground(terrain: Any, x: float, y: float, above: float = 0) -> Vector:
    return Vector(terrain.world.raycast((x, y, 5000), (0, 0, -1)).position) + Vector((0, 0, above))


def heights_at(world: karst.World, xs: Any, ys: Any) -> Any:
    places = np.stack(np.broadcast_arrays(xs, ys), axis=-1)
    return world.height(places.reshape(-1, 2)).reshape(places.shape[:-1])


def aim(eye: Sequence[float], target: Sequence[float]) -> None:
    camera = bpy.context.scene.camera
    camera.location = eye
    camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()


def dig_into_a_hillside(terrain: Any, x: float, y: float, radius: float) -> Any:
    """Tunnel into the best foot of a slope near (x, y), and turn the camera and sun on it. Returns its mouth."""
    step = 6 * radius
    xs, ys, turns = np.meshgrid(*[np.linspace(-700, 700, 60)] * 2, np.arange(16) * math.pi / 8, sparse=True)
    behind, here, ahead = (
        heights_at(terrain.world, x + xs + np.cos(turns) * along, y + ys + np.sin(turns) * along)
        for along in (-step, 0, step)
    )
    best = np.unravel_index((np.minimum(ahead - here, step) - 2 * np.abs(behind - here)).argmax(), ahead.shape)
    turn = turns.flat[best[2]]
    mouth = on_ground(terrain, x + xs.flat[best[1]], y + ys.flat[best[0]], radius * 0.8)
    inward = Vector((math.cos(turn), math.sin(turn), 0))
    terrain.world.sculpt("dig", [mouth, mouth + inward * 10 * radius], radius)
    for along in 2, 3, 4:
        terrain.world.sculpt("roughen", [mouth + inward * along * radius], 2 * radius)
    terrain.world.paint(
        [on_ground(terrain, *(mouth + inward * step * t / 9).xy) for t in range(-14, 1)], radius / 3, material=4
    )
    eye = mouth - inward * step + inward.cross((0, 0, radius))
    aim(
        on_ground(terrain, eye.x, eye.y, radius),
        mouth + Vector((0, 0, radius * 0.7)),
    )
    sun_from(math.degrees(turn) - 130)
    return mouth


def render(path: Path, width: int, height: int, samples: int) -> None:
    """With Cycles, which needs no graphics card."""
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = samples
    scene.cycles.max_bounces = 2
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = width, height, str(path)
    scene.render.image_settings.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    scene.render.image_settings.quality = 88
    bpy.ops.render.render(write_still=True)
