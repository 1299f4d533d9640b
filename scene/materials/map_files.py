"""Loading the images of a texture set from a folder, from a zip, or from beside one of them."""

import contextlib
import json
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import bpy

from ...core.base.archives import check_not_encrypted, is_encrypted, opened_zip
from ...core.base.errors import KarstError, printable
from ...core.base.files import existing_file, os_errors_as_karst
from ...shaders.packing import GREY_MAPS, MAX_SIDE
from .map_names import IMAGE_SUFFIXES, is_passed_over
from .map_sets import MapSource, TextureSet, chosen_maps, set_of, texture_sets

MAX_ZIP_BYTES = 1 << 30  # of the maps that are taken, unpacked
MAX_FILES = 5000
_DEEPEST_FOLDER = 4
_LONGEST_NAME = 255
_NAMED_SETS = 6
_USUAL_NAMES = "albedo, color, normal, roughness, ao, height and so on"


class LoadedSet(NamedTuple):
    name: str
    values: dict[str, Any]  # of a layer's properties


def load_set(path: Path) -> LoadedSet:
    with os_errors_as_karst("read", path):
        if path.is_dir():
            return _from_folder(path)
    suffix = existing_file(path).suffix.lower()
    if suffix == ".zip":
        return _from_zip(path)
    if suffix in IMAGE_SUFFIXES:
        return _from_image(path)
    raise KarstError(f"{path.name} is not a folder, a zip or an image; unpack it if it is another kind of archive.")


def _files_within(folder: Path) -> list[PurePosixPath]:
    """Level by level, so that choosing a whole drive by mistake ends soon."""
    level = list(folder.iterdir())
    found = level.copy()
    for _ in range(_DEEPEST_FOLDER):
        parents, level = level, []
        for parent in parents:
            if len(found) + len(level) < MAX_FILES and not is_passed_over(parent.name):
                with contextlib.suppress(OSError):  # a file, or a folder that is closed to us
                    level += parent.iterdir()
        found += level
    return [PurePosixPath(each.relative_to(folder).as_posix()) for each in found if not each.is_dir()]


def _only_set(files: Sequence[PurePosixPath], path: Path, way_out: str) -> TextureSet:
    sets = texture_sets(files)
    if not sets:
        raise KarstError(f"{path} has no image named like a map: {_USUAL_NAMES}.")
    if len(sets) > 1:
        examples = ", ".join(str(each.images[0].file) for each in sets[:_NAMED_SETS])
        more = " and more" if len(sets) > _NAMED_SETS else ""
        raise KarstError(f"{path} holds {len(sets)} texture sets, those of {examples}{more}; {way_out}.")
    return sets[0]


def _gltf_normal_format(files: Sequence[PurePosixPath]) -> str | None:
    """Fab names the images of a glTF file as Unreal does, but glTF has OpenGL's normals."""
    return "opengl" if any(file.suffix.lower() == ".gltf" for file in files) else None


def _baked_normal_format(manifest: bytes) -> str | None:
    """Only its manifest says which normals a bake of Karst's has."""
    try:
        return str(json.loads(manifest)["palette"]["normal_format"])
    except (ValueError, LookupError, TypeError):
        return None  # another program's manifest


def _normal_format_in(folder: Path) -> str | None:
    with contextlib.suppress(OSError):
        if baked := _baked_normal_format((folder / "manifest.json").read_bytes()):
            return baked
    gltf_folder = folder.parent if folder.name.lower() == "textures" else folder
    return _gltf_normal_format([PurePosixPath(file.name) for file in gltf_folder.glob("*.*")])


def _normal_format_in_zip(
    archive: zipfile.ZipFile, members: dict[PurePosixPath, zipfile.ZipInfo], found: TextureSet
) -> str | None:
    manifest = members.get(found.images[0].file.with_name("manifest.json"))
    if manifest and manifest.file_size <= MAX_ZIP_BYTES and not is_encrypted(manifest):
        return _baked_normal_format(_unpacked(archive, manifest)) or _gltf_normal_format(list(members))
    return _gltf_normal_format(list(members))


def _from_folder(folder: Path) -> LoadedSet:
    found = _only_set(_files_within(folder), folder, "pick one image of the set that you want")
    return LoadedSet(printable(folder.resolve().name), _from_disk(folder, found))


def _from_image(image: Path) -> LoadedSet:
    folder, picked = image.parent, PurePosixPath(image.name)
    with os_errors_as_karst("read", folder):
        files = [PurePosixPath(file.name) for file in folder.iterdir() if not file.is_dir()]
    found = set_of(picked, texture_sets(files))
    if not found:
        raise KarstError(f"{image.name} is not named like a map of a set; pick one with {_USUAL_NAMES} in its name.")
    name = " ".join(found.name).title() or folder.resolve().name
    return LoadedSet(printable(name), _from_disk(folder, found, picked))


def _from_disk(folder: Path, found: TextureSet, picked: PurePosixPath | None = None) -> dict[str, Any]:
    normal_format = _normal_format_in((folder / found.images[0].file).parent)
    maps = chosen_maps(found, MAX_SIDE, picked, normal_format)
    with _new_images() as images:
        for file in _files_of(maps):
            try:
                images[file] = bpy.data.images.load(str(folder / file))
            except RuntimeError as error:
                raise KarstError(f"Cannot open {folder / file}; check that it is there and may be read.") from error
        return _layer_values(maps, images)


def _from_zip(path: Path) -> LoadedSet:
    """Nothing is written to disk, so the members' names are only text."""
    with opened_zip(path) as archive, _new_images() as images:
        members = _members(archive, path)
        found = _only_set(list(members), path, "unpack it, and pick one image of the set that you want")
        maps = chosen_maps(found, MAX_SIDE, normal_format=_normal_format_in_zip(archive, members, found))
        _check_members([members[file] for file in _files_of(maps)], path)
        for file in _files_of(maps):
            images[file] = bpy.data.images.new(file.name, 1, 1)
            _fill(images[file], _unpacked(archive, members[file]), path / file.name)
        values = _layer_values(maps, images)
        if damaged := [file.name for file in _files_of(maps) if file in images and not images[file].size[0]]:
            raise KarstError(f"Cannot read {', '.join(damaged)} in {path.name} as an image; download it again.")
    return LoadedSet(printable(path.stem), values)


def _members(archive: zipfile.ZipFile, path: Path) -> dict[PurePosixPath, zipfile.ZipInfo]:
    members = [each for each in archive.infolist() if 0 < len(each.filename) <= _LONGEST_NAME and not each.is_dir()]
    if len(members) > MAX_FILES:
        raise KarstError(f"{path.name} holds {len(members):,} files, and the limit is {MAX_FILES:,}; unpack it first.")
    # Some Windows programs write backslashes.
    return {PurePosixPath(each.filename.replace("\\", "/")): each for each in members}


def _check_members(members: Sequence[zipfile.ZipInfo], path: Path) -> None:
    check_not_encrypted(path, members)
    size = sum(member.file_size for member in members)
    if size > MAX_ZIP_BYTES:
        raise KarstError(
            f"The maps in {path.name} take {size >> 20:,} MiB, and the limit for a zip is {MAX_ZIP_BYTES >> 20:,} MiB; "
            "unpack it, and choose the folder."
        )
    if empty := [member.filename for member in members if not member.file_size]:
        raise KarstError(f"{empty[0]} in {path.name} is empty; download it again.")


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # no more than the size that was checked


def _fill(image: Any, data: bytes, origin: Path) -> None:
    """Store a file in the .blend. Its path leads into the zip, so reloading can never find another file there."""
    image.filepath_raw = printable(str(origin))
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"


def _files_of(maps: dict[str, MapSource]) -> list[PurePosixPath]:
    return sorted({source.file for source in maps.values()})


@contextlib.contextmanager
def _new_images() -> Iterator[dict[PurePosixPath, Any]]:
    """Those that are put here are removed again if anything fails."""
    images: dict[PurePosixPath, Any] = {}
    try:
        yield images
    except BaseException:
        bpy.data.batch_remove(list(images.values()))
        raise


def _lacks_alpha(image: Any) -> bool:
    return bool(image.size[0]) and image.depth not in ((64, 128) if image.is_float else (16, 32))


def _layer_values(maps: dict[str, MapSource], images: dict[PurePosixPath, Any]) -> dict[str, Any]:
    albedo = maps["albedo"].file if "albedo" in maps else None
    for file, image in images.items():
        image.alpha_mode = "CHANNEL_PACKED"
        if file != albedo:
            image.colorspace_settings.name = "Non-Color"
    # A mask map that was saved without its alpha would make the ground a mirror.
    maps = {name: each for name, each in maps.items() if not (each.channel == "A" and _lacks_alpha(images[each.file]))}
    for file in images.keys() - set(_files_of(maps)):
        bpy.data.images.remove(images.pop(file))
    values: dict[str, Any] = {}
    for name, source in maps.items():
        values[f"{name}_map"] = images[source.file]
        if name in GREY_MAPS:
            values |= {f"{name}_channel": source.channel, f"{name}_invert": source.invert}
        elif name == "normal":
            values["normal_format"] = "directx" if source.invert else "opengl"
    return values
