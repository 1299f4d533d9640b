"""The time to the first ground, and the cost of an idle terrain."""

import os
import subprocess
import sys
import tempfile
import threading
import time

import numpy as np
from scenes import empty_scene
from timing import Result, seconds

import karst


def _first_ground(preset):
    """As Blender runs it: the timer is called when it asks to be."""
    from karst.scene.runtime import timer

    bpy = empty_scene()
    started = time.perf_counter()
    longest = 0
    bpy.ops.karst.add_terrain(preset=preset)
    while not any(obj.data.polygons for obj in bpy.data.objects if obj.type == "MESH"):
        before = time.perf_counter()
        time.sleep(wait := timer.step())
        longest = max(longest, time.perf_counter() - before - wait)
    first_ground = time.perf_counter() - started
    while timer.warm_up.status:
        before = time.perf_counter()
        time.sleep(wait := timer.step())
        longest = max(longest, time.perf_counter() - before - wait)
    print("took", first_ground, longest, time.perf_counter() - started, flush=True)


def first_ground():
    for preset in "alpine", "valley":
        with tempfile.TemporaryDirectory() as cache:
            env = os.environ | {"KARST_CACHE_DIR": cache}
            runs = [subprocess.check_output([sys.executable, __file__, preset], env=env) for _ in range(4)]
        cold, *warm = (np.array(run.partition(b"took")[2].split()[:3], float) for run in runs)
        what, detail = f"Adding `{preset}` to first ground", f"everything is compiled after {cold[2]:.1f} s"
        yield Result(f"{what}, with the first compile: s", cold[0], "<= 12", detail)
        yield Result("The longest stall of the interface until everything is compiled: s", cold[1], "<= 0.1", "")
        yield Result(f"{what}, in a new process with a warm cache: s", min(each[0] for each in warm), "<= 2", "")


def idle():
    from karst.scene.runtime import timer

    bpy = empty_scene()
    karst.add_terrain()
    while (
        timer.warm_up.status
        or timer.step() < 0.01
        or any(each.name == "karst-compile" for each in threading.enumerate())
    ):
        time.sleep(timer.step())
    bpy.context.view_layer.update()
    before = time.process_time()
    wall = seconds(lambda: [time.sleep(timer.step()) for _ in range(50)])
    yield Result("An idle terrain: % of a core", (time.process_time() - before) / wall * 100, "<= 1", "")


if __name__ == "__main__":
    _first_ground(sys.argv[1])
