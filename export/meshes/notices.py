"""What the user should know of a bake of meshes that has gone well."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..jobs import PARTS, Source, TileJob
from ..layers import channels_of
from ..output.folder import Folder
from ..output.journal import Entry
from ..scenes.godot_imports import leaves_no_pinholes
from .recipes import Recipes
from .tiles import Tile


def _job_of(tile: dict[str, Any], like: TileJob, voxel_size: float) -> TileJob:
    """The job that would bake a tile of the manifest today."""
    corners = (round(each / voxel_size) for end in tile["bounds"] for each in end[:2])
    return like._replace(label=tile["name"], tile=Tile(tile["column"], tile["row"], *corners), parts=PARTS)


def of_kept_tiles(
    source: Source, like: TileJob, tiles: Sequence[dict[str, Any]], kept: Mapping[str, Entry], recipes_of: Recipes
) -> Iterator[str]:
    recipes = (recipes_of(_job_of(tile, like, source.field.voxel_size)) for tile in tiles)
    if stale := sum(any(key in kept and kept[key].recipe != now for key, now in each.items()) for each in recipes):
        yield f"Tiles outside this region are out of date, and may not meet the new ones: {stale} of {len(tiles)}."
    if mixed := sum(tile.get("layers", []) != list(like.layers) for tile in tiles):
        yield f"The level has other layers now, so {mixed} of them will show the wrong ones until you bake them again."


def of_layers(source: Source, layers: Sequence[int]) -> Iterator[str]:
    if left_out := set(layers) - channels_of(layers).keys():
        names = ", ".join(layer.name for layer in source.terrain.karst.palette.layers if layer.number in left_out)
        yield f"An engine's vertices have no room for so many layers, so only the colour sets hold {names}."


def of_godots_files(manifest: dict[str, Any], folder: Folder) -> Iterator[str]:
    """Warnings about the import settings and the user's scene, which a bake leaves as it finds them."""
    files = [f"{lod['file']}.import" for tile in manifest["tiles"] for lod in tile["lods"]]
    if unfit := [file for file in files if (folder.path / file).exists() and not leaves_no_pinholes(folder.read(file))]:
        yield (
            f"Godot compresses {len(unfit)} of the tiles' files, which opens pinholes; "
            f"delete their import settings, such as {unfit[0]}, and bake again."
        )
    own, level = f"{manifest['name']}.tscn", f"{manifest['name']}_level.tscn"
    if level.encode() not in folder.read(own):
        yield f"{own} is a scene of your own that lacks the level; open {level}, or add that to it."
