"""The chunks of one group, joined into arrays that Blender can take as they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..field.biomes import MOISTURE, SNOW, TEMPERATURE, rules_of
from ..field.landscape import Landscape
from ..field.materials import Cover, layer_weights
from ..jit import kernel
from ..meshing.chunk_mesh import ChunkMesh
from .style import LOD_COLOURS, MAX_BLENDED, Style


class Batch(NamedTuple):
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
    weights: Cover
    blends: list[tuple[int, ...]]  # the sets of layers that its triangles need
    face_blends: Array | None  # each triangle's index into them, where there is more than one

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (*self, *self.weights.values()) if isinstance(part, np.ndarray))


@kernel
def _find_edges(corners: Array, vertices: int, edges: Array, corner_edges: Array) -> int:
    """List each edge once, chaining those that share their lower vertex. Returns how many there are."""
    first, following = np.full(vertices, -1, np.int32), np.empty(len(corners), np.int32)
    count = 0
    for triangle in range(0, len(corners), 3):
        for side in range(3):
            a, b = corners[triangle + side], corners[triangle + (side + 1) % 3]
            low, high = np.uint32(min(a, b)), max(a, b)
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
def _append(
    source: Array,
    triangles: Array,
    origin: Array,
    shared: Array,
    start: int,
    positions: Array,
    corners: Array,
    uvs: Array,
) -> None:
    for i in range(len(source)):
        for axis in range(3):
            positions[start + i, axis] = source[i, axis] + (origin[axis] - shared[axis])
    for i in range(len(triangles)):
        corners[i] = triangles[i] + start
        for axis in range(2):
            uvs[i, axis] = source[np.uint32(triangles[i]), axis] + origin[axis]


def join_meshes(meshes: Sequence[ChunkMesh], origin: Array) -> tuple[ChunkMesh, Array]:
    """One mesh from `origin`, and its UVs for each corner. Vertices are not welded."""
    vertices, count = sum(len(mesh.positions) for mesh in meshes), sum(mesh.triangles.size for mesh in meshes)
    positions, corners, uvs = (
        np.empty((vertices, 3), np.float32),
        np.empty(count, np.int32),
        np.empty((count, 2), np.float32),
    )
    paint = {layer: np.zeros(vertices, np.float32) for mesh in meshes for layer in mesh._paint}
    start = at = 0
    for mesh in meshes:
        _append(
            mesh.positions, mesh.triangles.reshape(-1), mesh.origin, origin, start, positions, corners[at:], uvs[at:]
        )
        for layer, cover in mesh._paint.items():
            paint[layer][start : start + len(cover)] = cover
        start, at = start + len(mesh.positions), at + mesh.triangles.size
    normals = np.concatenate([mesh.normals for mesh in meshes])
    climate = np.concatenate([mesh._climate for mesh in meshes], axis=1)
    return ChunkMesh(origin, positions, normals, corners.reshape(-1, 3), meshes[0].lod, climate, paint), uvs


def batch_of(meshes: Sequence[ChunkMesh], land: Landscape, style: Style) -> Batch:
    return dress(*join_meshes(meshes, meshes[len(meshes) // 2].origin), land, style)


def dress(mesh: ChunkMesh, uvs: Array, land: Landscape, style: Style) -> Batch:
    """Add to a mesh all else that Blender and the shaders need."""
    corners = mesh.triangles.reshape(-1)
    edges, corner_edges = np.empty((len(corners), 2), np.int32), np.empty(len(corners), np.int32)
    edges = edges[: _find_edges(corners, len(mesh.positions), edges, corner_edges)]
    climate = mesh._climate
    weights = layer_weights(land, climate[: SNOW + 1], mesh._paint)
    swatches = np.array([(*style.colours[layer], 1) for layer in weights], np.float32)
    if style.lod_tint:
        swatches[:, :3] = swatches[:, :3] * 0.3 + np.multiply(LOD_COLOURS[mesh.lod % len(LOD_COLOURS)], 0.7)
    colours = np.empty((len(mesh.positions), 4), np.float32)
    _mix_colours(np.array(list(weights.values())), swatches, colours)
    places = np.empty_like(mesh.positions)
    radius = _place(mesh.positions, mesh.origin, places)
    return Batch(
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
        np.ascontiguousarray(mesh.biomes),
        climate[MOISTURE],
        climate[TEMPERATURE],
        colours,
        weights,
        *_blends(weights, mesh.triangles, {rule.layer for rule in rules_of(land)}),
    )


@kernel
def _place(positions: Array, origin: Array, places: Array) -> float:
    """Returns the farthest that a position is from the origin, over the map."""
    farthest = 0.0
    for i in range(len(positions)):
        farthest = max(farthest, positions[i, 0] ** 2 + positions[i, 1] ** 2)
        for axis in range(3):
            places[i, axis] = positions[i, axis] + origin[axis]
    return float(np.sqrt(farthest))


@kernel
def _mix_colours(weights: Array, swatches: Array, colours: Array) -> None:
    for i in range(len(colours)):
        for channel in range(3):
            total = np.float32(0)
            for layer in range(len(weights)):
                total += weights[layer, i] * swatches[layer, channel]
            colours[i, channel] = total
        colours[i, 3] = 1


def _blends(weights: Cover, triangles: Array, natural: set[int]) -> tuple[list[tuple[int, ...]], Array | None]:
    """A set of layers for each triangle that holds all at its corners, from as few sets as is easy."""
    if len(natural | weights.keys()) <= MAX_BLENDED:
        return [tuple(sorted(natural | weights.keys()))], None
    present = np.sum([(values > 0).astype(np.int64) << layer for layer, values in weights.items()], axis=0)
    needs, kinds = np.unique(np.bitwise_or.reduce(present[triangles], axis=1), return_inverse=True)
    blends: list[set[int]] = []
    chosen = np.empty(len(needs), np.int32)
    for kind in sorted(range(len(needs)), key=lambda kind: -int(needs[kind]).bit_count()):
        layers = {layer for layer in weights if needs[kind] >> layer & 1}
        if len(layers) > MAX_BLENDED:
            corners = triangles[kinds == kind]
            layers = set(sorted(layers, key=lambda layer: -weights[layer][corners].sum())[:MAX_BLENDED])
        chosen[kind] = next((at for at, blend in enumerate(blends) if len(blend | layers) <= MAX_BLENDED), len(blends))
        if chosen[kind] == len(blends):
            blends.append(set())
        blends[chosen[kind]] |= layers
    return [tuple(sorted(blend)) for blend in blends], chosen[kinds]
