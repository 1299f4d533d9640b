"""Driving the add-on with simulated events, from a script inside a windowed Blender.

Arguments after `--`: the add-on's module name, and a folder for the result and any screenshots.
"""

import importlib
import itertools
import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

MODULE, OUT = sys.argv[-2], Path(sys.argv[-1])
karst = importlib.import_module(MODULE)


def window():
    return bpy.context.window_manager.windows[0]


def module(name):
    return importlib.import_module(f"{MODULE}.{name}")


def view():
    area = next(area for area in window().screen.areas if area.type == "VIEW_3D")
    return area, next(region for region in area.regions if region.type == "WINDOW")


def sidebar():
    return next(region for region in view()[0].regions if region.type == "UI")


def in_view():
    area, region = view()
    return bpy.context.temp_override(window=window(), area=area, region=region)


def send(kind, value="NOTHING", at=(0, 0), **modifiers):
    """One event. `at` is in pixels from the middle of the viewport."""
    region = view()[1]
    x, y = region.x + region.width // 2 + at[0], region.y + region.height // 2 + at[1]
    window().event_simulate(kind, value, x=int(x), y=int(y), **modifiers)
    yield


def press(key, **options):
    yield from send(key, "PRESS", **options)
    yield from send(key, "RELEASE", **options)
    yield


def wait(seconds):
    end = time.time() + seconds
    while time.time() < end:
        yield


def until(condition, seconds=300):
    end = time.time() + seconds
    while not condition():
        assert time.time() < end, "it never came"
        yield


def world():
    return terrain().world


def render(**modifiers):
    yield from press("F12", **modifiers)
    while bpy.app.is_job_running("RENDER"):
        yield
    yield


def at_place(place, *keys):
    """Move the mouse to a pixel of the window, and press keys there."""
    for nudge in 1, 0:
        window().event_simulate("MOUSEMOVE", "NOTHING", x=place["x"] + nudge, y=place["y"])
        yield
    for key in keys:
        for value in "PRESS", "RELEASE":
            window().event_simulate(key, value, **place)
            yield
        yield


def drag(start=(-40, 0), end=(40, 10), hold=0.0, then=None, **modifiers):
    yield from send("MOUSEMOVE", at=start)
    yield from send("LEFTMOUSE", "PRESS", start, **modifiers)
    for at in np.linspace(start, end, 4)[1:]:
        yield from send("MOUSEMOVE", at=at, **modifiers)
    yield from wait(hold)
    if then:
        yield from then
    yield from send("LEFTMOUSE", "RELEASE", end, **modifiers)
    yield


def trace(places, step=12):
    """One slow drag along the ground."""
    pixels = [pixel(*place) for place in places]
    yield from send("MOUSEMOVE", at=pixels[0])
    yield from send("LEFTMOUSE", "PRESS", pixels[0])
    for start, end in itertools.pairwise(pixels):
        for at in np.linspace(start, end, 2 + int((end - start).length / step))[1:]:
            yield from send("MOUSEMOVE", at=at)
    yield from send("LEFTMOUSE", "RELEASE", pixels[-1])
    yield from settled()


def previews_drawn():
    """The map, the seeds' pictures and the estimates. One that is out of date is drawn again after its first job."""
    for _ in range(2):
        yield
        yield
        while any(each.is_busy for each in module("scene.common.latest")._every):
            yield


def settled():
    compiling = module("scene.runtime.warm_up").warm_up
    while compiling.status:
        assert not compiling.error, compiling.error
        yield
    timer = module("scene.runtime.timer")
    yield
    while module("scene.runtime.operations").under_way:
        yield
    while timer.step() < 0.01:
        yield
    assert not terrain().stats()["error"], terrain().stats()["error"]


def screenshot(name):
    for _ in range(3):
        yield
    subprocess.run(["import", "-window", "root", OUT / f"{name}.png"], check=True)


def terrain():
    return karst.terrains()[0]


def state():
    """The ground and materials around the origin, as bytes to compare."""
    points = np.random.default_rng(0).uniform((-40, -40, -8), (40, 40, 8), (6000, 3))
    return terrain().world.sample(points).tobytes() + terrain().world.material_at(points).tobytes()


def height(x=0, y=0):
    """Of the topmost surface, by a ray, so that volume edits count."""
    return terrain().world.raycast((x, y, 500), (0, 0, -1)).position[2]


def live():
    return module("scene.runtime.registry").live_terrain_of(terrain().object)


def ground(x, y):
    """As it is shown, without waiting for drainage."""
    return live().state.field.height_at(x, y)


def pixel_of(point):
    """From the middle of the viewport."""
    area, region = view()
    at = location_3d_to_region_2d(region, area.spaces.active.region_3d, point)
    return at - Vector((region.width // 2, region.height // 2))


def pixel(x, y):
    return pixel_of((x, y, ground(x, y)))


def click(place):
    yield from send("MOUSEMOVE", at=(at := pixel(*place)))
    yield from press("LEFTMOUSE", at=at)


def look(eye, target):
    seen = view()[0].spaces.active.region_3d
    seen.view_rotation = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y")
    seen.view_location, seen.view_distance = target, (Vector(target) - Vector(eye)).length
    yield from settled()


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


def show_tab(name):
    view()[0].tag_redraw()
    yield
    yield
    sidebar().active_panel_category = name


def in_turn(*parts):
    """Run each part, name it in the log, and leave a screenshot of one that fails."""
    for part in parts:
        print("Part:", part.__name__, time.strftime("%X"), flush=True)
        try:
            yield from part()
        except Exception:
            yield from screenshot("failed")
            raise


def run(steps):
    """Take one step for each call of a timer, write the result, and quit."""

    def advance():
        try:
            next(steps)
        except StopIteration:
            (OUT / "result").write_text("passed")
        except BaseException:
            (OUT / "result").write_text(traceback.format_exc(), encoding="utf-8")
        else:
            return 0.06
        sys.stdout.flush()
        os._exit(0)

    def rest():
        """Blender never sleeps while it simulates events, and would take a whole core from the work."""
        time.sleep(0.005)
        return 0

    bpy.app.timers.register(advance, first_interval=1, persistent=True)
    bpy.app.timers.register(rest, persistent=True)
