"""Damming a valley, filling it, and drawing a stream and roads by mouse, in a windowed Blender."""

import bpy
import numpy as np
from window_driver import (
    OUT,
    click,
    drag,
    ground,
    in_turn,
    in_view,
    live,
    look,
    module,
    pixel,
    press,
    run,
    screenshot,
    send,
    settled,
    show_tab,
    terrain,
    trace,
    use,
    view,
    world,
)

DAM = (515, 1075), (760, 800)
FLOOR = 850, 1150
STREAM = (470, 1420), (560, 1370), (610, 1290), (700, 1260), (760, 1230)
ROUTE = (715, 1400), (330, 1560)
TUNNEL = (-170, -90), (150, -20)


def shapes():
    return live().state.stored.edits.shapes.list


def undone_and_redone(measure):
    after = measure()
    yield from press("Z", ctrl=True)
    yield from settled()
    assert measure() != after, "undo"
    yield from press("Z", ctrl=True, shift=True)
    yield from settled()
    assert measure() == after, "redo"


def level():
    return np.nan_to_num(world().water_level([FLOOR])[0], nan=-999)


def adding():
    yield from press("ESC")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    view()[0].spaces.active.show_region_ui = True
    with in_view():
        bpy.ops.karst.add_terrain("EXEC_DEFAULT", True, preset="valley")
    terrain().settings.scatter.viewport_instances = 2000  # a software renderer is slow with more
    yield from show_tab("Karst")
    yield from settled()
    assert bpy.data.objects["Karst Rivers"].data.polygons
    yield from screenshot("water-added")
    view()[0].spaces.active.show_region_ui = False
    yield from look((750, 450, 1050), (700, 1220, -50))


def damming():
    yield from use("level")
    brush = bpy.context.window_manager.karst.surface
    brush.radius, brush.strength = 32, 1
    yield from trace([*DAM, DAM[0]])
    yield from screenshot("water-dammed")


def filling():
    yield from use("add_lake")
    lakes = len(world().lakes())
    yield from click((420, 1300))
    assert len(world().lakes()) == lakes, "a slope holds none"
    yield from screenshot("water-refused")
    yield from press("ESC")
    yield from click(FLOOR)
    yield from settled()
    brim = level()
    assert brim > ground(*FLOOR) + 15
    yield from undone_and_redone(level)
    start = pixel(*FLOOR)
    yield from drag(start, (start.x, start.y - 20), hold=1, then=press("ESC"))
    assert level() == brim, "Esc takes a drag back"
    yield from drag(start, (start.x, start.y - 10), hold=1, then=screenshot("water-dragging"))
    yield from settled()
    assert brim - 8 < level() < brim - 1


def drawing():
    yield from use("draw_river")
    yield from trace(STREAM)
    stream = world().rivers()[-1]
    assert len(shapes()) == 1 and abs(stream.points[-1, 2] - level()) < 0.01
    yield from undone_and_redone(lambda: len(world().rivers()))
    yield from use("route")
    for end in ROUTE:
        yield from click(end)
    yield from settled()
    (road,) = shapes()[-1].roads
    rises = np.diff(world().height(road[::4, :2]))
    assert (np.abs(rises) <= 0.125 * np.diff(module("core.base.polylines").distances_along(road)[::4])).all()
    yield from undone_and_redone(lambda: len(shapes()))
    yield from screenshot("water-routed")
    yield from use("draw_road")
    yield from click((1070, 1180))
    yield from click((1190, 1230))
    yield from send("MOUSEMOVE", at=pixel(1200, 1400))
    yield from screenshot("water-drawing")
    yield from press("RET")
    yield from settled()
    assert len(module("scene.runtime.steep_roads").steep_stretches(live().state, terrain().settings.shapes[-1]))
    yield from screenshot("water-steep")
    yield from press("Z", ctrl=True)
    yield from settled()
    assert len(shapes()) == 2


def removing():
    yield from look((0, -700, 800), (100, 0, -50))
    yield from use("draw_tunnel")
    for end in TUNNEL:
        yield from click(end)
    yield from press("RET")
    yield from settled()
    assert len(shapes()) == 3 and abs(ground(0, 0)) < 2
    tunnel = terrain().settings.shapes[-1]
    assert (tunnel.roughness, tunnel.variation) == (1, 0.5)
    yield from use("remove_water")
    yield from click((260, 150))
    yield from settled()
    assert np.isnan(world().water_level([(260, 150)])[0])
    yield from screenshot("water-removed")
    yield from press("Z", ctrl=True)
    yield from settled()
    assert np.isfinite(world().water_level([(260, 150)])[0])


def draping():
    bpy.ops.object.select_all(action="DESELECT")
    with in_view():
        bpy.ops.curve.primitive_nurbs_path_add(radius=60, location=(420, -200, 300))
        bpy.ops.karst.add_shape("INVOKE_DEFAULT", True, mode="road")
    yield from settled()
    assert len(shapes()) == 4 and ground(420, -200) < 0, "Add from Selection drapes a curve"


def looking():
    yield from look((1080, 1120, ground(1080, 1120) + 25), (720, 1300, level()))
    yield from screenshot("water-solid")
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "reservoir.blend"), copy=True)


run(in_turn(adding, damming, filling, drawing, removing, draping, looking))
