"""Baking a region to an engine's heightmaps."""

import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import KarstError
from ..core.base.files import scratch_folder, with_retries
from ..core.base.units import METRE
from ..core.field.edits.surface_tiles import FLOW, SEDIMENT
from ..core.field.evaluate import evaluate_climate
from ..core.field.material.stage import POINT_FLOW, POINT_SEDIMENT, SHARE
from ..core.field.snapshot import Field
from ..core.field.surface_queries import surface_points, weights_at
from ..core.sparse.block_map import KINDS_PER_SHEET
from .bake import Progress, owner_of
from .claims import Claim
from .engines import ENGINES, in_engine
from .folder import Folder
from .image_files import encoded, to_bytes
from .jobs import Source
from .layers import layers_in
from .options import HeightmapOptions, Region
from .top_surface import top_surface

MANIFEST = "heightmap.json"
_MAX_SAMPLES = 2**31
_USUAL_SIZE = 513


def _checked(region: Region, options: HeightmapOptions) -> tuple[str, int, int]:
    """The file format, and the columns and rows of a tile."""
    engine = ENGINES[options.engine]
    kind = engine.height_formats[0] if options.format == "auto" else options.format
    if kind not in engine.height_formats:
        raise KarstError(
            f"{options.engine.title()} cannot take {kind} heightmaps; use {' or '.join(engine.height_formats)}."
        )
    size = options.size or min(engine.height_sizes or [_USUAL_SIZE], key=lambda each: abs(each - _USUAL_SIZE))
    if size < 2 or size not in (engine.height_sizes or [size]):
        legal = ", ".join(map(str, engine.height_sizes)) or "2 or more"
        raise KarstError(f"A size of {size} is not one that {options.engine.title()} takes: {legal}.")
    if (size * options.tiles) ** 2 > _MAX_SAMPLES:
        raise KarstError(
            f"{options.tiles} by {options.tiles} tiles of {size:,} samples are too large; use fewer or smaller ones."
        )
    # Engines that fix the size take a different spacing on each axis. The others keep samples square.
    width, length = region.x1 - region.x0, region.y1 - region.y0
    columns, rows = (
        size if engine.height_sizes else max(round((size - 1) * side / max(width, length)), 1) + 1
        for side in (width, length)
    )
    return kind, columns, rows


def _height_file(heights: Array, kind: str, low: float, step: float) -> bytes:
    if kind == "exr":
        return encoded(np.dstack([heights] * 3), ".exr")
    codes = np.clip(np.rint((heights - np.float64(low)) / step), 0, 65535).astype("<u2")
    return encoded(codes, ".png") if kind == "png" else codes.tobytes()


def _weights(
    field: Field, xs: Array, ys: Array, heights: Array, normals: Array, layers: list[int]
) -> tuple[Array, dict[str, Array]]:
    """[row, column, layer] as bytes, and the maps of erosion or drainage if the world has any."""
    weights = np.zeros((*heights.shape, len(layers)), np.uint8)
    kinds = {channel % KINDS_PER_SHEET for channel in field.edits.tiles.channels}
    eroded = field.drained is not None or FLOW in kinds or SEDIMENT in kinds
    erosion = np.zeros((2, *heights.shape), np.uint8)
    band = max(32_768 // len(xs), 1)
    for start in range(0, len(ys), band):
        rows = slice(start, start + band)
        points = np.dstack([*np.meshgrid(xs, ys[rows]), heights[rows]]).reshape(-1, 3)
        for layer, values in weights_at(field, points, normals[rows].reshape(-1, 3)).items():
            weights[rows, :, layers.index(layer)] = to_bytes(values).reshape(-1, len(xs))
        if eroded:
            surface = surface_points(field, points, normals[rows].reshape(-1, 3))
            evaluate_climate(field.program, surface)
            erosion[:, rows] = to_bytes(surface[[POINT_FLOW, POINT_SEDIMENT]] / SHARE).reshape(2, -1, len(xs))
    return weights, {"flow.png": erosion[0], "sediment.png": erosion[1]} if eroded else {}


def _control_map(weights: Array, layers: list[int], holes: Array) -> Array:
    """Terrain3D's: the two strongest layers, their blend and the hole bit, as the bits of a float."""
    order = np.argsort(weights, axis=2, kind="stable")[..., ::-1][..., [0, min(1, len(layers) - 1)]]
    shares = np.take_along_axis(weights, order, 2).astype(np.uint32)
    numbers = np.array(layers, np.uint32)[order]
    blend = shares[..., 1] * 255 // np.maximum(shares.sum(axis=2, dtype=np.uint32), 1)
    return (
        ((numbers[..., 0] << 27) | (numbers[..., 1] << 22) | (blend << 14) | (holes.astype(np.uint32) << 2))
        .astype(np.uint32)
        .view(np.float32)
    )


def _maps(field: Field, engine: str, xs: Array, ys: Array, heights: Array, holes: Array) -> dict[str, Array]:
    """North row first. The arguments have an apron of one sample, so that tiles' normals agree."""
    north, east = (
        each[1:-1, 1:-1] for each in np.gradient(heights, np.float32(ys[1] - ys[0]), np.float32(xs[1] - xs[0]))
    )
    normals = np.dstack([-east, -north, np.ones_like(east)]) / np.sqrt(1 + east**2 + north**2)[..., None]
    layers = layers_in(field)
    holes = holes[1:-1, 1:-1]
    weights, erosion = _weights(field, xs[1:-1], ys[1:-1], heights[1:-1, 1:-1], normals, layers)
    maps = erosion | {
        "normal.png": to_bytes(normals * (0.5, -0.5 if engine == "unreal" else 0.5, 0.5) + 0.5),
        "holes.png": to_bytes(holes * 1.0),
    }
    if engine == "godot":
        return maps | {"control.exr": np.dstack([_control_map(weights, layers, holes)] * 3)}
    if engine == "unreal":
        return maps | {f"layer{layer}.png": weights[..., at] for at, layer in enumerate(layers)}
    padded = np.pad(weights, ((0, 0), (0, 0), (0, -len(layers) % 4)))
    return maps | {f"weights{at // 4}.png": padded[..., at : at + 4] for at in range(0, len(layers), 4)}


def _engine_numbers(
    engine: str, corner: list[float], spacing: list[float], shape: tuple[int, int], low: float, span: float
) -> dict[str, Any]:
    """What to type into the engine's importer, for the first tile."""
    width, length = spacing[0] * (shape[0] - 1), spacing[1] * (shape[1] - 1)
    if engine == "unity":
        return {
            "depth": "16 bit",
            "byte_order": "Windows",
            "resolution": shape[0],
            "flip_vertically": False,
            "terrain_size": [width, span, length],
            "position": [corner[0], low, corner[1]],
        }
    north_west = [corner[0], corner[1] + length]
    if engine == "unreal":
        return {
            "scale": [spacing[0] * 100, spacing[1] * 100, span * 100 / 512],
            "location": in_engine(ENGINES[engine], [*north_west, low + span / 2]),
        }
    if engine == "godot":
        return {
            "vertex_spacing": spacing[0],
            "import_position": [north_west[0], -north_west[1]],
            "r16_range": [low, low + span],
            "r16_size": list(shape),
        }
    return {}


def _tile_of(file: str, kind: str, with_maps: bool) -> str | None:
    """The label of the tile that would write a file of this name."""
    maps = r"|(normal|holes|flow|sediment|layer\d+|weights\d+)\.png|control\.exr" if with_maps else ""
    found = re.fullmatch(rf"(.+_\d+_\d+)_(height\.{kind}{maps})", file)
    return found[1] if found else None


def bake_heightmaps(
    source: Source, region: Region, options: HeightmapOptions, path: Path, overwrite: bool = False
) -> Generator[Progress, None, None]:
    kind, columns, rows = _checked(region, options)
    source.field.check_reach(
        "The region", np.reshape(region.area, (2, 2)), max(_spacing(region, options, columns, rows))
    )
    claim = Claim(owner_of(source, path), region.area)
    count = options.tiles
    places = {f"{claim.owner.prefix}_{i}_{j}": (i, j) for j in range(count) for i in range(count)}
    with Folder(path, "heightmaps", MANIFEST, claim, overwrite) as folder:
        yield from (Progress(0, 2 * len(places)) for _ in folder.open())
        folder.make_way(dict.fromkeys(places, ""))
        folder.check_free(lambda file: _tile_of(file, kind, options.maps) in places)
        yield from _write(source, region, options, places, folder, claim)


def _spacing(region: Region, options: HeightmapOptions, columns: int, rows: int) -> list[float]:
    width = (region.x1 - region.x0) / options.tiles
    length = (region.y1 - region.y0) / options.tiles
    spacing = [width / (columns - 1), length / (rows - 1)]
    if min(spacing) < 1 / METRE:
        raise KarstError(
            f"The region is too small: its samples would be {min(spacing):.2g} m apart, under a millimetre."
        )
    return spacing


def _write(
    source: Source,
    region: Region,
    options: HeightmapOptions,
    places: dict[str, tuple[int, int]],
    folder: Folder,
    claim: Claim,
) -> Iterator[Progress]:
    """Heights for every tile come first, since all tiles share the range that they span."""
    field = source.field
    name = claim.owner.prefix
    engine = ENGINES[options.engine]
    kind, columns, rows = _checked(region, options)
    spacing = _spacing(region, options, columns, rows)

    def axes(i: int, j: int) -> tuple[Array, Array]:
        """With a border of one sample, from the north-west."""
        across = np.arange(-1, columns + 1) + i * (columns - 1)
        down = np.arange(rows, -2, -1) + j * (rows - 1)
        return region.x0 + across * spacing[0], region.y0 + down * spacing[1]

    low = np.inf
    high = -np.inf
    tiles = []
    with scratch_folder() as scratch:
        for done, (label, place) in enumerate(places.items()):
            yield Progress(done, 2 * len(places))
            top = top_surface(field, *axes(*place))
            np.savez(scratch / label, *top)
            low = min(low, float(top.heights[1:-1, 1:-1].min()))
            high = max(high, float(top.heights[1:-1, 1:-1].max()))
        step = max(high - low, 1) / 65535
        for done, (label, place) in enumerate(places.items(), len(places) + 1):
            with with_retries(np.load, scratch / f"{label}.npz") as saved:
                heights, holes = saved.values()
            xs, ys = axes(*place)
            inner = heights[1:-1, 1:-1]
            in_order = inner[::-1] if engine.south_first else inner
            files = {f"{label}_height.{kind}": _height_file(in_order, kind, low, step)}
            maps = _maps(field, options.engine, xs, ys, heights, holes) if options.maps else {}
            files |= {f"{label}_{ending}": encoded(pixels, Path(ending).suffix) for ending, pixels in maps.items()}
            folder.put(label, "", files, None, claim)
            # Unity and Unreal divide by 65,536; the others by 65,535.
            span = step * (65536 if options.engine in ("unity", "unreal") else 65535)
            numbers = _engine_numbers(options.engine, [xs[1], ys[-2]], spacing, (columns, rows), low, span)
            bounds = [[xs[1], ys[-2]], [xs[-2], ys[1]]]
            tiles.append(
                {
                    "name": label,
                    "column": place[0],
                    "row": place[1],
                    "bounds": bounds,
                    "files": list(files),
                    "engine": numbers,
                }
            )
            yield Progress(done, 2 * len(places))
    names = {layer.number: layer.name for layer in source.terrain.karst.palette.layers}
    manifest = {
        "name": name,
        "engine": options.engine,
        "format": kind,
        "columns": columns,
        "rows": rows,
        "spacing": spacing,
        "first_row": "south" if engine.south_first else "north",
        "low": low,
        "high": high,
        "metres_per_step": step,
        "layers": [{"number": layer, "name": names.get(layer, "")} for layer in layers_in(field)],
        "tiles": tiles,
    }
    folder.finish(dict.fromkeys(places, claim), manifest)
