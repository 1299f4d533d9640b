import subprocess
import sys
import time

import numpy as np
import pytest
from paths import ROOT, WORLDS
from PIL import Image

import karst
from karst.core.settings.presets.catalogue import PRESETS, SUMMARIES
from karst.operators.level import shown_seeds


def region(obj):
    return *obj.karst_export.low, *obj.karst_export.high


def test_every_preset_has_its_own_picture_and_summary():
    pictures = {Image.open(ROOT / "panels" / "icons" / "presets" / f"{name}.jpg").tobytes() for name in PRESETS}
    assert len(pictures) == len(PRESETS) and SUMMARIES.keys() == PRESETS.keys()


def test_a_new_level_is_lit_planted_and_bounded_without_waiting_for_a_kernel(bpy_wheel):
    script = """
import sys, bpy, karst
karst.register()
bpy.ops.karst.new_level(size=1000)
obj = bpy.context.object
assert obj.karst.scatter_rules and bpy.context.scene.world.karst_sky.sun and obj.karst_overlays.bounds
assert obj.karst_export.high[:] == (500, 500) and "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(("preset", "size"), [("alpine", 500), ("alpine", 8000), ("islands", 2000), ("canyons", 500)])
def test_a_new_levels_camera_is_above_the_ground_and_sees_it(bpy, preset, size):
    bpy.ops.karst.new_level(preset=preset, size=size, sky=False)
    bpy.context.view_layer.update()
    matrix, world = bpy.context.scene.camera.matrix_world, karst.terrains()[0].world
    assert world.sample([matrix.translation])[0] > 0
    assert world.raycast(matrix.translation, -matrix.col[2].xyz, 3 * size)
    assert bpy.context.scene.world.karst_sky.sun is None


def test_a_camera_that_the_user_has_placed_stays(bpy):
    bpy.context.scene.camera.location = 1, 2, 3
    bpy.ops.karst.new_level(preset="flat", sky=False)
    assert bpy.context.scene.camera.location[:] == (1, 2, 3)


def test_the_released_operator_adds_no_sky_bounds_or_region(bpy):
    bpy.ops.karst.add_terrain("INVOKE_DEFAULT", preset="flat")
    obj = bpy.context.object
    assert region(obj) == (-64, -64, 64, 64) and not (obj.karst_overlays.map or obj.karst_overlays.bounds)
    assert bpy.context.scene.world.karst_sky.sun is None


def test_the_region_follows_the_level_until_the_user_chooses_one(bpy):
    bpy.ops.karst.new_level(preset="flat", size=1000, sky=False)
    obj = bpy.context.object
    bpy.ops.karst.choose_preset(preset="hills", size=3000)
    assert (obj.karst.preset, region(obj)) == ("hills", (-1500, -1500, 1500, 1500))
    bpy.ops.karst.add_region_box()
    obj.karst_export.box.scale.x = 100
    bpy.context.view_layer.update()
    bpy.ops.karst.remove_region_box()
    assert "Terrain Region" not in bpy.data.objects
    bpy.ops.karst.choose_preset(preset="hills", size=2000)
    assert region(obj) == (-100, -1500, 100, 1500)
    bpy.ops.karst.region_to_level()
    assert region(obj) == (-1000, -1000, 1000, 1000)


def test_browsing_seeds_changes_no_ground_and_a_chosen_seed_stays_in_its_place(bpy, terrain):
    obj, land = terrain.object, terrain.settings.landscape
    bpy.ops.karst.browse_seeds(pages=1)
    assert (land.seed, shown_seeds(obj)) == (0, range(3, 6))
    land.seed = 5
    assert shown_seeds(obj) == range(3, 6)
    land.seed = 2**31 - 1
    assert land.seed in shown_seeds(obj) and max(shown_seeds(obj)) == land.seed
    with bpy.context.temp_override(karst_owner=land):
        bpy.ops.karst.set_value(name="seed", value=str(2**31 - 2))
    assert land.seed == 2**31 - 2


def test_a_pad_is_level_out_to_its_apron(bpy, terrain):
    bpy.ops.karst.place_shape(kind="pad", location=(0, 0, 6), size=20)
    heights = terrain.world.height([(0, 0), (11.5, 0), (0, -11.5), (17, 0), (30, 0)])
    assert heights[:3] == pytest.approx(6, abs=0.02) and 0.5 < heights[3] < 5.5 and abs(heights[4]) < 0.02
    assert terrain.world.material_at([(11, 0, 6)])[0] == terrain.settings.shapes[0].layer


def test_a_chamber_takes_the_floor_of_the_highest_passage_under_the_click(bpy, terrain):
    for depth in 30, 70:
        terrain.world.sculpt("dig", [(-40, 3, -depth), (40, 3, -depth)], 4)
    bpy.ops.karst.place_shape(kind="chamber", location=(0, 0, 0), size=30)
    assert bpy.context.object.location.z == pytest.approx(-34, abs=1)
    assert list(terrain.world.sample([(0, -8, -31), (0, -8, -38), (0, 0, -5)]) > 0) == [True, False, False]


def test_a_chamber_with_no_passage_lies_under_a_roof(bpy, terrain):
    bpy.ops.karst.place_shape(kind="chamber", location=(0, 0, 0), size=40)
    is_air = terrain.world.sample([(0, 0, -z) for z in np.arange(0.5, 40)]) > 0
    assert is_air.sum() > 10 and not is_air[:2].any()


def test_a_curve_is_offered_no_mesh_modes_and_a_pad_stays_a_pad(bpy, terrain):
    from karst.panels.sidebar.shapes import modes_for

    bpy.ops.curve.primitive_bezier_curve_add()
    curve = bpy.context.object
    assert modes_for([curve]) == ["road", "river", "tunnel"]
    curve.data.bevel_depth = 1
    assert "subtract" in modes_for([curve])
    bpy.ops.mesh.primitive_cube_add(size=10, location=(0, 0, 8))
    assert "road" not in modes_for([bpy.context.object])
    bpy.ops.karst.add_shape(mode="project")
    for mode, height in ("pad", 3), ("project", 13):
        bpy.ops.karst.set_shape_mode(mode=mode)
        assert terrain.world.height([(0, 0)])[0] == pytest.approx(height, abs=0.05)


def test_an_erosion_preset_leaves_the_simulations_settings_alone(bpy, terrain):
    erosion = terrain.settings.erosion
    erosion.iterations = 7
    bpy.ops.karst.erosion_preset(preset="frost")
    assert (erosion.thermal, erosion.iterations) == (1, 7)


def test_the_pinned_level_opens_whole(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-level.blend"))
    (terrain,) = karst.terrains()
    assert (terrain.settings.preset, terrain.settings.level_size[:]) == ("flat", (700, 700))
    assert terrain.object.karst_overlays.map and region(terrain.object) == (-350, -350, 350, 350)
    assert terrain.world.height([(11.5, 0)])[0] == pytest.approx(6, abs=0.02), "the pad's apron"
    assert terrain.world.sample([(60, 0, -10)])[0] > 0, "the chamber"


def test_a_heightmap_is_its_own_level_and_keeps_its_size_and_form_through_a_preset(bpy, terrain):
    terrain.world.landscape = karst.Landscape.from_heightmap(np.arange(45).reshape(5, 9), size=400)
    bpy.ops.karst.choose_preset(preset="valley", size=2000)
    bpy.ops.karst.region_to_level()
    land = terrain.settings.landscape
    assert region(terrain.object) == (-200, -100, 200, 100) and not (land.landforms or land.drainage.enabled)


def test_a_level_sees_the_horizon_under_a_sky_and_all_of_itself_when_it_grows(bpy):
    bpy.ops.karst.new_level(preset="flat", size=2000)
    assert bpy.context.object.karst.view_distance == 24_000
    bpy.ops.karst.choose_preset(preset="flat", size=40_000)
    assert bpy.context.object.karst.view_distance >= 80_000


def test_nothing_is_added_in_edit_mode(bpy, terrain):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    assert not (bpy.ops.karst.new_level.poll() or bpy.ops.karst.place_shape.poll())


def test_an_empty_of_the_users_outlives_being_the_regions_box(bpy, terrain):
    bpy.ops.object.empty_add(radius=30)
    own = terrain.object.karst_export.box = bpy.context.object
    own.parent = terrain.object
    bpy.ops.karst.remove_region_box()
    assert "Empty" in bpy.data.objects and region(terrain.object) == (-30, -30, 30, 30)


def test_the_two_ends_of_any_limit_leave_room_between_them(terrain):
    from karst.operators.widgets.fields import start_of
    from karst.panels.sidebar.limits import limits_of, used_limits

    rules = terrain.settings.landscape.biomes.rules
    for step in 1, -1:
        rule = rules.add()
        for name in limits_of(rule)[::step]:
            setattr(rule, name, start_of(rule, name))
        assert used_limits(rule) == limits_of(rule)
        for name in limits_of(rule)[::2]:
            assert getattr(rule, name) + 0.1 < getattr(rule, name.replace("_min", "_max")), name


def test_a_chamber_that_is_clicked_on_a_caves_roof_takes_its_floor(bpy, terrain):
    terrain.world.sculpt("dig", [(-40, 0, -30), (40, 0, -30)], 4)
    bpy.ops.karst.place_shape(kind="chamber", location=(0, 0, -26), size=20)
    assert bpy.context.object.location.z == pytest.approx(-34, abs=1)


def test_each_terrain_keeps_its_own_preview_and_none_is_worked_out_twice(bpy):
    from karst.scene.common.latest import Latest

    asked = []
    previews = Latest(lambda number: asked.append(number) or 2 * number, lambda: None)
    for owner in (1, 2) * 3:
        previews.ask(owner, 10 * owner)
        while previews.is_busy:
            time.sleep(0.001)
    assert asked == [10, 20] and (previews.result(1), previews.result(2), previews.result(3)) == (20, 40, None)
    previews.close()
