"""What a save does to the file that it replaces, and to its folder."""

import os
import stat
import subprocess
import sys

import pytest

from karst import KarstError, World
from karst.__main__ import main
from karst.core.base import files

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes or names")
DYING = """
import os, sys, karst
os.fsync = lambda _: os._exit(9)
karst.World(karst.Landscape()).save(sys.argv[1])
"""


@posix
def test_a_save_keeps_the_files_permissions(flat, tmp_path):
    flat.save(path := tmp_path / "w.karst")
    path.chmod(0o600)
    flat.save(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_write_protected_file_is_left_alone(flat, tmp_path):
    flat.save(path := tmp_path / "w.karst")
    path.chmod(0o444)
    before = path.read_bytes()
    flat.sculpt("dig", [(0, 0, 0)])
    with pytest.raises(KarstError, match="write-protected"):
        flat.save(path)
    assert path.read_bytes() == before and os.listdir(tmp_path) == ["w.karst"]


def test_what_a_killed_save_leaves_goes_with_the_next(flat, tmp_path):
    assert subprocess.run([sys.executable, "-c", DYING, tmp_path / "w.karst"], check=False).returncode == 9
    (tmp_path / ".karst-0123456789ab.karst").touch()  # as version 1 named them
    (tmp_path / ".karst-notes").touch()
    assert len(os.listdir(tmp_path)) == 3
    with files.atomic_write(tmp_path / "other.karst") as at_work:
        flat.save(tmp_path / "w.karst")
        assert set(os.listdir(tmp_path)) == {"w.karst", ".karst-notes", at_work.name}


def test_a_denied_rename_is_tried_again_and_then_named(flat, tmp_path, monkeypatch):
    real, denials = os.replace, [PermissionError(13, "Access denied")] * 3

    def replace(*paths):
        if denials:
            raise denials.pop()
        real(*paths)

    monkeypatch.setattr(os, "replace", replace)
    flat.save(tmp_path / "w.karst")
    assert not denials and World.load(tmp_path / "w.karst").landscape == flat.landscape
    monkeypatch.setattr(files, "_PATIENCE_SECONDS", 0.1)
    denials += [PermissionError(13, "Access denied")] * 1000
    with pytest.raises(KarstError, match=r"w\.karst: Access denied"):
        flat.save(tmp_path / "w.karst")
    assert os.listdir(tmp_path) == ["w.karst"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows a name that is not Unicode")
def test_a_name_that_is_not_unicode_is_used_or_refused(bpy, flat, tmp_path):
    flat.save(path := tmp_path / os.fsdecode(b"caf\xe9.karst"))
    assert main(["bake", str(path), "--region", "0", "0", "4", "4", "--out", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out" / "caf_0_0_LOD0.glb").is_file()
    with pytest.raises(KarstError, match="not a file path"):
        flat.save(tmp_path / "\ud800.karst")
