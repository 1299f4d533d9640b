"""The extension zip for the system that runs the tests."""

import json
import os
import platform
import re
import subprocess
import sys
import sysconfig

import pytest
from paths import ROOT

TOOLS = ROOT / "tools"
ZIPS = {("linux", "x86_64"): "linux-x64", ("win32", "AMD64"): "windows-x64", ("darwin", "arm64"): "macos-arm64"}
PLATFORM = ZIPS.get((sys.platform, platform.machine()))
BUNDLED = re.findall(r"^([a-z]+).*# bundled", (TOOLS / "requirements.txt").read_text(encoding="utf-8"), re.MULTILINE)
IN_THE_ZIP = """
import importlib, importlib.util, sys
from importlib import machinery
archive, site, *hidden = sys.argv[1:]

class WhatBlenderHas(machinery.FileFinder):
    def find_spec(self, name, target=None):
        return None if any(each in name for each in hidden) else super().find_spec(name, target)

loaders = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (machinery.SourceFileLoader, [".py"])
sys.path.append(site)
sys.path_importer_cache[site] = WhatBlenderHas(site, *loaders)
import bpy
assert not any(map(importlib.util.find_spec, hidden))
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
bpy.ops.karst.add_terrain(preset="flat")
assert "numba" not in sys.modules, "enabling the add-on and adding a terrain load no kernel"
terrain = importlib.import_module("bl_ext.user_default.karst").terrains()[0]
terrain.settings.view_distance = 1
on_gpu = sys.platform == "linux"  # which alone is sure to have an adapter
terrain.settings.backend, terrain.settings.software_gpu = "gpu" if on_gpu else "cpu", True
terrain.build((16, 16, 0))
assert bool(terrain.stats()["gpu_memory"]) == on_gpu and importlib.util.find_spec("wgpu"), terrain.stats()
print("triangles", sum(len(obj.data.polygons) for obj in terrain.chunk_objects()))
terrain.object.karst_export.high = 4, 4
terrain.object.karst_export.low = 0, 0
bpy.ops.karst.bake(directory="baked")
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PLATFORM, reason="there is no zip for this system"),
    pytest.mark.usefixtures("bpy_wheel"),
]


@pytest.fixture
def archive(tmp_path):
    subprocess.run([sys.executable, TOOLS / "zips.py", tmp_path, PLATFORM], check=True)
    return next(tmp_path.glob("*.zip"))


def test_the_zip_installs_into_an_empty_profile_and_needs_no_other_package(archive, tmp_path):
    (profile := tmp_path / "profile").mkdir()
    environment = {name: value for name, value in os.environ.items() if name != "KARST_CACHE_DIR"}
    command = sys.executable, "-S", "-c", IN_THE_ZIP, archive, sysconfig.get_path("purelib"), "karst", *BUNDLED
    printed = subprocess.check_output(
        command, env=environment | {"BLENDER_USER_RESOURCES": str(profile)}, cwd=tmp_path, timeout=900
    )
    assert b"triangles 2048" in printed and (tmp_path / "baked" / "Terrain_0_0_LOD0.glb").is_file()
    assert list(profile.glob("extensions/.user/user_default/karst/cache/*/*"))
    assert not list(profile.glob("extensions/user_default/**/*.nbi"))


def test_the_index_says_where_the_zip_is_and_what_it_suits(archive, tmp_path):
    release, version = (sys.executable, TOOLS / "release.py"), archive.name.split("-")[1]
    printed = subprocess.check_output([*release, f"v{version}", "--index", tmp_path, "https://example.org/v1"])
    (entry,) = json.loads((tmp_path / "index.json").read_bytes())["data"]
    assert printed.split() == [b"prerelease=false"]
    assert (entry["archive_url"], entry["platforms"]) == (f"https://example.org/v1/{archive.name}", [PLATFORM])
    assert set(entry["python_versions"]) - {"3.14"} == {"3.11", "3.13"}
    assert b"tag it v" in subprocess.run([*release, "v0.0.0"], capture_output=True, check=False).stderr
