"""Building the extension zips, with the wheels that each platform needs."""

import json
import subprocess
import sys
import tomllib
import zipfile
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = {
    "linux-x64": ("manylinux2014_x86_64", "manylinux_2_27_x86_64", "manylinux_2_28_x86_64"),
    "windows-x64": ("win_amd64",),
    "macos-arm64": ("macosx_12_0_arm64",),
}
_PYTHONS = "3.11", "3.13"
_LINUX_PYTHONS = *_PYTHONS, "3.14"  # distributions build Blender against their own


def wheels_for(platform: str) -> list[Path]:
    lines = (ROOT / "tools" / "requirements.txt").read_text(encoding="utf-8").splitlines()
    bundled = [line for line in lines if line.endswith("# bundled") and ("darwin" not in line or "macos" in platform)]
    pins = [line.split()[0].rstrip(";") for line in bundled]
    folder = ROOT / ".dev" / "wheels" / platform / f"{zlib.crc32(' '.join(pins).encode()):08x}"
    if not (done := folder / "done").exists():
        tags = [f"--platform={tag}" for tag in PLATFORMS[platform]]
        for python in _LINUX_PYTHONS if platform.startswith("linux") else _PYTHONS:
            options = "--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"
            target = f"--python-version={python}", f"--dest={folder}"
            subprocess.run([sys.executable, "-m", "pip", "download", *options, *target, *tags, *pins], check=True)
        done.touch()
    return sorted(folder.glob("*.whl"))


def _sources() -> list[Path]:
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]["packages"]
    modules = [file for package in packages for file in ROOT.joinpath(*package.split(".")[1:]).glob("*.py")]
    data = "panels/icons/*", "core/gpu/**/*.wgsl", "export/scenes/templates/*.*", "LICENSE"
    return sorted({*modules, *(file for pattern in data for file in ROOT.glob(pattern))})


def build_zip(platform: str, folder: Path) -> Path:
    manifest = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8")
    wheels = wheels_for(platform)
    path = folder / f"karst-{tomllib.loads(manifest)['version']}-{platform}.zip"
    listed = f"platforms = {json.dumps([platform])}\nwheels = {json.dumps([f'./wheels/{w.name}' for w in wheels])}\n"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", listed + manifest)
        for file in _sources():
            archive.write(file, file.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return path


if __name__ == "__main__":
    for name in sys.argv[2:] or PLATFORMS:
        print(build_zip(name, Path(sys.argv[1])))
