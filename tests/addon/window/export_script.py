"""Run inside a windowed Blender: gives limestone country a road and a lake, and bakes a kilometre of it for Godot."""

import json

import bpy
from screen_reader import choose, click_on, open_only
from window_driver import (
    OUT,
    at_place,
    click,
    in_view,
    look,
    module,
    press,
    previews_drawn,
    run,
    screenshot,
    send,
    settled,
    terrain,
    until,
    use,
    window,
)

LAKE, ROAD = (-80, 100), [(-200, -100), (-110, 0), (-60, 45), (-15, 90), (-18, 150)]


def making():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with in_view():
        bpy.ops.karst.new_level("EXEC_DEFAULT", True, preset="karst", size=8000)
    settings = terrain().settings
    settings.landscape.seed = 1
    settings.split_factor, settings.view_distance, settings.scatter.viewport_instances = 1.5, 2500, 2000
    yield from settled()
    terrain().add_sky(time=14.6, direction=175)
    for _ in range(3):
        terrain().world.sculpt("level", [(-95, 95, -3), (-60, 105, -3)], 30, height=-4.2)
    yield from look((-80, -120, 480), (-80, 20, 0))
    yield from use("add_lake")
    yield from click(LAKE)
    yield from settled()
    yield from use("draw_road")
    for place in ROAD:
        yield from click(place)
    yield from press("RET")
    yield from settled()
    assert len(terrain().world.lakes()) == len(settings.shapes) == 1


def steps():
    yield from making()
    export = terrain().object.karst_export
    assert export.high[:] == (4000, 4000), "the level's bounds"
    yield from click_on("Landscape")
    yield from open_only("Export")
    yield from look((-200, -1500, 1000), (200, 0, 0))
    export.low, export.high = (-512, -512), (512, 512)
    with in_view():
        bpy.ops.ed.undo_push(message="Region")
    yield from choose("Any Other Tool", "Godot")
    yield from previews_drawn()
    yield from screenshot("export-panel")
    assert export.engine == export.heightmaps.engine == "godot" and export.tiles.collision == 0
    yield from send("MOUSEMOVE")
    yield from press("Z", ctrl=True)
    assert terrain().object.karst_export.tiles.collision == -1
    yield from press("Z", ctrl=True, shift=True)
    yield from settled()
    yield from previews_drawn()
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    terrain().object.karst_export.folder = f"{OUT}/"
    yield from click_on("Bake Terrain")
    yield from screenshot("export-browser")
    assert window().screen.areas[0].type == "FILE_BROWSER"
    yield from at_place({"x": 500, "y": 300}, "RET")
    yield from until(lambda: module("operators.bake").last_bakes, 600)
    yield from screenshot("export-done")
    manifest = json.loads((OUT / "Terrain_godot" / "manifest.json").read_bytes())
    assert len(manifest["tiles"]) == 64 and manifest["roads"] and manifest["water"]["lakes"] and manifest["caves"]
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "level.blend"), copy=True)


run(steps())
