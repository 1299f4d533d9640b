"""Run inside a windowed Blender: gives limestone country a road and a lake, and bakes a kilometre of it for Godot."""

import json
import time

import bpy
from window_driver import (
    OUT,
    at_place,
    click,
    in_view,
    look,
    module,
    press,
    run,
    screenshot,
    settled,
    show_tab,
    terrain,
    use,
    view,
    window,
)

LAKE, ROAD = (-80, 100), [(-200, -100), (-110, 0), (-60, 45), (-15, 90), (-18, 150)]
ENGINE_ROW, BAKE_ROW = 42, 362  # pixels under the top of the sidebar


def in_sidebar(row, *keys):
    sidebar = next(region for region in view()[0].regions if region.type == "UI")
    place = {"x": sidebar.x + sidebar.width * 6 // 10, "y": sidebar.y + sidebar.height - row}
    yield from at_place(place, "LEFTMOUSE", *keys)


def show_only_the_export_panel():
    panels = [each for each in module("addon")._CLASSES if issubclass(each, bpy.types.Panel)]
    for panel in reversed(panels):
        bpy.utils.unregister_class(panel)
    export = module("panels.export").KARST_PT_export
    export.bl_options = set()
    bpy.utils.register_class(export)
    view()[0].spaces.active.show_region_ui = True
    yield from show_tab("Karst")


def estimated():
    previews = module("export.preview")._previews
    for _ in range(5):
        yield
    while previews.is_busy:
        yield


def making():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with in_view():
        bpy.ops.karst.add_terrain("INVOKE_DEFAULT", preset="karst", seed=1)
    settings = terrain().settings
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
    yield from show_only_the_export_panel()
    yield from look((-200, -1500, 1000), (200, 0, 0))
    export.low, export.high = (-512, -512), (512, 512)
    with in_view():
        bpy.ops.ed.undo_push(message="Region")
    yield from in_sidebar(ENGINE_ROW, "G")
    yield from estimated()
    yield from screenshot("export-panel")
    assert export.engine == export.heightmaps.engine == "godot" and export.tiles.collision == 0
    yield from press("Z", ctrl=True)
    assert terrain().object.karst_export.tiles.collision == -1
    yield from press("Z", ctrl=True, shift=True)
    yield from settled()
    yield from estimated()
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    terrain().object.karst_export.folder = f"{OUT}/"
    yield from in_sidebar(BAKE_ROW)
    yield from screenshot("export-browser")
    assert window().screen.areas[0].type == "FILE_BROWSER"
    yield from at_place({"x": 500, "y": 300}, "RET")
    until = time.time() + 600
    while not module("operators.bake").last_bakes and time.time() < until:
        yield
    yield from screenshot("export-done")
    manifest = json.loads((OUT / "Terrain_godot" / "manifest.json").read_bytes())
    assert len(manifest["tiles"]) == 64 and manifest["roads"] and manifest["water"]["lakes"] and manifest["caves"]
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "level.blend"), copy=True)


run(steps())
