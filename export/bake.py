"""Baking a region to mesh tiles: the one path behind the panel, the menu, scripts and the command."""

import contextlib
import re
from collections.abc import Callable, Generator, Iterable, Mapping
from pathlib import Path
from typing import Any

import bpy

from ..core.base.errors import KarstError
from .cache_keys import hash_parts
from .estimate import estimate
from .jobs import GROUND, PARTS, PLANTS, WATER, Baked, Progress, Source, TileJob
from .layers import layers_in
from .level.instances import plantings_of
from .level.manifest import Level
from .level.water import may_have_water
from .meshes import notices
from .meshes.bake_tile import bake_tile
from .meshes.recipes import Recipes
from .meshes.skirts import floor_of
from .meshes.tiles import tile_voxels, tiles_of
from .options import MeshOptions, Region
from .output.assets import Assets
from .output.claims import Area, Claim
from .output.folder import Folder
from .output.journal import Entry
from .scenes.gltf import check_fits
from .scenes.usd import check_usd_modules
from .scenes.writing import scene_assets, scene_files
from .sources import owner_of

MANIFEST = "manifest.json"
# It yields None now and then while it waits, so that the bake can be cancelled.
Runner = Callable[[Source, list[TileJob]], Generator[tuple[TileJob, dict[str, Baked]] | None, None, None]]


def run_here(source: Source, jobs: list[TileJob]) -> Generator[tuple[TileJob, dict[str, Baked]], None, None]:
    for job in jobs:
        yield job, bake_tile(source, job)


def bake_tiles(
    source: Source, region: Region, options: MeshOptions, path: Path, overwrite: bool = False, runner: Runner = run_here
) -> Generator[Progress, None, None]:
    """Yields after each tile, and may be abandoned there: a later run goes on from what is on disk."""
    _check(source, region, options)
    owner = owner_of(source, path)
    size = source.field.voxel_size
    jobs = _jobs(source, region, options, owner.prefix)
    first = jobs[0].tile
    tile_size = tile_voxels(source.field, options.tile_size) * size
    numbered_from = None if options.world_grid else (first.x0 * size, first.y0 * size)
    layout = hash_parts(options.engine, options.file_format, options.material, tile_size, size, numbered_from)
    bake = Claim(owner, _around(job.tile.area(size) for job in jobs), layout)
    claims = {job.key(part): bake._replace(area=job.tile.area(size)) for job in jobs for part in job.parts}
    if not options.world_grid:  # another voxel size rounds the same region differently
        claims = {key: claim.within(region.area) for key, claim in claims.items()}
    recipes_of = Recipes(source, options)
    recipes = {key: recipe for job in jobs for key, recipe in recipes_of(job).items()}
    level = Level(source, owner.prefix, options, jobs[0].plantings)
    with Folder(path, "tiles", MANIFEST, bake, overwrite) as folder:
        yield from (Progress(0, len(jobs)) for _ in folder.open())
        kept = folder.make_way(recipes)
        entries = {key: entry for key, recipe in recipes.items() if (entry := folder.current(key, recipe))}
        waiting = [job._replace(parts=[part for part in job.parts if job.key(part) not in entries]) for job in jobs]
        waiting = [job for job in waiting if job.parts]
        assets = Assets(folder, owner)
        shared = {*level.stale_files(assets), *scene_files(owner.prefix, options)}
        stale = recipes.keys() - entries.keys()
        folder.check_free(lambda file: file in shared or _key_of(file, options) in stale)
        done = reused = len(jobs) - len(waiting)
        yield Progress(done, len(jobs), reused)
        with contextlib.closing(runner(source, waiting)) as results:
            for result in results:
                if result:
                    job, parts = result
                    for key, baked in ((job.key(part), baked) for part, baked in parts.items()):
                        entries[key] = folder.put(key, recipes[key], *baked, claims[key])
                    done += 1
                yield Progress(done, len(jobs), reused)
        infos = _by_part(entries | kept)
        area = _around([*(job.tile.area(size) for job in jobs), *map(_area_of, _by_part(kept)[GROUND])])
        writing = level.write(assets, infos, area, tile_size if kept else (first.x1 - first.x0) * size)
        manifest = yield from _reporting(writing, Progress(done, len(jobs), reused))
        contents = hash_parts(sorted(entry.recipe for entry in (entries | kept).values()), assets.recipes)
        for asset in scene_assets(manifest, folder, contents, owner, options):
            manifest[asset.key] = assets.write(asset)
        folder.finish(claims | assets.claims, manifest)
        told = [*notices.of_kept_tiles(source, jobs[0], _by_part(kept)[GROUND], kept, recipes_of)]
        told += notices.of_layers(source, jobs[0].layers)
        told += notices.of_godots_files(manifest, folder) if options.has_godot_scene else []
    if told:
        yield Progress(len(jobs), len(jobs), reused, " ".join(told))


def _check(source: Source, region: Region, options: MeshOptions) -> None:
    options.check()
    if options.file_format == "usd" and not bpy.app.build_options.usd:
        raise KarstError("This Blender was built without USD; choose another format.")
    if options.one_file and options.file_format == "usd":
        check_usd_modules()
    elif options.one_file and not options.simplify:
        check_fits(estimate(source.field, region, options).triangles)


def _reporting(steps: Generator[None, None, Any], progress: Progress) -> Generator[Progress, None, Any]:
    """Yield the same progress at each of the steps, and return their result."""
    try:
        while True:
            next(steps)
            yield progress
    except StopIteration as finished:
        return finished.value


def _jobs(source: Source, region: Region, options: MeshOptions, name: str) -> list[TileJob]:
    field = source.field
    tiles = tiles_of(field, region, options.tile_size, options.world_grid)
    layers = layers_in(field) if options.material == "weights" else []
    floor = floor_of(field, region) if options.is_closed else 0.0
    plantings = plantings_of(source, options)
    jobs = []
    for tile in tiles:
        has_water = (
            options.water and options.allows_plants_and_water and may_have_water(field, tile.area(field.voxel_size))
        )
        wanted = {GROUND: True, PLANTS: bool(plantings), WATER: has_water}
        parts = [part for part, is_wanted in wanted.items() if is_wanted]
        label = f"{name}_{tile.label(options.world_grid)}"
        jobs.append(TileJob(label, name, tile, options, floor, layers, plantings, parts))
    return jobs


def _by_part(entries: Mapping[str, Entry]) -> dict[str, list[Any]]:
    infos: dict[str, list[Any]] = {part: [] for part in PARTS}
    for key, entry in entries.items():
        if entry.info:
            infos[key.partition(" ")[2] or GROUND].append(entry.info)
    return infos


def _key_of(file: str, options: MeshOptions) -> str | None:
    """The journal key of the tile's part that would write a file of this name, or None."""
    mesh = rf"\.({options.file_format}c?|mtl)"
    maps = r"_(albedo|normal|orm|roughness|metallic)\.png"
    endings = {
        "": rf"(_LOD\d|_Collision)?{mesh}|(_LOD\d|_Far){maps}",
        f" {PLANTS}": r"_instances\.(bin|tres)",
        f" {WATER}": f"_Water{mesh}",
    }
    for part, ending in endings.items():
        if found := re.fullmatch(rf"(.+_[EW]?\d+_[NS]?\d+)({ending})", file):
            return found[1] + part
    return None


def _area_of(tile: dict[str, Any]) -> Area:
    (x0, y0, _), (x1, y1, _) = tile["bounds"]
    return x0, y0, x1, y1


def _around(areas: Iterable[Area]) -> Area:
    x0, y0, x1, y1 = zip(*areas, strict=True)
    return min(x0), min(y0), max(x1), max(y1)
