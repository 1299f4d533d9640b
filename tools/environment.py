"""The virtual environment and the system libraries that the developer commands need."""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / ".dev"
_PYTHONS = (3, 11), (3, 13)
# What the bpy wheel links, and what EEVEE and the GPU backend need without a GPU, with their Debian packages.
_LIBRARIES = {
    "libX11.so.6": "libx11-6",
    "libXrender.so.1": "libxrender1",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libSM.so.6": "libsm6",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libEGL_mesa.so.0": "libegl-mesa0 libgl1-mesa-dri",
    "libvulkan.so.1": "libvulkan1",
    "libvulkan_lvp.so": "mesa-vulkan-drivers",
}
_PIP_INSTALL = "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"
_VALIDATOR = "gltf-validator@2.0.0-dev.3.10"


def run(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=cwd, env=os.environ | (env or {})):
        sys.exit(status)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_packages(*packages: str) -> None:
    """Install Debian or Ubuntu packages, if that needs no password. The caller checks that they came."""
    if shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo")):
        apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
        apt = apt if os.geteuid() == 0 else ["sudo", "-n", *apt]
        subprocess.call([*apt, "update"])
        subprocess.call([*apt, "install", "-y", "--no-install-recommends", *packages])


def install_system_libraries() -> None:
    missing = [library for library in _LIBRARIES if sys.platform == "linux" and not _loads(library)]
    packages = " ".join(_LIBRARIES[library] for library in missing)
    if missing:
        install_packages(*packages.split())
    if missing := [library for library in missing if not _loads(library)]:
        sys.exit(f"Blender needs {', '.join(missing)}. On Debian or Ubuntu: sudo apt-get install {packages}")


def install_validator() -> None:
    """Khronos's glTF validator. Without npm, the tests that use it are skipped."""
    if (npm := shutil.which("npm")) and not (WORK / "node_modules" / "gltf-validator").is_dir():
        run(npm, "install", "--silent", "--no-package-lock", "--no-save", "--prefix", WORK, _VALIDATOR)


def install_once(python: Path, folder: Path, groups: tuple[str, ...], *options: str) -> bool:
    """Install the pinned packages and those of each group, unless `folder` records that they are there."""
    pins = ROOT / "tools" / "requirements.txt"
    files = [pins, *(pins.with_stem(f"requirements-{group}") for group in groups)]
    done = folder / "-".join(("requirements", *groups, "done"))
    content = b"".join(file.read_bytes() for file in (*files, ROOT / "pyproject.toml"))
    state = hashlib.sha256(content + bytes(ROOT)).digest()
    if done.exists() and done.read_bytes() == state:
        return False
    print(f"Installing {', '.join(file.name for file in files)}", flush=True)
    run(python, *_PIP_INSTALL, *options, *(f"--requirement={file}" for file in files))
    done.write_bytes(state)
    return True


def python_with(*groups: str) -> Path:
    """This interpreter's environment, with Karst and the pinned packages of each group."""
    if sys.version_info[:2] not in _PYTHONS:
        sys.exit(f"This is Python {sys.version.split()[0]}, but bpy needs 3.11 (Blender 4.5) or 3.13 (Blender 5.2).")
    install_system_libraries()
    folder = WORK / f"python{sys.version_info[0]}.{sys.version_info[1]}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    if install_once(python, folder, groups):
        run(python, *_PIP_INSTALL, "--no-deps", "--editable", ROOT)  # bpy brings its own OpenImageIO
    return python


def install_apart(python: Path, pin: str) -> str:
    """One package, in a folder of its own. It acts only where that folder is on PYTHONPATH."""
    folder = WORK / pin.replace("==", "-")
    if not (done := folder / "done").exists():
        print(f"Installing {pin}", flush=True)
        run(python, *_PIP_INSTALL, "--no-deps", "--upgrade", f"--target={folder}", pin)
        done.touch()
    return str(folder)
