"""What hangs from a tile's border: skirts, or walls and a bottom."""

import dataclasses
import math

import numpy as np

from ...core.base.arrays import Array
from ...core.chunks.vertex_attributes import snap_grid
from ...core.field.material.stage import ROCK
from ...core.field.snapshot import Field
from ...core.meshing.chunk_mesh import ChunkMesh
from ...core.meshing.mesh_volume import mesh_volume
from ...core.meshing.simplify import Simplifier
from ...core.meshing.welding import with_triangles
from ..options import Region
from .tiles import Tile, sides_of

_BASE_VOXELS = 4
_AIR = 2**30


def skirt(mesh: ChunkMesh, tile: Tile, voxel_size: float, lod: int) -> ChunkMesh:
    """A strip from each border edge into the ground, deep enough to hide a neighbour's other LOD."""
    sides = sides_of(mesh, tile, voxel_size)
    edges = mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    edges = edges[(sides[edges[:, 0]] & sides[edges[:, 1]]) != 0]
    inward = -mesh.normals * np.column_stack([(sides & 3) == 0, (sides & 12) == 0, np.ones(len(sides))])
    inward *= voxel_size * 2 ** (lod + 1) / np.maximum(np.linalg.norm(inward, axis=1, keepdims=True), 0.1)
    a, b = edges.T
    count = len(mesh.positions)
    doubled = ChunkMesh(
        mesh.origin,
        np.concatenate([mesh.positions, (mesh.positions + inward).astype(np.float32)]),
        np.tile(mesh.normals, (2, 1)),
        mesh.triangles,
        mesh.lod,
        np.tile(mesh._climate, 2),
        {layer: np.tile(cover, 2) for layer, cover in mesh._paint.items()},
    )
    return with_triangles(doubled, np.column_stack([b, a, a + count, b, a + count, b + count]).reshape(-1, 3))


def floor_of(field: Field, region: Region) -> float:
    """A height under all the ground of a region, as near as a quick look can tell."""
    xs, ys = np.meshgrid(np.linspace(region.x0, region.x1, 65), np.linspace(region.y0, region.y1, 65))
    return field.columns_between(np.stack([xs.ravel(), ys.ravel()])).low * field.voxel_size


def walls(field: Field, tile: Tile, surface: ChunkMesh, floor: float) -> list[ChunkMesh]:
    """Four walls and a bottom that close the surface. They meet its border vertices exactly."""
    size = field.voxel_size
    heights = surface.positions[:, 2] + surface.origin[2]
    low = np.array([tile.x0, tile.y0, math.floor(min(floor, heights.min()) / size) - _BASE_VOXELS])
    high = np.array([tile.x1, tile.y1, math.ceil(heights.max() / size) + 1])
    caps = (
        _cap(field, low, high, axis, side, surface.origin) for axis, side in ((0, 0), (0, 1), (1, 0), (1, 1), (2, 0))
    )
    return [cap for cap in caps if len(cap.triangles)]


def _cap(field: Field, low: Array, high: Array, axis: int, side: int, origin: Array) -> ChunkMesh:
    """The solid part of one face of the box: its samples are meshed against air, and pressed flat."""
    corner = low.copy()
    shape = high - low + 1
    corner[axis] = (high if side else low)[axis]
    shape[axis] = 1
    samples = field.sample_grid(tuple(corner.tolist()), tuple(shape.tolist()))
    layers = [samples, np.full_like(samples, _AIR)]
    flat = mesh_volume(np.concatenate(layers if side else layers[::-1], axis))
    lattice = flat.positions + corner
    grid = snap_grid(field.voxel_size)
    lattice[:, axis] = corner[axis]
    positions = (np.floor(lattice * field.voxel_size / grid + 0.5) * grid - origin).astype(np.float32)
    normals = np.zeros_like(positions)
    climate = np.zeros((6, len(positions)), np.float32)
    normals[:, axis] = 1 if side else -1
    climate[ROCK] = 1
    mesh = dataclasses.replace(flat, origin=origin, positions=positions, normals=normals, _climate=climate)
    no_looks = np.zeros((len(positions), 0), np.float32)
    no_sides = np.zeros(len(positions), np.int64)
    return with_triangles(
        mesh, Simplifier(positions, mesh.triangles, no_looks, no_sides).reduce(error=field.voxel_size / 100)
    )
