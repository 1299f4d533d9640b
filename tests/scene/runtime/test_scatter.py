"""Plants and rocks in a Blender scene."""

import numpy as np
import pytest
from meshes import settle
from objects import box, new_object, reopened, select_only
from paths import WORLDS
from pictures import aim, render
from planting import around, count_near, rows, scatter_fingerprint, shown_instances, shown_places, with_everything
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import karst
from karst.core.models.library import models_of
from karst.core.settings.scatter_kinds import BUILT_IN, SCATTER_KINDS
from karst.scene.runtime.registry import live_terrain_of

HERE = 0, 0, 2


def near(places, reach=40):
    return places[(np.abs(places[:, :2]) < reach).all(axis=1)]


def assert_shows_its_world(bpy, terrain):
    shown, wanted = near(shown_places(bpy)), around(terrain.world, reach=40).positions
    assert len(shown) == len(wanted) > 0 and KDTree(shown).query(wanted)[0].max() < 1e-3
    assert terrain.stats()["instances"] == len(shown_places(bpy)) and not terrain.stats()["error"]


@pytest.fixture
def wood(terrain):
    terrain.add_scatter("cactus", density=300)
    terrain.build(HERE)
    return terrain


def test_instances_stand_as_the_world_says_wherever_the_terrain_is(bpy, terrain):
    terrain.add_scatter("cactus", density=300, tilt_max=30)
    terrain.object.location, terrain.object.rotation_euler.z = (500, 0, 9), 1
    terrain.build((500, 0, 11))
    matrices = np.linalg.inv(terrain.object.matrix_world) @ shown_instances(bpy)[0]
    wanted = around(terrain.world, reach=40)
    gaps, which = KDTree(matrices[:, :3, 3]).query(wanted.positions)
    turned = Rotation.from_quat(wanted.rotations, scalar_first=True).as_matrix() * wanted.scales[:, None, None]
    assert gaps.max() < 1e-3 and np.allclose(matrices[which, :3, :3], turned, atol=1e-4)


def test_each_kind_shows_its_own_models_at_every_level_of_detail(bpy, terrain):
    terrain.world.scatter_rules = [karst.ScatterRule(kind, 25, trunk=0, view_distance=400) for kind in BUILT_IN[::-1]]
    terrain.settings.view_distance = 400
    terrain.build(HERE)
    matrices, faces = shown_instances(bpy)
    wanted = around(terrain.world, reach=400)
    which = KDTree(wanted.positions[:, :2]).query(matrices[:, :2, 3])[1]
    seen = set(zip(wanted.rules[which].tolist(), wanted.variants[which].tolist(), faces.tolist(), strict=True))
    for rule, variant, count in seen:
        assert count in [len(model.triangles) for model in models_of(BUILT_IN[::-1][rule])[variant]]
    away = np.hypot(*matrices[:, :2, 3].T)
    assert len(seen) > 13 * 6 and faces[away > 350].max() <= 24 and faces[away < 20].max() > 3000


@pytest.mark.parametrize("workers", [0, 2])
def test_instances_follow_a_stroke_under_way_and_undo(bpy, wood, workers):
    wood.settings.workers = workers
    state = live_terrain_of(wood.object).state
    bpy.ops.ed.undo_push()
    before = rows(around(wood.world))
    scratch = karst.World.preset("flat")
    scratch.sculpt("raise", [(0, 0, 0)], 50)
    state.unfinished = state.field.with_edits(scratch._field.edits)
    settle(wood, HERE)
    assert near(shown_places(bpy))[:, 2].max() > 4
    state.store(state.field)
    wood.world.sculpt("dig", [(20, 0, 0)], 12)
    wood.world.paint_scatter([(-20, 0, 0)], 12, 0, 3000)
    wood.add_scatter("stones", density=300)
    bpy.ops.ed.undo_push()
    settle(wood, HERE)
    after = rows(around(wood.world))
    for step, wanted in (bpy.ops.ed.undo, before), (bpy.ops.ed.redo, after), (bpy.ops.ed.undo, before):
        step()
        terrain = karst.terrains()[0]
        assert len(shown_places(bpy)), "they do not blink"
        settle(terrain, HERE)
        assert rows(around(terrain.world)) == wanted
        assert_shows_its_world(bpy, terrain)


@pytest.mark.slow
def test_random_steps_with_undo_never_lose_the_instances(bpy, terrain):
    source = box(bpy, (0, 0, 50), (1, 1, 1)).name
    actions = (
        lambda terrain, x: terrain.add_scatter(("cactus", "stones", "log")[int(x) % 3], density=150),
        lambda terrain, x: terrain.add_scatter(bpy.data.objects[source], density=50),
        lambda terrain, x: terrain.world.scatter_rules and terrain.world.paint_scatter([(x, 0, 0)], 15, 0, 900),
        lambda terrain, x: terrain.world.sculpt("raise", [(x, 0, 0)], 15),
        lambda terrain, x: bpy.ops.karst.remove_scatter.poll() and bpy.ops.karst.remove_scatter(),
        lambda terrain, x: setattr(terrain.settings.scatter, "wind", x > 0),
    )
    rng = np.random.default_rng(0)
    bpy.ops.ed.undo_push()
    history, at = [set()], 0
    for _ in range(90):
        terrain, choice = karst.terrains()[0], rng.integers(len(actions) + 4)
        if choice < len(actions):
            actions[choice](terrain, rng.uniform(-30, 30))
            bpy.ops.ed.undo_push()
            history, at = [*history[: at + 1], rows(around(terrain.world))], at + 1
        elif choice % 3 and at:
            at -= len(bpy.ops.ed.undo())
        elif at + 1 < len(history):
            at += len(bpy.ops.ed.redo())
        terrain = karst.terrains()[0]
        assert rows(around(terrain.world)) == history[at]
        terrain.tick(HERE)
        if rng.random() < 0.5:
            settle(terrain, HERE)
            assert terrain.stats()["instances"] == len(shown_places(bpy))
        bpy.context.view_layer.update()
    terrain.add_scatter("cactus", density=100)
    settle(terrain, HERE)
    assert_shows_its_world(bpy, terrain)


def test_changing_a_rule_or_its_paint_meshes_no_ground(bpy, wood):
    live = live_terrain_of(wood.object)
    builds, stamps = live.streamer.workers.builds, [slot.mesh_version for slot in live.display.shown.values()]
    rule = wood.add_scatter("stones", density=500)
    rule.density, rule.curvature_max, rule.layers = 900, 0.5, [0]
    wood.world.paint_scatter([(0, 0, 0)], 20, 0, 0)
    settle(wood, HERE)
    assert_shows_its_world(bpy, wood)
    assert wood.world.scatter_rules[1] == karst.ScatterRule("stones", 900, curvature_max=0.5, layers=[0], name="Stones")
    assert (builds, stamps) == (
        live.streamer.workers.builds,
        [slot.mesh_version for slot in live.display.shown.values()],
    )


def test_rules_and_paint_are_saved_and_instances_are_not(bpy, wood, tmp_path):
    wood.world.paint_scatter([(0, 0, 0)], 20, 0, 2000)
    wood.build(HERE)
    assert all(obj.hide_select for obj in bpy.data.objects if obj.type == "MESH")
    before = wood.world.scatter_rules, rows(around(wood.world))
    terrain = reopened(bpy, tmp_path / "a.blend")
    assert not [obj for obj in bpy.data.objects if obj.type == "MESH"]
    assert not [group for group in bpy.data.node_groups if group.type == "GEOMETRY"]
    assert (terrain.world.scatter_rules, rows(around(terrain.world))) == before
    terrain.build(HERE)
    assert_shows_its_world(bpy, terrain)


def test_the_pinned_files_open_with_their_instances(bpy):
    bpy.ops.wm.open_mainfile(filepath=str(WORLDS / "version-2-scatter.blend"))
    bpy.ops.karst.import_world(filepath=str(WORLDS / "version-2-scatter.karst"))
    for terrain in karst.terrains():
        assert terrain.world.scatter_rules == with_everything().scatter_rules
        assert scatter_fingerprint(terrain.world) == scatter_fingerprint(with_everything())
        assert terrain.settings.scatter_rules[3].object.name == "Totem"


@pytest.mark.parametrize("form", ["object", "linked", "members", "whole", "hidden", "loose"])
def test_the_users_own_things_are_scattered(bpy, terrain, tmp_path, form):
    source = small = box(bpy, (30, 0, 50), (1, 1, 2))
    if form == "linked":
        bpy.data.libraries.write(path := str(tmp_path / "library.blend"), {small})
        with bpy.data.libraries.load(path, link=True) as (offered, wanted):
            wanted.objects = offered.objects
        (source,) = wanted.objects
    elif form == "hidden":
        source.hide_render = True
        source.hide_set(True)
    elif form == "loose":
        source.users_collection[0].objects.unlink(source)
    elif form != "object":
        source = bpy.data.collections.new("Things")
        for obj in small, box(bpy, (33, 0, 50), (1, 1, 5)):
            source.objects.link(obj)
        source.instance_offset = 30, 0, 50
    poses = {"scale_min": 1, "scale_max": 1, "turn_max": 0, "tilt_max": 0}
    terrain.add_scatter(source, density=100, whole_collection=form == "whole", **poses)
    terrain.build(HERE)
    matrices = shown_instances(bpy)[0]
    wanted = around(terrain.world, reach=40).positions
    assert KDTree(matrices[:, :3, 3]).query(wanted)[0].max() < 1e-3
    assert set(matrices[np.hypot(*matrices[:, :2, 3].T) < 60, 2, 2].round(3)) == (
        {2, 5} if form in ("members", "whole") else {2}
    )
    assert len(matrices) == terrain.stats()["instances"] * (2 if form == "whole" else 1)


@pytest.mark.parametrize("how", ["removed", "deleted", "emptied", "dense", "nan"])
def test_a_rule_that_cannot_show_is_named_and_nothing_else_stops(bpy, wood, how):
    alone = len(near(shown_places(bpy)))
    source = totem = box(bpy, (0, 0, 50), (1, 1, 1))
    totem.name = "Totem"
    if how == "emptied":
        (source := bpy.data.collections.new("Totem")).objects.link(totem)
    rule = wood.add_scatter(source, density=300, trunk=2)
    settle(wood, HERE)
    if how in ("dense", "nan"):
        rule.density = 1e9 if how == "dense" else float("nan")
    elif how == "deleted":
        select_only(bpy, totem)
        bpy.ops.object.delete()
    else:
        bpy.data.objects.remove(totem)
    wood.world.sculpt("raise", [(0, 0, 0)], 30)
    settle(wood, HERE)
    (problem,) = wood.stats()["scatter_problems"]
    assert (
        "Totem" in problem
        and {"dense": "limit is 40,000", "nan": "nan", "emptied": "empty"}.get(how, "deleted") in problem
    )
    shown = near(shown_places(bpy))
    assert len(shown) == alone and shown[:, 2].max() > 2 and not wood.stats()["error"]
    wood.add_scatter("stones")
    assert rule.density == (1e9 if how == "dense" else 300) or how == "nan"


def test_a_source_that_cannot_be_used_is_refused(bpy, wood):
    (home := bpy.data.collections.new("Home")).objects.link(wood.object)
    for source, message in (
        ("oak", "one of pine"),
        (None, "not an object"),
        (wood.object, "is a terrain"),
        (wood.chunk_objects()[0], "is a terrain"),
        (home, "holds a terrain"),
        (new_object(bpy, instance_type="COLLECTION", instance_collection=home), "holds a terrain"),
        (new_object(bpy), "no geometry of its own"),
        (bpy.context.scene.collection, "other than the scene's"),
    ):
        with pytest.raises(karst.KarstError, match=message):
            wood.add_scatter(source)
    with pytest.raises(karst.KarstError, match="from 0 to 40,000"):
        wood.add_scatter("pine", density=1e6)
    assert len(wood.settings.scatter_rules) == 1


def test_the_list_is_changed_by_its_operators_and_handles_follow(bpy, wood):
    rule = wood.add_scatter("stones", density=900)
    wood.world.paint_scatter([(0, 0, 0)], 30, 1, 0)
    bpy.ops.karst.move_scatter(direction="UP")
    assert rule.density == 900 and count_near(wood.world, 0, 0, 20) == 0 < count_near(wood.world, 0, 0, 20, rule=1)
    bpy.ops.karst.clear_scatter_paint()
    assert count_near(wood.world, 0, 0, 20) > 90
    wood.world.paint_scatter([(0, 0, 0)], 30, 0, 0)
    bpy.ops.karst.remove_scatter()
    with pytest.raises(karst.KarstError, match="has been removed"):
        _ = rule.density
    bpy.ops.karst.add_scatter(source="grass")
    select_only(bpy, totem := box(bpy))
    bpy.ops.karst.add_scatter(source="selected")
    assert count_near(wood.world, 0, 0, 20, rule=1) > 900 and wood.settings.scatter_rules[2].object == totem


def test_a_rule_added_by_the_button_suits_its_surface(bpy):
    terrain = karst.add_terrain("flat")
    for source in "pine", "stalactite", "fern", "palm":
        bpy.ops.karst.add_scatter(source=source)
    pine, stalactite, fern, palm = terrain.world.scatter_rules
    assert pine.slope_max == 38 and stalactite.slope_max == 180
    assert pine.layers == fern.layers == (0,) and not palm.layers


def test_a_preset_replaces_only_its_own_unpainted_rules(bpy):
    terrain = karst.add_terrain("dunes")
    assert terrain.world.scatter_rules == karst.World.preset("dunes").scatter_rules
    terrain.add_scatter("cactus")
    terrain.world.paint_scatter([(0, 0, 0)], 30, terrain.settings.scatter_rules.find("Scrub"), 900)
    terrain.settings.scatter_rules["Boulders"].density = 7
    bpy.ops.karst.apply_preset(preset="flat")
    assert [rule.name for rule in terrain.world.scatter_rules] == ["Scrub", "Boulders", "Cactus"]
    assert count_near(terrain.world, 0, 0, 20) > 90
    bpy.ops.karst.apply_preset(preset="dunes")
    assert sorted(rule.name for rule in terrain.world.scatter_rules) == [
        "Boulders",
        "Cactus",
        "Dry Grass",
        "Oasis Grass",
        "Oasis Shrubs",
        "Palms",
        "Scrub",
        "Stones",
        "Thorn Trees",
    ]


def test_keyframes_and_places_stay_with_their_rule(bpy, terrain):
    first, second = (terrain.add_scatter(box(bpy), density=density, trunk=0) for density in (100, 200))
    found = around(terrain.world)
    before = rows(found, found.rules == 1)
    terrain.object.keyframe_insert("karst.scatter_rules[0].density", frame=1)
    bpy.ops.karst.move_scatter(direction="UP")
    bpy.context.scene.frame_set(2)
    assert (first.density, second.density) == (100, 200)
    terrain.world.scatter_rules = terrain.world.scatter_rules[:1]
    terrain.add_scatter("stones", density=7)
    bpy.context.scene.frame_set(3)
    found = around(terrain.world)
    assert terrain.world.scatter_rules[1].density == 7 and rows(found, found.rules == 0) == before


def test_a_script_may_remove_an_entry_or_name_a_source(bpy, terrain):
    for name in "AB":
        (source := box(bpy)).name = name
        terrain.add_scatter(source)
    terrain.world.scatter_rules = [karst.ScatterRule("own", name="B")]
    assert terrain.settings.scatter_rules[0].object.name == "B"
    terrain.add_scatter("log")
    terrain.world.paint_scatter([(0, 0, 0)], 30, 1, 900)
    terrain.settings.scatter_rules.remove(0)
    terrain.add_scatter("stones")
    assert [rule.name for rule in terrain.world.scatter_rules] == ["Log", "Stones"]
    assert count_near(terrain.world, 0, 0, 20) > 90


def test_a_karst_file_finds_its_sources_again(bpy, terrain, tmp_path):
    (tree := box(bpy)).name = "Tree"
    (collection := bpy.data.collections.new("Tree")).objects.link(tree)
    terrain.add_scatter(collection, whole_collection=True).name = "Renamed"
    terrain.add_scatter(tree)
    terrain.world.save(path := str(tmp_path / "w.karst"))
    bpy.ops.karst.import_world(filepath=path)
    sources = [(item.object, item.collection, item.whole_collection) for item in bpy.context.object.karst.scatter_rules]
    assert sources == [(None, collection, True), (tree, None, False)]


def test_another_kind_brings_its_own_defaults(terrain):
    rule = terrain.add_scatter("pine", density=33)
    rule.source = "grass"
    assert terrain.world.scatter_rules == [karst.ScatterRule("grass", 33, name="Grass")]


def test_what_is_deleted_or_hidden_is_put_right(bpy, wood):
    for blocks in (
        lambda: [obj for obj in bpy.data.objects if obj.modifiers][:2],
        lambda: [obj for obj in bpy.data.objects if "Cactus" in obj.name],
        lambda: [group for group in bpy.data.node_groups if group.type == "GEOMETRY"],
        lambda: list(bpy.data.materials),
    ):
        bpy.data.batch_remove(blocks())
        settle(wood, HERE)
        assert_shows_its_world(bpy, wood)
        assert all(all(obj.data.materials) for obj in bpy.data.objects if obj.modifiers)
    bpy.data.objects.remove(wood.object)
    assert not karst.terrains() and [obj.type for obj in bpy.data.objects] == ["CAMERA"]
    assert not [group for group in bpy.data.node_groups if group.type == "GEOMETRY"]


def test_convert_to_mesh_keeps_instances_that_need_no_karst(bpy, wood, tmp_path):
    before = shown_instances(bpy)
    bpy.ops.karst.convert_to_mesh()
    bpy.data.objects.remove(wood.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    after = shown_instances(bpy)
    assert sorted(after[1]) == sorted(before[1]) and sorted(after[0].tolist()) == sorted(before[0].tolist())
    assert sum(len(mesh.polygons) for mesh in bpy.data.meshes) < after[1].sum() + 50_000
    assert all(all(mesh.materials) for mesh in bpy.data.meshes if mesh.polygons)


def test_wind_is_a_switch(bpy, terrain):
    def tips(frame):
        bpy.context.scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        mesh = next(
            each.object.data
            for each in graph.object_instances
            if each.is_instance and len(each.object.data.vertices) > 99
        )
        return np.array([vertex.co for vertex in mesh.vertices])

    terrain.add_scatter("reeds", density=100)
    terrain.build(HERE)
    assert (tips(1) == tips(20)).all()
    terrain.settings.scatter.wind = True
    terrain.build(HERE)
    first, moved = tips(1), np.linalg.norm(tips(20) - tips(1), axis=1)
    assert 0.03 < moved.max() < SCATTER_KINDS["reeds"].height / 2 and moved[first[:, 2] <= 0].max() < 0.01


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("BLENDER_WORKBENCH", marks=pytest.mark.graphics)])
def test_a_render_has_its_own_budget_and_follows_the_camera(bpy, terrain, engine):
    source = box(bpy, (0, 0, -50), (1, 1, 2))
    source.hide_render = True
    (collection := bpy.data.collections.new("Hidden")).objects.link(source)
    collection.instance_offset, collection.hide_render = source.location, True
    terrain.add_scatter(source if engine == "CYCLES" else collection, density=1000, whole_collection=True)
    terrain.settings.scatter.viewport_instances = 0
    terrain.build(HERE)
    assert terrain.stats()["instances"] == 0
    aim((3000, 0, 0.5), (3100, 0, 0.5))
    sky = render(engine, 32)[12:15, :, 3]
    assert sky.mean() > 0.8
    terrain.object.hide_render = True
    assert render(engine, 32)[..., 3].max() == 0
    terrain.object.hide_render, terrain.settings.scatter.render_instances = False, 0
    assert render(engine, 32)[12:15, :, 3].max() == 0


def test_no_plant_is_shown_before_the_first_ground_is_whole(terrain):
    terrain.add_scatter("cactus", density=300)
    terrain.settings.view_distance, terrain.settings.upload_count = 600, 1
    counts = []
    while terrain.tick(HERE):
        counts.append((terrain.stats()["chunks"], terrain.stats()["instances"]))
    assert {chunks for chunks, instances in counts if instances} == {terrain.stats()["chunks"]}
