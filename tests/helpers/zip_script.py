"""Installs a zip and uses it. Of the environment's packages it sees only those named, so run it with `python -S`."""

import importlib
import importlib.util
import json
import sys
from importlib import machinery

archive, survey, site, *visible = sys.argv[1:]


class WhatBlenderHas(machinery.FileFinder):
    def find_spec(self, name, target=None):
        return super().find_spec(name, target) if name in visible else None


loaders = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (machinery.SourceFileLoader, [".py"])
sys.path.append(site)
sys.path_importer_cache[site] = WhatBlenderHas(site, *loaders)
bpy = importlib.import_module("bpy")
assert not any(map(importlib.util.find_spec, ["karst", "numba", "rasterio", "click", "pytest"]))

bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
bpy.ops.karst.add_terrain(preset="flat")
assert "numba" not in sys.modules, "enabling the add-on and adding a terrain load no kernel"
karst = importlib.import_module("bl_ext.user_default.karst")
terrain = karst.terrains()[0]
terrain.settings.view_distance = 1
on_gpu = sys.platform == "linux"  # which alone is sure to have an adapter
terrain.settings.backend = "gpu" if on_gpu else "cpu"
terrain.settings.software_gpu = True
terrain.build((16, 16, 0))
assert bool(terrain.stats()["gpu_memory"]) == on_gpu and importlib.util.find_spec("wgpu"), terrain.stats()
triangles = sum(len(obj.data.polygons) for obj in terrain.chunk_objects())

terrain.object.karst_export.high = 4, 4
terrain.object.karst_export.low = 0, 0
bpy.ops.karst.bake(directory="baked")

assert "rasterio" not in sys.modules, "only an elevation file loads rasterio"
heightmap = karst.read_heightmap(survey)
assert bpy.ops.karst.import_heightmap(filepath=survey) == {"FINISHED"}
for module in "crs", "features", "shutil", "vrt", "warp":
    importlib.import_module(f"rasterio.{module}")

found = {
    "triangles": triangles,
    "heights": heightmap.values.tolist(),
    "cell_size": heightmap.cell_size,
    "rasterio": sys.modules["rasterio"].__file__,
}
with open("found.json", "w", encoding="utf-8") as file:
    json.dump(found, file)
