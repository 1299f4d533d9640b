"""Landforms as Blender objects, and drainage as a terrain runs it."""

import math
import threading

import numpy as np
import pytest
from meshes import array_of, cloud, settle, shown
from objects import linked, select_only
from pictures import aim, render
from PIL import Image
from scenery import drained

import karst
from karst.core.base.lru import Lru
from karst.core.drainage import solving
from karst.core.settings.landforms import KINDS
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


def reopened(bpy, path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return karst.terrains()[0]


@pytest.fixture
def stamp(tmp_path):
    Image.fromarray(np.outer(*[np.hanning(32) * 255] * 2).astype(np.uint16)).save(tmp_path / "é.png")
    return tmp_path / "é.png"


@pytest.fixture
def coast(terrain):
    terrain.world.landscape = drained().landscape
    return terrain


@pytest.mark.parametrize("kind", KINDS)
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
    coast.world.landscape = coast.world.landscape.replace(landforms=forms(coast)[:-1])  # but no stamp's image
    expected = state(coast)
    bpy.ops.karst.save_preset(name="coast")
    bpy.ops.karst.apply_preset(preset="dunes", size=500)
    path = bpy.utils.preset_find("coast", "karst/landscape")
    bpy.ops.script.execute_preset(filepath=path, menu_idname="KARST_MT_presets")
    assert state(coast) == expected and len(coast.world.landscape.biomes.rules) == 7
    assert len([obj for obj in coast.object.children if not obj.is_runtime_data]) == len(forms(coast))


def test_drainage_runs_on_a_thread_coarse_first_and_can_be_stopped(bpy, coast):
    coast.settings.workers = 1
    live = live_terrain_of(coast.object)
    coast.settings.landscape.drainage.samples = 1025
    coast.tick(ORIGIN)
    assert "karst-drainage" in [thread.name for thread in threading.enumerate()]
    while not live.state.field.is_preview:
        coast.tick(ORIGIN)
    bpy.ops.karst.stop_drainage()
    settle(coast, ORIGIN)
    assert live.state.field.is_preview and live.drainage.is_stopped and not bpy.ops.karst.stop_drainage.poll()
    bpy.ops.karst.resume_drainage()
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
