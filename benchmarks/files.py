import functools
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from timing import Result, best_of, empty_scene, ms, seconds

import karst

_MEASURED = """
import resource, sys, time, karst
from karst.__main__ import main
main(["bake", sys.argv[1], "--region", "0", "0", "8", "8", "--out", sys.argv[2] + "warm"])
started = time.perf_counter()
main(["bake", sys.argv[1], "--region", "0", "0", sys.argv[3], "256", "--out", sys.argv[2]])
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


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


def bake():
    from karst.export import tile_job
    from karst.export.bake import bake_tiles
    from karst.export.options import MeshOptions, Region
    from karst.export.sources import source_of

    empty_scene()
    terrain = karst.add_terrain()
    exporting = []
    write = tile_job.write_meshes
    tile_job.write_meshes = lambda *arguments: exporting.append(seconds(functools.partial(write, *arguments)))
    with tempfile.TemporaryDirectory() as folder:
        rounds = []
        for turn in range(3):
            exporting.clear()
            steps = bake_tiles(
                source_of(terrain.object), Region(0, 0, 512, 512), MeshOptions(), Path(folder, str(turn))
            )
            rounds.append((seconds(functools.partial(list, steps)), sum(exporting)))
        whole, exporter = min(rounds)
        yield Result(
            "A bake of 16 GLB tiles: times Blender's exporter alone", whole / exporter, "<= 1.5", ms(whole, exporter)
        )
        terrain.world.save(world := Path(folder, "a.karst"))
        runs = [[sys.executable, "-c", _MEASURED, world, Path(folder, width), width] for width in ("512", "5120")]
        small, large = (np.array(subprocess.check_output(run).splitlines()[-1].split(), float) for run in runs)
    yield Result("Baking 10 times the area: times as long", large[0] / small[0], "<= 11", ms(large[0], small[0]))
    yield Result(
        "Baking 10 times the area: times the memory",
        large[1] / small[1],
        "<= 1.2",
        f"{large[1] / 1024:.0f} MB against {small[1] / 1024:.0f} MB",
    )
