import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from paths import ROOT

SCRIPTS = Path(__file__).with_name("window")
BLENDER = shlex.split(os.environ.get("KARST_BLENDER", ""))
SOAK_MINUTES = float(os.environ.get("KARST_SOAK_MINUTES", 0))

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(0),
    pytest.mark.skipif(not BLENDER, reason="THE WINDOWED TESTS DID NOT RUN: `tools/dev.py window` runs them"),
]


@functools.cache
def blenders_python():
    """Its version, which need not be that of the Python that runs the tests."""
    script = "import sysconfig; print('Its Python is', sysconfig.get_python_version())"
    printed = subprocess.check_output([*BLENDER, "--background", "--factory-startup", "--python-expr", script])
    return re.search(r"Its Python is ([\d.]+)", printed.decode())[1]


@functools.cache
def installation():
    """A profile into which the zip has been built and installed. Its folder goes when Python ends."""
    profile = tempfile.TemporaryDirectory(prefix="karst-")
    target = "--platform=linux-x64", f"--python={blenders_python()}"
    built = subprocess.check_output([sys.executable, ROOT / "tools" / "zips.py", profile.name, *target], text=True)
    install = "--command", "extension", "install-file", "-r", "user_default", "--enable", built.splitlines()[-1]
    subprocess.run([*BLENDER, *install], env=os.environ | {"BLENDER_USER_RESOURCES": profile.name}, check=True)
    return profile


def empty_profile_in(folder):
    """The variables for a profile that has Karst enabled, and nothing else. All share its files and kernels."""
    installed = Path(installation().name)
    shutil.copytree(installed / "config", folder / "config")
    return {"BLENDER_USER_RESOURCES": str(folder), "BLENDER_USER_EXTENSIONS": str(installed / "extensions")}


def run_in_a_window(script, tmp_path, seconds, screen=(1280, 800)):
    """From the built zip, in an empty profile, on a virtual screen of so many pixels."""
    out = Path(os.environ.get("KARST_SCREENSHOTS", tmp_path))
    (out / "result").unlink(missing_ok=True)  # that of an earlier test
    env = os.environ | empty_profile_in(tmp_path)
    on_screen = "xvfb-run", "--auto-servernum", f"--server-args=-screen 0 {screen[0]}x{screen[1]}x24 -nolisten tcp"
    start = f"import sys; sys.path.append({str(SCRIPTS)!r}); import {script}"
    arguments = "--enable-event-simulate", "--python-expr", start, "--", "bl_ext.user_default.karst", out
    # This ends the screen and Blender too, where subprocess would end only the script that started them.
    limited = "timeout", "--kill-after=10", str(seconds)
    with (out / "log").open("wb") as log:
        subprocess.run([*limited, *on_screen, *BLENDER, *arguments], stdout=log, stderr=log, env=env, check=False)
    printed = (out / "log").read_text(encoding="utf-8")
    assert (out / "result").exists(), f"Blender crashed, or took over {seconds} s:\n{printed}"
    result = (out / "result").read_text(encoding="utf-8")
    assert result == "passed", result
    assert "Traceback" not in printed


def test_the_tutorials_level_is_built_by_mouse(tmp_path):
    run_in_a_window(
        "tutorial_script", tmp_path, 3600 if "KARST_FINE_SCREENSHOTS" in os.environ else 1200, screen=(1920, 1080)
    )


def test_the_sidebar_names_each_field_once_and_no_button_moves(tmp_path):
    run_in_a_window("sidebar_script", tmp_path, 900, screen=(1920, 1080))


def test_every_tool_in_a_real_window(tmp_path):
    run_in_a_window("tools_script", tmp_path, 900)


def test_a_range_is_built_by_mouse(tmp_path):
    run_in_a_window("landform_script", tmp_path, 900)


def test_a_valley_is_dammed_and_filled_and_given_a_road_by_mouse(tmp_path):
    run_in_a_window("water_script", tmp_path, 900)


def test_a_clearing_and_a_grove_are_painted_by_mouse(tmp_path):
    run_in_a_window("scatter_script", tmp_path, 1500)


def test_a_side_passage_is_dug_by_mouse_in_section_view(tmp_path):
    run_in_a_window("cave_script", tmp_path, 900)


def test_a_sky_is_added_and_the_far_maps_follow_strokes_and_undo(tmp_path):
    run_in_a_window("sky_script", tmp_path, 900)


def test_a_kilometre_is_baked_for_godot_by_mouse(tmp_path):
    run_in_a_window("export_script", tmp_path, 900)


def test_a_survey_is_imported_painted_and_draped_by_mouse(tmp_path):
    run_in_a_window("import_script", tmp_path, 900)


def test_long_operators_show_a_bar_and_can_be_cancelled(tmp_path):
    run_in_a_window("progress_script", tmp_path, 900)


@pytest.mark.skipif(not SOAK_MINUTES, reason="set KARST_SOAK_MINUTES to run the soak")
def test_a_soak_leaves_nothing_behind(tmp_path):
    run_in_a_window("soak_script", tmp_path, SOAK_MINUTES * 60 + 900)
