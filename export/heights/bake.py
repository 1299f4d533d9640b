"""Baking a region to an engine's heightmaps."""

import re
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np

from ...core.base.arrays import Array
from ...core.base.files import scratch_folder, with_retries
from ...core.heightmaps.formats.karst_export import MANIFEST
from ...core.heightmaps.images import encoded
from ...scene.materials.photo_blocks import has_photo
from ..engines import ENGINES
from ..jobs import Progress, Source
from ..level.lines import lakes_in, lines_of
from ..level.photo import described_photo, photo_files, photo_name
from ..level.sun import sun_of
from ..options import HeightmapOptions, Region
from ..output.claims import Claim
from ..output.folder import Folder
from ..sources import owner_of
from .grid import HeightGrid, engine_numbers, grid_notice, grid_of
from .maps import MAP_ENDINGS, GroundMaps
from .top_surface import Top, top_surface


def _height_file(heights: Array, kind: str, low: float, step: float) -> bytes:
    if kind == "exr":
        return encoded(np.dstack([heights] * 3), ".exr")
    codes = np.clip(np.rint((heights - np.float64(low)) / step), 0, 65535).astype("<u2")
    return encoded(codes, ".png") if kind == "png" else codes.tobytes()


def _suffixes(grid: HeightGrid, options: HeightmapOptions) -> list[str]:
    """Unity's dialog lists no .r16, so it gets the same bytes as .raw too."""
    return ["r16", "raw"] if (options.engine, grid.kind) == ("unity", "r16") else [grid.kind]


def _tile_of(file: str, prefix: str, grid: HeightGrid, options: HeightmapOptions) -> str | None:
    """The label of the tile that would write a file of this name."""
    endings = [rf"height\.({'|'.join(_suffixes(grid, options))})"]
    if options.maps:
        endings.append(MAP_ENDINGS)
    found = re.fullmatch(rf"({prefix}_\d+_\d+)_({'|'.join(endings)})", file)
    return found[1] if found else None


def _photos(source: Source, options: HeightmapOptions, claim: Claim) -> list[str]:
    """The name of the photo's file, which is also its key in the journal, if one goes out with the maps."""
    return [photo_name(claim.owner.prefix)] if options.maps and has_photo(source.terrain) else []


def bake_heightmaps(
    source: Source, region: Region, options: HeightmapOptions, path: Path, overwrite: bool = False
) -> Generator[Progress, None, None]:
    count = options.tiles
    grid = grid_of(region, options, source.field.voxel_size)
    source.field.check_reach(
        "The region", np.concatenate([*grid.axes(0, 0), *grid.axes(count - 1, count - 1)])[:, None]
    )
    claim = Claim(owner_of(source, path), region.area)
    places = {f"{claim.owner.prefix}_{i}_{j}": (i, j) for j in range(count) for i in range(count)}
    with Folder(path, "heightmaps", MANIFEST, claim, overwrite) as folder:
        yield from (Progress(0, 2 * len(places)) for _ in folder.open())
        photos = _photos(source, options, claim)
        folder.make_way(dict.fromkeys([*places, *photos], ""))
        folder.check_free(lambda file: file in photos or _tile_of(file, claim.owner.prefix, grid, options) in places)
        yield from _write(source, region, grid, options, places, folder, claim)
    if notice := grid_notice(grid, options):
        yield Progress(2 * len(places), 2 * len(places), 0, notice)


def _write(
    source: Source,
    region: Region,
    grid: HeightGrid,
    options: HeightmapOptions,
    places: dict[str, tuple[int, int]],
    folder: Folder,
    claim: Claim,
) -> Iterator[Progress]:
    """Heights for every tile come first, since all tiles share the range that they span."""
    engine = ENGINES[options.engine]
    maps = GroundMaps(source, options.engine)
    low = np.inf
    high = -np.inf
    tiles = []
    with scratch_folder() as scratch:
        for done, (label, place) in enumerate(places.items()):
            yield Progress(done, 2 * len(places))
            top = top_surface(source.field, *grid.axes(*place))
            np.savez(scratch / label, *top)
            low = min(low, float(top.heights[1:-1, 1:-1].min()))
            high = max(high, float(top.heights[1:-1, 1:-1].max()))
        step = max(high - low, 1) / 65535
        # Unity and Unreal divide by 65,536; the others by 65,535.
        span = step * (65536 if options.engine in ("unity", "unreal") else 65535)
        for done, (label, place) in enumerate(places.items(), len(places) + 1):
            with with_retries(np.load, scratch / f"{label}.npz") as saved:
                top = Top(*saved.values())
            xs, ys = grid.axes(*place)
            inner = top.heights[1:-1, 1:-1]
            heights = _height_file(inner[::-1] if engine.south_first else inner, grid.kind, low, step)
            files = {f"{label}_height.{suffix}": heights for suffix in _suffixes(grid, options)}
            for ending, pixels in maps.of_tile(xs, ys, top).items() if options.maps else ():
                files[f"{label}_{ending}"] = encoded(pixels, Path(ending).suffix)
            folder.put(label, "", files, None, claim)
            tiles.append(
                {
                    "name": label,
                    "column": place[0],
                    "row": place[1],
                    "bounds": [[xs[1], ys[-2]], [xs[-2], ys[1]]],
                    "files": list(files),
                    "engine": engine_numbers(options.engine, grid, [xs[1], ys[-2]], low, span),
                }
            )
            yield Progress(done, 2 * len(places))
    photos = _photos(source, options, claim)
    for key in photos:
        folder.put(key, "", photo_files(source.terrain, claim.owner.prefix), None, claim)
    land = source.field.landscape
    manifest = {
        "name": claim.owner.prefix,
        "engine": options.engine,
        "format": grid.kind,
        "columns": grid.columns,
        "rows": grid.rows,
        "spacing": grid.spacing,
        "shares_edges": grid.shares_edges,
        "first_row": "south" if engine.south_first else "north",
        "low": low,
        "high": high,
        "metres_per_step": step,
        **maps.listed(options.maps),
        "tiles": tiles,
        "photo": described_photo(source.terrain, claim.owner.prefix) if photos else None,
        "water": {
            "sea_level": land.sea_level if land.water else None,
            "lakes": lakes_in(source, region.area, options.engine),
        },
        **lines_of(source, region.area, options.engine),
        "sun": sun_of(source.terrain, options.engine),
    }
    folder.finish(dict.fromkeys([*places, *photos], claim), manifest)
