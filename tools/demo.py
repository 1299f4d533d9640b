"""Builds a terrain, digs a tunnel, and writes a picture, a .blend and a GLB."""

import sys
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector
from staging import aim, new_scene, on_ground, render

from karst.__main__ import main


def tunnel_scene() -> Any:
    """Returns the tunnel's mouth."""
    terrain = new_scene("alpine", 7, sun_heading=0)
    terrain.settings.render_detail = 2.5
    mouth = on_ground(terrain, 0, 0, 2)
    terrain.world.sculpt("dig", [mouth, mouth + Vector((0, 60, 0))], radius=7)
    aim(mouth + Vector((0, -50, 10)), mouth)
    return mouth


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "demo").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    x, y, _ = tunnel_scene()
    render(folder / "demo.png", 960, 540, 4)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
    region = [str(round(each)) for each in (x - 64, y - 64, x + 64, y + 64)]
    sys.exit(main(["bake", str(folder / "demo.blend"), "--region", *region, "--out", str(folder)]))
