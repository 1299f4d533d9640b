"""Baking a region to mesh tiles: the one path behind the panel, the menu, scripts and the command."""

import contextlib
import re
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..core.base.errors import KarstError
from ..core.field.material.stage import PAINT
from ..core.field.snapshot import Field
from ..core.sparse.block_map import KINDS_PER_SHEET
from ..scene.materials.owned_blocks import own_key
from .cache_keys import hash_parts, palette_key, shared_key, tile_key
from .claims import UNSAVED, Area, Claim, Owner, relative_name
from .engines import ENGINES
from .folder import Folder, safe_name
from .materials import layer_files
from .options import MeshOptions, Region
from .skirts import floor_of
from .tile_job import Baked, Source, TileJob, bake_tile
from .tiles import Tile, tile_voxels, tiles_of

MANIFEST = "manifest.json"
# It yields None now and then while it waits, so that the bake can be cancelled.
Runner = Callable[[Source, list[TileJob]], Generator[tuple[TileJob, Baked] | None, None, None]]


class Progress(NamedTuple):
    done: int
    total: int
    reused: int = 0
    notice: str = ""


def run_here(source: Source, jobs: list[TileJob]) -> Generator[tuple[TileJob, Baked], None, None]:
    for job in jobs:
        yield job, bake_tile(source, job)


def owner_of(source: Source, folder: Path) -> Owner:
    terrain = source.terrain
    file = relative_name(source.file, folder) if source.file or bpy.app.background else UNSAVED
    return Owner(safe_name(terrain.name), terrain.name, own_key(terrain), file)


def layers_in(field: Field) -> list[int]:
    """The layers that can occur on the ground."""
    painted = {
        channel % KINDS_PER_SHEET - PAINT
        for blocks in (field.edits.tiles, field.edits.bricks)
        for channel in blocks.channels
    }
    painted |= {shape.form.layer for shape in field.edits.shapes.list}
    return sorted(
        {layer for layer in painted if layer >= 0} | {rule.layer for rule in field.landscape.biomes.all_rules}
    )


def bake_tiles(
    source: Source, region: Region, options: MeshOptions, path: Path, overwrite: bool = False, runner: Runner = run_here
) -> Generator[Progress, None, None]:
    """Yields after each tile, and may be abandoned there: a later run goes on from what is on disk."""
    options.check()
    if options.file_format == "usd" and not bpy.app.build_options.usd:
        raise KarstError("This Blender was built without USD; choose another format.")
    owner = owner_of(source, path)
    size = source.field.voxel_size
    jobs = _jobs(source.field, region, options, owner.prefix)
    areas = {label: job.tile.area(size) for label, job in jobs.items()}
    first = next(iter(jobs.values())).tile
    tile_size = tile_voxels(source.field, options.tile_size) * size
    numbered_from = None if options.world_grid else (first.x0 * size, first.y0 * size)
    layout = hash_parts(options.engine, options.file_format, options.material, tile_size, size, numbered_from)
    bake = Claim(owner, _around(areas.values()), layout)
    claims = {label: bake._replace(area=area) for label, area in areas.items()}
    if not options.world_grid:  # another voxel size rounds the same region differently
        claims = {label: claim.within(region.area) for label, claim in claims.items()}
    shared = shared_key(source, options)
    recipes = {label: tile_key(source.field, shared, job) for label, job in jobs.items()}
    with Folder(path, "tiles", MANIFEST, bake, overwrite) as folder:
        yield from (Progress(0, len(jobs)) for _ in folder.open())
        kept = folder.make_way(recipes)
        entries = {label: entry for label, recipe in recipes.items() if (entry := folder.current(label, recipe))}
        waiting = {label: job for label, job in jobs.items() if label not in entries}
        layers = _Layers(source, options, folder, Claim(owner, None))
        folder.check_free(lambda file: file in layers.files or _tile_of(file, options) in waiting)
        reused = len(entries)
        yield Progress(reused, len(jobs), reused)
        with contextlib.closing(runner(source, list(waiting.values()))) as results:
            for result in results:
                if result:
                    label = result[0].label
                    entries[label] = folder.put(label, recipes[label], *result[1], claims[label])
                yield Progress(len(entries), len(jobs), reused)
        tiles = [entry.info for entry in (*entries.values(), *kept) if entry.info]
        engine = ENGINES[options.engine]
        manifest = {
            "name": owner.prefix,
            "engine": {"name": options.engine, "unit": engine.unit, "advice": engine.advice},
            "format": options.file_format,
            "material": options.material,
            "region": _around([*areas.values(), *map(_area_of, (entry.info for entry in kept))]),
            "tile_size": tile_size if kept else (first.x1 - first.x0) * size,
            "voxel_size": size,
            "layers": layers.write(),
            "tiles": sorted(tiles, key=lambda tile: (tile["row"], tile["column"])),
        }
        folder.finish(claims | layers.claims, manifest)
    template = next(iter(jobs.values()))
    if stale := sum(each.recipe != tile_key(source.field, shared, _job_of(each.info, template, size)) for each in kept):
        notice = f"Tiles outside this region are out of date, and may not meet the new ones: {stale} of {len(kept)}."
        yield Progress(len(jobs), len(jobs), reused, notice)


def _jobs(field: Field, region: Region, options: MeshOptions, name: str) -> dict[str, TileJob]:
    tiles = tiles_of(field, region, options.tile_size, options.world_grid)
    sets = layers_in(field)[-1] // 4 + 1 if options.material == "weights" else 0
    floor = floor_of(field, region) if options.is_closed else 0.0
    labels = (f"{name}_{tile.label(options.world_grid)}" for tile in tiles)
    return {label: TileJob(label, name, tile, options, floor, sets) for label, tile in zip(labels, tiles, strict=True)}


def _job_of(tile: dict[str, Any], like: TileJob, voxel_size: float) -> TileJob:
    """The job that would bake a tile of the manifest today."""
    corners = (round(each / voxel_size) for each in _area_of(tile))
    return like._replace(label=tile["name"], tile=Tile(tile["column"], tile["row"], *corners))


def _tile_of(file: str, options: MeshOptions) -> str | None:
    """The label of the tile that would write a file of this name."""
    ending = rf"(_LOD\d|_Collision)?(_albedo|_normal|_orm)?\.({options.file_format}c?|mtl|png)"
    found = re.fullmatch(rf"(.+_[EW]?\d+_[NS]?\d+){ending}", file)
    return found[1] if found else None


def _area_of(tile: dict[str, Any]) -> Area:
    (x0, y0, _), (x1, y1, _) = tile["bounds"]
    return x0, y0, x1, y1


def _around(areas: Iterable[Area]) -> Area:
    x0, y0, x1, y1 = zip(*areas, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


class _Layers:
    """The manifest's list of layers, and for weights their maps."""

    def __init__(self, source: Source, options: MeshOptions, folder: Folder, claim: Claim) -> None:
        used = layers_in(source.field)
        name = claim.owner.prefix
        self._folder = folder
        self._recipe = palette_key(source.terrain) if options.material == "weights" else ""
        layers = [layer for layer in source.terrain.karst.palette.layers if layer.number in used]
        self._listed = {
            f"{name} layer {each.number}": {
                "number": each.number,
                "name": each.name,
                "scale": each.scale,
                "tint": list(each.tint),
            }
            for each in layers
        }
        self.claims = dict.fromkeys(self._listed, claim) if self._recipe else {}
        self._stale = {
            key: layer_files(layer, name)
            for key, layer in zip(self.claims, layers, strict=False)
            if not folder.current(key, self._recipe)
        }
        self.files = {file for maps in self._stale.values() for file, _ in maps.values()}

    def write(self) -> list[dict[str, Any]]:
        for key, claim in self.claims.items():
            if (maps := self._stale.get(key)) is not None:
                names = {kind: file for kind, (file, _) in maps.items()}
                self._folder.put(key, self._recipe, dict(maps.values()), names, claim)
            layer = self._listed[key]
            number = layer["number"]
            layer |= {"colour_set": number // 4, "channel": "RGBA"[number % 4], "maps": self._folder.info(key)}
        return list(self._listed.values())
