"""What the tools start with, and what files keep of them."""

import json

import pytest
from objects import curve, select_only

from karst.operators.sculpt.stroke_brush import brush_for


def reopen(bpy, path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def radii(bpy, *tools):
    return [brush_for(bpy.context, tool, tool).radius for tool in tools]


def rock_options(bpy):
    brush = brush_for(bpy.context, "dig", "dig")
    return brush.rock, brush.flat_floor, brush.relief, round(brush.size, 3)


def test_each_tool_keeps_its_own_radius_and_a_family_sets_them_all(bpy, terrain, tmp_path):
    brushes = bpy.context.window_manager.karst
    brushes.volume.radius = 5
    bpy.ops.karst.scale_brush(family="volume", tool="build", factor=2)
    brushes.tools.smooth.strength = 0.25
    assert radii(bpy, "dig", "build", "raise") == [5, 10, 60]
    assert brush_for(bpy.context, "build", "dig").radius == 10, "Ctrl keeps the radius of the tool in hand"
    bpy.ops.karst.scale_brush(family="volume", factor=2)
    reopen(bpy, tmp_path / "a.blend")
    assert radii(bpy, "dig", "build") == [10, 20]
    assert [brush_for(bpy.context, tool, tool).strength for tool in ("smooth", "dig")] == [0.25, 1]
    assert rock_options(bpy) == (True, True, "rock", 0.6)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    assert radii(bpy, "dig", "build") == [6, 6]


def test_a_file_of_an_earlier_release_keeps_its_smooth_brushes(bpy, terrain, tmp_path):
    from karst.operators.sculpt.brush_storage import store_brushes

    bpy.context.scene.karst_brushes = json.dumps({"volume": {"radius": 9, "strength": 0.5}})
    bpy.app.handlers.save_pre.remove(store_brushes)
    try:
        reopen(bpy, tmp_path / "a.blend")
    finally:
        bpy.app.handlers.save_pre.append(store_brushes)
    assert radii(bpy, "dig", "roughen", "raise") == [9, 9, 60]
    assert rock_options(bpy) == (False, False, "lumps", 0)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    assert rock_options(bpy) == (True, True, "rock", 0.6)


def test_a_scripts_tunnel_is_smooth_unless_it_asks(bpy, terrain):
    terrain.world.landscape = terrain.world.landscape.replace(landforms=[{"radius": 40, "height": 50}])
    points = [{"name": "", "co": (x, 0, 0)} for x in (-40, 40)]
    bpy.ops.karst.draw_curve(mode="tunnel", points=points)
    bpy.ops.karst.draw_curve(mode="tunnel", points=points, roughness=0.5, section="keyhole")
    for rough in False, True:
        select_only(bpy, curve(bpy, [(0, 0, -9), (20, 0, -9)]))
        bpy.ops.karst.add_shape(mode="tunnel", rough=rough)
    made = [(item.section, item.roughness, item.variation) for item in terrain.settings.shapes]
    assert made == [("round", 0, 0), ("keyhole", 0.5, 0), ("round", 0, 0), ("round", 1, pytest.approx(0.5))]
