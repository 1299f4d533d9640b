"""The default view, built by one call: on several threads, and against the first release."""

import functools
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scenes import default_view
from timing import Result, best_of, ms

import karst

_RELEASE = "b1a12a3"  # the commit of Karst 0.1.0, so this needs the whole history
# That release has no `threads` argument, but follows the cores that it sees.
_MEASURED = """
import os, sys, time
os.cpu_count = lambda: int(sys.argv[1])
import karst
def memory(name):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith(name))
world = karst.World(karst.Landscape.preset("alpine"))
options = {"threads": int(sys.argv[1])} if "threads" in world.mesh_view.__code__.co_varnames else {}
viewer = world.raycast((0, 0, 5000), (0, 0, -1)).position
world.mesh_view(viewer, 1, **options)
open("/proc/self/clear_refs", "w").write("5")
before, times = memory("VmRSS"), []
for _ in range(5):
    started = time.perf_counter()
    world.mesh_view(viewer, **options)
    times.append(time.perf_counter() - started)
    peak = memory("VmHWM") if len(times) == 1 else peak
print(min(times), peak - before)
"""


def threads():
    cores = os.cpu_count()
    field = karst.World(karst.Landscape.preset("alpine"))._field

    def bare(count):
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(lambda _: field.grid_columns(0, 0, 1, (150, 150)).low, range(160)))

    count, target = (8, ">= 5") if cores >= 16 else (2, ">= 1.8")
    many, one = best_of(7, lambda: bare(count), lambda: bare(1))
    name = f"{count} threads in one long kernel, which is the most that these {cores} cores give: times one"
    yield Result(name, one / many, "", ms(many, one))
    for name in "alpine", "eroded alpine", "caves":
        view = default_view(name)
        many, one = best_of(7, *(functools.partial(view, threads=each) for each in (count, 1)))
        yield Result(f"{count} threads on the default view of `{name}`: times one", one / many, target, ms(many, one))


def release():
    root = Path(karst.__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", "--prefix=karst/", _RELEASE], cwd=root)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)

        def measured(count, place):
            return np.array(subprocess.check_output([sys.executable, "-c", _MEASURED, count], cwd=place).split(), float)

        def both(count):
            return np.min([[measured(count, place) for place in (root, folder)] for _ in range(3)], axis=0).T

        (ours, theirs), _ = both("1")
        _, (held, was_held) = both("2")
    yield Result("One thread on the default view: times the first release", theirs / ours, ">= 1.3", ms(ours, theirs))
    detail = f"{held / 1024:.0f} MB against {was_held / 1024:.0f} MB"
    yield Result("Its peak of memory on two threads: times the first release's", held / was_held, "<= 1", detail)
