"""Runs inside a windowed Blender: installs nothing, and drives the add-on with simulated events.

Arguments after `--`: the add-on's module name, and a folder for the result and any screenshots.
"""

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import bpy
import numpy as np

MODULE, OUT = sys.argv[-2], Path(sys.argv[-1])
karst = importlib.import_module(MODULE)
window = bpy.context.window_manager.windows[0]


def view():
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    return area, next(region for region in area.regions if region.type == "WINDOW")


def in_view():
    area, region = view()
    return bpy.context.temp_override(window=window, area=area, region=region)


def send(kind, value="NOTHING", at=(0, 0), **modifiers):
    region = view()[1]
    x, y = region.x + region.width // 2 + at[0], region.y + region.height // 2 + at[1]
    window.event_simulate(kind, value, x=int(x), y=int(y), **modifiers)
    yield


def press(key, **options):
    yield from send(key, "PRESS", **options)
    yield from send(key, "RELEASE", **options)
    yield


def drag(start=(-40, 0), end=(40, 10), hold=0.0, then=None, **modifiers):
    yield from send("MOUSEMOVE", at=start)
    yield from send("LEFTMOUSE", "PRESS", start, **modifiers)
    for at in np.linspace(start, end, 4)[1:]:
        yield from send("MOUSEMOVE", at=at, **modifiers)
    until = time.time() + hold
    while time.time() < until:
        yield
    if then:
        yield from then
    yield from send("LEFTMOUSE", "RELEASE", end, **modifiers)
    yield


def settled():
    compiling = importlib.import_module(f"{MODULE}.scene.compiling").compiling
    while compiling.status:
        assert not compiling.error, compiling.error
        yield
    timer = importlib.import_module(f"{MODULE}.scene.timer")
    yield
    while timer.step() < 0.01:
        yield
    assert not terrain().stats()["error"], terrain().stats()["error"]


def screenshot(name):
    if shutil.which("import"):
        for _ in range(3):
            yield
        subprocess.run(["import", "-window", "root", OUT / f"{name}.png"], check=False)


def terrain():
    return karst.terrains()[0]


def state():
    points = np.random.default_rng(0).uniform((-40, -40, -8), (40, 40, 8), (6000, 3))
    return terrain().world.sample(points).tobytes() + terrain().world.material_at(points).tobytes()


def height(x=0, y=0):
    return terrain().world.raycast((x, y, 500), (0, 0, -1)).position[2]


def use(tool):
    with in_view():
        bpy.ops.wm.tool_set_by_id(name=f"karst.{tool}")
    yield


def undoable(action):
    """The action changes the world, Ctrl+Z takes it back, and Ctrl+Shift+Z does it again."""
    before = state()
    yield from action
    after = state()
    assert after != before, "nothing changed"
    yield from press("Z", ctrl=True)
    assert state() == before, "undo"
    yield from press("Z", ctrl=True, shift=True)
    assert state() == after, "redo"


def adding():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    space = view()[0].spaces.active
    space.show_region_ui = True
    with in_view():
        bpy.ops.karst.add_terrain("EXEC_DEFAULT", True)
    yield
    yield
    next(region for region in view()[0].regions if region.type == "UI").active_panel_category = "Karst"
    yield from screenshot("compiling")
    yield from settled()
    assert space.clip_end > 4096 and 0.3e6 < terrain().stats()["triangles"] < 3e6
    assert abs(space.region_3d.view_location.z - height()) < 500
    yield from screenshot("added")
    terrain().settings.view_distance = 150
    with in_view():
        bpy.ops.karst.apply_preset("EXEC_DEFAULT", True, preset="flat")
    space.region_3d.view_location, space.region_3d.view_distance = (0, 0, 0), 70
    yield from settled()


def tunnelling():
    yield from use("build")
    brushes = bpy.context.window_manager.karst
    brushes.volume.radius = 16
    yield from drag(hold=1)
    assert 15 < max(height(x, y) for x in (-4, 0, 4) for y in (-4, 0, 4)) < 16.1, "a held build brush stays put"
    yield from use("dig")
    brushes.volume.radius = 4
    yield from undoable(drag((-20, 40), (10, 40), hold=2))
    yield from settled()
    yield from send("MOUSEMOVE", at=(80, -40))
    yield from screenshot("tunnel")
    yield from press("Z", ctrl=True)
    yield from settled()
    yield from screenshot("undone")
    yield from press("Z", ctrl=True)
    assert height() == 0
    brushes.volume.radius = brushes.surface.radius = 10


def every_tool():
    brushes = bpy.context.window_manager.karst
    np.hanning(16)[None].repeat(16, 0).astype("<f4").tofile(OUT / "stamp.r32")
    brushes.stamp = str(OUT / "stamp.r32")
    yield from press("FIVE")
    assert terrain().settings.palette.active == 4
    for tool in "roughen smooth flatten dig build restore raise terrace soften lower ramp stamp level paint".split():  # noqa: SIM905
        print("Using", tool)
        yield from use(tool)
        yield from undoable(drag())
    yield from press("ONE")
    yield from use("pick")
    yield from press("LEFTMOUSE")
    assert terrain().settings.palette.active == 4
    yield from use("erase")
    yield from undoable(drag())


def habits():
    brushes = bpy.context.window_manager.karst
    yield from use("raise")
    before, level = state(), height()
    for key in "ESC", "RIGHTMOUSE":
        yield from drag(then=press(key))
        assert state() == before, f"{key} cancels"
    yield from drag(ctrl=True)
    assert height() < level, "Ctrl inverts"
    yield from undoable(drag(shift=True))
    distance = view()[0].spaces.active.region_3d.view_distance
    yield from drag(then=send("WHEELDOWNMOUSE", "PRESS"))
    assert view()[0].spaces.active.region_3d.view_distance != distance, "navigation works during a stroke"
    yield from press("RIGHT_BRACKET")
    assert brushes.surface.radius > 11
    for shift, name in (False, "radius"), (True, "strength"):
        value = getattr(brushes.surface, name)
        yield from press("F", shift=shift)
        yield from send("MOUSEMOVE", at=(60, 0))
        yield from press("LEFTMOUSE", at=(60, 0))
        assert getattr(brushes.surface, name) > 1.2 * value
    yield from use("level")
    yield from press("LEFTMOUSE", ctrl=True)
    assert brushes.fixed_height and abs(brushes.height - height()) < 3
    yield from use("paint")
    yield from send("MOUSEMOVE", at=(10, 0))
    yield from screenshot("painting")


def panels():
    """Every panel and every folded section draws. A fault in one prints a traceback."""
    base = importlib.import_module(f"{MODULE}.panels.base")
    terrain().settings.palette.layers[4].source = "images"
    for name in "landscape", "biomes", "palette", "streaming", "export", "statistics":
        shown = getattr(bpy.types, f"KARST_PT_{name}")
        sys.modules[shown.__module__].section = lambda layout, _title: layout
        members = {"bl_label": name, "bl_category": name, "bl_options": set(), "show": shown.show}
        bpy.utils.register_class(type(f"TEST_PT_{name}", (base.Panel,), members))
        view()[0].tag_redraw()
        yield
        yield
        next(region for region in view()[0].regions if region.type == "UI").active_panel_category = name
        yield from screenshot(f"panel-{name}")


def baking():
    settings = terrain().object.karst_export
    with in_view():
        bpy.ops.karst.add_region_box()
    settings.box.scale, settings.tiles.tile_size = (400, 400, 9), 16
    settings.folder = str(OUT / "tiles")
    operator = importlib.import_module(f"{MODULE}.operators.bake").KARST_OT_bake
    operator.interactive = True  # as after the file browser
    with in_view():
        assert bpy.ops.karst.bake(directory=settings.folder) == {"RUNNING_MODAL"}
    while not list(OUT.glob("tiles/*.glb")):
        yield
    yield from screenshot("baking")
    yield from press("ESC")
    assert not window.modal_operators and len(bpy.data.scenes) == 1 and not (OUT / "tiles" / "manifest.json").exists()
    settings.box.scale, settings.tiles.material, settings.tiles.texture_size = (8, 8, 9), "textures", 64
    with in_view():
        bpy.ops.karst.bake(directory=settings.folder)
    while window.modal_operators:
        yield
    assert (OUT / "tiles" / "manifest.json").exists() and bpy.context.view_layer.objects.active == settings.box


def previewing():
    terrain().settings.palette.layers[4].source = "dirt"
    view()[0].spaces.active.shading.type = "MATERIAL"
    yield from settled()
    until = time.time() + float(os.environ.get("KARST_PREVIEW_SECONDS", 1))
    while time.time() < until:
        yield
    yield from screenshot("preview")


def autosaving():
    expected = state()
    with in_view():
        bpy.ops.wm.save_auto_save()
    folders = Path(bpy.app.tempdir).parent, Path(tempfile.gettempdir())
    shutil.move(
        next(file for each in folders for file in each.glob(f"*{os.getpid()}_autosave.blend")), OUT / "recovered.blend"
    )
    with in_view():
        bpy.ops.wm.recover_auto_save(filepath=str(OUT / "recovered.blend"))
    yield
    assert state() == expected
    global window
    window = bpy.context.window_manager.windows[0]


def rendering():
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising, scene.render.resolution_percentage = (
        "CYCLES",
        1,
        False,
        3,
    )
    scene.camera.location, scene.camera.rotation_euler, scene.render.film_transparent = (9000, 0, 30), (0, 0, 0), True
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from press("F12")
    while bpy.app.is_job_running("RENDER"):
        yield
    bpy.data.images["Render Result"].save_render(str(OUT / "render.png"))
    assert min(bpy.data.images.load(str(OUT / "render.png")).pixels[3::4]) == 1, "F12 builds for the camera"
    yield from settled()


def script():
    for part in adding, tunnelling, every_tool, habits, panels, baking, rendering, autosaving, previewing:
        print("Part:", part.__name__, flush=True)
        yield from part()


def advance(steps=script()):  # noqa: B008
    try:
        next(steps)
    except StopIteration:
        (OUT / "result").write_text("passed")
    except BaseException:
        (OUT / "result").write_text(traceback.format_exc())
    else:
        return 0.06
    sys.stdout.flush()
    os._exit(0)


bpy.app.timers.register(advance, first_interval=1, persistent=True)
