"""Runs each benchmark in a process of its own, and prints each figure beside its target."""

import importlib
import subprocess
import sys

BENCHMARKS = {
    "kernels": ("mesher", "noise"),
    "views": ("threads", "release"),
    "streaming": ("geometry_nodes", "cold_view", "flight", "far_view"),
    "distance": ("far_error", "far_cost"),
    "starting": ("first_ground", "idle"),
    "shaping": ("dragging", "projection", "distant_shapes", "erosion"),
    "landscapes": ("drainage", "large_drainage", "reshaping", "valley_view", "distant_landforms"),
    "water": ("water_view", "water_flight", "finding_water", "routes"),
    "scatter": ("placing", "planted_view", "planted_flight", "forest_dabs"),
    "caves": ("cave_network", "karst_view", "far_from_caves"),
    "sculpting": ("dabs", "history"),
    "growth": ("shapes", "terrains", "layers"),
    "files": ("heightmap", "huge_heightmap", "bake", "level"),
    "backends": ("gpu",),
}

if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        for result in getattr(importlib.import_module(sys.argv[2]), sys.argv[3])():
            target = result.target if result.met else f"{result.target} MISSED"
            print(f"| {result.name} | {result.value:.2f} | {target} | {result.detail} |")
    else:
        known = [name for names in BENCHMARKS.values() for name in names]
        if unknown := [name for name in sys.argv[1:] if name not in known]:
            sys.exit(f"There is no benchmark {unknown[0]}; choose among {', '.join(known)}.")
        for module, names in BENCHMARKS.items():
            for name in names:
                if name in sys.argv[1:] or len(sys.argv) == 1:
                    printed = subprocess.check_output([sys.executable, __file__, "--one", module, name], text=True)
                    print(*(line for line in printed.splitlines() if line.startswith("| ")), sep="\n", flush=True)
