"""Checks a release's tag against the manifest, and writes the index of an extension repository."""

import argparse
import hashlib
import json
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_LISTED = "schema_version", "id", "name", "tagline", "version", "type", "maintainer", "license", "blender_version_min"


def check_tag(tag: str) -> bool:
    """Whether it names a pre-release, as v1.2.0-beta.1 does."""
    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
    if tag != f"v{version}":
        sys.exit(f"The tag is {tag}, but blender_manifest.toml has version {version}; tag it v{version}.")
    return "-" in version


def write_index(folder: Path, base_url: str) -> None:
    """Blender's `extension server-generate` writes the same, but with addresses beside the index."""
    entries = []
    for archive in sorted(folder.glob("karst-*.zip")):
        with zipfile.ZipFile(archive) as opened:
            manifest = tomllib.loads(opened.read("blender_manifest.toml").decode())
        data = archive.read_bytes()
        entries.append(
            {name: manifest[name] for name in (*_LISTED, "platforms", "tags", "permissions")}
            | {
                "archive_url": f"{base_url}/{archive.name}",
                "archive_size": len(data),
                "archive_hash": f"sha256:{hashlib.sha256(data).hexdigest()}",
            }
        )
    if not entries:
        sys.exit(f"{folder} holds no zips; run `python3 tools/dev.py build` first.")
    (folder / "index.json").write_text(json.dumps({"version": "v1", "blocklist": [], "data": entries}, indent=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tag")
    parser.add_argument("--index", nargs=2, metavar=("FOLDER", "URL"), help="where the zips are, and will be")
    arguments = parser.parse_args()
    print(f"prerelease={json.dumps(check_tag(arguments.tag))}")
    if arguments.index:
        write_index(Path(arguments.index[0]), arguments.index[1])
