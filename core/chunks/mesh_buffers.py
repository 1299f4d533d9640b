"""The chunks of one group, joined into arrays that Blender can take as they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..field.material.biomes import CLIMATE_ROWS, MOISTURE, TEMPERATURE, rules_of
from ..field.material.paint import LayerWeights, layer_weights
from ..jit.decorators import kernel
from ..meshing.chunk_mesh import ChunkMesh
from ..settings.landscape import Landscape
from .style import LOD_COLOURS, MAX_BLENDED, VertexStyle


class MeshBuffers(NamedTuple):
    origin: Array
    lod: int
    radius: float  # around the origin, over the map
    positions: Array
    places: Array  # positions from the terrain's origin
    normals: Array
    corners: Array
    edges: Array
    corner_edges: Array
    uvs: Array  # for each corner
    biomes: Array
    moisture: Array
    temperature: Array
    colours: Array
    weights: LayerWeights
    blends: list[tuple[int, ...]]  # the sets of layers that its triangles need
    face_blends: Array | None  # each triangle's index into them, where there is more than one

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (*self, *self.weights.values()) if isinstance(part, np.ndarray))


class _Arrays(NamedTuple):
    origin: Array
    positions: Array
    normals: Array
    triangles: Array
    climate: Array


@kernel
def _find_edges(corners: Array, vertices: int, edges: Array, corner_edges: Array) -> int:
    """List each edge once, chaining those that share their lower vertex. Returns how many there are."""
    first = np.full(vertices, -1, np.int32)
    following = np.empty(len(corners), np.int32)
    count = 0
    for triangle in range(0, len(corners), 3):
        for side in range(3):
            a, b = corners[triangle + side], corners[triangle + (side + 1) % 3]
            low = np.uint32(min(a, b))
            high = max(a, b)
            edge = first[low]
            while edge >= 0 and edges[np.uint32(edge), 1] != high:
                edge = following[np.uint32(edge)]
            if edge < 0:
                edge = np.int32(count)
                edges[count, 0], edges[count, 1], following[count], first[low] = low, high, first[low], edge
                count += 1
            corner_edges[triangle + side] = edge
    return count


@kernel
def _append(source: _Arrays, start: int, first_triangle: int, joined: _Arrays, uvs: Array) -> None:
    origin = source.origin
    count = len(source.positions)
    positions = joined.positions[start:]
    normals = joined.normals[start:]
    triangles = joined.triangles[first_triangle:]
    shift = origin[0] - joined.origin[0], origin[1] - joined.origin[1], origin[2] - joined.origin[2]
    for i in range(count):
        for axis in range(3):
            positions[i, axis], normals[i, axis] = source.positions[i, axis] + shift[axis], source.normals[i, axis]
    for row in range(len(source.climate)):
        values = source.climate[row]
        target = joined.climate[row, start:]
        for i in range(count):
            target[i] = values[i]
    east = origin[0]
    north = origin[1]
    own_uvs = uvs[3 * first_triangle :]
    for i in range(len(source.triangles)):
        for side in range(3):
            vertex = np.uint32(source.triangles[i, side])
            triangles[i, side] = vertex + start
            own_uvs[3 * i + side, 0], own_uvs[3 * i + side, 1] = (
                source.positions[vertex, 0] + east,
                source.positions[vertex, 1] + north,
            )


def join_meshes(meshes: Sequence[ChunkMesh], origin: Array) -> tuple[ChunkMesh, Array]:
    """One mesh from `origin`, and its UVs for each corner. Vertices are not welded."""
    vertices = sum(len(mesh.positions) for mesh in meshes)
    count = sum(len(mesh.triangles) for mesh in meshes)
    positions, normals = np.empty((2, vertices, 3), np.float32)
    climate = np.empty((CLIMATE_ROWS, vertices), np.float32)
    uvs = np.empty((3 * count, 2), np.float32)
    joined = _Arrays(origin, positions, normals, np.empty((count, 3), np.int32), climate)
    paint = {layer: np.zeros(vertices, np.float32) for mesh in meshes for layer in mesh._paint}
    start = at = 0
    for mesh in meshes:
        arrays = mesh.origin, mesh.positions, mesh.normals, mesh.triangles, mesh._climate
        _append(_Arrays(*map(np.ascontiguousarray, arrays)), start, at, joined, uvs)
        for layer, cover in mesh._paint.items():
            paint[layer][start : start + len(cover)] = cover
        start, at = start + len(mesh.positions), at + len(mesh.triangles)
    return ChunkMesh(*joined[:4], meshes[0].lod, climate, paint), uvs


def buffers_of(meshes: Sequence[ChunkMesh], land: Landscape, style: VertexStyle) -> MeshBuffers:
    return add_attributes(*join_meshes(meshes, meshes[len(meshes) // 2].origin), land, style)


def add_attributes(mesh: ChunkMesh, uvs: Array, land: Landscape, style: VertexStyle) -> MeshBuffers:
    """Add to a joined mesh all else that Blender and the shaders need."""
    corners = mesh.triangles.reshape(-1)
    climate = mesh._climate
    edges = np.empty((len(corners), 2), np.int32)
    corner_edges = np.empty(len(corners), np.int32)
    edges = edges[: _find_edges(corners, len(mesh.positions), edges, corner_edges)]
    weights = layer_weights(land, climate, mesh._paint)
    swatches = np.array([style.colours[layer] for layer in weights], np.float32)
    if style.lod_tint:
        swatches[:] = swatches * 0.3 + np.multiply(LOD_COLOURS[mesh.lod % len(LOD_COLOURS)], 0.7)
    places = np.empty_like(mesh.positions)
    biomes, colours = np.empty((2, len(mesh.positions), 4), np.float32)
    shares = np.array(list(weights.values()))
    radius = _decorate(mesh.positions, mesh.origin, climate, shares, swatches, places, biomes, colours)
    return MeshBuffers(
        mesh.origin,
        mesh.lod,
        radius,
        mesh.positions,
        places,
        mesh.normals,
        corners,
        edges,
        corner_edges,
        uvs,
        biomes,
        climate[MOISTURE],
        climate[TEMPERATURE],
        colours,
        weights,
        *_blends(weights, mesh.triangles, {rule.layer for rule in rules_of(land)}),
    )


@kernel
def _decorate(
    positions: Array,
    origin: Array,
    climate: Array,
    shares: Array,
    swatches: Array,
    places: Array,
    biomes: Array,
    colours: Array,
) -> float:
    """Fill in the last three. Returns the farthest that a position is from the origin, over the map."""
    farthest = np.float32(0)
    for i in range(len(positions)):
        farthest = max(farthest, positions[i, 0] * positions[i, 0] + positions[i, 1] * positions[i, 1])
        for axis in range(3):
            places[i, axis] = positions[i, axis] + origin[axis]
        for biome in range(4):
            biomes[i, biome] = climate[biome, i]
        red = green = blue = np.float32(0)
        for layer in range(len(shares)):
            share = shares[layer, i]
            red = red + share * swatches[layer, 0]
            green = green + share * swatches[layer, 1]
            blue = blue + share * swatches[layer, 2]
        colours[i, 0] = red
        colours[i, 1] = green
        colours[i, 2] = blue
        colours[i, 3] = 1
    return float(np.sqrt(farthest))


def _blends(weights: LayerWeights, triangles: Array, natural: set[int]) -> tuple[list[tuple[int, ...]], Array | None]:
    """A set of layers for each triangle that holds all at its corners, from as few sets as is easy."""
    if len(natural | weights.keys()) <= MAX_BLENDED:
        return [tuple(sorted(natural | weights.keys()))], None
    present = np.sum([(values > 0).astype(np.int64) << layer for layer, values in weights.items()], axis=0)
    needs, kinds = np.unique(np.bitwise_or.reduce(present[triangles], axis=1), return_inverse=True)
    blends: list[set[int]] = []
    chosen = np.empty(len(needs), np.int32)
    for kind in sorted(range(len(needs)), key=lambda kind: -int(needs[kind]).bit_count()):
        layers = {layer for layer in weights if (needs[kind] >> layer) & 1}
        if len(layers) > MAX_BLENDED:
            corners = triangles[kinds == kind]
            layers = set(sorted(layers, key=lambda layer: -weights[layer][corners].sum())[:MAX_BLENDED])
        chosen[kind] = next((at for at, blend in enumerate(blends) if len(blend | layers) <= MAX_BLENDED), len(blends))
        if chosen[kind] == len(blends):
            blends.append(set())
        blends[chosen[kind]] |= layers
    return [tuple(sorted(blend)) for blend in blends], chosen[kinds]
