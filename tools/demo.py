"""Makes a place in limestone country, and writes a picture, a .blend and a GLB of it."""

import os
import sys
from pathlib import Path

import bpy
from mathutils import Vector

import karst
from karst.__main__ import main

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "demo").resolve()
folder.mkdir(parents=True, exist_ok=True)
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # where Cycles writes its log
print("Shaping the land...", file=sys.stderr)
karst.register()
bpy.data.batch_remove([bpy.data.objects["Cube"], bpy.data.objects["Light"]])
terrain = karst.add_terrain("karst", seed=1)
terrain.draw("road", [(112, -150), (96, -85), (52, -45), (28, 10), (-8, 60), (-5, 125), (24, 178)], width=4.5)
terrain.add_scatter("birch", density=0)
for grove, radius in ((5, -35, 0), 34), ((-50, 60, 0), 40), ((135, 75, 0), 30), ((125, -70, 0), 16):
    terrain.world.paint_scatter([grove], radius, rule=len(terrain.world.scatter_rules) - 1, density=90)
terrain.settings.scatter_rules["Grass"].view_distance = 260
terrain.add_sky(time=16.5, direction=168, haze=0.5, cloud=0.4)
terrain.settings.render_detail = 5
scene = bpy.context.scene
scene.camera.location, scene.camera.data.lens = (92, -150, 25), 23
scene.camera.rotation_euler = Vector((24, 430, 50)).to_track_quat("-Z", "Y").to_euler()
scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 6, 3
scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = 1280, 640, str(folder / "demo.png")
print("Rendering...", file=sys.stderr)
bpy.ops.render.render(write_still=True)
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
print(f"Baking a tile and its plants into {folder}...", file=sys.stderr)
options = "--region", "0", "0", "128", "128", "--one-file", "--no-ground-cover", "--out", str(folder)
sys.exit(main(["bake", str(folder / "demo.blend"), *options]))
