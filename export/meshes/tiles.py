"""Cutting a region into tiles, and meshing one. None of this needs Blender."""

import math
from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.field.material.weights import layer_weights
from ...core.field.snapshot import Field
from ...core.meshing.chunk_mesh import ChunkMesh, join_meshes
from ...core.meshing.simplify import Simplifier
from ...core.meshing.welding import welded, with_triangles
from ...core.streaming.blocking import mesh_region
from ..layers import drawn_layers
from ..options import MeshOptions, Region

MAX_TILES, MAX_TILE_VOXELS = 65_536, 1024
_CELLS = 32
# The error in voxels that losing a layer counts as: one that the user has laid down, and one of the biomes.
_DRAWN_WORTH, _NATURAL_WORTH = 4.0, 0.5
_BORDER_TOLERANCE = 0.9  # voxels, along the borders of the user's layers


class Tile(NamedTuple):
    column: int
    row: int
    x0: int  # in voxels
    y0: int
    x1: int
    y1: int

    def area(self, voxel_size: float) -> tuple[float, float, float, float]:
        return self.x0 * voxel_size, self.y0 * voxel_size, self.x1 * voxel_size, self.y1 * voxel_size

    def label(self, world_grid: bool) -> str:
        """Letters stand for signs, since engines and USD change a hyphen in a name."""
        if not world_grid:
            return f"{self.column}_{self.row}"
        return f"{'W' if self.column < 0 else 'E'}{abs(self.column)}_{'S' if self.row < 0 else 'N'}{abs(self.row)}"


def tile_voxels(field: Field, tile_size: float) -> int:
    return max(round(tile_size / field.voxel_size), 1)


def tiles_of(field: Field, region: Region, tile_size: float, world_grid: bool = False) -> list[Tile]:
    """The region grows to whole voxels, so its last tiles may be narrow; or on the world's grid to whole tiles."""
    size = field.voxel_size
    step = tile_voxels(field, tile_size)
    field.check_reach("The region", np.reshape(region.area, (2, 2)), step * size if world_grid else 0)
    x0, y0 = (math.floor(each / size + 1e-6) for each in (region.x0, region.y0))
    x1, y1 = (max(math.ceil(each / size - 1e-6), low + 1) for each, low in ((region.x1, x0), (region.y1, y0)))
    first_column = first_row = 0
    if world_grid:
        first_column, first_row = x0 // step, y0 // step
        x0, y0 = first_column * step, first_row * step
        x1, y1 = math.ceil(x1 / step) * step, math.ceil(y1 / step) * step
    xs, ys = range(x0, x1, step), range(y0, y1, step)
    if min(step, max(x1 - x0, y1 - y0)) > MAX_TILE_VOXELS:
        raise KarstError(
            f"A tile of {tile_size:g} m is too large: "
            f"the limit is {MAX_TILE_VOXELS:,} voxels ({MAX_TILE_VOXELS * size:g} m)."
        )
    if len(xs) * len(ys) > MAX_TILES:
        raise KarstError(
            f"The region is too large: it makes {len(xs) * len(ys):,} tiles, and the limit is {MAX_TILES:,}."
        )
    return [
        Tile(i, j, x, y, min(x + step, x1), min(y + step, y1))
        for j, y in enumerate(ys, first_row)
        for i, x in enumerate(xs, first_column)
    ]


def tile_mesh(field: Field, tile: Tile, backend: str = "cpu") -> ChunkMesh | None:
    """All the ground over a tile at full detail, welded, from an origin at its south-west corner."""
    size = field.voxel_size
    low = np.array([(tile.x0 + 0.5) * size, (tile.y0 + 0.5) * size, -field.max_z])
    high = np.array([(tile.x1 - 0.25) * size, (tile.y1 - 0.25) * size, field.max_z])
    chunks = mesh_region(field, low, high, 0, _CELLS, 1, backend)
    if not chunks:
        return None
    grid = 2.0 ** math.ceil(math.log2(size))
    origin = np.array(
        [round(tile.x0 * size / grid) * grid, round(tile.y0 * size / grid) * grid, chunks[len(chunks) // 2].origin[2]]
    )
    mesh = join_meshes(chunks, origin)
    lattice = (mesh.positions + origin) / size
    triangles = mesh.triangles
    if any(edge % _CELLS for edge in tile[2:]):
        # No triangle lies in a cell's face, so its centre tells which cell it is from.
        x, y = (sum(lattice[:, axis].take(triangles[:, corner]) for corner in range(3)) / 3 for axis in range(2))
        triangles = triangles[(x > tile.x0) & (x < tile.x1) & (y > tile.y0) & (y < tile.y1)]
    on_borders = np.flatnonzero((np.abs(lattice - np.rint(lattice / _CELLS) * _CELLS) < 0.01).any(axis=1))
    return with_triangles(mesh, welded(mesh.positions, triangles, on_borders)) if len(triangles) else None


def sides_of(mesh: ChunkMesh, tile: Tile, voxel_size: float) -> Array:
    """For each vertex, a bit for each of the tile's west, east, south and north planes that it lies in."""
    x, y = (mesh.positions[:, :2] + mesh.origin[:2]).T / voxel_size
    gaps = x - tile.x0, x - tile.x1, y - tile.y0, y - tile.y1
    return sum((np.abs(gap) < 1 / 1024).astype(np.int64) << bit for bit, gap in enumerate(gaps))  # type: ignore[return-value]


def lod_chain(field: Field, tile: Tile, mesh: ChunkMesh, options: MeshOptions) -> list[ChunkMesh]:
    """With locked borders every level keeps those of the first, so tiles meet whichever level each shows."""
    count = max(options.lods, options.collision + 1)
    skirts = options.borders == "skirts"
    if count == 1 and not options.simplify:
        return [mesh]
    # Where layers change counts as an error too, or flat ground would lose its paint.
    weights = layer_weights(field.landscape, mesh._climate, mesh._paint)
    looks = np.column_stack(list(weights.values()))
    sides = sides_of(mesh, tile, field.voxel_size)
    levels = [mesh.triangles]
    if options.simplify:
        simplifier = Simplifier(mesh.positions, mesh.triangles, looks * (2 * options.simplify), sides, skirts)
        levels = [simplifier.reduce(error=options.simplify)]
    if count > 1:
        is_drawn = np.isin(list(weights), drawn_layers(field, tile.x0, tile.y0, tile.x1, tile.y1))
        worths = np.where(is_drawn, _DRAWN_WORTH, _NATURAL_WORTH)
        simplifier = Simplifier(mesh.positions, levels[0], looks * worths * field.voxel_size, sides, skirts)
        borders = _along_borders(looks[:, is_drawn], levels[0])
        simplifier.protect(borders, _BORDER_TOLERANCE * field.voxel_size)
        # Protected vertices use up part of the budget. Without a floor, all other ground would be flattened.
        least = (0 if skirts else 2 * int(np.count_nonzero(sides))) + len(borders) // 2
        least = min(least, len(levels[0]) // 2)
        levels += [simplifier.reduce(max(len(levels[0]) // 4**lod, least, 1)) for lod in range(1, count)]
    return [with_triangles(mesh, triangles) for triangles in levels]


def _along_borders(weights: Array, triangles: Array) -> Array:
    """The vertices of the triangles in which any of these layers ends."""
    is_covered = (weights > 0.5)[triangles]
    return np.unique(triangles[(is_covered.any(axis=1) & ~is_covered.all(axis=1)).any(axis=1)])
