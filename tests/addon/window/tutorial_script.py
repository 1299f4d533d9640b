"""The tutorial's level, made in a windowed Blender by mouse and keys, with each button found by its label.

Only what spares a machine without a graphics card is set by script. With KARST_FINE_SCREENSHOTS, each screenshot
is taken at the usual detail, for the manual.
"""

import json
import os

import bpy
import numpy as np
from screen_reader import choose, click_on, open_only, type_into
from window_driver import (
    OUT,
    at_place,
    click,
    drag,
    ground,
    in_turn,
    in_view,
    module,
    pixel,
    press,
    previews_drawn,
    run,
    screenshot,
    send,
    settled,
    terrain,
    trace,
    until,
    view,
    wait,
    window,
    world,
)

IS_FINE = bool(os.environ.get("KARST_FINE_SCREENSHOTS"))
POND = -5, 135
RIVER = (-85, 190), (-60, 165), (-35, 152), (-12, 140)
MOUTHS = (-262, 148), (-152, 162)
CHAMBER = -205, 155
PAD = -5, 5
ROAD = (-30, 15), (-268, 134)
GROVE = (35, 20), (75, -30), (130, -20)
PATH = (0, 25), (-8, 60), (-25, 85), (-35, 110)


def shapes():
    return terrain().settings.shapes


def set_detail(is_fine):
    settings = terrain().settings
    settings.split_factor, settings.scatter.viewport_instances = (2.5, 70_000) if is_fine else (0.6, 300)
    settings.view_distance = 24_000 if is_fine else 1500
    view()[0].spaces.active.shading.show_cavity = is_fine
    bpy.context.preferences.system.viewport_aa = "FXAA" if is_fine else "OFF"


def picture(name):
    if IS_FINE:
        set_detail(True)
        yield from settled()
        yield from previews_drawn()
    yield from screenshot(f"tutorial-{name}")
    set_detail(False)


def go_to(x, y, *keys):
    """A click on the map, and then keys that turn the view or zoom."""
    area, region = view()
    with in_view():
        left, bottom, width, height = module("panels.overlays.level_map").map_frame(bpy.context, terrain().object)
    place = {"x": region.x + left + (x / 1000 + 0.5) * width, "y": region.y + bottom + (y / 1000 + 0.5) * height}
    yield from at_place({axis: round(each) for axis, each in place.items()}, "LEFTMOUSE")
    assert np.hypot(*np.subtract(area.spaces.active.region_3d.view_location.xy, (x, y))) < 10
    yield from send("MOUSEMOVE")
    for key in keys:
        yield from press(key)
    yield from settled()


def adding():
    yield from press("ESC")
    yield from send("MOUSEMOVE", at=(0, 200))
    yield from press("DEL", at=(0, 200))
    yield from press("A", at=(0, 200), shift=True)
    yield from click_on("Karst Terrain", (500, 200, 600, 700))
    dialog = 0, 0, 1300, 900
    yield from type_into("Level Size", "1000", dialog)
    yield from screenshot("tutorial-add")
    yield from click_on("Cancel", dialog, right=440)
    yield from until(lambda: "Terrain" in bpy.data.objects, 20)
    set_detail(False)
    yield from settled()
    assert terrain().settings.level_size[:] == (1000, 1000) and bpy.context.scene.world.karst_sky.sun
    assert "Cube" not in bpy.data.objects


def seeding():
    yield from previews_drawn()
    assert len(module("panels.sidebar.landscape").seed_pictures.result(terrain().object.session_uid)) == 3
    yield from click_on("Seed", right=70, up=65)  # the second picture
    assert terrain().settings.landscape.seed == 1
    yield from settled()
    yield from picture("level")


def watering():
    yield from go_to(-20, 140, "NUMPAD_8", "NUMPAD_8")
    yield from open_only("Sculpt and Paint")
    yield from click_on("Lower")
    yield from send("MOUSEMOVE", at=pixel(*POND))
    for _ in range(5):
        yield from press("LEFT_BRACKET", at=pixel(*POND))
    rim = ground(*POND)
    at = pixel(*POND)
    yield from drag(at, at, then=until(lambda: ground(*POND) < rim - 7))
    yield from picture("sculpt")
    yield from open_only("Water")
    yield from click_on("Add Lake")
    yield from click(POND)
    yield from settled()
    assert world().water_level([POND])[0] > ground(*POND) + 2
    rivers = len(world().rivers())
    yield from click_on("Draw River")
    for place in RIVER:
        yield from click(place)
    yield from press("RET")
    yield from settled()
    assert len(world().rivers()) == rivers + 1
    yield from picture("water")


def tunnelling():
    yield from go_to(-190, 130, "NUMPAD_MINUS")
    yield from open_only("Roads and Shapes")
    yield from click_on("Draw Tunnel")
    for place in MOUTHS:
        yield from click(place)
    yield from press("RET")
    yield from settled()
    floor = np.mean([ground(*place) for place in MOUTHS])
    assert world().sample([(*CHAMBER, floor + 2)])[0] > 0 > world().sample([(*CHAMBER, floor + 16)])[0]
    beside = CHAMBER[0] - 5, CHAMBER[1] + 9, floor + 2
    assert world().sample([beside])[0] < 0
    yield from click_on("Place Chamber")
    yield from click(CHAMBER)
    yield from settled()
    assert world().sample([beside])[0] > 0
    yield from press("Z", ctrl=True)
    assert world().sample([beside])[0] < 0
    yield from press("Z", ctrl=True, shift=True)
    yield from settled()
    yield from open_only("Terrain")
    yield from click_on("Look Inside")
    yield from wait(0.5)
    yield from click_on("Section View")
    yield from settled()
    yield from picture("cave")
    yield from click_on("Leave Section View")
    yield from open_only("Roads and Shapes")


def building():
    yield from go_to(-140, 50, "NUMPAD_MINUS", "NUMPAD_MINUS")
    yield from click_on("Place Pad")
    yield from click(PAD)
    yield from settled()
    assert np.ptp(world().height(np.add(PAD, [(-16, -16), (16, -16), (16, 16), (-16, 16)]))) < 0.05
    yield from click_on("Route")
    for place in ROAD:
        yield from click(place)
    yield from settled()
    assert [shape.mode for shape in shapes()] == ["river", "tunnel", "subtract", "project", "road"]
    yield from picture("road")


def trees_in_the_grove():
    low, high = np.subtract(GROVE[1], 15), np.add(GROVE[1], 15)
    return int((world().scatter((*low, -100), (*high, 100)).rules == 0).sum())


def planting():
    yield from go_to(90, 20, "NUMPAD_MINUS")
    yield from open_only("Plants and Rocks")
    yield from click_on("Scatter")
    before = trees_in_the_grove()
    yield from trace(GROVE, step=60)
    assert trees_in_the_grove() > before + 5
    yield from picture("forest")
    yield from open_only("Sculpt and Paint")
    yield from click_on("Erase", right=-120)  # Paint, which the headings name too
    yield from send("MOUSEMOVE")
    yield from press("SEVEN")
    yield from type_into("Radius", "2", right=40)
    yield from trace(PATH, step=40)
    (gravel,) = (layer.number for layer in terrain().settings.palette.layers if layer.name == "Gravel")
    assert world().material_at([(*PATH[2], ground(*PATH[2]))])[0] == gravel
    yield from picture("path")


def rendering():
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 12 if IS_FINE else 1, 2
    scene.cycles.use_denoising, scene.render.resolution_percentage = IS_FINE, 60 if IS_FINE else 12
    if not IS_FINE:
        terrain().settings.render_detail, terrain().settings.scatter.render_instances = 1, 3000
    terrain().settings.view_distance = 24_000 if IS_FINE else 3000
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from open_only("Sky and Render")
    yield from click_on("Camera to View Point")
    yield from settled()
    assert view()[0].spaces.active.region_3d.view_perspective == "CAMERA"
    finished = []
    bpy.app.handlers.render_complete.append(lambda *_: finished.append(True))
    yield from send("MOUSEMOVE")
    yield from press("F12")
    yield from until(lambda: finished and not bpy.app.is_job_running("RENDER"), 900)
    bpy.data.images["Render Result"].save_render(str(OUT / "tutorial-render.png"))
    image = bpy.data.images.load(str(OUT / "tutorial-render.png"))
    colours = np.array(image.pixels[:]).reshape(image.size[1], -1, 4)
    assert colours[-5:, :, 2].mean() > 0.5 and 0.08 < colours[:20, :, 1].mean() < 0.7, "a sky over lit ground"
    set_detail(False)


def exporting():
    yield from go_to(0, -60, *["NUMPAD_MINUS"] * 9, "NUMPAD_8", "NUMPAD_8")
    yield from open_only("Export")
    yield from choose("Any Other Tool", "Godot")
    yield from previews_drawn()
    yield from picture("export")
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"  # the screen has no window manager
    terrain().object.karst_export.folder = f"{OUT}/"
    yield from click_on("Bake Terrain")
    yield from until(lambda: window().screen.areas[0].type == "FILE_BROWSER", 20)
    yield from at_place({"x": 700, "y": 500}, "RET")
    yield from until(lambda: module("operators.bake").last_bakes, 900)
    folder = OUT / "Terrain_godot"
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert len(manifest["tiles"]) == 64 and manifest["roads"] and len(manifest["water"]["lakes"]) > 1
    assert list(folder.glob("*.tscn"))
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "tutorial.blend"), copy=True)


bpy.context.preferences.view.smooth_view, bpy.context.preferences.view.show_tooltips = 0, False
run(in_turn(adding, seeding, watering, tunnelling, building, planting, rendering, exporting))
