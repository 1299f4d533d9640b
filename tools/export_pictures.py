"""The manual's picture of one level in Blender and in Godot. KARST_GODOT is a command that starts Godot."""

import json
import math
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from sheets import DOCS, save_sheet
from staging import aim, new_scene, render

from karst.core.heightmaps.images import read_pixels

_WIDTH, _HEIGHT = 720, 400
_PROBE = DOCS.parent / "tests" / "helpers" / "godot_probe.gd"
Point = tuple[float, float, float]


class View(NamedTuple):
    eye: Point
    target: Point
    watts: float = 0  # of a lamp at the eye


VIEWS = [
    View((-60, 45, -0.2), (5, 180, 22)),
    View((41.9, 213.6, 2.7), (39, 170, 3)),
    View((-157.6, 394.5, 2.1), (-159.5, 408, 2.6), 3000),
]


def _level() -> Any:
    terrain = new_scene("karst", 1)
    terrain.add_sky(time=14.6, direction=175)
    for _ in range(3):
        terrain.world.sculpt("level", [(-95, 95, -3), (-60, 105, -3)], 30, height=-4.2)
    terrain.world.add_lake((-80, 100))
    terrain.draw("road", [(-200, -100), (-110, 0), (-60, 45), (-15, 90), (-18, 150)])
    terrain.settings.view_distance, terrain.settings.render_detail = 900, 3
    export = terrain.object.karst_export
    export.engine, export.low, export.high = "godot", (-512, -512), (512, 512)
    return terrain


def photograph_in_godot(project: Path, scene: str) -> None:
    """Render each view in Godot, into .godot0.png and so on in the project's folder."""
    fov = math.degrees(2 * math.atan(18 / 28))
    views = [
        {"eye": (x, z, -y), "target": (u, w, -v), "fov": fov, "torch": watts / (2 * math.pi) ** 2}
        | {"file": str(project / f".godot{number}.png")}
        for number, ((x, y, z), (u, v, w), watts) in enumerate(VIEWS)
    ]
    (project / "project.godot").write_text("config_version=5\n", encoding="utf-8")
    (asked := project / ".asked").write_text(json.dumps({"scene": scene, "views": views}), encoding="utf-8")
    godot = [*shlex.split(os.environ["KARST_GODOT"]), "--path", str(project)]
    subprocess.run([*godot, "--headless", "--import"], check=True)
    window = "--audio-driver", "Dummy", "--disable-render-loop", "--resolution", f"{_WIDTH}x{_HEIGHT}"
    subprocess.run(["xvfb-run", "-a", *godot, *window, "-s", _PROBE, "--", asked], check=True)


def godot() -> None:
    terrain = _level()
    bpy.context.view_layer.objects.active = terrain.object
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    bpy.context.scene.collection.objects.link(lamp)
    cells = []
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        bpy.ops.karst.bake(directory=folder)
        photograph_in_godot(project, "res://Terrain.tscn")
        for number, view in enumerate(VIEWS):
            aim(view.eye, view.target)
            lamp.location, lamp.data.energy = view.eye, view.watts
            render(project / "blender.png", _WIDTH, _HEIGHT, 8)
            cells += [read_pixels(project / name) for name in ("blender.png", f".godot{number}.png")]
    save_sheet("godot", 2, cells)
