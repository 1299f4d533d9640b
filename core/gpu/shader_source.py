"""What Python and WGSL must agree on: constants, tables and records, all taken from their one source."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base import units
from ..base.arrays import Array
from ..chunks import vertex_attributes
from ..field import noise
from ..field.edits import edits, surface_tiles, voxel_bricks
from ..field.height import erosion_noise, fractal
from ..field.height import stage as height
from ..field.material import biomes
from ..field.snapshot import Field
from ..field.volume import stage as volume
from ..meshing import regular, transition, vertices
from ..meshing.tables import Tables, tables
from ..sparse import block_index, block_map

WORKGROUP = 64
_FILES = "integers", "buffers", "noise", "relief", "edits", "columns", "volume", "cells", "finishing"
_CONSTANTS_FROM = (
    *(biomes, block_map, voxel_bricks, height, edits, erosion_noise, block_index, noise, fractal, surface_tiles),
    *(units, volume, vertex_attributes, regular, transition, vertices),
)


class DispatchHeader(NamedTuple):
    """Heads the buffer that holds a pass's records. Offsets count 32-bit words."""

    cells: int = 0
    records: int = 0
    covers: int = 0
    vertices: int = 0
    surface: int = 0  # in the output; 0 where none are wanted


class GridRecord(NamedTuple):
    x: int
    y: int
    stride: int
    nx: int
    ny: int
    table: int
    sheets: int  # a bit for each sheet of height edits


class BoxRecord(NamedTuple):
    x: int  # of its chunk
    y: int
    z: int
    level: int
    mask: int
    face: int
    table: int
    nx: int
    ny: int
    nz: int
    bottom: int
    stride: int
    samples: int
    uploaded: int
    rows: int
    own_rows: int  # those of the chunk's own box
    bricks: int  # where its lists of channels start and end
    erosion: int
    lists_end: int
    # Known once its cells are counted.
    vertices: int = 0
    first_vertex: int = 0
    chunk_vertex: int = 0
    first_corner: int = 0


class CoverRecord(NamedTuple):
    channel: int
    brick_rate: int  # 0 for tiles
    first_vertex: int
    vertices: int
    values: int


_GROUND = [name for name in height.HeightParams._fields if name not in ("relief", "fit")]
_WORLD = (
    *fractal.FractalParams._fields,
    *_GROUND,
    *volume.VolumeParams._fields,
    *biomes.BiomeParams._fields,
    *Tables._fields,
    *("scale", "tiles", "bricks"),
)


def world_buffer(field: Field, tile_pages: Array, brick_pages: Array) -> Array:
    """The WGSL `World`. In place of a table it has where in its tail that table is."""
    ground = [getattr(field.ground, name) for name in _GROUND]
    values: list[Any] = [*field.ground.relief, *ground, *field.features, *field.climate, *tables()]
    values += np.array([field.scale], np.int64), tile_pages, brick_pages
    head = []
    tail = list[Array]()
    size = 0
    for value in values:
        if isinstance(value, np.ndarray):
            words = np.ascontiguousarray(value).view(np.int32) if value.itemsize == 8 else value.astype(np.int32)
            tail += np.array(words.shape, np.int32), words.reshape(-1)
            value = size
            size = size + 2 + words.size
        head.append(int(value))
    return np.concatenate([np.array(head, np.int32), *tail])


def _struct(name: str, fields: Iterable[str], tail: str = "") -> str:
    return f"struct {name} {{ {''.join(f'{field}: i32, ' for field in fields)}{tail} }}"


def _record(name: str, fields: tuple[str, ...], start: str) -> str:
    words = ", ".join(f"batch.tail[at + {number}]" for number in range(len(fields)))
    reader = f"let at = batch.{start} + number * {len(fields)}; return {name}({words});"
    return f"{_struct(name, fields)}\nfn {name.lower()}_at(number: i32) -> {name} {{ {reader} }}"


@functools.cache
def wgsl() -> str:
    code = "\n".join((Path(__file__).with_name("wgsl") / f"{name}.wgsl").read_text(encoding="utf-8") for name in _FILES)
    # Private names come first, so that a public one of the same name wins.
    named = sorted(
        (item for module in _CONSTANTS_FROM for item in vars(module).items()), key=lambda item: item[0][0] != "_"
    )
    constants = {name.lstrip("_"): value for name, value in named if name.isupper() and type(value) is int}
    declared = [f"const {name}: i32 = {value};" for name, value in constants.items() if abs(value) < 2**31]
    return "\n".join(
        [
            f"const WORKGROUP: i32 = {WORKGROUP};",
            *declared,
            _struct("World", _WORLD, "tail: array<i32>"),
            _struct("Batch", DispatchHeader._fields, "tail: array<i32>"),
            _record("Grid", GridRecord._fields, "records"),
            _record("Box", BoxRecord._fields, "records"),
            _record("Cover", CoverRecord._fields, "covers"),
            code,
        ]
    )
