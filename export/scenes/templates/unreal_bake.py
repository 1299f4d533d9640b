"""Reading a bake for Unreal. None of this needs the engine."""

from __future__ import annotations

import hashlib
import itertools
import json
import math
import re
import struct
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

SCRIPT_SUFFIX = "_unreal.py"
CENTIMETRES = 100.0
GROUND_COVER = "grass", "flowers", "reeds", "stones", "tussock", "fern"
# An instance's custom data: three floats for the ground's linear colour, then its tint and its daylight.
SOIL_INDEX, TINT_INDEX, DAYLIGHT_INDEX, CUSTOM_FLOATS = 0, 3, 4, 5
_RECORD = struct.Struct("<3f4he6B")
_LINEAR = [byte / 255 / 12.92 if byte <= 10 else ((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in range(256)]
# The screen size of a sphere as far away as its radius, in Unreal's usual view: 90 degrees wide, at 16:9.
_SCREEN_SIZE_AT_RADIUS = 16 / 9
_LONGEST_NAME = 48


class BuildError(Exception):
    """Its message is for the artist."""


class Bake(NamedTuple):
    folder: Path
    name: str
    manifest: dict[str, Any]


class Pose(NamedTuple):
    position: tuple[float, float, float]
    rotation: tuple[float, float, float, float]
    scale: float


class Batch(NamedTuple):
    """The instances of a tile that one component can draw."""

    model: str
    variant: int
    view_distance: float
    poses: list[Pose]
    custom_data: list[float]


def read_bake(script: Path) -> Bake:
    """The one that the script was written for. Several terrains may share a folder."""
    folder, name = script.parent, script.name.removesuffix(SCRIPT_SUFFIX)
    own = folder / f"{name}_manifest.json"
    path = own if own.is_file() else folder / "manifest.json"
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise BuildError(f"{path} cannot be read. Keep the script beside the other files of its bake.") from error
    # A Mac may store the accents of a file's name apart from their letters.
    if unicodedata.normalize("NFC", manifest["name"]) != unicodedata.normalize("NFC", name):
        raise BuildError(f"{path} describes {manifest['name']}, and not {name}. Bake {name} again.")
    if (manifest["engine"]["name"], manifest["format"]) != ("unreal", "fbx"):
        raise BuildError(f"{path} is not from a bake of FBX files for Unreal. Bake {name} again.")
    if missing := sorted(file for file in _files_in(manifest) if not (folder / file).is_file()):
        raise BuildError(f"{missing[0]} is missing from {folder}. Bake {name} again.")
    return Bake(folder, manifest["name"], manifest)


def _files_in(manifest: dict[str, Any]) -> set[str]:
    instances = manifest["instances"]
    lods = [lod for tile in manifest["tiles"] for lod in tile["lods"]]
    colliders = [tile["collision"] for tile in manifest["tiles"] if tile.get("collision")]
    parts = [*lods, *colliders, *instances["models"], *instances["tiles"], *waters_of(manifest)]
    maps = {file for each in (*lods, *manifest["layers"]) for file in each.get("maps", {}).values()}
    textures = {each for each in (instances["textures"] or {}).values() if isinstance(each, str)}
    parts += [manifest["photo"]] if manifest["photo"] else []
    return {part["file"] for part in parts} | maps | textures


def waters_of(manifest: dict[str, Any]) -> list[dict[str, Any]]:
    water = manifest["water"]
    return [*water["tiles"], *([water["sea"]] if water["sea"] else [])]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]


def asset_name(text: str) -> str:
    """ASCII letters, digits and underscores. A digest stands for whatever had to go, so that names stay apart."""
    plain = re.sub(r"[^A-Za-z0-9_]", "", text)[:_LONGEST_NAME]
    return plain if plain and plain == text else f"{plain}_{_digest(text)}"


def short_name(bake: Bake, file: str) -> str:
    """For the asset of a file. Its folder already has the terrain's name, and Windows allows only short paths."""
    return asset_name(Path(file).stem.removeprefix(f"{bake.name}_"))


def content_folder(bake: Bake, project: Path) -> str:
    """It follows the bake's place, since two terrains may have one name. A bake in the project may move with it."""
    folder, project = bake.folder.resolve(), project.resolve()
    place = folder.relative_to(project) if folder.is_relative_to(project) else folder
    return f"/Game/Karst/{asset_name(bake.name)}_{_digest(place.as_posix())}"


def screen_sizes(radius: float, distances: Sequence[float]) -> list[float]:
    """Where each LOD begins, for bounds of a radius in centimetres and for distances in metres."""
    later = [_SCREEN_SIZE_AT_RADIUS * radius / (distance * CENTIMETRES) for distance in distances]
    return [max([1.0, *(2 * size for size in later)]), *later]


def mesh_endings(model: dict[str, Any]) -> dict[int, tuple[str, ...]]:
    """How the names of each variant's LODs end, but for variants with no faces. A variant may repeat another's."""
    return {
        at: tuple(lod["node"].removeprefix(model["name"]) for lod in variant["lods"])
        for at, variant in enumerate(model["variants"])
        if variant["lods"][0]["triangles"]
    }


def batches_of(bake: Bake, tile: dict[str, Any]) -> list[Batch]:
    table = (bake.folder / tile["file"]).read_bytes()
    if len(table) != tile["count"] * _RECORD.size:
        raise BuildError(f"{tile['file']} does not agree with the manifest. Bake {bake.name} again.")
    records = _RECORD.iter_unpack(table)
    batches: dict[tuple[str, int, float], Batch] = {}
    for run in tile["runs"]:
        for record in itertools.islice(records, run["count"]):
            x, y, z, i, j, k, w, scale, variant, tint, red, green, blue, daylight = record
            key = run["model"], variant, run["view_distance"]
            if key not in batches:
                batches[key] = Batch(*key, [], [])
            length = math.hypot(i, j, k, w)
            batches[key].poses.append(Pose((x, y, z), (i / length, j / length, k / length, w / length), scale))
            batches[key].custom_data.extend((_LINEAR[red], _LINEAR[green], _LINEAR[blue], tint / 255, daylight / 255))
    return list(batches.values())


def overlook(manifest: dict[str, Any]) -> tuple[list[float], list[float]]:
    """A camera's place and direction, from the south."""
    x0, y0, x1, y1 = manifest["region"]
    tops = sorted(tile["bounds"][1][2] for tile in manifest["tiles"]) or [0]
    height = tops[-1] + (y1 - y0) / 12 + 2
    place = [CENTIMETRES * each for each in ((x0 + x1) / 2, -y0, height)]
    return place, [0, (y0 - y1) / 2, tops[len(tops) // 2] - height]
