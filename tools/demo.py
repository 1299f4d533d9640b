"""Builds a terrain, digs a tunnel, and writes a picture, a .blend and a GLB."""

import sys
from pathlib import Path
from typing import Any

import bpy
from staging import dig_into_a_hillside, new_scene, render

from karst.__main__ import main


def tunnel_scene() -> Any:
    """Returns the tunnel's mouth."""
    terrain = new_scene("alpine", 7, sun_heading=0)
    terrain.settings.render_detail = 2.5
    return dig_into_a_hillside(terrain, 0, 0, radius=7)


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "demo").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    x, y, _ = tunnel_scene()
    render(folder / "demo.png", 960, 540, 4)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
    region = [str(round(each)) for each in (x - 64, y - 64, x + 64, y + 64)]
    sys.exit(main(["bake", str(folder / "demo.blend"), "--region", *region, "--out", str(folder)]))
