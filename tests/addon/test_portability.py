"""What must hold on every system. `dev.py windows` runs this file under Wine, so it is kept small."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import zlib

import numpy as np
import pytest
from feet_geotiff import CELL_METRES, HEIGHTS, write_survey
from meshes import cloud, height_at, settle, shown
from objects import box
from paths import HELPERS, ROOT
from PIL import Image
from scenery import spot
from stored import CHECKSUMS, VERSION_2, checksum, contents, fingerprint, make_world

import karst
from karst.__main__ import main
from karst.core.base import memory
from karst.core.settings.streaming import default_threads

HERE = 0, 0, 9
REGION = "--region", "-8", "-8", "8", "8"
KERNEL = "from karst.core.jit.decorators import kernel\n@kernel\ndef doubled_with_a_long_name(x): return 2 * x\n"
# What today's Karst makes of `make_world`, on every system. These change when its brushes or its format do.
PINNED = {"file": 3121167327, "shapes": [2003735710446065320, 5002351816242519613], "meshes": 811051343}
PINNED_WORLDS = {
    "caves": 2207600243,
    "landforms": 923917686,
    "scatter": 1002907887,
    "survey": 3116487624,
    "water": 999906834,
}
GENERATORS = 3581177295


def test_the_presets_have_their_pinned_checksums():
    assert {preset: checksum(preset) for preset in CHECKSUMS} == CHECKSUMS


def test_the_pinned_worlds_give_the_same_rock_water_and_plants():
    """NumPy 1's integers have 32 bits on Windows, and an array of them overflows without a warning."""
    found = {}
    for path in (ROOT / "tests" / "worlds").glob("version-2-*.karst"):
        world = karst.World.load(path)
        points = cloud(spot(world, 0, 0), 150, 1000)
        plants = world.scatter((-30, -30, -999), (30, 30, 999))
        lengths = world.sample(points), np.nan_to_num(world.water_level(points[:, :2])), plants.positions
        arrays = [*(np.rint(each * 4096).astype(np.int64) for each in lengths), world.material_at(points)]
        found[path.stem.removeprefix("version-2-")] = zlib.crc32(b"".join(each.tobytes() for each in arrays))
    assert found == PINNED_WORLDS


def test_saved_bytes_digests_and_meshes_are_pinned(tmp_path):
    world = make_world()
    world.save(tmp_path / "w.karst")
    meshes = world.mesh_region((-32, -32, -32), (32, 32, 32))
    assert {
        "file": zlib.crc32((tmp_path / "w.karst").read_bytes()),
        "shapes": [shape.hash for shape in world._field.edits.shapes.list],
        "meshes": zlib.crc32(b"".join(mesh.positions.tobytes() + mesh.triangles.tobytes() for mesh in meshes)),
    } == PINNED


def test_a_dig_shows_through_ticks_and_is_undone_saved_and_reopened(bpy, terrain, tmp_path):
    def lowest():
        settle(karst.terrains()[0], HERE)
        return shown(karst.terrains()[0]).points[:, 2].min()

    terrain.settings.workers = 2
    bpy.ops.ed.undo_push()
    assert lowest() == pytest.approx(0, abs=0.1)
    terrain.world.sculpt("dig", [(0, 0, 0)], 5)
    terrain.world.sculpt("raise", [(40, 0, 0)], 9)
    terrain.world.paint([(0, 20, 0)], 9, 4)
    bpy.ops.ed.undo_push()
    assert lowest() == pytest.approx(-5, abs=0.1)
    bpy.ops.ed.undo()
    assert lowest() == pytest.approx(0, abs=0.1)
    bpy.ops.ed.redo()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "岩 île.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "岩 île.blend"))
    assert lowest() == pytest.approx(-5, abs=0.1) and not karst.terrains()[0].stats()["error"]


def test_a_shape_is_followed_and_applied(bpy, terrain):
    terrain.add_shape(source := box(bpy), mode="add")
    settle(terrain, HERE)
    source.location.z = 3
    settle(terrain, HERE)
    assert shown(terrain).points[:, 2].max() == pytest.approx(8, abs=0.1)
    bpy.ops.karst.apply_shape()
    assert not terrain.settings.shapes and height_at(terrain.world, 0, 0) == pytest.approx(8, abs=0.1)


def test_a_heightmap_is_imported(bpy, terrain, tmp_path):
    Image.fromarray(np.array([[0, 65535], [0, 13107]], np.uint16)).save(path := tmp_path / "高さ é.png")
    bpy.ops.karst.import_heightmap(filepath=str(path), size=100, high=50, detail=0)
    settle(terrain, HERE)
    assert terrain.world.sample([(50, 50, 0), (50, -50, 0)]) == pytest.approx([-50, -10], abs=0.01)


def test_a_geotiff_in_feet_is_imported(bpy, terrain, tmp_path):
    path = write_survey(tmp_path / "岩 île" / "高さ é.tif")
    heightmap = karst.read_heightmap(path)
    assert heightmap.values.tolist() == HEIGHTS
    assert heightmap.cell_size == pytest.approx((CELL_METRES, CELL_METRES))
    bpy.ops.karst.import_heightmap(filepath=str(path), detail=0)
    assert height_at(terrain.world, 0, 0) == pytest.approx(np.mean(HEIGHTS), abs=0.01)  # the middle of a ramp


@pytest.mark.usefixtures("bpy_wheel")
@pytest.mark.slow
def test_a_bake_in_two_processes_writes_the_same_files_and_prints_to_any_pipe(bpy, tmp_path):
    arguments = ["bake", str(VERSION_2), *REGION, "--tile-size", "8", "--out"]
    assert main([*arguments, str(tmp_path / "one")]) == 0
    command = sys.executable, "-m", "karst", *arguments, tmp_path / "地形", "--jobs", "2"
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, timeout=600)
    assert len(contents(tmp_path / "one")) == 5 and contents(tmp_path / "地形") == contents(tmp_path / "one")
    assert b"Baked to" in printed
    journal = (tmp_path / "one" / ".tiles.karst-journal").read_bytes()
    recipes = [json.loads(line)[1]["recipe"] for line in journal.splitlines()]
    assert zlib.crc32("".join(sorted(recipes)).encode()) == GENERATORS


@pytest.mark.usefixtures("bpy_wheel")
@pytest.mark.slow
def test_ctrl_c_cancels_a_bake(tmp_path):
    """The key is pressed from within, in the middle of the third tile's export, where Blender would swallow it."""
    script = """if True:
        import itertools, signal, sys, bpy
        from karst.__main__ import main
        from io_scene_gltf2.blender.exp import export
        signal.signal(signal.SIGINT, signal.default_int_handler)
        save, calls = export.save, itertools.count(1)
        export.save = lambda *given: (next(calls) == 3 and signal.raise_signal(signal.SIGINT), save(*given))[1]
        sys.exit(main(sys.argv[1:]))"""
    command = sys.executable, "-c", script, "bake", VERSION_2, *REGION, "--tile-size", "4", "--out", tmp_path
    bake = subprocess.run(command, capture_output=True, timeout=600, check=False)
    assert bake.returncode == 128 + signal.SIGINT and b"cancelled" in bake.stderr and b"Traceback" not in bake.stderr
    assert len(contents(tmp_path)) == 3


@contextlib.contextmanager
def held_for_a_moment(*paths):
    """As a virus scanner holds them. Only Windows then refuses to replace or remove them."""
    files = [path.open("rb") for path in paths]
    release = threading.Timer(1.5, lambda: [file.close() for file in files])
    release.start()
    yield
    release.join()


@pytest.mark.slow
def test_a_file_that_is_held_for_a_moment_stops_no_save_or_bake(bpy, flat, tmp_path):
    flat.save(path := tmp_path / "w.karst")
    bake = ["bake", str(path), *REGION, "--out", str(tmp_path / "out")]
    assert main([*bake, "--lods", "2"]) == 0
    flat.sculpt("dig", [(0, 0, 0)])
    with held_for_a_moment(path):
        flat.save(path)
    assert fingerprint(karst.World.load(path)) == fingerprint(flat)
    for lods, held in (2, "w_0_0_LOD0.glb"), (1, "w_0_0_LOD1.glb"), (1, ".tiles.karst-journal"):
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        with held_for_a_moment(tmp_path / "out" / held):
            assert main([*bake, "--lods", str(lods)]) == 0
    assert sorted(contents(tmp_path / "out")) == ["manifest.json", "w_0_0_LOD0.glb"]


def test_kernels_are_cached_under_a_path_of_any_length(tmp_path):
    (tmp_path / "doubling.py").write_text(KERNEL, encoding="utf-8")
    deep = tmp_path.joinpath(*["a long folder name"] * 14)
    script = "from doubling import doubled_with_a_long_name as f; print(f(2), len(f.stats.cache_hits))"
    environment = os.environ | {"KARST_CACHE_DIR": str(deep)}
    runs = [subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment) for _ in range(2)]
    assert len(str(deep)) > 260 and [each.split() for each in runs] == [[b"4", b"0"], [b"4", b"1"]]


def test_memory_and_cores_are_the_machines():
    if os.name == "nt":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which starts with its own size
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        total = status[1]
    else:
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert memory.memory_limit() == pytest.approx(total / 2, rel=0.01) and 1 <= default_threads() <= os.cpu_count()


@pytest.mark.slow
@pytest.mark.usefixtures("bpy_wheel")
def test_no_kernel_compiles_twice():
    """In a new process, since tests call kernels with types of their own."""
    printed = subprocess.check_output([sys.executable, "kernels_script.py"], cwd=HELPERS, timeout=900)
    signatures = json.loads(printed.splitlines()[-1])
    assert sum(map(bool, signatures.values())) > 25
    assert {name: each for name, each in signatures.items() if len(each) > 1} == {}
