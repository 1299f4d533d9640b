import json
import os
import re
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
IN_THE_ZIP = """
import importlib, importlib.util, sys, bpy
assert importlib.util.find_spec("numba") is None
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
bpy.ops.karst.add_terrain(preset="flat")
assert "numba" not in sys.modules, "enabling the add-on and adding a terrain load no kernel"
terrain = importlib.import_module("bl_ext.user_default.karst").terrains()[0]
terrain.settings.view_distance = 1
terrain.settings.backend, terrain.settings.software_gpu = "gpu", True
terrain.build((16, 16, 0))
assert terrain.stats()["gpu_memory"], terrain.stats()
print("triangles", sum(len(obj.data.polygons) for obj in terrain.chunk_objects()))
"""


def test_importing_karst_loads_neither_bpy_nor_numba():
    subprocess.run(
        [sys.executable, "-c", "import sys, karst; assert not {'bpy', 'numba', 'numpy'} & set(sys.modules)"], check=True
    )


def test_the_package_lists_every_folder_and_one_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = [
        ROOT,
        *(file.parent for pattern in ("*/__init__.py", "core/*/__init__.py") for file in ROOT.glob(pattern)),
    ]
    assert {".".join(("karst", *folder.relative_to(ROOT).parts)) for folder in folders} == set(
        project["tool"]["setuptools"]["packages"]
    )
    assert project["project"]["version"] == tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]


@pytest.mark.skipif(sys.platform != "linux", reason="builds the Linux zip")
@pytest.mark.usefixtures("bpy_wheel")
def test_the_zip_installs_into_an_empty_profile_without_numba(tmp_path):
    archive = subprocess.check_output(
        [sys.executable, ROOT / "tools" / "zips.py", tmp_path, "linux-x64"], text=True
    ).splitlines()[-1]
    (site := tmp_path / "site").mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not re.search("numba|llvmlite|tifffile|wgpu|cffi|pycparser|rendercanvas|karst", entry.name):
            (site / entry.name).symlink_to(entry)
    env = {name: value for name, value in os.environ.items() if name != "KARST_CACHE_DIR"}
    env |= {"PYTHONPATH": str(site), "BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
    (tmp_path / "profile").mkdir()
    printed = subprocess.check_output(
        [sys.executable, "-S", "-c", IN_THE_ZIP, archive], env=env, cwd=tmp_path, text=True, timeout=400
    )
    assert "triangles 2048" in printed
    installed = tmp_path / "profile" / "extensions"
    assert list(installed.glob(".user/user_default/karst/cache/**/*.nbi")) and not list(
        installed.glob("user_default/**/*.nbi")
    )
    validator = next(site.glob("bpy/*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    subprocess.run([sys.executable, validator, "validate", archive], check=True)
    subprocess.run([sys.executable, validator, "server-generate", "--repo-dir", tmp_path], check=True)
    (theirs,) = json.loads((tmp_path / "index.json").read_text())["data"]
    release = [sys.executable, ROOT / "tools" / "release.py"]
    assert (
        subprocess.check_output([*release, f"v{theirs['version']}", "--index", tmp_path, "."]) == b"prerelease=false\n"
    )
    (ours,) = json.loads((tmp_path / "index.json").read_text())["data"]
    assert ours.items() <= theirs.items()
    assert b"tag it v" in subprocess.run([*release, "v0.0.0"], capture_output=True, check=False).stderr


def test_every_property_has_a_tooltip(bpy):
    def untold(struct):
        for each in struct.properties:
            if (
                each.is_runtime
                and not each.is_hidden
                and each.type in ("POINTER", "COLLECTION")
                and each.fixed_type.identifier.startswith("Karst")
            ):
                yield from untold(each.fixed_type)
            elif each.is_runtime and not each.is_hidden and not each.description:
                yield each.identifier

    for owner, name in (
        (bpy.types.Object, "karst"),
        (bpy.types.Object, "karst_export"),
        (bpy.types.WindowManager, "karst"),
    ):
        assert not list(untold(owner.bl_rna.properties[name].fixed_type))


@pytest.mark.parametrize(
    "page", sorted(page.name for page in (ROOT / "docs").glob("*.md") if "```python" in page.read_text())
)
def test_the_manuals_examples_run(bpy, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL):
        exec(example, names)
    assert "karst" in names
