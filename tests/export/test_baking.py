import itertools
import json
import os
import shutil
import signal
import struct
import subprocess
import sys

import numpy as np
import OpenEXR
import png
import pytest
import trimesh
from baked import khronos_messages, needs_validator
from meshes import Soup, Welded, height_at
from paths import HELPERS
from stored import contents

import karst
from karst.__main__ import main

REGION = "--region", "-20", "-20", "20", "20"


@pytest.fixture
def world(bpy, tmp_path):
    world = karst.World(karst.Landscape.preset("hills", 1).replace(base_height=-95))
    z = height_at(world, 0, 0)
    world.sculpt("dig", [(-12, 0, z), (-5, 0, z - 9), (30, 3, z - 12)], 4)
    world.paint([(10, 10, height_at(world, 10, 10))], 6, 3)
    world.save(tmp_path / "w.karst")
    return world


@pytest.fixture
def run(tmp_path, bpy):
    def run(*options, command="bake", out="out", status=0):
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        assert main([command, str(tmp_path / "w.karst"), *REGION, "--out", str(tmp_path / out), *options]) == status
        manifest = tmp_path / out / ("manifest.json" if command == "bake" else "heightmap.json")
        return json.loads(manifest.read_bytes()) if status == 0 else None

    return run


def read_glb(path):
    """In Blender's axes, by trimesh."""
    scene = trimesh.load_scene(path, process=False)
    (node,) = (name for name in scene.graph.nodes_geometry if "LOD" in name)
    matrix, mesh = scene.graph[node][0], scene.geometry[scene.graph[node][1]]
    return Soup(
        *(
            np.asarray(each)[..., [0, 2, 1]] * (1, -1, 1)
            for each in (matrix[:3, 3], mesh.vertices, mesh.vertex_normals)
        ),
        mesh.faces,
    )


@pytest.mark.parametrize("simplify", ["0", "0.1"])
def test_tiles_meet_at_every_pair_of_lods(world, run, tmp_path, simplify):
    tiles = run("--tile-size", "20", "--lods", "3", "--simplify", simplify)["tiles"]
    chains = [[read_glb(tmp_path / "out" / lod["file"]) for lod in tile["lods"]] for tile in tiles]
    assert len(chains) == 4 and all(len(chain[0].triangles) > 1.4 * len(chain[2].triangles) for chain in chains)
    for a, b in itertools.product(range(3), repeat=2):
        union = Welded(chain[lod] for chain, lod in zip(chains, (a, b, b, a), strict=True))
        assert len(union.repeated) == 0 and np.abs(union.rim[:, :2]).max(axis=1).min() == 20
        assert union.disagreement("normals") == 0
    finest = Welded(chain[0] for chain in chains)
    assert np.abs(world.sample(finest.points[finest.triangles].mean(axis=1))).max() < 0.4
    assert finest.points[:, 2].min() < height_at(world, 0, 0) - 14, "the tunnel is there"


def test_flat_ground_is_cheap_and_skirts_hide_gaps(flat, run, tmp_path):
    flat.save(tmp_path / "w.karst")
    assert run("--simplify", "0.01")["tiles"][0]["lods"][0]["triangles"] < 400
    assert run("--simplify", "0.01", "--borders", "skirts")["tiles"][0]["lods"][0]["triangles"] < 30
    assert read_glb(tmp_path / "out" / "w_0_0_LOD0.glb").positions[:, 2].min() == pytest.approx(32 - 2, abs=0.01)


def test_an_stl_is_printable(world, run, tmp_path):
    world.voxel_size = 0.7
    world.save(tmp_path / "w.karst")
    run("--format", "stl", "--lods", "2")
    for file in (tmp_path / "out").glob("*.stl"):
        solid = trimesh.load(file)
        assert solid.is_watertight and solid.is_winding_consistent and solid.volume > 40 * 40 * 15


@needs_validator
@pytest.mark.parametrize("material", ["colours", "weights", "textures"])
@pytest.mark.slow
def test_khronos_finds_no_error_or_warning(world, run, tmp_path, material):
    run("--material", material, "--texture-size", "128", "--engine", "godot", "--collision", "1", "--closed")
    assert khronos_messages(tmp_path / "out" / "w_0_0_LOD0.glb") == []
    assert "w_0_0-colonly" in trimesh.load_scene(tmp_path / "out" / "w_0_0_LOD0.glb").graph.nodes


def test_all_four_weights_reach_a_glb(world, run, tmp_path):
    world.paint([(-10, -10, height_at(world, -10, -10))], 6, 5)
    world.save(tmp_path / "w.karst")
    layers = run("--material", "weights")["layers"]
    data = (tmp_path / "out" / "w_0_0_LOD0.glb").read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, sets = json.loads(data[20 : 20 + length]), []
    for name in "COLOR_0", "COLOR_1":
        accessor = gltf["accessors"][gltf["meshes"][0]["primitives"][0]["attributes"][name]]
        assert (accessor["type"], accessor["componentType"]) == ("VEC4", 5126)
        start = 28 + length + gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
        sets.append(np.frombuffer(data, "<f4", accessor["count"] * 4, start).reshape(-1, 4))
    weights = np.hstack(sets)
    assert np.abs(weights.sum(axis=1) - 1).max() < 0.005 and (weights.max(axis=0)[[0, 1, 3, 5]] > 0.99).all()
    assert all((tmp_path / "out" / file).is_file() for layer in layers for file in layer["maps"].values())


@pytest.mark.parametrize(
    ("engine", "kind"), [("unity", "fbx"), ("unreal", "fbx"), ("generic", "obj"), ("generic", "usd")]
)
@pytest.mark.slow
def test_other_formats_come_back_in_place(bpy, world, run, tmp_path, engine, kind):
    if kind == "usd" and not bpy.app.build_options.usd:
        pytest.skip("this Blender was built without USD")
    material = "textures" if engine == "generic" else "weights"
    tile = run(
        "--engine",
        engine,
        "--format",
        kind,
        "--lods",
        "2",
        "--collision",
        "0",
        "--material",
        material,
        "--texture-size",
        "64",
    )["tiles"][0]
    bpy.ops.wm.read_homefile(use_empty=True)
    path = tmp_path / "out" / tile["lods"][0]["file"]
    {"fbx": bpy.ops.import_scene.fbx, "obj": bpy.ops.wm.obj_import, "usd": bpy.ops.wm.usd_import}[kind](
        filepath=str(path)
    )
    bpy.context.view_layer.update()
    obj = bpy.data.objects["w_0_0_LOD0"]
    points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    if engine == "unity":  # which mirrors x, where Blender would mirror z
        points *= (-1, -1, 1)
    elif engine == "unreal":  # whose nodes have no transform
        points += tile["origin"]
    assert np.abs(world.sample(points)).max() < 0.02 and (tmp_path / "out" / tile["collision"]["file"]).is_file()
    if kind == "fbx":
        assert (b"LodGroup" in path.read_bytes()) == (engine == "unreal") and "w_0_0_LOD1" in bpy.data.objects
        assert max(each.color[3] for each in obj.data.color_attributes[0].data) > 0.99
    else:
        assert bpy.data.images and all(image.size[0] == 64 for image in bpy.data.images)


@pytest.mark.slow
def test_a_textured_tile_renders_like_the_live_terrain(bpy, world, tmp_path):
    import pictures

    bpy.ops.karst.import_world(filepath=str(tmp_path / "w.karst"))
    (terrain,) = karst.terrains()
    terrain.settings.view_distance, terrain.settings.palette.parallax, settings = 60, False, terrain.object.karst_export
    settings.low, settings.high, settings.tiles.material, settings.tiles.texture_size = (
        (-20, -20),
        (20, 20),
        "textures",
        256,
    )
    before = (
        [set(getattr(bpy.data, kind)) for kind in ("scenes", "objects", "images")],
        bpy.context.selected_objects,
        bpy.context.scene.render.engine,
    )
    bpy.ops.karst.bake(directory=str(tmp_path / "out"))
    assert before == (
        [set(getattr(bpy.data, kind)) for kind in ("scenes", "objects", "images")],
        bpy.context.selected_objects,
        bpy.context.scene.render.engine,
    )
    pictures.aim((0, 0, height_at(world, 0, 0) + 20), (0, 0, -99), 36)
    live = pictures.render("CYCLES", 128, light=1)
    bpy.data.objects.remove(terrain.object)
    assert not karst.terrains()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out" / "w_0_0_LOD0.glb"))
    blocks = (
        each[..., :3].reshape(8, 16, 8, 16, 3).mean(axis=(1, 3))
        for each in (live, pictures.render("CYCLES", 128, light=1))
    )
    assert np.abs(next(blocks) - next(blocks)).max() < 0.06 and np.ptp(live[..., 2]) > 0.5


def test_a_rerun_rebuilds_only_what_is_missing_or_changed(world, run, tmp_path):
    def rebuilt():
        """The tiles that a run writes. Those that it keeps still have the date that this gives them."""
        for file in (tmp_path / "out").glob("*.glb"):
            os.utime(file, (1e9, 1e9))
        run("--tile-size", "20")
        return sorted(file.name for file in (tmp_path / "out").glob("*.glb") if file.stat().st_mtime != 1e9)

    run("--tile-size", "20", "--lods", "2")
    assert len(rebuilt()) == len(list((tmp_path / "out").glob("*.glb"))) == 4 and rebuilt() == []
    world.sculpt("build", [(-23, -23, height_at(world, -20, -20))], 1)
    world.save(tmp_path / "w.karst")
    (tmp_path / "out" / "w_1_1_LOD0.glb").unlink()
    assert rebuilt() == ["w_0_0_LOD0.glb", "w_1_1_LOD0.glb"]


def test_files_that_karst_did_not_write_are_kept(world, run, tmp_path, capsys):
    run("--lods", "2")
    for lod in 0, 1:
        (tmp_path / "out" / f"w_0_0_LOD{lod}.glb").write_bytes(b"touched up")
    run(status=1)
    assert (
        "--overwrite" in capsys.readouterr().err and (tmp_path / "out" / "w_0_0_LOD0.glb").read_bytes() == b"touched up"
    )
    run("--overwrite")
    assert [(tmp_path / "out" / f"w_0_0_LOD{lod}.glb").read_bytes()[:4] for lod in (0, 1)] == [b"glTF", b"touc"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--region 0 0 0 9", "empty"),
        ("--region 0 0 nan 9", "NaN"),
        ("--region 0 0 1e6 1e6", "too large"),
        ("--tile-size 0", "tile_size"),
        ("--region 0 0 9000 9000 --tile-size 9000", "too large"),
        ("--format obj --material weights", "OBJ"),
        ("--region 0 0 12000 12000 --one-file", "4 GB"),
        ("--format fbx --one-file", "GLB or USD"),
        ("--far-map 8", "far_map"),
        ("--jobs 0", "--jobs"),
    ],
)
def test_a_bad_bake_is_refused(world, run, tmp_path, capsys, options, cause):
    run(*options.split(), status=1)
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_an_unwritable_folder_and_a_full_disk_are_named(world, run, tmp_path, capsys, monkeypatch):
    run(out="w.karst/inside", status=1)
    assert "Cannot write to" in capsys.readouterr().err
    monkeypatch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
    run(status=1)
    assert "No space left" in capsys.readouterr().err and not contents(tmp_path / "out")


@pytest.mark.usefixtures("bpy_wheel")
@pytest.mark.slow
def test_a_blend_is_baked_without_running_its_scripts(bpy, terrain, tmp_path):
    terrain.object.name = "../ça: va?"
    script = bpy.data.texts.new("trap.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    subprocess.run(
        [sys.executable, "-m", "karst", "bake", tmp_path / "a.blend", *REGION, "--out", tmp_path / "out"],
        check=True,
        timeout=200,
    )
    assert (
        sorted(contents(tmp_path / "out")) == ["manifest.json", "ça_va_0_0_LOD0.glb"]
        and not (tmp_path / "ran").exists()
    )


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.usefixtures("bpy_wheel")
@pytest.mark.slow
def test_a_cancelled_bake_goes_on_in_processes_to_the_same_files(world, run, tmp_path):
    run("--tile-size", "8", out="plain")
    command = (
        sys.executable,
        "-m",
        "karst",
        "bake",
        tmp_path / "w.karst",
        *REGION,
        "--out",
        tmp_path / "out",
        "--tile-size",
        "8",
    )
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as bake:
        next(line for line in bake.stdout if line.startswith("2 of"))
        bake.send_signal(signal.SIGINT)
        assert bake.wait(60) == 130
    assert 2 <= len(contents(tmp_path / "out")) < 25
    run("--tile-size", "8", "--jobs", "2")
    assert contents(tmp_path / "out") == contents(tmp_path / "plain")


@pytest.mark.usefixtures("dask")
@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_files(world, run, tmp_path):
    run("--tile-size", "14", out="plain")
    script = shutil.copy(HELPERS / "cluster_script.py", tmp_path)
    subprocess.run(
        [sys.executable, script, tmp_path / "w.karst", *REGION, "--tile-size", "14", "--out", tmp_path / "out"],
        check=True,
        timeout=300,
    )
    assert contents(tmp_path / "out") == contents(tmp_path / "plain")


@pytest.fixture
def slope(bpy, tmp_path):
    """Height is x + 2y, so every corner differs."""
    land = karst.Landscape.from_heightmap(np.add.outer([100.0, -100], [-50.0, 50]), size=100)
    karst.World(land).save(tmp_path / "w.karst")


def test_unity_heightmap(slope, run, tmp_path):
    numbers = run("--engine", "unity", "--size", "33", command="heightmap")["tiles"][0]["engine"]
    data = (tmp_path / "out" / "w_0_0_height.raw").read_bytes()
    heights = [
        numbers["position"][1] + struct.unpack_from("<H", data, at)[0] / 65536 * numbers["terrain_size"][1]
        for at in (0, 64, 32 * 66, len(data) - 2)
    ]
    assert len(data) == 33 * 33 * 2 and heights == pytest.approx([-60, -20, 20, 60], abs=0.01)
    assert numbers["terrain_size"][::2] == [40, 40]
    run("--engine", "unity", "--size", "34", command="heightmap", status=1)


@pytest.mark.parametrize("kind", ["png", "r16"])
def test_unreal_heightmap_in_tiles(slope, run, tmp_path, kind):
    tiles = run("--engine", "unreal", "--size", "127", "--tiles", "2", "--format", kind, command="heightmap")["tiles"]
    files = [(tmp_path / "out" / tile["files"][0]).read_bytes() for tile in tiles]
    west, east = (
        np.array(list(png.Reader(bytes=data).read()[2]))
        if kind == "png"
        else np.frombuffer(data, "<u2").reshape(127, 127)
        for data in files[:2]
    )
    numbers = tiles[0]["engine"]
    centimetres = numbers["location"][2] + (west.ravel()[[0, 126, 127 * 126]] - 32768.0) / 128 * numbers["scale"][2]
    assert centimetres == pytest.approx([-2000, 0, -6000], abs=1) and np.array_equal(west[:, -1], east[:, 0])
    assert numbers["actor_location"][:2] == pytest.approx([-2000, 0])
    assert numbers["location"][:2] == pytest.approx([-1000, 1000]) and numbers["scale"][0] == pytest.approx(2000 / 126)
    normal = next(iter(png.Reader(bytes=(tmp_path / "out" / "w_0_0_normal.png").read_bytes()).read()[2]))[:3]
    assert list(normal) == pytest.approx(np.array([-1, 2, 1]) / 6**0.5 * 127.5 + 127.5, abs=1)


def test_godot_heightmap(slope, run, tmp_path):
    run("--engine", "godot", "--size", "21", command="heightmap")
    heights, control = (
        OpenEXR.File(str(tmp_path / "out" / f"w_0_0_{name}.exr")).channels()["RGB"].pixels[..., 0]
        for name in ("height", "control")
    )
    assert heights.dtype == np.float32 and heights.ravel()[[0, 20, 420, 440]] == pytest.approx(
        [20, 60, -60, -20], abs=0.01
    )
    assert ((control.view(np.uint32) >> 27) == 1).all(), "so steep a slope is rock"


def test_holes_are_where_a_cave_opens(flat, run, tmp_path):
    flat.sculpt("dig", [(-10, 10, 0), (0, 10, -9), (40, 10, -9)], 4)
    flat.sculpt("dig", [(0, -10, 3)], 5)
    flat.paint([(15, -15, 0)], 4, 3)
    flat.save(tmp_path / "w.karst")
    run("--size", "41", command="heightmap")
    holes, weights = (
        np.array(list(png.Reader(bytes=(tmp_path / "out" / f"w_0_0_{name}.png").read_bytes()).read()[2]))
        for name in ("holes", "weights0")
    )
    rows, columns = np.nonzero(holes)
    assert len(rows) > 4 and np.hypot(columns - 14, rows - 10).max() < 7
    assert weights.reshape(41, 41, 4)[[35, 35], [35, 5]].tolist() == [[0, 0, 0, 255], [255, 0, 0, 0]]
