import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BLENDER = shlex.split(os.environ.get("KARST_BLENDER", ""))


@pytest.mark.skipif(
    not BLENDER, reason="THE WINDOWED TEST DID NOT RUN: set KARST_BLENDER to a command that starts Blender"
)
def test_every_tool_in_a_real_window(tmp_path):
    out = Path(os.environ.get("KARST_SCREENSHOTS", tmp_path))
    archive = subprocess.check_output(
        [sys.executable, ROOT / "tools" / "zips.py", tmp_path, "linux-x64"], text=True
    ).splitlines()[-1]
    subprocess.run(
        [*BLENDER, "--command", "extension", "install-file", "-r", "user_default", "--enable", archive], check=True
    )
    script = (
        "--enable-event-simulate",
        "--python",
        ROOT / "tests" / "window_script.py",
        "--",
        "bl_ext.user_default.karst",
        out,
    )
    done = subprocess.run(
        [*BLENDER, *script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600, check=False
    )
    assert (out / "result").exists(), done.stdout
    assert (out / "result").read_text() == "passed"
    assert "Traceback" not in done.stdout
