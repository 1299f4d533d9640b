"""Checks a release's tag against the manifest, and writes the index of an extension repository."""

import argparse
import importlib.util
import json
import subprocess
import sys
import tomllib
from pathlib import Path

from environment import ROOT


def check_tag(tag: str) -> bool:
    """Exit unless the tag is the manifest's version. Returns whether it is a pre-release, as v1.2.0-beta.1 is."""
    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))["version"]
    if tag != f"v{version}":
        sys.exit(f"The tag is {tag}, but blender_manifest.toml has version {version}; tag it v{version}.")
    return "-" in version


def extension_command() -> list[str]:
    """Blender's `extension` command, which is a script in the bpy wheel."""
    bpy = importlib.util.find_spec("bpy")
    if not (bpy and bpy.origin):
        sys.exit("This needs bpy; run it through `python3 tools/dev.py release`.")
    return [sys.executable, str(next(Path(bpy.origin).parent.rglob("blender_ext.py")))]


def write_index(folder: Path, base_url: str) -> None:
    """Write index.json with Blender's own command, and make its addresses absolute."""
    if not list(folder.glob("karst-*.zip")):
        sys.exit(f"{folder} holds no zips; run `python3 tools/dev.py build` first.")
    subprocess.run([*extension_command(), "server-generate", f"--repo-dir={folder}"], stdout=sys.stderr, check=True)
    index = json.loads((folder / "index.json").read_bytes())
    for entry in index["data"]:
        entry["archive_url"] = f"{base_url}/{entry['archive_url'].removeprefix('./')}"
    (folder / "index.json").write_text(json.dumps(index, indent=1), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tag")
    parser.add_argument("--index", nargs=2, metavar=("FOLDER", "URL"), help="where the zips are, and will be")
    arguments = parser.parse_args()
    print(f"prerelease={json.dumps(check_tag(arguments.tag))}")
    if arguments.index:
        write_index(Path(arguments.index[0]), arguments.index[1])
