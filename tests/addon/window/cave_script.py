"""Section view, a side passage, a chamber and Go to Cave, by mouse in a windowed Blender."""

import sys

import bpy
import numpy as np
from mathutils import Vector
from window_driver import (
    drag,
    in_view,
    live,
    look,
    module,
    pixel_of,
    press,
    run,
    screenshot,
    send,
    settled,
    show_tab,
    terrain,
    use,
    view,
)

LENGTH = 45  # of the side passage


def is_open(points):
    return terrain().world.sample(np.reshape(points, (-1, 3))) > 0


def plane():
    return bpy.data.objects["Section"]


def call(name, **values):
    with in_view():
        assert getattr(bpy.ops.karst, name)("INVOKE_DEFAULT", True, **values) & {"FINISHED", "RUNNING_MODAL"}
    yield from settled()


def show_panels(tab, *names):
    """Show open copies of panels in a tab of their own, for the screenshots."""
    for name in names:
        shown = getattr(bpy.types, f"KARST_PT_{name}")
        sys.modules[shown.__module__].section = lambda layout, *_: layout
        members = {"bl_label": shown.bl_label, "bl_category": tab, "bl_options": set(), "show": shown.show}
        bpy.utils.register_class(type(f"TEST_PT_{name}", (module("panels.base").Panel,), members))
    yield from show_tab(tab)


def side_passage():
    """From a generated passage that the plane opens, along the plane, and through solid rock."""
    middle = np.array(plane().location)
    ways = np.concatenate([each.points for each in terrain().world.caves()])
    starts = ways[np.abs(ways[:, 2] - middle[2]) < 1]
    for start in sorted(starts, key=lambda point: np.linalg.norm(point - middle)):
        for turn in np.arange(0, 2 * np.pi, np.pi / 8):
            line = (*start[:2], middle[2]) + np.linspace(0, LENGTH, 16)[:, None] * (np.cos(turn), np.sin(turn), 0)
            if is_open(line[0])[0] and (terrain().world.sample(line[4:]) < -4).all():
                return line
    raise AssertionError("the plane opens no passage")


def adding():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    view()[0].spaces.active.show_region_ui = True
    with in_view():
        bpy.ops.karst.add_terrain("EXEC_DEFAULT", True, preset="karst")
    settings = terrain().settings
    settings.scatter.viewport_instances = 0  # a software renderer is slow with more
    settings.view_distance, settings.split_factor = 600, 1.5
    yield from show_panels("Rock", "rock")
    yield from settled()
    settings.show_caves = True
    yield from look((150, -250, 330), (-60, 330, 40))
    yield from screenshot("cave-overlay")
    yield from show_panels("Caves", "cave_view", "caves")
    settings.show_caves = False
    bpy.ops.ed.undo_push()


def cutting():
    ways = terrain().world.caves()[0].points
    target = ways[len(ways) // 2]
    yield from look(target + (0, -60, 260), target)
    yield from call("section_view")
    assert is_open(plane().location)[0], "it goes through a passage"
    yield from call("face_section")
    assert np.linalg.norm(live().last_place(bpy.context.scene) - plane().location) < 9, "detail gathers on it"
    yield from screenshot("cave-section")
    height = plane().location.z
    yield from send("MOUSEMOVE")
    for key in "G", "Z":
        yield from press(key)
    yield from send("MOUSEMOVE", at=(0, 60))
    yield from press("LEFTMOUSE", at=(0, 60))
    yield from settled()
    cut = live().display.look.cut
    assert cut.box[0, 2] > height + 5, "the cut follows G"
    yield from press("Z", ctrl=True)
    yield from settled()
    assert abs(live().display.look.cut.box[0, 2] - height) < 0.01


def digging():
    line = side_passage()
    yield from look(line[8] + (0, -35, 90), line[8])
    bpy.context.window_manager.karst.tools.dig.radius = 4
    yield from use("dig")
    yield from drag(pixel_of(line[0]), pixel_of(line[-1]), hold=0.6)
    yield from settled()
    yield from screenshot("cave-dug")
    assert is_open(line).all() and is_open(line[5:] + (0, 0, 1.5)).all() and is_open(line[5:] - (0, 0, 1.5)).all()
    assert not is_open(line[5:] - (0, 0, 4)).any(), "its middle is on the plane"
    yield from press("Z", ctrl=True)
    yield from settled()
    assert not is_open(line[4:]).any()
    yield from screenshot("cave-undone")
    yield from press("Z", ctrl=True, shift=True)
    yield from settled()
    assert is_open(line).all()
    return line


def placing():
    middle = np.array(plane().location)
    yield from look(middle + (0, -70, 190), middle)
    spots = middle + 60 * np.array([(np.cos(turn), np.sin(turn), 0) for turn in (2.5, 3, 3.5)])  # clear of the sidebar
    spot = spots[terrain().world.sample(spots).argmin()]
    assert terrain().world.sample([spot])[0] < -30, "there is room for its roof"
    yield from send("MOUSEMOVE", at=pixel_of(spot))
    yield from call("add_cave_place", kind="chamber")
    yield from press("LEFTMOUSE", at=pixel_of(spot))
    terrain().settings.show_caves = True
    yield from settled()
    (place,) = terrain().world.landscape.caves.places
    assert np.hypot(place.x - spot[0], place.y - spot[1]) < 2 and is_open(spot + (0, 0, 2))[0]
    yield from screenshot("cave-chamber")
    terrain().settings.show_caves = False
    yield from call("turn_section", upright=True)
    yield from call("face_section")
    yield from screenshot("cave-upright")
    yield from call("section_view")
    assert live().display.look.cut is None


def visiting(line):
    with in_view():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")  # without a ring
    for number in 1, 2:
        yield from call("go_to_cave")
        seen = view()[0].spaces.active.region_3d
        assert is_open(seen.view_location + seen.view_rotation @ Vector((0, 0, seen.view_distance)))[0]
        yield from screenshot(f"cave-mouth-{number}")
    yield from look(line[-2], line[4])
    yield from screenshot("cave-inside-dug")
    ways = max(terrain().world.caves(), key=lambda each: np.median(each.radius) * (len(each.radius) > 40)).points
    yield from look(ways[20], ways[25])
    yield from screenshot("cave-inside-generated")


def script():
    yield from adding()
    yield from cutting()
    line = yield from digging()
    yield from placing()
    yield from visiting(line)


run(script())
