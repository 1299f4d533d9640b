"""Choosing a brush, and what the mouse does with it."""

import json
import time

import numpy as np
import pytest

import karst
from karst.operators.sculpt.brush_storage import store_brushes
from karst.operators.sculpt.stroke_brush import brush_for, stamp_brush
from karst.operators.sculpt.stroke_input import Drag
from karst.operators.sculpt.stroke_pace import Rest
from karst.operators.tool_choice import TOOLS, tool_in_hand
from karst.panels.toolbar.hints import hints_of
from karst.scene.runtime.registry import live_terrain_of


@pytest.fixture
def in_view(bpy, terrain):
    """The middle pixel of the viewport, which is the context meanwhile."""
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "WINDOW")
    with bpy.context.temp_override(area=area, region=region):
        yield region.width // 2, region.height // 2


@pytest.fixture
def shared(bpy):
    return bpy.context.window_manager.karst


def pressed(bpy, terrain, brush, pixel):
    drag = Drag(bpy.context, live_terrain_of(terrain.object), brush, pixel)
    drag.move(bpy.context, pixel, 1)
    return drag


def height_at(terrain, spot):
    return float(live_terrain_of(terrain.object).state.field.heights(*spot.position[:2]))


def test_every_tool_can_be_taken_in_hand_by_its_button(bpy, in_view):
    for name in TOOLS:
        bpy.ops.karst.use_tool(tool=name)
        assert tool_in_hand(bpy.context) == name
    bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
    assert tool_in_hand(bpy.context) is None


@pytest.mark.parametrize("pair", ["smooth soften", "flatten level", "dig lower", "build raise", "restore erase"])
def test_near_synonyms_name_each_other(pair):
    first, second = (TOOLS[name] for name in pair.split())
    for tool, other in (first, second), (second, first):
        assert other.label in tool.tip and other.label in tool.summary


def test_the_status_bar_has_only_the_keys_that_apply(shared):
    def texts(tool):
        return [hint.text for hint in hints_of(shared, tool)]

    sizing = ["Radius", "Strength", "Smaller, Larger"]
    assert texts("raise") == ["Lower", "Soften", *sizing]
    assert texts("smooth") == sizing
    assert texts("paint") == ["Erase", *sizing, "Layer"]
    assert texts("erase") == ["Paint", *sizing]
    shared.erase_all = False
    assert texts("erase")[-1] == "Layer"
    assert texts("") == []


def test_the_keys_stay_in_the_status_bar_after_another_text_and_go_with_the_add_on(bpy):
    def ours():
        drawn = getattr(bpy.types.STATUSBAR_HT_header.draw, "_draw_funcs", [])
        return [each for each in drawn if each.__module__ == hints_of.__module__]

    bpy.context.workspace.status_text_set(lambda _header, _context: None)
    karst.unregister()
    bpy.context.workspace.status_text_set(None)
    assert not ours()
    karst.register()
    bpy.context.workspace.status_text_set(None)
    assert len(ours()) == 1


def test_a_number_key_chooses_that_row_of_the_palette(bpy, terrain):
    layers = terrain.settings.palette.layers
    layers.move(0, 2)
    bpy.ops.karst.choose_layer(index=1)
    assert brush_for(bpy.context, "paint", "paint").material == layers[1].number != 1


def test_a_first_click_stamps_a_mountain_as_high_as_the_header_says(bpy, terrain, in_view, shared):
    for height in shared.stamp_height, 90:
        shared.stamp_height = height
        drag = pressed(bpy, terrain, stamp_brush(bpy.context, False), in_view)
        field = live_terrain_of(terrain.object).state.field
        assert field.heights(*np.mgrid[-30:30.0, -30:30.0]).max() == pytest.approx(height, rel=0.06)
        drag.abandon()
    shared.tools.stamp.radius *= 2
    assert shared.stamp_height == pytest.approx(180)
    shared.tools.stamp.strength = 0
    shared.stamp_height = 25
    assert shared.stamp_height == pytest.approx(25)


def test_a_random_turn_differs_with_each_click(bpy, terrain, shared):
    shared.surface.angle = 30
    assert stamp_brush(bpy.context, False).angle == 30
    shared.random_turn = True
    assert len({stamp_brush(bpy.context, False).angle for _ in range(5)}) == 5


def test_a_path_from_a_script_or_an_old_file_stamps_that_image(bpy, terrain, shared, tmp_path):
    def reopened():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
        return bpy.context.window_manager.karst

    shared.stamp_shape = "image"
    with pytest.raises(karst.KarstError, match="choose a file"):
        stamp_brush(bpy.context, False)
    np.arange(256, dtype="<f4").tofile(path := tmp_path / "slope.r32")
    shared.stamp_shape = "crag"
    shared.stamp = str(path)
    brush = stamp_brush(bpy.context, False)
    assert brush.image.shape == (16, 16) and brush.height == brush.radius / 2

    shared.stamp_shape, shared.stamp_height = "mesa", 33
    shared = reopened()
    assert (shared.stamp_shape, shared.stamp_height) == ("mesa", pytest.approx(33))

    bpy.context.scene.karst_brushes = json.dumps({"stamp": str(path)})
    bpy.app.handlers.save_pre.remove(store_brushes)
    try:
        reopened()
    finally:
        bpy.app.handlers.save_pre.append(store_brushes)
    brush = stamp_brush(bpy.context, False)
    assert brush.image.shape == (16, 16) and brush.height == brush.radius / 2


def test_a_steadied_stroke_leaves_out_a_tremor(bpy, terrain, in_view, shared):
    def sway():
        x, y = in_view
        drag = pressed(bpy, terrain, brush_for(bpy.context, "paint", "paint"), in_view)
        places = []
        for step in range(40):
            drag.move(bpy.context, (x + 5 * step, y + 12 * (-1) ** step), 1)
            places.append(drag.hit.position)
        drag.abandon()
        return np.linalg.norm(np.diff(places, 2, axis=0), axis=1).mean(), np.linalg.norm(places[-1] - places[0])

    shaky, _ = sway()
    shared.steady = True
    steadied, length = sway()
    assert steadied < shaky / 8 and length > 1


@pytest.mark.parametrize(("kind", "sign"), [("raise", 1), ("lower", -1)])
def test_a_held_brush_builds_up_unless_that_is_turned_off(bpy, terrain, in_view, shared, kind, sign):
    def gain():
        drag = pressed(bpy, terrain, brush_for(bpy.context, kind, kind), in_view)
        first = height_at(terrain, drag.hit)
        time.sleep(0.75)
        drag.hold(bpy.context, 1)
        last = height_at(terrain, drag.hit)
        drag.abandon()
        return sign * (last - first)

    assert 4 < gain() < 9.1
    shared.build_up = False
    assert gain() == 0


def test_a_rest_counts_time_not_frames():
    for rate in 4, 60:
        rest = Rest(delay=0.25)
        rest.note((0, 0), now=0)
        assert sum(rest.take(frame / rate) for frame in range(2 * rate + 1)) == pytest.approx(1.75)
        rest.note((50, 0), now=2)
        assert rest.take(2.2) == 0, "a moving brush does not build up"
