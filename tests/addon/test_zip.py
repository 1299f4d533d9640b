"""The extension zip for the system and the Python that run the tests."""

import json
import os
import platform
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from feet_geotiff import CELL_METRES, HEIGHTS, write_survey
from packaging.requirements import Requirement
from paths import HELPERS, ROOT

TOOLS = ROOT / "tools"
ZIPS = {("linux", "x86_64"): "linux-x64", ("win32", "AMD64"): "windows-x64", ("darwin", "arm64"): "macos-arm64"}
PLATFORM = ZIPS.get((sys.platform, platform.machine()))
PYTHON = sysconfig.get_python_version()
VERSION = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))["version"]
# The Blenders in a zip's name, the first that it suits, and the first that it no longer suits.
BLENDERS = {"3.11": ("4.5-5.0", "4.5.0", "5.1.0"), "3.13": ("5.1-5.3", "5.1.0", "5.4.0")}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PLATFORM, reason="there is no zip for this system"),
    pytest.mark.usefixtures("bpy_wheel"),
]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, TOOLS / "zips.py", folder, "--platform", PLATFORM, "--python", PYTHON], check=True)
    (built,) = folder.glob("*.zip")
    return built


def modules_of(package):
    """The top-level modules of an installed package, and of all that it requires."""
    modules = {file.parts[0].split(".")[0] for file in metadata.files(package)}
    for requirement in map(Requirement, metadata.requires(package) or []):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            modules |= modules_of(requirement.name)
    return modules - {""}


def test_the_zip_is_named_for_its_blenders_and_is_under_130_mb(archive):
    blenders, _, _ = BLENDERS[PYTHON]
    assert archive.name == f"karst-{VERSION}-blender-{blenders}-{PLATFORM}.zip"
    assert archive.stat().st_size < 130_000_000


def test_the_zip_holds_every_picture_of_the_interface(archive):
    pictures = {path.relative_to(ROOT).as_posix() for path in (ROOT / "panels" / "icons").rglob("*") if path.is_file()}
    with zipfile.ZipFile(archive) as opened:
        assert "panels/icons/presets/valley.jpg" in pictures <= set(opened.namelist())


def test_the_zip_installs_into_an_empty_profile_and_needs_no_other_package(archive, tmp_path):
    (profile := tmp_path / "profile é 岩").mkdir()  # PROJ's database will lie in it
    survey = write_survey(tmp_path / "survey.tif")
    environment = {name: value for name, value in os.environ.items() if name != "KARST_CACHE_DIR"}
    environment["BLENDER_USER_RESOURCES"] = str(profile)
    environment["PROJ_LIB"] = str(tmp_path)  # as QGIS leaves it, which must not hide the wheel's own database
    arguments = archive, survey, sysconfig.get_path("purelib"), *modules_of("bpy")
    command = sys.executable, "-S", "-P", HELPERS / "zip_script.py", *arguments
    subprocess.run(command, env=environment, cwd=tmp_path, timeout=900, check=True)

    found = json.loads((tmp_path / "found.json").read_bytes())
    assert found["triangles"] == 2048 and (tmp_path / "baked" / "Terrain_0_0_LOD0.glb").is_file()
    assert found["heights"] == HEIGHTS and found["cell_size"] == pytest.approx([CELL_METRES, CELL_METRES])
    assert Path(found["rasterio"]).is_relative_to(profile)
    assert list(profile.glob("extensions/.user/user_default/karst/cache/*/*"))
    assert not list(profile.glob("extensions/user_default/**/*.nbi"))


def test_the_index_says_where_the_zip_is_and_what_it_suits(archive):
    release = sys.executable, TOOLS / "release.py"
    printed = subprocess.check_output([*release, f"v{VERSION}", "--index", archive.parent, "https://example.org/v1"])
    (entry,) = json.loads((archive.parent / "index.json").read_bytes())["data"]
    _, first, too_new = BLENDERS[PYTHON]
    assert printed.split() == [b"prerelease=false"]
    assert (entry["archive_url"], entry["platforms"]) == (f"https://example.org/v1/{archive.name}", [PLATFORM])
    assert entry["python_versions"] == [PYTHON]
    assert (entry["blender_version_min"], entry["blender_version_max"]) == (first, too_new)
    assert b"tag it v" in subprocess.run([*release, "v0.0.0"], capture_output=True, check=False).stderr
