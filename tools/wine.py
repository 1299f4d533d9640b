"""The Windows builds of Python and bpy, run on Linux under Wine. All of it lives in .dev."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import zips
from environment import ROOT, WORK, install_once, install_packages, run

_FOLDER = WORK / "windows3.11"
_PYTHON = _FOLDER / "python"
_SITE = _PYTHON / "Lib" / "site-packages"
_SECONDS_PER_FILE = 1500
_ENVIRONMENT = {
    "WINEPREFIX": str(_FOLDER / "prefix"),
    "WINEDEBUG": "-all",
    # No prompts for Mono, Gecko or a debugger, and no DirectX 12 adapter, which could not compile a shader.
    # Microsoft's C and C++ libraries come with Python. Wine's C library lacks cexp, and its C++ library crashes when
    # it prints through Microsoft's C library.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,d3d12=;ucrtbase,msvcp140,vcruntime140,vcruntime140_1,concrt140=n,b",
    "WINEPATH": f"Z:{_PYTHON};Z:{_PYTHON}/Library/bin",
    "LC_ALL": "C.UTF-8",  # for file names
    "KARST_CACHE_DIR": f"Z:{_FOLDER}/cache",
    "KARST_BLENDER": "",
}


def set_up() -> None:
    if sys.version_info[:2] != (3, 11):  # its pip fetches the wheels, and Wine 8 lacks a function that 3.13 calls
        sys.exit("The Windows tests need Python 3.11.")
    if not shutil.which("wine"):
        install_packages("wine", "wine64")
    for program in "wine", "micromamba":
        if not shutil.which(program):
            sys.exit(f"The Windows tests need {program} on PATH.")
    _FOLDER.mkdir(parents=True, exist_ok=True)
    if not (ready := _FOLDER / "ready").exists():
        print("Installing Python for Windows", flush=True)
        run("wineboot", "--init", env=_ENVIRONMENT)
        run("wine", "winecfg", "-v", "win10", env=_ENVIRONMENT)
        create = "micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "--platform", "win-64"
        run(*create, "--prefix", _PYTHON, "python=3.11.11")
        _SITE.mkdir(parents=True, exist_ok=True)
        ready.touch()
    target = "--upgrade", f"--target={_SITE}", "--platform=win_amd64", "--only-binary=:all:"
    install_once(Path(sys.executable), _FOLDER, ("test", "wine"), *target)
    (zip_target,) = zips.targets("windows-x64", "3.11")
    zips.wheels_for(zip_target)  # so that a test can build the zip without Wine's pip
    (_SITE / "karst").unlink(missing_ok=True)
    (_SITE / "karst").symlink_to(ROOT, target_is_directory=True)


def run_tests(files: list[Path], options: list[str]) -> list[Path]:
    """Each file has a process of its own, so that a crash in Wine costs only that file. Returns those that failed."""
    command = ["wine", str(_PYTHON / "python.exe"), "-m", "pytest", "-p", "no:cacheprovider", *options]
    failed = []
    for file in files:
        print(f"== {file.name} on Windows", flush=True)
        # Wine's console cannot be a file, so the output is passed on through a pipe.
        with subprocess.Popen(
            ["timeout", str(_SECONDS_PER_FILE), *command, str(file.relative_to(ROOT))],
            cwd=ROOT,
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            assert process.stdout
            for line in process.stdout:
                print(line.decode(errors="replace").rstrip(), flush=True)
        if process.returncode:
            failed.append(file)
    return failed
