"""Builds the extension zips: one for each platform and Python, with the wheels that it needs."""

import argparse
import json
import re
import subprocess
import sys
import tomllib
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from environment import ROOT

_MAX_BYTES = 130_000_000


class Platform(NamedTuple):
    name: str
    sys_platform: str
    wheel_tags: tuple[str, ...]


class Python(NamedTuple):
    version: str
    first_blender: tuple[int, int]
    last_blender: tuple[int, int]
    official: bool = True


class Target(NamedTuple):
    platform: Platform
    python: Python


_LINUX = Platform("linux-x64", "linux", ("manylinux2014_x86_64", "manylinux_2_27_x86_64", "manylinux_2_28_x86_64"))
_WINDOWS = Platform("windows-x64", "win32", ("win_amd64",))
_MACOS = Platform("macos-arm64", "darwin", ("macosx_15_0_arm64",))  # pip also takes wheels for an older macOS
_OFFICIAL_PYTHONS = Python("3.11", (4, 5), (5, 0)), Python("3.13", (5, 1), (5, 3))
_TARGETS = (
    *(Target(platform, python) for platform in (_LINUX, _WINDOWS, _MACOS) for python in _OFFICIAL_PYTHONS),
    Target(_LINUX, Python("3.14", (5, 1), (5, 3), official=False)),  # distributions build against their own Python
)


def targets(platform: str | None = None, python: str | None = None) -> list[Target]:
    """Those of this platform and this Python, or of all where none is given."""
    return [
        each for each in _TARGETS if platform in (None, each.platform.name) and python in (None, each.python.version)
    ]


def _holds(marker: str, target: Target) -> bool:
    """Evaluates an environment marker. Pip would judge it by the machine that builds, not by the target."""
    variables = {"python_version": target.python.version, "sys_platform": target.platform.sys_platform}
    match = re.fullmatch(r'(python_version|sys_platform) (==|!=) "(.+?)"', marker)
    if not match:
        sys.exit(f"A bundled pin has the marker {marker}; compare python_version or sys_platform with == or !=.")
    variable, operator, value = match.groups()
    equal = variables[variable] == value
    return equal if operator == "==" else not equal


def _pins(target: Target) -> list[str]:
    lines = (ROOT / "tools" / "requirements.txt").read_text(encoding="utf-8").splitlines()
    bundled = [line.removesuffix("  # bundled") for line in lines if line.endswith("# bundled")]
    split = [line.partition("; ") for line in bundled]
    return [pin for pin, _, marker in split if not marker or _holds(marker, target)]


def wheels_for(target: Target) -> list[Path]:
    """Downloads them, unless they are there already."""
    pins = _pins(target)
    cache_key = zlib.crc32(" ".join(pins).encode())
    folder = ROOT / ".dev" / "wheels" / target.platform.name / f"{target.python.version}-{cache_key:08x}"
    if not (done := folder / "done").exists():
        download = sys.executable, "-m", "pip", "download", f"--dest={folder}"
        options = "--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"
        tags = [f"--platform={tag}" for tag in target.platform.wheel_tags]
        subprocess.run([*download, *options, f"--python-version={target.python.version}", *tags, *pins], check=True)
        done.touch()
    return sorted(folder.glob("*.whl"))


def _sources() -> list[Path]:
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    files = {ROOT / "LICENSE"}
    for package in setup["packages"]:
        for pattern in "*.py", *setup["package-data"].get(package, ()):
            files.update(ROOT.joinpath(*package.split(".")[1:]).glob(pattern))
    return sorted(files)


def _dotted(*numbers: int) -> str:
    return ".".join(map(str, numbers))


def _name(target: Target, version: str) -> str:
    blenders = f"{_dotted(*target.python.first_blender)}-{_dotted(*target.python.last_blender)}"
    python = "" if target.python.official else f"-python-{target.python.version}"
    return f"karst-{version}-blender-{blenders}-{target.platform.name}{python}.zip"


def _manifest_for(target: Target, manifest: str, wheels: list[Path]) -> str:
    """The project's manifest, narrowed to what the target suits."""
    major, minor = target.python.last_blender
    fields = {
        "blender_version_min": _dotted(*target.python.first_blender, 0),
        "blender_version_max": _dotted(major, minor + 1, 0),  # the first that Blender refuses
        "platforms": [target.platform.name],
        "wheels": [f"./wheels/{wheel.name}" for wheel in wheels],
    }
    narrowed = [f"{name} = {json.dumps(value)}" for name, value in fields.items()]
    kept = [line for line in manifest.splitlines() if not line.startswith(tuple(fields))]
    return "\n".join([*narrowed, *kept, ""])


def build_zip(target: Target, folder: Path) -> Path:
    manifest = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8")
    wheels = wheels_for(target)
    path = folder / _name(target, tomllib.loads(manifest)["version"])
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", _manifest_for(target, manifest, wheels))
        for file in _sources():
            archive.write(file, file.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    if (size := path.stat().st_size) >= _MAX_BYTES:
        sys.exit(f"{path.name} has {size:,} bytes, but must stay under {_MAX_BYTES:,}; bundle less.")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--platform", choices=sorted({each.platform.name for each in _TARGETS}))
    parser.add_argument("--python", choices=sorted({each.python.version for each in _TARGETS}))
    arguments = parser.parse_args()
    chosen = targets(arguments.platform, arguments.python)
    if not chosen:
        parser.error(f"there is no zip for Python {arguments.python} on {arguments.platform}")
    for target in chosen:
        print(build_zip(target, arguments.folder))


if __name__ == "__main__":
    main()
