"""What goes out beside the ground: plants, water, lines and the sun."""

import os

import numpy as np
import pytest
import trimesh
from baked import AXES, Glb, bake, furnish, instances_of, khronos_messages, needs_validator, rewritten
from objects import box, curve, new_object
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from stored import contents
from waterworks import ground_of, trough

from karst.__main__ import main
from karst.operators.bake import last_bakes
from karst.scene.materials.owned_blocks import new_material
from karst.shaders.graph.nodes import Node, building

BOX = (-32, -32, -999), (32, 32, 999)


@pytest.fixture
def level(terrain):
    furnish(terrain)
    return terrain


def test_the_tables_hold_the_worlds_instances_in_each_engines_axes(bpy, level, tmp_path):
    wanted = level.world.scatter(*BOX)
    turns = Rotation.from_quat(wanted.rotations, scalar_first=True).as_matrix()
    assert len(wanted) > 100 and np.abs(turns[:, 2, 2] - 1).max() > 0.05
    for engine, axes in AXES.items():
        manifest = bake(level, tmp_path / engine, engine=engine, format="glb", tile_size=40, water=False)
        positions, rotations, scales, variants, _ = instances_of(tmp_path / engine, manifest)
        gaps, same = KDTree(wanted.positions).query(positions @ np.linalg.inv(axes).T)
        assert sorted(same) == list(range(len(wanted))) == list(range(manifest["instances"]["count"]))
        assert gaps.max() < 1e-4 and np.array_equal(variants, wanted.variants[same])
        assert scales == pytest.approx(wanted.scales[same], rel=1e-3)
        assert Rotation.from_quat(rotations).as_matrix() == pytest.approx(
            axes @ turns[same] @ np.linalg.inv(axes), abs=1e-3
        )
    (model,) = manifest["instances"]["models"]
    scene = trimesh.load_scene(tmp_path / engine / model["file"], process=False)
    counts = [[len(scene.geometry[lod["node"]].faces) for lod in variant["lods"]] for variant in model["variants"]]
    assert np.shape(counts) == (4, 4) and (np.diff(counts) < 0).all()


@pytest.mark.parametrize("form", ["object", "members", "whole"])
def test_the_users_own_models_stand_as_they_do_in_blender(bpy, terrain, tmp_path, form):
    group = bpy.data.collections.new('Props "1"')
    bpy.context.scene.collection.children.link(group)
    for number in 2, 1, 10:
        obj = box(bpy, (number, 5, 1), (0.1 * number, 0.2, 0.3))
        obj.name, obj.rotation_euler.z = f"Prop {number}", number
        obj.modifiers.new("Twice", "ARRAY")
        group.objects.link(obj)
    terrain.add_scatter(obj if form == "object" else group, density=400)
    terrain.settings.scatter_rules[0].whole_collection = form == "whole"
    terrain.object.karst_export.low, terrain.object.karst_export.high = (0, 0), (20, 20)
    manifest = bake(terrain, tmp_path)
    (model,) = manifest["instances"]["models"]
    shapes = [Glb(tmp_path / model["file"]).mesh(each["lods"][0]["node"])["points"] for each in model["variants"]]
    poses = list(zip(*instances_of(tmp_path, manifest)[:4], strict=True))
    baked = [Rotation.from_quat(turn).apply(shapes[variant] * scale) + place for place, turn, scale, variant in poses]
    terrain.build((10, 10, 2))
    shown = [
        each.matrix_world @ vertex.co
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.object.type == "MESH"
        for vertex in each.object.data.vertices
    ]
    assert len(poses) > 8 and len(shapes) == (3 if form == "members" else 1)
    assert KDTree(shown).query(np.concatenate(baked))[0].max() < 0.03
    obj.modifiers[0].count = 3
    assert rewritten(tmp_path, lambda: bake(terrain, tmp_path)) == {model["file"]}


def test_a_lake_is_level_covers_its_bed_and_ends_at_tile_borders(bpy, level, tmp_path):
    water = bake(level, tmp_path, tile_size=33, plants=False)["water"]
    parts = [Glb(tmp_path / tile["file"]).mesh(tile["node"]) for tile in water["tiles"]]
    assert len(parts) == 4 and water["sea"] is None and water["lakes"][0]["level"] == pytest.approx(0.6)
    west, east = (np.unique(each["points"][each["points"][:, 0] == 1].round(4), axis=0) for each in parts[:2])
    assert len(west) > 5 and np.array_equal(west, east) and parts[0]["points"][:, 0].max() == 1
    for part in parts:
        points, depths = part["points"], part["TEXCOORD_1"][:, 0]
        assert points[:, 2] == pytest.approx(0.6, abs=1e-3) and not part["TEXCOORD_3"].any()
        assert depths == pytest.approx(0.6 - level.world.height(points[:, :2]), abs=0.02)
    meshes = [trimesh.Trimesh(each["points"], each["triangles"]) for each in parts]
    assert sum(each.area for each in meshes) > np.pi * 17**2 and all(
        each.face_normals[:, 2].min() > 0 for each in meshes
    )


def test_a_river_flows_downhill_and_the_sea_covers_the_region(bpy, terrain, tmp_path):
    terrain.world.landscape = ground_of(trough, 200, 51).replace(water=True, sea_level=22)
    terrain.draw("river", [(-60, 0), (60, 0)], width=5)
    terrain.object.karst_export.low, terrain.object.karst_export.high = (-40, -16), (40, 16)
    manifest = bake(terrain, tmp_path)
    (tile,), (river,), sea = manifest["water"]["tiles"], manifest["rivers"], manifest["water"]["sea"]
    surface = Glb(tmp_path / tile["file"]).mesh(tile["node"])
    east, north = surface["TEXCOORD_3"].T
    assert east.min() > 0.5 and east.max() < 5 and np.abs(north).max() < 0.3
    middle = surface["points"][(np.abs(surface["points"][:, 1]) < 0.5) & (surface["points"][:, 0] < -10)]
    assert len(middle) > 3 and middle[:, 2] == pytest.approx(terrain.world.water_level(middle[:, :2]), abs=0.06)
    assert -48 < river["points"][0][0] <= -40 and river["widths"][0] == pytest.approx(5, abs=0.5)
    corners = Glb(tmp_path / sea["file"]).mesh(sea["node"])["points"]
    assert [*corners.min(axis=0), *corners.max(axis=0)] == [-40, -16, 22, 40, 16, 22]


def test_lines_and_the_sun_are_in_the_terrains_space(bpy, level, tmp_path):
    level.add_shape(curve(bpy, [(-99, -28, 3), (-10, -28, 3), (-10, -99, 3)]), mode="road", width=3)
    level.object.rotation_euler.z = np.pi / 2
    for each in level.settings.shapes:
        each.object.parent = level.object
    sun = new_object(bpy, bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0, np.pi / 3, 0))  # in the world's east
    sun.data.energy = 3
    bpy.context.view_layer.update()
    manifest = bake(level, tmp_path, engine="unreal", format="glb", plants=False, water=False)
    (graded, plain), (tunnel,) = manifest["roads"], manifest["caves"]
    points = np.array(graded["points"])
    assert points[:, 2] == pytest.approx(level.world.height(points[:, :2]), abs=0.15) and set(graded["widths"]) == {4}
    assert graded["engine_points"] == pytest.approx(points * (100, -100, 100), abs=0.1)
    assert [-10, -28, 3] in plain["points"] and set(plain["widths"]) == {3}
    assert (level.world.sample(tunnel["points"]) > 0).all()
    assert manifest["sun"]["direction"] == pytest.approx([0, -(0.75**0.5), 0.5], abs=1e-5)
    assert manifest["sun"]["engine_direction"][1] > 0 and manifest["sun"]["strength"] == 3


def test_a_rerun_rebuilds_only_the_parts_that_changed(bpy, level, tmp_path):
    def again():
        return rewritten(tmp_path, lambda: bake(level, tmp_path))

    level.object.karst_export.high = 160, 32
    bake(level, tmp_path, tile_size=64)
    assert again() == set()
    level.settings.scatter_rules[0].scale_max = 2
    assert again() == {f"Terrain_{column}_0_instances.bin" for column in range(3)}
    for density in 3000, 5000:
        level.world.paint_scatter([(140, 0, 17)], 6, 0, density)
        assert again() == {"Terrain_2_0_instances.bin"}
    level.world.add_lake((0, 0), 0.9)
    changed = again()
    assert "Terrain_0_0_Water.glb" in changed and not any("_2_0" in file or "model" in file for file in changed)
    bake(level, tmp_path / "fresh")
    assert contents(tmp_path, "*_*") == contents(tmp_path / "fresh", "*_*")
    assert rewritten(tmp_path, lambda: bake(level, tmp_path, plants=False, water=False)) == set()
    assert sorted(contents(tmp_path, "*_*")) == [f"Terrain_{column}_0_LOD0.glb" for column in range(3)]


def test_kept_tiles_keep_their_plants_and_models(bpy, level, tmp_path):
    export = level.object.karst_export
    export.low, export.high = (0, 0), (32, 32)
    first = bake(level, tmp_path, world_grid=True)["instances"]
    level.settings.scatter_rules[0].source = "log"
    level.settings.scatter_rules[0].density = 200
    export.low, export.high = (-32, 0), (0, 32)
    both = bake(level, tmp_path)["instances"]
    assert both["tiles"][1] == first["tiles"][0] and [model["name"] for model in both["models"]] == ["log", "stones"]
    assert all((tmp_path / each["file"]).is_file() for each in (*both["tiles"], *both["models"]))


@needs_validator
def test_kept_tiles_outlive_a_member_and_are_named_when_the_layers_change(bpy, terrain, tmp_path):
    group, export = bpy.data.collections.new("Props"), terrain.object.karst_export
    material = new_material("Picture")
    Image.new("RGB", (4, 4), "red").save(tmp_path / "red.webp")
    with building(material.node_tree):
        picture = Node("TexImage", image=bpy.data.images.load(str(tmp_path / "red.webp")))
        Node("OutputMaterial", Node("BsdfPrincipled", picture["Color"])[0])
    for _ in range(3):
        group.objects.link(obj := box(bpy, scale=(0.1, 0.1, 0.1)))
        obj.data.materials.append(material)
        obj.data.uv_layers.new()
    terrain.add_scatter(group, density=900)
    export.low, export.high = (0, 0), (16, 16)
    bake(terrain, tmp_path / "out", world_grid=True, tile_size=16, one_file=True, material="weights")
    group.objects.unlink(obj)
    terrain.world.paint([(-9, 9, 0)], 2, 5)
    export.low, export.high = (-16, 0), (0, 16)
    manifest = bake(terrain, tmp_path / "out")
    assert len(manifest["instances"]["models"][0]["variants"]) == 3
    assert "1 of them will show the wrong ones" in last_bakes[terrain.object.session_uid].next_step
    assert khronos_messages(tmp_path / "out" / "Terrain.glb") == []


def test_walls_bring_no_sea_and_a_narrow_tile_keeps_its_lods_far_off(terrain, tmp_path):
    terrain.world.landscape = terrain.world.landscape.replace(water=True, sea_level=-1)
    terrain.object.karst_export.low, terrain.object.karst_export.high = (0, 0), (4, 60)
    manifest = bake(terrain, tmp_path, closed=True, lods=2)
    assert manifest["water"]["sea"] is None and manifest["lod_distances"] == [90]


@needs_validator
def test_one_glb_holds_the_whole_region(bpy, level, tmp_path):
    level.add_scatter("shrub", density=30)
    level.add_sky()
    manifest = bake(level, tmp_path, engine="unreal", format="glb", one_file=True)
    whole, wanted = tmp_path / manifest["one_file"]["file"], level.world.scatter(*BOX)
    assert khronos_messages(whole, *tmp_path.glob("*_model_*"), *tmp_path.glob("*Water*")) == []
    assert len(Glb(whole).json["images"]) == 2
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(whole))
    bpy.context.view_layer.update()
    plants = [obj for obj in bpy.data.objects["Plants"].children_recursive if obj.type == "MESH"]
    gaps, same = KDTree(wanted.positions).query([obj.matrix_world.translation for obj in plants])
    assert sorted(same) == list(range(len(wanted))) and gaps.max() < 1e-3 and len({obj.data for obj in plants}) <= 8
    turns = np.array([obj.matrix_world.to_quaternion() for obj in plants])
    assert np.abs((turns * wanted.rotations[same]).sum(axis=1)).min() > 0.9999
    for name, parts in ("Ground", manifest["tiles"]), ("Water", manifest["water"]["tiles"]):
        places = sorted(list(obj.matrix_world.translation) for obj in bpy.data.objects[name].children)
        assert len(places) == 4 and places == sorted(part["origin"] for part in parts)
    assert np.array(bpy.data.objects["Sun"].matrix_world)[:3, 2] == pytest.approx(
        manifest["sun"]["direction"], abs=1e-4
    )


def test_one_usd_stage_holds_the_whole_region(bpy, level, tmp_path):
    if not bpy.app.build_options.usd:
        pytest.skip("this Blender was built without USD")
    level.add_sky()
    level.object.name = "3 Fels" if os.name == "nt" else "3 Fels²"  # under Wine, USD opens no such path
    manifest = bake(level, tmp_path, format="usd", one_file=True, lods=2, engine="unity")
    wanted = level.world.scatter(*BOX)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.usd_import(filepath=str(tmp_path / manifest["one_file"]["file"]))
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    shown = [
        (*each.matrix_world.translation, *each.matrix_world.to_quaternion(), len(each.object.data.polygons))
        for each in instances
        if each.is_instance and each.object.type == "MESH"
    ]
    gaps, same = KDTree(wanted.positions).query(np.array(shown)[:, :3])
    assert sorted(same) == list(range(len(wanted))) and gaps.max() < 1e-3 and np.array(shown)[:, 7].min() > 500
    assert np.abs((np.array(shown)[:, 3:7] * wanted.rotations[same]).sum(axis=1)).min() > 0.999
    names = [obj.name for obj in bpy.data.objects]
    assert [sum(word in name for name in names) for word in ("LOD0", "LOD1", "_Water")] == [4, 0, 4]


@pytest.mark.usefixtures("bpy_wheel")
@pytest.mark.slow
def test_processes_give_the_same_level(bpy, level, tmp_path):
    level.add_scatter(box(bpy, scale=(0.2, 0.2, 0.2)), density=100)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    command = ["bake", str(tmp_path / "a.blend"), "--region", "-32", "0", "32", "32", "--tile-size", "32", "--one-file"]
    command += ["--engine", "godot", "--material", "weights", "--lods", "2"]
    assert (
        main([*command, "--out", str(tmp_path / "one")])
        == main([*command, "--out", str(tmp_path / "two"), "--jobs", "2"])
        == 0
    )
    assert contents(tmp_path / "one") == contents(tmp_path / "two") and len(contents(tmp_path / "one", "*.bin")) == 2
