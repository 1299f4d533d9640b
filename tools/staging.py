"""Light, sky and a camera for the demo and the manual's pictures."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

import karst


def new_scene(preset: str, seed: int, sun_heading: float, sun_height: float = 32) -> Any:
    """A terrain under a sun and a sky. Angles are in degrees."""
    karst.register()
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    sun = bpy.data.objects["Light"]
    sun.data.type = "SUN"
    sun.data.energy = 5
    sun.data.color = (1, 0.94, 0.84)
    sun.rotation_euler = math.radians(90 - sun_height), 0, math.radians(sun_heading + 90)
    scene = bpy.context.scene
    tree = scene.world.node_tree
    direction, parts, gradient = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "SeparateXYZ", "ValToRGB")
    )
    horizon, zenith = gradient.color_ramp.elements
    horizon.color = (0.62, 0.74, 0.9, 1)
    zenith.color = (0.17, 0.33, 0.7, 1)
    zenith.position = 0.4
    tree.links.new(direction.outputs["Generated"], parts.inputs[0])
    tree.links.new(parts.outputs["Z"], gradient.inputs[0])
    tree.links.new(gradient.outputs[0], tree.nodes["Background"].inputs[0])
    scene.view_settings.view_transform = "Standard"
    scene.camera.data.lens = 28
    return karst.add_terrain(preset, seed)


def on_ground(terrain: Any, x: float, y: float, above: float = 0) -> Vector:
    return Vector(terrain.world.raycast((x, y, 5000), (0, 0, -1)).position) + Vector((0, 0, above))


def aim(eye: Sequence[float], target: Sequence[float]) -> None:
    camera = bpy.context.scene.camera
    camera.location = eye
    camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()


def dig_into_a_hillside(terrain: Any, x: float, y: float, radius: float) -> Any:
    """Tunnel into the best foot of a slope near (x, y), and turn the camera and sun on it. Returns its mouth."""
    heights = terrain.world._field.heights
    step = 6 * radius
    xs, ys, turns = np.meshgrid(*[np.linspace(-700, 700, 60)] * 2, np.arange(16) * math.pi / 8, sparse=True)
    behind, here, ahead = (
        heights(x + xs + np.cos(turns) * along, y + ys + np.sin(turns) * along) for along in (-step, 0, step)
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
    bpy.data.objects["Light"].rotation_euler.z = turn - 0.7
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
