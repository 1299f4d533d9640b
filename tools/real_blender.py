"""Debian sid's Blender, which can open a window, unpacked under .dev.

It is started through its own dynamic loader, so it needs no chroot and sees the machine's files where they are.
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from environment import ROOT, WORK, install_once, install_packages, run

_FOLDER = WORK / "blender"
_TREE = _FOLDER / "debian"
_LIBRARIES = _TREE / "usr" / "lib" / "x86_64-linux-gnu"
_PYTHON_HOME = _FOLDER / "python"
_SITE = _FOLDER / "site"
_PACKAGES = (
    "blender",
    # What Blender's own builds bundle, and pip for the tests that run inside it.
    *("python3-cattr", "python3-numpy", "python3-openimageio", "python3-pip", "python3-requests", "python3-zstandard"),
    # Mesa's software drivers.
    *("libegl1", "libegl-mesa0", "libgl1", "libgl1-mesa-dri", "libglx-mesa0", "mesa-vulkan-drivers"),
)
_DATE_CHECKS = "Acquire::Check-Valid-Until ", "Acquire::Check-Date "
_SCREEN_PROGRAMS = {"xvfb-run": "xvfb", "xauth": "xauth", "import": "imagemagick", "tesseract": "tesseract-ocr"}


def _unpack() -> None:
    """Nothing is configured, which takes a fraction of the time of an installation."""
    if not shutil.which("mmdebstrap"):
        install_packages("mmdebstrap", "debian-archive-keyring")
    if not shutil.which("mmdebstrap"):
        sys.exit("Setting up a windowed Blender needs mmdebstrap. Or set KARST_BLENDER to a Blender of your own.")
    print("Unpacking Blender", flush=True)
    shutil.rmtree(_FOLDER, ignore_errors=True)  # what an interrupted run left
    _FOLDER.mkdir(parents=True)
    # Pass on this system's own date checks, which are off where apt reads a snapshot of the archive.
    settings = subprocess.check_output(["apt-config", "dump"], text=True).splitlines()
    dates = [f"--aptopt={line}" for line in settings if line.startswith(_DATE_CHECKS)]
    options = "--quiet", "--mode=chrootless", "--variant=extract", f"--include={','.join(_PACKAGES)}"
    run("mmdebstrap", *options, *dates, "sid", _TREE)


def _write_launcher(path: Path, variables: dict[str, Path | str], program: Path) -> None:
    # Configuring the packages would have linked these folders' libraries into the first.
    others = (_LIBRARIES / name for name in ("blas", "lapack", "pulseaudio", "libproxy"))
    search_path = ":".join(map(str, (_LIBRARIES, _LIBRARIES.parent, *others)))
    loader = _LIBRARIES / "ld-linux-x86-64.so.2", "--library-path", search_path, "--argv0", path
    assignments = (f"{name}={value}" for name, value in variables.items())
    command = shlex.join(map(str, ("env", *assignments, *loader, program)))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
    path.chmod(0o755)


def _python() -> Path:
    """Blender starts this for its extension commands."""
    return _PYTHON_HOME / "bin" / (_TREE / "usr" / "bin" / "python3").readlink().name


def _write_blenders_launcher(path: Path, **more_variables: Path) -> None:
    shared = _TREE / "usr" / "share"
    variables: dict[str, Path | str] = {
        "BLENDER_SYSTEM_PYTHON": _PYTHON_HOME,
        "BLENDER_SYSTEM_RESOURCES": shared / "blender",
        "__EGL_VENDOR_LIBRARY_DIRS": shared / "glvnd" / "egl_vendor.d",
        "LIBGL_DRIVERS_PATH": _LIBRARIES / "dri",
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "VK_DRIVER_FILES": next(shared.glob("vulkan/icd.d/lvp_icd*.json")),
    }
    _write_launcher(path, variables | more_variables, _TREE / "usr" / "bin" / "blender")


def set_up() -> Path:
    """Unpack Blender, unless it is there, and return its launcher."""
    if sys.platform != "linux":
        sys.exit("The windowed Blender is Debian's, so it needs Linux.")
    if not (launcher := _FOLDER / "blender").exists():
        _unpack()
        _write_launcher(_python(), {"PYTHONHOME": _PYTHON_HOME}, _TREE / "usr" / "bin" / _python().name)
        (_PYTHON_HOME / "lib").symlink_to(_LIBRARIES.parent)
        _write_blenders_launcher(launcher)
    return launcher


def _missing_packages() -> list[str]:
    return [package for program, package in _SCREEN_PROGRAMS.items() if not shutil.which(program)]


def set_up_screen() -> None:
    """Install the virtual screen, and the programs that read it."""
    if missing := _missing_packages():
        install_packages(*missing)
    if missing := _missing_packages():
        sys.exit(f"The windowed tests lack programs. On Debian or Ubuntu: sudo apt-get install {' '.join(missing)}")


def set_up_for_tests() -> Path:
    """A program that starts it with Karst and the packages of the tests on PYTHONPATH."""
    set_up()
    install_once(_python(), _FOLDER, ("test",), "--upgrade", f"--target={_SITE}", "--only-binary=:all:")
    (_SITE / "karst").unlink(missing_ok=True)
    (_SITE / "karst").symlink_to(ROOT, target_is_directory=True)
    launcher = _FOLDER / "blender-for-tests"
    _write_blenders_launcher(launcher, PYTHONPATH=_SITE)
    return launcher
