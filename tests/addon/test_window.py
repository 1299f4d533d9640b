import functools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from paths import HELPERS, ROOT

BLENDER = shlex.split(os.environ.get("KARST_BLENDER", ""))
SOAK_MINUTES = float(os.environ.get("KARST_SOAK_MINUTES", 0))

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(0),
    pytest.mark.skipif(
        not BLENDER, reason="THE WINDOWED TEST DID NOT RUN: set KARST_BLENDER to a command that starts Blender"
    ),
]


@functools.cache
def blenders_python():
    """Its version, which need not be that of the Python that runs the tests."""
    script = "import sysconfig; print('Its Python is', sysconfig.get_python_version())"
    printed = subprocess.check_output([*BLENDER, "--background", "--factory-startup", "--python-expr", script])
    return re.search(r"Its Python is ([\d.]+)", printed.decode())[1]


def run_in_a_window(script, tmp_path, seconds):
    """From the built zip, in an empty profile."""
    out, env = (
        Path(os.environ.get("KARST_SCREENSHOTS", tmp_path)),
        os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path)},
    )
    build = (
        sys.executable,
        ROOT / "tools" / "zips.py",
        tmp_path,
        "--platform=linux-x64",
        f"--python={blenders_python()}",
    )
    archive = subprocess.check_output(build, text=True).splitlines()[-1]
    install = "--command", "extension", "install-file", "-r", "user_default", "--enable", archive
    subprocess.run([*BLENDER, *install], env=env, check=True)
    start = f"import sys; sys.path.append({str(HELPERS)!r}); import {script}"
    arguments = "--enable-event-simulate", "--python-expr", start, "--", "bl_ext.user_default.karst", out
    with (out / "log").open("wb") as log:
        subprocess.run([*BLENDER, *arguments], stdout=log, stderr=log, env=env, timeout=seconds, check=False)
    printed = (out / "log").read_text(encoding="utf-8")
    assert (out / "result").exists(), printed
    assert (out / "result").read_text(encoding="utf-8") == "passed"
    assert "Traceback" not in printed


def test_every_tool_in_a_real_window(tmp_path):
    run_in_a_window("window_script", tmp_path, 900)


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


@pytest.mark.skipif(not SOAK_MINUTES, reason="set KARST_SOAK_MINUTES to run the soak")
def test_a_soak_leaves_nothing_behind(tmp_path):
    run_in_a_window("soak_script", tmp_path, SOAK_MINUTES * 60 + 400)
