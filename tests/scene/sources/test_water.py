"""Rivers, lakes and drawn shapes in a Blender scene."""

from types import SimpleNamespace

import numpy as np
import pytest
from meshes import array_of, cloud, settle
from objects import curve, reopened, select_only
from pictures import aim, render
from scenery import drained
from waterworks import BOWL, bowl, grades, ground_of, ridge, trough

import karst
from karst.core.settings.layers import GRAVEL
from karst.core.water import network
from karst.scene.api.water import LakeDrag
from karst.scene.runtime.registry import live_terrain_of
from karst.scene.runtime.steep_roads import steep_length

ORIGIN = 0, 0, 0
ACROSS = [(-120, 20), (120, 20)]


def points(places):
    return [{"name": "", "co": (*place, 0)} for place in places]


def state(terrain):
    world, places = terrain.world, cloud(spread=110, count=1500)
    return world.sample(places).tobytes(), np.nan_to_num(world.water_level(places[:, :2]), nan=-99).tobytes()


def surface(bpy, name="Karst Rivers"):
    obj = bpy.data.objects[name]
    return array_of(obj.data.vertices, "co", 3) + obj.location


@pytest.fixture
def basin(terrain):
    terrain.world.landscape = ground_of(bowl)
    return terrain


@pytest.fixture
def hills(terrain):
    terrain.world.landscape = karst.Landscape.preset("hills", 1).replace(water=False)
    return terrain


ACTIONS = {
    "lake": (bowl, lambda ops: ops.add_lake("EXEC_DEFAULT", True, location=BOWL)),
    "found": (trough, lambda ops: ops.find_water("EXEC_DEFAULT", True)),
    "route": (bowl, lambda ops: ops.route("EXEC_DEFAULT", True, points=points([(0, 0), (90, 0)]))),
    **{
        mode: (height, lambda ops, mode=mode: ops.draw_curve("EXEC_DEFAULT", True, mode=mode, points=points(ACROSS)))
        for mode, height in (("road", ridge), ("river", trough), ("tunnel", ridge))
    },
}


@pytest.mark.parametrize("action", ACTIONS)
def test_it_survives_undo_saving_and_a_karst_file(bpy, terrain, tmp_path, monkeypatch, action):
    height, act = ACTIONS[action]
    terrain.world.landscape = ground_of(height)
    before = state(terrain)
    bpy.ops.ed.undo_push()
    assert act(bpy.ops.karst) == {"FINISHED"}
    after = state(terrain)
    assert after != before
    bpy.ops.ed.undo()
    assert state(terrain) == before
    bpy.ops.ed.redo()
    assert state(terrain) == after
    monkeypatch.setattr(network, "find_network", None)
    terrain = reopened(bpy, tmp_path / "a.blend")
    assert state(terrain) == after
    bpy.ops.karst.export_world(filepath=str(tmp_path / "a.karst"))
    bpy.ops.karst.import_world(filepath=str(tmp_path / "a.karst"))
    assert [state(each) for each in karst.terrains()][-1] == after


def test_drawn_shapes_lie_on_the_ground_of_a_new_seed(bpy, hills):
    hills.draw("road", ACROSS, grade=40)
    hills.draw("river", [(-120, -90), (120, -90)])
    for seed in 2, 3:
        hills.settings.landscape.seed = seed
        bare = karst.World(hills.world.landscape)
        assert np.allclose(hills.world.height(ACROSS), bare.height(ACROSS), atol=0.2)
        assert grades(hills.world, ACROSS).max() <= 40
        (river,) = hills.world.rivers()
        assert (np.diff(river.points[:, 2]) <= 0).all()
        assert abs(river.points[0, 2] - bare.height(river.points[:1, :2])[0]) < 4, "it may begin in a pool"


def test_a_render_after_a_new_seed_has_the_new_road(bpy, hills):
    hills.draw("road", ACROSS)
    hills.build(ORIGIN)
    hills.settings.landscape.seed = 5
    aim((0, 0, 400), ORIGIN, 100)
    render("CYCLES", 8)
    (road,) = live_terrain_of(hills.object).state.field.edits.shapes.list[0].roads
    assert road[0, 2] == pytest.approx(karst.World(hills.world.landscape).height(ACROSS)[0], abs=0.1)


def test_a_drawn_road_is_an_ordinary_curve_that_the_ground_follows(bpy, hills):
    bpy.ops.karst.draw_curve(mode="road", points=points(ACROSS))
    obj = bpy.context.view_layer.objects.active
    assert obj.type == "CURVE" and obj.visible_get()
    layer = hills.settings.shapes[0].layer

    def is_road(y):
        return hills.world.material_at([(0, y, hills.world.height([(0, y)])[0])])[0] == layer

    assert is_road(20) and not is_road(60)
    obj.location.y += 40
    assert is_road(60) and not is_road(20)


def test_a_later_road_stays_level_with_one_that_is_moved(bpy, terrain):
    terrain.world.landscape = ground_of(lambda x, y: 5 * np.sin(x / 17 + 1) + 3 * np.cos(y / 20))
    crossing = [(0, -120), (0, 120)]
    terrain.draw("road", ACROSS)
    terrain.draw("road", crossing)
    terrain.settings.shapes[0].object.location.y -= 50
    assert grades(terrain.world, crossing, 2).max() < 13


def test_a_road_that_is_too_steep_is_marked_until_it_is_allowed(bpy, terrain):
    terrain.world.landscape = ground_of(lambda x, y: 0.2 * x)
    road = terrain.draw("road", ACROSS)
    live = live_terrain_of(terrain.object)
    assert steep_length(live.state, terrain.settings.shapes[0]) > 220
    road.grade = 25
    live.catch_up()
    assert steep_length(live.state, terrain.settings.shapes[0]) == 0


@pytest.mark.parametrize(("options", "height"), [({"drape": True}, 0), ({}, 9)])
def test_in_a_script_add_from_selection_drapes_a_curve_only_when_asked(bpy, terrain, options, height):
    select_only(bpy, curve(bpy, [(-50, 0, 9), (50, 0, 9)]))
    bpy.ops.karst.add_shape(mode="road", **options)
    assert terrain.world.height([BOWL])[0] == pytest.approx(height, abs=0.1)


def test_a_script_s_road_is_not_draped(bpy, terrain):
    terrain.add_shape(curve(bpy, [(-50, 0, 9), (50, 0, 9)]), "road")
    assert terrain.world.height([BOWL])[0] == pytest.approx(9, abs=0.01)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda ops: ops.add_lake(location=(200, 0)), "water runs away"),
        (lambda ops: ops.remove_water(location=BOWL), "no river or lake"),
        (lambda ops: ops.route(points=points([BOWL])), "two points"),
        (lambda ops: ops.route(points=points([BOWL, (90_000, 0)])), "20 km"),
        (lambda ops: ops.draw_curve(points=points([BOWL, BOWL])), "two different points"),
        (lambda ops: ops.draw_curve(mode="tunnel", points=points([(-50, 0), (50, 0)])), "no rock"),
    ],
)
def test_what_cannot_be_done_says_why_and_leaves_nothing(bpy, basin, act, message):
    before = state(basin), len(bpy.data.objects)
    with pytest.raises(RuntimeError, match=message):
        act(bpy.ops.karst)
    assert (state(basin), len(bpy.data.objects)) == before and not basin.settings.shapes and not bpy.data.curves


@pytest.mark.parametrize("workers", [0, 2])
def test_a_lake_is_streamed_and_follows_sculpting(bpy, basin, workers):
    basin.settings.workers = workers
    basin.world.add_lake(BOWL, 10)
    settle(basin, ORIGIN)
    assert np.allclose(surface(bpy)[:, 2], 10, atol=0.05) and 70 < surface(bpy)[:, 0].max() < 85
    basin.world.sculpt("level", [(60, 0, 7), (84, 0, 7)], 8, height=7)
    settle(basin, ORIGIN)
    assert surface(bpy)[:, 0].max() > 85
    bpy.ops.karst.remove_water(location=BOWL)
    settle(basin, ORIGIN)
    assert "Karst Rivers" not in bpy.data.objects


def test_a_lake_shows_while_its_level_is_dragged_and_goes_if_that_is_cancelled(bpy, basin):
    drag = LakeDrag(live_terrain_of(basin.object), np.array(BOWL, float))
    drag.raise_by(10 - drag.lake.level)
    settle(basin, ORIGIN)
    assert np.allclose(surface(bpy)[:, 2], 10, atol=0.05)
    drag.abandon()
    settle(basin, ORIGIN)
    assert "Karst Rivers" not in bpy.data.objects


def test_an_imported_river_brings_its_gravel(bpy, hills, tmp_path):
    hills.draw("river", ACROSS)
    hills.world.save(tmp_path / "a.karst")
    bpy.data.objects.remove(hills.object)
    bpy.ops.karst.import_world(filepath=str(tmp_path / "a.karst"))
    layers = karst.terrains()[0].settings.palette.layers
    assert [layer.number for layer in layers if layer.source == "gravel"] == [GRAVEL]


def test_drained_ground_gets_its_rivers_on_a_thread_and_loses_them_when_cleared(bpy, terrain):
    terrain.settings.workers = 2
    terrain.world.landscape = drained().landscape
    terrain.settings.landscape.rivers.density = 1.3
    settle(terrain, ORIGIN)
    assert len(surface(bpy))
    assert state(terrain) == state(SimpleNamespace(world=karst.World(terrain.world.landscape)))
    bpy.ops.karst.clear_water()
    settle(terrain, ORIGIN)
    assert not terrain.world.rivers() and "Karst Rivers" not in bpy.data.objects


def test_converted_water_stays_in_the_file(bpy, basin, tmp_path):
    basin.world.add_lake(BOWL, 10)
    basin.build(ORIGIN)
    shown = surface(bpy)
    bpy.ops.karst.convert_to_mesh()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert np.array_equal(surface(bpy, "Terrain Rivers"), shown)
    material = bpy.data.objects["Terrain Rivers"].data.materials[0]
    assert material.diffuse_color[3] < 0.9, "the bed shows through in Solid view"


def test_a_refused_river_leaves_no_layer_and_no_curve(bpy, terrain):
    terrain.world.landscape = terrain.world.landscape.replace(water=True, sea_level=20)
    before = terrain.settings.palette.layers.keys(), terrain.settings.palette.active, bpy.data.objects.keys()
    with pytest.raises(RuntimeError, match="wholly in water"):
        bpy.ops.karst.draw_curve(mode="river", points=points(ACROSS))
    assert (terrain.settings.palette.layers.keys(), terrain.settings.palette.active, bpy.data.objects.keys()) == before
