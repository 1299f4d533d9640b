"""Importing heightmaps, and baking."""

import functools
import json
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from scenes import empty_scene
from timing import Result, best_of, ms, seconds

import karst

# Both read VmHWM, since getrusage starts from the peak of the parent process.
_MEASURED = """
import re, sys, time, karst
from karst.__main__ import main
world, out, *options = sys.argv[1:]
main(["bake", world, "--out", out + "warm", *options, "--region", "0", "0", "8", "8"])
started = time.perf_counter()
assert main(["bake", world, "--out", out, *options]) == 0
print(time.perf_counter() - started, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
_IMPORTED = """
import json, os, re, sys, time, bpy, karst
karst.register()
karst.add_terrain("flat").world.sample([0, 0, 0])
started = time.perf_counter()
bpy.ops.karst.import_heightmap(filepath=sys.argv[1], **json.loads(sys.argv[2]))
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.perf_counter() - started, peak, flush=True)
os._exit(0)
"""
_AS_A_LEVEL = "--engine godot --lods 3 --collision 0 --material weights"


def _measured(world, options):
    """The seconds and the kilobytes of a bake, in a process that has loaded its kernels."""
    with tempfile.TemporaryDirectory() as folder:
        command = sys.executable, "-c", _MEASURED, world, Path(folder, "out"), *f"{_AS_A_LEVEL} {options}".split()
        return np.array(subprocess.check_output(command).splitlines()[-1].split(), float)


def heightmap():
    from PIL import Image

    from karst.core.heightmaps.images import read_pixels

    bpy = empty_scene()
    karst.add_terrain("flat").world.sample([0, 0, 0])
    x = np.linspace(0, 40, 8193, dtype=np.float32)
    values = (
        30_000
        + 20_000 * np.sin(x)[:, None] * np.cos(x * 0.7)
        + np.random.default_rng(0).integers(0, 40, (8193, 8193), np.uint8)
    )
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(values.astype(np.uint16)).save(path := Path(folder, "a.png"), compress_level=1)
        ours, decoding = best_of(
            2, lambda: bpy.ops.karst.import_heightmap(filepath=str(path)), lambda: read_pixels(path)
        )
        tracemalloc.start()
        bpy.ops.karst.import_heightmap(filepath=str(path))
        peak = tracemalloc.get_traced_memory()[1]
    yield Result(
        "Importing an 8,193² PNG into a .blend: times decoding it", ours / decoding, "<= 5", ms(ours, decoding)
    )
    yield Result(
        "Its peak of Python and NumPy memory: times its size as float32",
        peak / (4 * 8193**2),
        "<= 4",
        f"{peak / 1e6:.0f} MB",
    )


def _write_huge_geotiff(path, side):
    """Rolling ground with a metre between samples, tiled and compressed as surveys are, and without overviews."""
    import rasterio

    place = {"crs": "EPSG:32632", "transform": rasterio.Affine(1, 0, 480_000, 0, -1, 5_000_000)}
    layout = {"tiled": True, "blockxsize": 512, "blockysize": 512, "bigtiff": "yes", "compress": "deflate", "zlevel": 1}
    along = np.arange(side, dtype=np.float32)
    grain = np.random.default_rng(0).integers(0, 4, (512, side)).astype(np.float32) / 16
    with rasterio.open(path, "w", "GTiff", side, side, 1, dtype="float32", predictor=3, **place, **layout) as file:
        for top in range(0, side, 512):
            hills = np.rint(16 * 300 * np.sin(along[top : top + 512, None] / 900) * np.cos(along / 700)) / 16
            file.write(800 + hills + grain[: len(hills)], 1, window=((top, top + len(hills)), (0, side)))


def huge_heightmap():
    with tempfile.TemporaryDirectory() as folder:
        _write_huge_geotiff(path := Path(folder, "a.tif"), 40_000)
        for name, options, target in (
            (
                "A 4 km window of a 40,000² GeoTIFF",
                {"window_center": (9000, -7000), "window_size": (4000, 4000)},
                "<= 10",
            ),
            ("All of it at 10 m, without overviews", {"resolution": 10}, "<= 30"),
        ):
            printed = subprocess.check_output([sys.executable, "-c", _IMPORTED, path, json.dumps(options)])
            taken, kilobytes = map(float, printed.splitlines()[-1].split())
            yield Result(
                f"{name}: seconds to import", taken, target, f"the file has {path.stat().st_size / 1e6:.0f} MB"
            )
            yield Result(f"{name}: peak GB of the process", kilobytes / 2**20, "<= 1", "with Blender")


def bake():
    from karst.export.bake import bake_tiles
    from karst.export.meshes import ground
    from karst.export.options import MeshOptions, Region
    from karst.export.sources import source_of

    empty_scene()
    terrain = karst.add_terrain()
    exporting = []
    write = ground.write_meshes
    ground.write_meshes = lambda *arguments: exporting.append(seconds(functools.partial(write, *arguments)))
    with tempfile.TemporaryDirectory() as folder:
        rounds = []
        for turn in range(3):
            exporting.clear()
            steps = bake_tiles(
                source_of(terrain.object),
                Region(0, 0, 512, 512),
                MeshOptions(plants=False, water=False),
                Path(folder, str(turn)),
            )
            rounds.append((seconds(functools.partial(list, steps)), sum(exporting)))
        whole, exporter = min(rounds)
        yield Result(
            "A bake of 16 GLB tiles: times Blender's exporter alone", whole / exporter, "<= 1.5", ms(whole, exporter)
        )
        terrain.world.save(world := Path(folder, "a.karst"))
        small, large = (_measured(world, f"--region 0 0 {width} 256") for width in (512, 5120))
    yield Result("Baking 10 times the area: times as long", large[0] / small[0], "<= 11", ms(large[0], small[0]))
    yield Result(
        "Baking 10 times the area: times the memory",
        large[1] / small[1],
        "<= 1.2",
        f"{large[1] / 1024:.0f} MB against {small[1] / 1024:.0f} MB",
    )


def level():
    """A kilometre of limestone country, with its meadows, woods and caves, a lake and a road."""
    bpy = empty_scene()
    terrain = karst.add_terrain("karst", 1)
    for _ in range(3):
        terrain.world.sculpt("level", [(-95, 95, -3), (-60, 105, -3)], 30, height=-4.2)
    terrain.world.add_lake((-80, 100))
    terrain.draw("road", [(-200, -100), (-110, 0), (-60, 45), (-15, 90), (-18, 150)])
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=str(world := Path(folder, "a.blend")))
        region = "--region -512 -512 512 512"
        rounds = [[_measured(world, region + rest)[0] for rest in ("", " --no-plants --no-water")] for _ in range(2)]
    whole, bare = np.min(rounds, axis=0)
    yield Result("A 1 km level with plants and water: times its ground alone", whole / bare, "<= 1.3", ms(whole, bare))
