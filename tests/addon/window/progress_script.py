"""Run inside a windowed Blender: long operators show a bar, leave the view free, and end on Esc or with their file."""

import threading

import addon_utils
import bpy
import numpy as np
from window_driver import (
    MODULE,
    OUT,
    at_place,
    in_view,
    module,
    press,
    run,
    screenshot,
    settled,
    state,
    terrain,
    undoable,
    until,
    view,
    wait,
    window,
)

MIDDLE = {"x": 500, "y": 420}


def invoke(name, **values):
    yield from at_place(MIDDLE)
    with in_view():
        return getattr(bpy.ops.karst, name)("INVOKE_DEFAULT", True, **values)


def is_working(name):
    return any(thread.name.startswith(f"karst-{name}") for thread in threading.enumerate())


def painting(side):
    """From the dialog, which has closed by the time that the work begins."""
    pixels = np.random.default_rng(0).integers(200, 256, (side, side, 4), np.uint8)
    (OUT / "mask.png").write_bytes(module("scene.materials.photo_pixels").png_of(pixels))
    export = terrain().object.karst_export
    export.low, export.high = (-side / 2,) * 2, (side / 2,) * 2  # where the dialog lays it
    yield from invoke("paint_from_image", filepath=str(OUT / "mask.png"))
    yield from at_place(MIDDLE, "RET")


def painting_to_the_end():
    yield from painting(512)
    yield from settled()


def cancelling():
    before = state()
    yield from painting(2048)
    assert is_working("paint")
    seen = view()[0].spaces.active.region_3d
    distance = seen.view_distance
    yield from at_place(MIDDLE, "WHEELDOWNMOUSE")
    assert seen.view_distance > distance, "the view is free"
    yield from screenshot("progress")
    yield from press("ESC")
    assert not (window().modal_operators or is_working("paint")) and state() == before


def eroding_without_end():
    terrain().settings.erosion.iterations = 2000
    yield from settled()
    assert (yield from invoke("erode")) == {"RUNNING_MODAL"} and is_working("erosion")


def stopping_a_search():
    land, live, work = terrain().settings.landscape, terrain()._live, module("scene.runtime.work")
    land.caves.enabled, land.caves.size, land.caves.length = True, 4000, 40_000
    yield from until(lambda: work.stage_of(live))
    yield from at_place(MIDDLE, "ESC")
    assert work.stopped_stage(live) == work.LAYING_OUT_CAVES
    yield from screenshot("stopped")
    land.caves.enabled = False
    yield from settled()
    assert not work.stopped_stage(live)


def waking():
    """With no other reason to look, the timer still hears of a view that moves."""
    timer = module("scene.runtime.timer")
    usual, timer._IDLE_INTERVAL = timer._IDLE_INTERVAL, 3600
    yield from wait(3)
    assert timer._watch.is_idle
    view()[0].spaces.active.region_3d.view_location.x += 5000
    yield from until(lambda: terrain()._live.last_place(bpy.context.scene)[0] > 3000, 20)
    timer._IDLE_INTERVAL = usual
    view()[0].spaces.active.region_3d.view_location.x -= 5000
    yield from settled()


def steps():
    yield from press("ESC")
    bpy.context.preferences.view.smooth_view = 0
    with in_view():
        bpy.ops.karst.add_terrain("EXEC_DEFAULT", True, preset="flat")
    terrain().settings.view_distance, terrain().settings.split_factor = 200, 1
    yield from settled()
    yield from undoable(painting_to_the_end())
    yield from press("Z", ctrl=True)
    unpainted = state()
    yield from cancelling()
    yield from press("Z", ctrl=True, shift=True)
    assert state() != unpainted, "an undo step would have taken the redo away"
    yield from settled()
    yield from waking()
    yield from stopping_a_search()
    bpy.context.scene.frame_end = 1
    assert (yield from invoke("hold_detail")) == {"FINISHED"}, "what is quick is not modal"
    yield from eroding_without_end()
    addon_utils.disable(MODULE)
    assert not is_working("")
    yield from at_place(MIDDLE)
    addon_utils.enable(MODULE)
    yield from eroding_without_end()
    bpy.ops.wm.read_homefile()
    assert not is_working("erosion")


run(steps())
