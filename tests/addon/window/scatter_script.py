"""Painting a clearing and a grove, and digging under a tree, by mouse in a windowed Blender."""

import bpy
import numpy as np
from window_driver import (
    drag,
    ground,
    in_turn,
    in_view,
    look,
    pixel,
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

WOOD, MEADOW = (-25, -200), (10, 20)


def trees_near(place, radius):
    """Those that Blender draws."""
    graph = bpy.context.evaluated_depsgraph_get()
    places = np.array([each.matrix_world.translation[:] for each in graph.object_instances if each.is_instance])
    places = places[np.hypot(*(places[:, :2] - place).T) < radius + 1]
    world = terrain().world
    found = world.scatter((*np.subtract(place, radius), -999), (*np.add(place, radius), 999))
    trees = found.positions[np.array([rule.crown > 0 for rule in world.scatter_rules])[found.rules]]
    trees = trees[np.hypot(*(trees[:, :2] - place).T) < radius]
    assert all(np.hypot(*(places - tree)[:, :2].T).min() < 0.01 for tree in trees), "each is drawn"
    return trees


def look_down_on(place, height):
    top = ground(*place)
    yield from look((place[0] + height * 0.5, place[1] - height * 0.7, top + height), (*place, top))


def stroke(place, **modifiers):
    yield from drag(pixel(place[0] - 12, place[1]), pixel(place[0] + 12, place[1]), **modifiers)
    yield from settled()


def adding():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    view()[0].spaces.active.show_region_ui = True
    with in_view():
        bpy.ops.karst.add_terrain("EXEC_DEFAULT", True, preset="valley")
    yield from show_tab("Karst")
    yield from settled()
    assert terrain().stats()["instances"] > 40_000
    yield from screenshot("scatter-added")
    terrain().settings.scatter.viewport_instances = 12_000  # a software renderer is slow with more
    bpy.ops.ed.undo_push()


def clearing():
    yield from use("scatter")
    yield from look_down_on(WOOD, 110)
    before = len(trees_near(WOOD, 18))
    assert before > 5
    yield from stroke(WOOD, ctrl=True)
    assert not len(trees_near(WOOD, 18))
    yield from screenshot("scatter-clearing")
    for keys, count in ({}, before), ({"shift": True}, 0):
        yield from press("Z", ctrl=True, **keys)
        yield from settled()
        assert len(trees_near(WOOD, 18)) == count
    yield from stroke(WOOD, shift=True)
    assert len(trees_near(WOOD, 18)) == before


def grove():
    yield from look_down_on(MEADOW, 80)
    assert not len(trees_near(MEADOW, 18))
    yield from press("FOUR")
    assert terrain().settings.scatter_rules[terrain().settings.active_scatter_rule].name == "Birch"
    bpy.context.window_manager.karst.density_share = 400
    yield from stroke(MEADOW)
    assert len(trees_near(MEADOW, 18)) > 12
    yield from screenshot("scatter-grove")


def digging():
    tree = min(trees_near(MEADOW, 18), key=lambda each: each[1])
    yield from look(tree + (6, -24, 12), tree + (0, 0, 3))
    yield from screenshot("scatter-close")
    yield from use("dig")
    bpy.context.window_manager.karst.volume.radius = 3
    yield from send("MOUSEMOVE", at=(at := pixel(*tree[:2])))
    yield from press("LEFTMOUSE", at=at)
    yield from settled()
    assert not len(trees_near(tree[:2], 2))
    yield from screenshot("scatter-dug")
    yield from press("Z", ctrl=True)
    yield from settled()
    assert len(trees_near(tree[:2], 2)) == 1


def panel():
    """Show the panel in a popover, with a rule that is far too dense."""
    rules = terrain().settings.scatter_rules
    rules[1].density = 1e6
    yield from settled()
    yield from send("MOUSEMOVE", at=(-300, 350))
    with in_view():
        bpy.ops.wm.call_panel(name="KARST_PT_scatter")
    yield from screenshot("scatter-panel")
    yield from press("ESC")


run(in_turn(adding, clearing, grove, digging, panel))
