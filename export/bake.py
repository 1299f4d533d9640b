"""Baking a region to mesh tiles: the one path behind the panel, the menu, scripts and the command."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..core.errors import KarstError
from ..core.field.biomes import rules_of
from ..core.field.blocks import KINDS_PER_SHEET
from ..core.field.edits import PAINT
from ..core.field.field import Field
from .engines import ENGINES
from .folder import Folder, safe_name
from .options import MeshOptions, Region
from .recipes import palette_recipe, shared_recipe, tile_recipe
from .sides import floor_of
from .surfaces import layer_files
from .tile_job import Baked, Source, TileJob, bake_tile
from .tiles import tiles_of

MANIFEST = "manifest.json"
Runner = Callable[[Source, list[TileJob]], Generator[tuple[TileJob, Baked], None, None]]


class Progress(NamedTuple):
    done: int
    total: int
    reused: int = 0


def run_here(source: Source, jobs: list[TileJob]) -> Generator[tuple[TileJob, Baked], None, None]:
    for job in jobs:
        yield job, bake_tile(source, job)


def layers_in(field: Field) -> list[int]:
    """The layers that can occur on the ground."""
    painted = {
        channel % KINDS_PER_SHEET - PAINT
        for blocks in (field.edits.tiles, field.edits.bricks)
        for channel in blocks.channels
    }
    painted |= {shape.form.layer for shape in field.edits.shapes.list}
    return sorted({layer for layer in painted if layer >= 0} | {rule.layer for rule in rules_of(field.landscape)})


def bake_tiles(
    source: Source, region: Region, options: MeshOptions, path: Path, overwrite: bool = False, runner: Runner = run_here
) -> Iterator[Progress]:
    """Yields after each tile, and may be abandoned there: a later run goes on from what is on disk."""
    options.check()
    if options.file_format == "usd" and not bpy.app.build_options.usd:
        raise KarstError("This Blender was built without USD; choose another format.")
    field, name = source.field, safe_name(source.terrain.name)
    tiles = tiles_of(field, region, options.tile_size)
    floor = floor_of(field, region) if options.is_closed else 0.0
    sets = layers_in(field)[-1] // 4 + 1 if options.material == "weights" else 0
    jobs = {
        (label := f"{name}_{tile.column}_{tile.row}"): TileJob(label, name, tile, options, floor, sets)
        for tile in tiles
    }
    folder = Folder(path, "tiles", overwrite)
    output = re.compile(
        rf"({re.escape(name)}_\d+_\d+)(_LOD\d|_Collision)?(_albedo|_normal|_orm)?\.({options.file_format}c?|mtl|png)"
    )
    folder.check_free(lambda file: file == MANIFEST or bool((found := output.fullmatch(file)) and found[1] in jobs))
    shared = shared_recipe(source, options)
    recipes = {label: tile_recipe(field, shared, job) for label, job in jobs.items()}
    entries = {label: entry for label, recipe in recipes.items() if (entry := folder.current(label, recipe))}
    reused = len(entries)
    yield Progress(reused, len(jobs), reused)
    results = runner(source, [job for label, job in jobs.items() if label not in entries])
    try:
        for job, baked in results:
            entries[job.label] = folder.put(job.label, recipes[job.label], *baked)
            yield Progress(len(entries), len(jobs), reused)
    finally:
        results.close()
    layers, keys = _layers(source, folder, name, options), [*jobs, MANIFEST]
    engine, size = ENGINES[options.engine], field.voxel_size
    manifest = {
        "name": name,
        "engine": {"name": options.engine, "unit": engine.unit, "advice": engine.advice},
        "format": options.file_format,
        "material": options.material,
        "region": [tiles[0].x0 * size, tiles[0].y0 * size, tiles[-1].x1 * size, tiles[-1].y1 * size],
        "tile_size": (tiles[0].x1 - tiles[0].x0) * size,
        "voxel_size": size,
        "layers": layers,
        "tiles": [entries[label]["info"] for label in jobs if entries[label]["info"]],
    }
    folder.put(MANIFEST, "", {MANIFEST: json.dumps(manifest, indent=1).encode()})
    folder.finish(keys + [f"layer {layer['number']}" for layer in layers if "maps" in layer], name)


def _layers(source: Source, folder: Folder, name: str, options: MeshOptions) -> list[dict[str, Any]]:
    used, layers = layers_in(source.field), []
    recipe = name + palette_recipe(source.terrain) if options.material == "weights" else ""
    for layer in source.terrain.karst.palette.layers:
        if layer.number in used:
            layers.append({"number": layer.number, "name": layer.name, "scale": layer.scale, "tint": list(layer.tint)})
            if options.material == "weights":
                if not (entry := folder.current(key := f"layer {layer.number}", recipe)):
                    files = layer_files(layer, name)
                    entry = folder.put(
                        key, recipe, dict(files.values()), {kind: file for kind, (file, _) in files.items()}
                    )
                layers[-1] |= {
                    "colour_set": layer.number // 4,
                    "channel": "RGBA"[layer.number % 4],
                    "maps": entry["info"],
                }
    return layers
