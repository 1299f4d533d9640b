"""Building a range with a pass and a basin by mouse, in a windowed Blender."""

import bpy
import numpy as np
from mathutils import Vector
from window_driver import (
    OUT,
    ground,
    in_turn,
    in_view,
    live,
    look,
    pixel,
    pixel_of,
    press,
    run,
    screenshot,
    send,
    settled,
    show_tab,
    terrain,
    view,
)

SUMMITS = (-2900, 900), (-1200, 1300), (1500, 1000)
PASS, BASIN = (200, 1150), (300, -1700)


def forms():
    return live().state.field.landscape.landforms


def place(kind, x, y):
    """As a click on its picture does."""
    count = len(forms())
    with in_view():
        bpy.context.window_manager.karst_landform_kind = kind
    yield from send("MOUSEMOVE", at=(at := pixel(x, y)))
    yield from press("LEFTMOUSE", at=at)
    yield from settled()
    assert len(forms()) == count + 1 and forms()[-1].kind == kind
    handle = bpy.context.view_layer.objects.active  # a nearer slope may hide the place that was aimed at
    assert (pixel_of(handle.location) - at).length < 1.5, (pixel_of(handle.location), at, handle.location)
    assert np.allclose(forms()[-1].center, handle.location.xy, atol=1), (forms()[-1].center, handle.location)


def transform(key, start, end, finish="LEFTMOUSE", meanwhile=None):
    yield from send("MOUSEMOVE", at=start)
    yield from press(key, at=start)
    for at in np.linspace(start, end, 5)[1:]:
        yield from send("MOUSEMOVE", at=at)
        yield
    if meanwhile:
        yield from meanwhile
    yield from press(finish, at=end)
    yield from settled()


def adding():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    view()[0].spaces.active.show_region_ui = True
    with in_view():
        bpy.ops.karst.add_terrain("EXEC_DEFAULT", True, preset="valley")
    terrain().settings.scatter.viewport_instances = 2000  # a software renderer is slow with more
    yield from show_tab("Karst")
    yield from settled()
    assert abs(ground(0, 0)) < 2 and not live().state.field.is_preview
    yield from screenshot("valley")
    with in_view():
        bpy.ops.karst.apply_preset("EXEC_DEFAULT", True, preset="hills")
    terrain().settings.view_distance = 9000
    yield from look((700, -4500, 6500), (700, 0, 0))


def placing():
    for summit in SUMMITS:
        yield from place("mountain", *summit)
        middle, before = pixel(*summit), forms()[-1]
        yield from transform("S", middle - Vector((0, 100)), middle - Vector((0, 125)))
        after = forms()[-1]
        assert after.radius > 1.1 * before.radius and after.height > 1.1 * before.height
    yield from transform("R", middle - Vector((0, 100)), middle - Vector((70, 70)))
    assert abs(forms()[-1].rotation - before.rotation) > 15
    yield from place("basin", *BASIN)
    yield from screenshot("placed")
    yield from press("Z", ctrl=True)
    yield from settled()
    assert len(forms()) == 3
    yield from press("Z", ctrl=True, shift=True)
    yield from settled()
    assert len(forms()) == 4


def draining():
    terrain().settings.landscape.drainage.enabled = True
    terrain().settings.landscape.drainage.samples = 2049
    while (live().drainage.share or 0) < 0.05:
        yield
    yield from screenshot("draining")
    yield from press("ESC")
    assert live().drainage.is_stopped and live().state.field.is_preview
    terrain().settings.landscape.drainage.samples = 1025
    yield from settled()
    assert not live().state.field.is_preview
    with in_view():
        bpy.ops.ed.undo_push()


def dragging():
    def is_followed():
        assert live().state.field.is_preview and forms() != before
        yield from screenshot("dragging")

    terrain().settings.active_landform = 2
    before, finished = forms(), live().state.field.drained.key
    yield from transform("G", pixel(*SUMMITS[2]), pixel(2700, -300), "ESC", is_followed())
    assert live().state.field.drained.key == finished, "Esc takes a drag back"
    yield from transform("G", pixel(*SUMMITS[2]), pixel(1700, 1000))
    assert forms()[2].center[0] > before[2].center[0] + 100
    yield from press("Z", ctrl=True)
    yield from settled()
    assert live().state.field.drained.key == finished, "and so does an undo"


def looking():
    west, east = (
        max((ground(x + u, y + v), x + u, y + v) for u in range(-600, 601, 60) for v in range(-600, 601, 60))
        for x, y in SUMMITS[1:]
    )
    saddle, floor = ground(*PASS), ground(*BASIN)
    assert min(west[0], east[0]) > saddle + 200 and saddle > floor + 50
    yield from screenshot("range-from-above")
    view()[0].spaces.active.show_region_ui = False
    yield from look((west[1], west[2], west[0] + 40), (west[1] + 20, west[2] - 9, west[0] + 35))
    yield from screenshot("range-from-a-summit")
    yield from look((BASIN[0], BASIN[1] - 600, (z := ground(BASIN[0], BASIN[1] - 600)) + 1.8), (300, -2280, z + 4))
    yield from screenshot("range-from-the-valley")
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "range.blend"), copy=True)


def masks():
    view()[0].spaces.active.show_region_ui = True
    with in_view():
        bpy.ops.karst.show_mask(mask="wetness")
    yield from look((0, -3500, 3500), (700, 0, 0))
    yield from screenshot("wetness")
    with in_view():
        bpy.ops.wm.call_menu(name="KARST_MT_add_landform")
    yield from screenshot("landform-menu")
    yield from press("ESC")


run(in_turn(adding, placing, draining, dragging, looking, masks))
