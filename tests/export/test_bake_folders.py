"""A bake never destroys other work in its folder."""

import json
import shutil
import threading
import time

import numpy as np
import pytest
import trimesh
from paths import WORLDS
from PIL import Image
from stored import contents

import karst
from karst.__main__ import main
from karst.export.output.claims import UNSAVED, Owner

VERSION_1 = WORLDS / "version-1-bake"


@pytest.fixture
def bake(bpy, flat, tmp_path):
    """Runs the command on a flat world of any name, with tiles of 4 m, into one folder."""

    def bake(region, *options, name="w", command="bake"):
        world = tmp_path / f"{name}.karst"
        if not world.exists():
            world.parent.mkdir(exist_ok=True)
            flat.save(world)
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        size = ("--tile-size", "4") if command == "bake" else ("--size", "9")
        return main([command, str(world), "--region", *region.split(), "--out", str(tmp_path / "out"), *size, *options])

    return bake


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def listed(folder, manifest="manifest.json"):
    return [tile["lods"][0]["file"] for tile in json.loads((folder / manifest).read_bytes())["tiles"]]


@pytest.mark.parametrize("command", ["bake", "heightmap"])
@pytest.mark.parametrize("second", ["100 0 104 4", "0 0 3 4", "4 0 12 8", "0 0 8 6"])
@pytest.mark.slow
def test_another_region_is_refused_before_anything_is_written(bake, out, capsys, command, second):
    assert bake("0 0 8 8", command=command) == 0
    before = contents(out)
    assert bake(second, command=command) == 1
    message = capsys.readouterr().err
    assert contents(out) == before and "outside this region" in message and "--overwrite" in message
    assert ("--world-grid" in message) == (command == "bake")
    assert bake(second, "--overwrite", command=command) == 0 and contents(out) != before


def test_baking_some_of_the_same_tiles_keeps_the_rest(bake, out):
    assert bake("0 0 8 8") == 0
    before = contents(out)
    assert bake("0 0 4 4") == 0 and contents(out) == before


def test_kept_tiles_are_named_when_they_are_out_of_date(bake, flat, out, tmp_path, capsys):
    assert bake("0 0 12 4", "--lods", "2") == bake("0 0 4 4", "--lods", "2") == 0
    assert "out of date" not in capsys.readouterr().err
    flat.landscape = flat.landscape.replace(base_height=30)
    flat.save(tmp_path / "w.karst")
    (out / "w_2_0_LOD0.glb").unlink()
    assert bake("0 0 4 4", "--lods", "2") == 0 and "out of date" in capsys.readouterr().err
    assert listed(out) == ["w_0_0_LOD0.glb", "w_1_0_LOD0.glb"]


def test_a_region_may_grow_or_change_its_tiles(bake, out):
    assert bake("0 0 8 4") == bake("-4 0 8 4") == 0
    assert listed(out) == [f"w_{column}_0_LOD0.glb" for column in range(3)]
    assert bake("-4 0 8 4", "--tile-size", "12") == 0
    assert sorted(contents(out)) == ["manifest.json", "w_0_0_LOD0.glb"]


def test_regions_add_up_on_the_worlds_grid(bake, out):
    assert bake("1 1 7 3", "--world-grid") == 0
    first = contents(out, "*.glb")
    assert bake("-1e1 -3 -9 -2", "--world-grid") == bake("5 1 9 2", "--world-grid") == 0
    assert listed(out) == [f"w_{place}_LOD0.glb" for place in ("W3_S1", "E0_N0", "E1_N0", "E2_N0")]
    assert first.items() <= contents(out).items()
    low, high = trimesh.load_scene(out / "w_W3_S1_LOD0.glb").bounds
    assert (low[0], high[0], -high[2], -low[2]) == (-12, -8, -4, 0)
    assert json.loads((out / "manifest.json").read_bytes())["region"] == [-12, -4, 12, 4]


def test_a_grid_of_another_size_is_refused(bake, out):
    assert bake("0 0 16 4", "--world-grid") == 0
    before = contents(out)
    assert bake("0 0 8 8", "--world-grid", "--tile-size", "8") == 1 and contents(out) == before
    assert bake("1 1 2 2", "--world-grid", "--tile-size", "16") == 0
    assert bake("1 1 2 2", "--world-grid") == 1, "the large tile holds more than the small one would"


@pytest.mark.parametrize("command", ["bake", "heightmap"])
@pytest.mark.parametrize("names", [("T", "T.001"), ("T.001", "T"), ("T_0", "T")])
@pytest.mark.slow
def test_terrains_share_a_folder(bake, out, command, names):
    manifest = "manifest.json" if command == "bake" else "heightmap.json"
    assert bake("0 0 8 4", name=names[0], command=command) == 0
    first = contents(out)
    assert bake("0 0 4 4", name=names[1], command=command) == bake("0 0 8 8", name=names[1], command=command) == 0
    first[f"{names[0].replace('.', '_')}_{manifest}"] = first.pop(manifest)
    assert first.items() <= contents(out).items()
    assert contents(out)[f"{names[1].replace('.', '_')}_{manifest}"] == contents(out)[manifest]


@pytest.mark.parametrize("other", ["elsewhere/T_1", "T 1", "elsewhere/t_1"])
def test_another_terrain_whose_files_have_the_same_names_is_refused(bake, flat, out, capsys, other):
    assert bake("0 0 4 4", name="T_1") == 0
    before = contents(out)
    flat.sculpt("dig", [(0, 0, 0)])
    assert bake("0 0 4 4", name=other) == 1
    assert contents(out) == before and "another terrain, T_1 in T_1.karst" in capsys.readouterr().err


def test_a_terrain_saved_under_a_new_name_is_the_same_terrain(bpy, terrain, tmp_path, out):
    export = terrain.object.karst_export
    export.low, export.high = (0, 0), (4, 4)
    bpy.ops.karst.bake(directory=str(out))
    before = contents(out)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "second draft.blend"))
    terrain.world.sculpt("dig", [(0, 0, 0)])
    assert bpy.ops.karst.bake(directory=str(out)) == {"FINISHED"} and contents(out) != before
    export.low, export.high = (9, 9), (12, 12)
    with pytest.raises(RuntimeError, match="World Grid, or tick Overwrite"):
        bpy.ops.karst.bake(directory=str(out))


def test_a_duplicate_does_not_take_its_originals_tiles(bpy, terrain, tmp_path, out):
    terrain.object.karst_export.low, terrain.object.karst_export.high = (0, 0), (4, 4)
    bpy.ops.karst.bake(directory=str(out))
    backup = terrain.object.copy()
    backup.name = "Backup"
    bpy.context.scene.collection.objects.link(backup)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.context.view_layer.objects.active = bpy.data.objects["Terrain"]
    bpy.ops.karst.apply_preset(preset="hills")
    assert bpy.ops.karst.bake(directory=str(out)) == {"FINISHED"}


def test_terrains_of_two_unsaved_files_are_the_same_only_for_a_script():
    for file, is_same in ("", True), (UNSAVED, False):
        assert Owner("T", "T", "one key", file).is_same(Owner("T", "T", "another", file)) == is_same


def test_meshes_and_heightmaps_share_a_folder(bake, out):
    assert bake("0 0 8 4") == 0
    meshes = contents(out)
    assert bake("50 50 90 90", command="heightmap") == 0
    both = contents(out)
    assert bake("0 0 8 4") == 0 and meshes.items() < both.items() and contents(out) == both


def test_a_folder_baked_by_version_1_is_still_protected_and_updated(bake, out):
    shutil.copytree(VERSION_1, out)
    before = contents(out)
    assert bake("50 0 54 2", "--tile-size", "2") == 1 and contents(out) == before
    assert bake("0 0 4 2") == 0 and sorted(contents(out)) == ["manifest.json", "w_0_0_LOD0.glb"]


def test_a_write_protected_tile_stops_the_bake_before_it_starts(bake, flat, out, tmp_path, capsys):
    assert bake("0 0 8 4") == 0
    before = contents(out)
    (out / "w_1_0_LOD0.glb").chmod(0o444)
    flat.sculpt("dig", [(4, 0, 0)])
    flat.save(tmp_path / "w.karst")
    assert bake("0 0 8 4") == 1 and contents(out) == before and "write-protected" in capsys.readouterr().err


def test_a_second_bake_waits_for_the_first(bpy, terrain, out, caplog):
    from karst.export.bake import bake_tiles
    from karst.export.options import MeshOptions, Region
    from karst.export.sources import source_of

    options, source = MeshOptions(tile_size=4, world_grid=True), source_of(terrain.object)
    first, second = (bake_tiles(source, Region(x, 0, x + 8, 4), options, out) for x in (0, 40))
    next(first)
    assert [next(second).done for _ in range(3)] == [0, 0, 0] and "waiting for another bake" in caplog.text
    assert list(first)[-1].done == list(second)[-1].done == 2 and len(listed(out)) == 4


def test_a_tiny_region_and_a_wrong_terrain_name(bake, out, capsys):
    assert bake("0 0 4 4", "--terrain", "nope") == 1 and "none named nope" in capsys.readouterr().err
    assert bake("0 0 1e-9 1e-9", command="heightmap") == 1 and "too small" in capsys.readouterr().err
    assert bake("0 0 1e-9 1e-9", "--terrain", "w") == 0 and listed(out) == ["w_0_0_LOD0.glb"]


def test_a_custom_material_is_what_gets_baked(bpy, terrain, out):
    from karst.scene.materials.owned_blocks import new_material

    terrain.settings.material = material = new_material("Mine")
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    export = terrain.object.karst_export
    export.low, export.high = (0, 0), (4, 4)
    export.tiles.material, export.tiles.texture_size, export.tiles.format = "textures", 64, "obj"
    for colour, metallic in ((1, 0, 0), 0), ((0, 0, 1), 1):
        inputs["Base Color"].default_value, inputs["Metallic"].default_value = (*colour, 1), metallic
        bpy.ops.karst.bake(directory=str(out))
        albedo, orm = (np.array(Image.open(next(out.glob(f"*_{name}.png"))))[32, 32, :3] for name in ("albedo", "orm"))
        assert albedo / 255 == pytest.approx(colour, abs=0.05) and orm / 255 == pytest.approx((1, 0.5, metallic), 0.02)
    assert len(material.node_tree.nodes) == 2 and karst.terrains() == [terrain]


@pytest.mark.usefixtures("dask")
@pytest.mark.slow
def test_a_scheduler_without_workers_is_named(bake, caplog):
    import distributed

    options = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, processes=False, **options) as cluster:

        def join_once_warned():
            for _ in range(600):
                if "no workers" not in caplog.text:
                    time.sleep(0.1)
            cluster.scale(1)

        threading.Thread(target=join_once_warned, daemon=True).start()
        assert bake("0 0 4 4", "--scheduler", cluster.scheduler_address) == 0
    assert "no workers" in caplog.text
