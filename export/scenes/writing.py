"""Which scene, script or single file a bake ends with."""

import functools
from collections.abc import Iterator
from typing import Any

from ..cache_keys import hash_parts
from ..jobs import Baked
from ..options import MeshOptions
from ..output.assets import Asset
from ..output.claims import Owner
from ..output.folder import Folder
from . import gltf, godot, unity, unreal, usd

# Each has `file_names(name)` and `scene(manifest, token)`.
_ENGINES: dict[str, Any] = {"godot": godot, "unity": unity, "unreal": unreal}
_ONE_FILE: dict[str, Any] = {"glb": gltf, "usd": usd}


def scene_files(name: str, options: MeshOptions) -> list[str]:
    files = _ENGINES[options.engine].file_names(name) if options.has_scene else []
    return [*files, *([_ONE_FILE[options.file_format].file_name(name)] if options.one_file else [])]


def scene_assets(
    manifest: dict[str, Any], folder: Folder, contents: str, owner: Owner, options: MeshOptions
) -> Iterator[Asset]:
    """By their keys in the manifest. `contents` is a digest of all the other files."""
    manifest = dict(manifest)
    if options.has_scene:
        # Two levels in one project must not declare the same classes, and both may be called Terrain.
        token = hash_parts(owner.prefix, owner.file, folder.path.resolve().name)[:8]
        baked: Baked = _ENGINES[options.engine].scene(manifest, token)
        yield Asset("scene", hash_parts(baked), baked.files, lambda: baked)
    if options.one_file:
        writer = _ONE_FILE[options.file_format]
        make = functools.partial(writer.whole_region, manifest, folder.read)
        yield Asset("one_file", hash_parts(contents, manifest), [writer.file_name(manifest["name"])], make)
