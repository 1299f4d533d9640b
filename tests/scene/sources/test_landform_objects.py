"""Landforms as Blender objects, and drainage as a terrain runs it."""

import math
import threading

import numpy as np
import pytest
from meshes import array_of, cloud, settle, shown
from objects import linked, reopened, select_only
from pictures import aim, render
from PIL import Image
from scenery import drained

import karst
from karst.__main__ import main
from karst.core.base.lru import Lru
from karst.core.drainage import solving
from karst.core.settings.landforms import LANDFORM_KINDS
from karst.core.worldfile.version import VERSION
from karst.scene.runtime import registry
from karst.scene.runtime.registry import live_terrain_of

ORIGIN = 0, 0, 0


def add(bpy, kind="plateau", location=(40, 0, 0), radius=50, **options):
    assert bpy.ops.karst.add_landform(kind=kind, location=location, radius=radius, **options) == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def forms(terrain):
    return terrain.world.landscape.landforms


def height(terrain, x, y=0):
    return terrain.world.height([(x, y)])[0]


def state(terrain):
    return terrain.world.sample(cloud(spread=90, count=600)).tobytes()


def handles(terrain):
    return [obj for obj in terrain.object.children if not obj.is_runtime_data]


def load_preset(bpy, name):
    path = bpy.utils.preset_find(name, "karst/landscape")
    bpy.ops.script.execute_preset(filepath=path, menu_idname="KARST_MT_presets")


@pytest.fixture
def stamp(tmp_path):
    Image.fromarray(np.outer(*[np.hanning(32) * 255] * 2).astype(np.uint16)).save(tmp_path / "é.png")
    return tmp_path / "é.png"


@pytest.fixture
def coast(terrain):
    terrain.world.landscape = drained().landscape
    return terrain


@pytest.mark.parametrize("kind", LANDFORM_KINDS)
def test_each_kind_is_an_object_that_shapes_the_meshes(bpy, terrain, stamp, kind):
    handle = add(bpy, kind, filepath=str(stamp))
    assert handle.type == ("CURVE" if kind in ("ridge", "canyon") else "EMPTY") and handle.select_get()
    terrain.build(ORIGIN)
    assert np.abs(shown(terrain).points[:, 2]).max() > 0.6 * forms(terrain)[0].height


def test_the_ground_follows_the_object_and_the_object_follows_the_panel(bpy, terrain):
    handle = add(bpy)
    handle.location, handle.rotation_euler.z, handle.scale = (-60, 9, 3), math.radians(30), (40, 60, 25)
    settle(terrain, ORIGIN)
    (form,) = forms(terrain)
    assert (*form.center, form.base, form.rotation) == pytest.approx((-60, 9, 3, 30))
    assert (form.radius, form.stretch, form.height) == pytest.approx((40, 1.5, 25))
    points = shown(terrain).points
    assert points[:, 2].max() == pytest.approx(25, abs=1) and points[points[:, 0] > 30, 2].max() < 0.1
    item = terrain.settings.landscape.landforms[0]
    item.height, item.center = 7, (5, 6)
    assert (*handle.location, *handle.scale) == pytest.approx((5, 6, 3, 40, 60, 7))


def test_moving_the_terrain_takes_its_landforms_along(bpy, terrain):
    add(bpy, "ridge")
    before = state(terrain)
    terrain.object.location, terrain.object.rotation_euler.z, terrain.object.scale = (900, 5, 7), 1, (3, 3, 3)
    terrain.build(ORIGIN)
    assert state(terrain) == before


def test_a_ridge_follows_its_curve_in_edit_mode(bpy, terrain):
    handle = add(bpy, "ridge", ORIGIN)
    assert height(terrain, 66, 110) == 0
    bpy.ops.object.mode_set(mode="EDIT")
    handle.data.splines[0].bezier_points[2].co.y = 4
    assert height(terrain, 66, 110) > 3
    bpy.ops.object.mode_set(mode="OBJECT")
    assert height(terrain, 66, 110) > 3


def test_duplicating_deleting_and_undoing(bpy, terrain):
    states = [state(terrain)]

    def step(count):
        assert len(forms(terrain)) == count
        bpy.ops.ed.undo_push()
        states.append(state(terrain))

    bpy.ops.ed.undo_push()
    name = add(bpy).name
    step(1)
    bpy.ops.object.duplicate()
    bpy.context.object.location.x = -40
    step(2)
    assert height(terrain, -40) > 9 < height(terrain, 40)
    select_only(bpy, bpy.data.objects[name])
    bpy.ops.object.delete()
    step(1)
    assert height(terrain, 40) == 0
    for expected in states[-2::-1]:
        bpy.ops.ed.undo()
        assert state(terrain) == expected
    for expected in states[1:]:
        bpy.ops.ed.redo()
        assert state(terrain) == expected


def test_an_undo_step_taken_before_the_terrain_noticed_a_change_is_whole(bpy, terrain):
    """Blender takes its step at the end of an operator, and the timer comes after."""
    bpy.ops.ed.undo_push()
    add(bpy)
    bpy.ops.ed.undo_push()
    bpy.ops.object.duplicate()
    bpy.context.object.location.x = -40
    bpy.ops.ed.undo_push()
    both = state(terrain)
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    assert len(forms(terrain)) == 1
    bpy.ops.ed.undo()
    assert state(terrain) == both
    bpy.ops.ed.redo()
    assert len(forms(terrain)) == 1


def test_the_list_reorders_mutes_and_removes(bpy, terrain):
    add(bpy, "crater", ORIGIN)
    add(bpy, "plateau", ORIGIN, 200)
    terrain.settings.landscape.landforms[1].blend = "replace"
    level = height(terrain, 0)
    bpy.ops.karst.move_landform(direction="UP")
    assert [form.kind for form in forms(terrain)] == ["plateau", "crater"] and height(terrain, 0) < level - 5
    terrain.settings.landscape.landforms[1].muted = True
    assert height(terrain, 0) == level
    bpy.ops.karst.remove_landform()
    assert height(terrain, 0) == 0 and "Plateau" not in bpy.data.objects and "Crater" in bpy.data.objects


def test_a_script_sets_landforms_and_they_get_objects(bpy, terrain):
    land = terrain.world.landscape
    wanted = karst.Landform(center=(0, 90), radius=80, height=60), karst.Landform("canyon", path=[(0, 0), (64, 8)])
    terrain.world.landscape = land.replace(landforms=wanted)
    terrain.build(ORIGIN)
    assert state(terrain) == karst.World(land.replace(landforms=wanted)).sample(cloud(spread=90, count=600)).tobytes()
    mountain = bpy.data.objects["Mountain"]
    terrain.world.landscape = land.replace(landforms=[wanted[0].replace(height=9)])
    assert mountain.scale.z == pytest.approx(9) and "Canyon" not in bpy.data.objects and not bpy.data.curves


def test_a_stamp_is_kept_in_the_file_and_a_missing_one_changes_nothing(bpy, terrain, stamp, tmp_path):
    add(bpy, "stamp", filepath=str(stamp))
    expected = state(terrain)
    stamp.unlink()
    with pytest.raises(RuntimeError, match=r"é\.png"):
        add(bpy, "stamp", filepath=str(stamp))
    assert len(forms(terrain)) == 1 and state(reopened(bpy, tmp_path / "a.blend")) == expected


def test_a_file_opens_without_solving_and_its_objects_still_work(bpy, coast, tmp_path, monkeypatch):
    expected = state(coast)
    with monkeypatch.context() as patch:
        patch.setattr(solving, "_solved", Lru(0))
        patch.setattr(solving, "Incision", None)
        terrain = reopened(bpy, tmp_path / "a.blend")
        terrain.build(ORIGIN)
        assert state(terrain) == expected
    count = len(forms(terrain))
    bpy.data.objects.remove(bpy.data.objects["Crater"])
    assert len(forms(terrain)) == count - 1


def test_a_terrain_appended_or_duplicated_without_its_objects_is_whole(bpy, coast, tmp_path):
    expected, path = state(coast), tmp_path / "a.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Terrain")
    select_only(bpy, coast.object)
    bpy.ops.object.duplicate()
    assert [state(each) for each in karst.terrains()] == [expected] * 3
    bpy.ops.karst.restore_landform_object()
    bpy.context.object.location.x += 30
    assert sorted(state(each) == expected for each in karst.terrains()) == [False, True, True]


def test_a_linked_terrain_is_whole(bpy, coast, tmp_path):
    expected = state(coast)
    home = bpy.data.collections.new("Level")
    for obj in coast.object, *coast.object.children:
        if not obj.is_runtime_data:
            home.objects.link(obj)
    bpy.context.scene.collection.children.link(home)
    home = linked(bpy, home, tmp_path)
    bpy.context.scene.collection.children.link(home)
    assert state(karst.terrains()[0]) == expected


def test_a_keyframed_landform_is_rendered_where_each_frame_has_it(bpy, terrain):
    handle = add(bpy, "volcano", ORIGIN)
    for frame, x in (1, -60), (2, 60):
        handle.location.x = x
        handle.keyframe_insert("location", frame=frame)
    aim((0, -70, 12), (0, 0, 12), 200)
    for frame, side in (1, slice(0, 32)), (2, slice(32, 64)):
        bpy.context.scene.frame_set(frame)
        above_ground = render("CYCLES")[:34, :, 3]
        assert above_ground[:, side].sum() == above_ground.sum() > 5


def test_a_preset_replaces_its_own_landforms_and_keeps_the_users(bpy, terrain):
    add(bpy)
    bpy.ops.karst.apply_preset(preset="dunes", size=500)
    assert [form.kind for form in forms(terrain)][:: len(forms(terrain)) - 1] == ["dunes", "plateau"]
    bpy.ops.karst.apply_preset(preset="flat")
    assert [form.kind for form in forms(terrain)] == ["plateau"]
    assert [obj.name for obj in terrain.object.children if not obj.is_runtime_data] == ["Plateau"]


def test_a_saved_preset_holds_landforms_rules_and_drainage(bpy, coast):
    expected = state(coast)
    bpy.ops.karst.save_preset(name="coast")
    coast.world.landscape = karst.Landscape.preset("dunes", size=500)
    load_preset(bpy, "coast")
    assert state(coast) == expected and len(coast.world.landscape.biomes.rules) == 7
    assert len(handles(coast)) == len(forms(coast)) and any(form.image for form in forms(coast))


def test_a_saved_preset_keeps_the_users_landforms_and_doubles_none(bpy, terrain):
    ridge = add(bpy, "ridge")
    bpy.ops.karst.save_preset(name="one ridge")
    crater = add(bpy, "crater")
    before = forms(terrain)
    load_preset(bpy, "one_ridge")
    assert forms(terrain) == before and set(handles(terrain)) == {ridge, crater}


def test_a_landform_is_a_presets_however_it_came(bpy, terrain):
    terrain.world.landscape = karst.Landscape.preset("dunes", size=500)
    bpy.ops.karst.apply_preset(preset="dunes", size=500)
    assert len(forms(terrain)) == len(karst.Landscape.preset("dunes").landforms)
    terrain.world.landscape = terrain.world.landscape.replace(landforms=[karst.Landform("dunes", height=3)])
    bpy.ops.karst.apply_preset(preset="flat")
    assert [form.height for form in forms(terrain)] == [3]


def test_a_preset_has_no_rule_for_a_layer_that_is_gone(bpy, terrain):
    terrain.settings.palette.active = 4
    bpy.ops.karst.remove_layer()
    bpy.ops.karst.apply_preset(preset="karst")
    sources = {layer.number: layer.source for layer in terrain.settings.palette.layers}
    assert 4 not in sources
    assert {sources[rule.layer] for rule in terrain.settings.landscape.biomes.rules} == {
        "moss",
        "forest_floor",
        "gravel",
    }


def test_a_presets_rules_and_plants_find_their_layers_at_other_numbers(bpy, terrain):
    for _ in range(5):
        bpy.ops.karst.add_layer()
    bpy.ops.karst.apply_preset(preset="valley")
    settings = terrain.settings
    sources = {layer.number: layer.source for layer in settings.palette.layers}
    assert [sources[number] for number in range(6, 11)] == ["images"] * 5
    named = {sources[rule.layer] for rule in (settings.landscape.biomes.sand, *settings.landscape.biomes.rules)}
    assert named == {"dry_grass", "forest_floor", "rock", "gravel", "mud"}
    assert {sources[number] for number in settings.scatter_rules["Grass"].layers} == {"meadow", "dry_grass"}


@pytest.mark.parametrize("kind", ["mountain", "ridge"])
@pytest.mark.parametrize("whole", [False, True])
def test_applying_the_transform_changes_nothing(bpy, terrain, kind, whole):
    handle = add(bpy, kind, rotation=0.5)
    points = cloud(spread=90)
    before = terrain.world.sample(points)
    bpy.ops.object.transform_apply(location=whole, rotation=whole, scale=True)
    assert terrain.world.sample(points) == pytest.approx(before, abs=0.01)
    handle.location.x += 30
    assert terrain.world.sample(points + (30, 0, 0)) == pytest.approx(before, abs=0.05)


def test_a_curve_past_the_limits_is_named_and_can_be_muted(bpy, terrain):
    handle = add(bpy, "ridge")
    before = state(terrain)
    scale, handle.scale = handle.scale.copy(), (0, 0, 0)
    assert state(terrain) == before
    handle.scale = scale
    handle.data.splines[0].bezier_points[2].co.x = 200
    with pytest.raises(karst.KarstError, match=r"Ridge.*limit"):
        state(terrain)
    terrain.settings.landscape.landforms[0].muted = True
    assert height(terrain, 40) == 0


@pytest.mark.parametrize("hidden", [False, True])
def test_a_wider_ridge_keeps_its_curve_and_its_course(bpy, terrain, hidden):
    handle = add(bpy, "ridge")
    (ridge,) = forms(terrain)
    handle.hide_viewport = hidden
    terrain.world.landscape = terrain.world.landscape.replace(landforms=[ridge.replace(radius=40)])
    terrain.settings.landscape.landforms[0].radius = 60
    handle.hide_viewport = False
    (wider,) = forms(terrain)
    assert wider.radius == pytest.approx(60) and handles(terrain) == [handle]
    assert np.array(wider.path)[[0, -1]] == pytest.approx(np.array(ridge.path)[[0, -1]], abs=0.01)


def test_a_script_that_drops_one_and_changes_another_keeps_the_right_object(bpy, terrain):
    _, second = add(bpy), add(bpy, location=(-40, 9, 0))
    terrain.world.landscape = terrain.world.landscape.replace(landforms=[forms(terrain)[1].replace(height=5)])
    assert handles(terrain) == [second]


@pytest.mark.parametrize("parent", [None, "empty", "terrain"])
def test_an_object_with_another_parent_is_still_its_landform(bpy, terrain, tmp_path, parent):
    handle = add(bpy)
    if parent == "empty":
        bpy.ops.object.empty_add()
    handle.parent = karst.add_terrain("flat").object if parent == "terrain" else parent and bpy.context.object
    assert len(forms(terrain)) == 1
    terrain = reopened(bpy, tmp_path / "a.blend")
    bpy.data.objects["Plateau"].location.x = -70
    assert forms(terrain)[0].center == (-70, 0)


def test_an_object_deleted_just_before_saving_stays_deleted(bpy, terrain, stamp, tmp_path):
    add(bpy, "stamp", filepath=str(stamp))
    reopened(bpy, tmp_path / "a.blend")
    registry.stop_all()
    bpy.data.objects.remove(bpy.data.objects["Stamp"])
    terrain = reopened(bpy, tmp_path / "a.blend")
    assert not forms(terrain) and not terrain.settings.stamps


def test_a_deleted_terrain_takes_its_landforms_along_and_undo_brings_them_back(bpy, terrain):
    add(bpy, "ridge")
    expected = state(terrain)
    bpy.ops.ed.undo_push()
    select_only(bpy, terrain.object)
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    registry.prune_if_changed()
    assert "Ridge" not in bpy.data.objects
    bpy.ops.ed.undo()
    assert state(karst.terrains()[0]) == expected and len(handles(karst.terrains()[0])) == 1


def test_an_old_terrain_is_saved_in_todays_version(bpy, terrain, tmp_path):
    terrain.settings.version = 1
    add(bpy)
    assert reopened(bpy, tmp_path / "a.blend").settings.version == VERSION


def test_a_drained_heightmap_is_baked_with_its_flow(bpy, coast, tmp_path):
    coast.world.save(tmp_path / "a.karst")
    region = "--region", "0", "0", "200", "200"
    assert main(["heightmap", str(tmp_path / "a.karst"), *region, "--size", "65", "--out", str(tmp_path / "maps")]) == 0
    (flow,) = (tmp_path / "maps").glob("*flow.png")
    assert np.asarray(Image.open(flow)).max() > 100


def test_an_unknown_mask_is_refused(bpy, terrain):
    with pytest.raises(RuntimeError, match=r"nonsense.*wetness"):
        bpy.ops.karst.show_mask(mask="nonsense")


def test_drainage_runs_on_a_thread_coarse_first_and_can_be_stopped(bpy, coast):
    coast.settings.workers = 1
    live = live_terrain_of(coast.object)
    coast.settings.landscape.drainage.samples = 1025
    coast.tick(ORIGIN)
    assert "karst-drainage" in [thread.name for thread in threading.enumerate()]
    while not live.state.field.is_preview:
        coast.tick(ORIGIN)
    bpy.ops.karst.stop_stage()
    settle(coast, ORIGIN)
    assert live.state.field.is_preview and live.drainage.is_stopped and not bpy.ops.karst.stop_stage.poll()
    bpy.ops.karst.resume_stage()
    while coast.tick(ORIGIN):
        pass
    assert len(live.state.field.drained.heights) == 1025
    finished = shown(coast).points
    coast.build(ORIGIN)
    assert np.array_equal(shown(coast).points, finished)


def test_rules_are_a_list_and_a_shown_mask_stays_out_of_the_world(bpy, terrain):
    def colours():
        settle(terrain, ORIGIN)
        meshes = (obj.data for obj in terrain.chunk_objects())
        return np.concatenate([array_of(mesh.attributes["Color"].data, "color", 4) for mesh in meshes])

    points = cloud(spread=100) * (1, 1, 0)
    for active in 4, 5:
        terrain.settings.palette.active = active
        bpy.ops.karst.add_rule()
    assert set(terrain.world.material_at(points)) - {4} == {0, 5}
    bpy.ops.karst.move_rule(direction="UP")
    assert set(layers := terrain.world.material_at(points)) - {5} == {0, 4}
    usual = colours()
    bpy.ops.karst.show_mask(mask="rule")
    assert 0.05 < (colours()[:, 0] > 0.55).mean() < 0.5
    assert np.array_equal(terrain.world.material_at(points), layers)
    terrain.build(ORIGIN)
    bpy.ops.karst.show_mask(mask="rule")
    assert np.array_equal(np.sort(colours(), 0), np.sort(usual, 0))
    for _ in range(2):
        bpy.ops.karst.remove_rule()
    assert not terrain.world.material_at(points).any()


def test_a_presets_objects_are_hidden_until_chosen_and_still_count(bpy, terrain):
    own = add(bpy)
    bpy.ops.karst.apply_preset(preset="dunes", size=500)
    assert [handle for handle in handles(terrain) if handle.visible_get()] == [own]
    terrain.settings.active_landform = 1
    chosen = bpy.context.object
    assert chosen != own and chosen.visible_get() and chosen.select_get()
    chosen.hide_set(True)
    chosen.location.x = 33
    assert forms(terrain)[1].center[0] == 33


def test_a_drag_changes_the_height_only_where_that_counts(bpy, terrain):
    handle = add(bpy)
    for blend, base in ("add", 0), ("highest", 7):
        terrain.settings.landscape.landforms[0].blend = blend
        bpy.ops.transform.translate(value=(5, 0, 7))
        assert (forms(terrain)[0].base, handle.location.z) == pytest.approx((base, base))
