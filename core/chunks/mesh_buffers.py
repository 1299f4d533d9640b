"""The chunks of one group, joined into arrays that Blender can take as they are."""

import functools
import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..field.material.stage import CLIMATE_ROWS, MOISTURE, TEMPERATURE
from ..field.material.weights import LayerWeights, biome_layers, layers_of
from ..meshing.chunk_mesh import ChunkMesh
from ..settings.landscape import Landscape
from .blends import cover, natural_blend, needed_blends
from .joining import JoinedHeader, LayerStyle, join_chunks
from .packed_mesh import pack_mesh
from .style import LAYERS_PER_VECTOR, LOD_COLOURS, MAX_UNPACKED, PACKED, Blend, VertexStyle

_HEADER = struct.Struct(f"{len(JoinedHeader._fields)}q4d")
MIDDLE = np.zeros(0)  # in place of an origin: that of the middle chunk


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
    natural: Blend  # that of unpainted ground
    blends: list[Blend]  # the sets of layers that its triangles need
    face_blends: Array | None  # each triangle's index into them, where there is more than one

    def with_few_blends(self, known: Iterable[Blend] = ()) -> "MeshBuffers":
        """With blends that are fit to be materials. Those that are `known` have one already."""
        offset = PACKED if len(self.weights) > MAX_UNPACKED else 0
        usable = [tuple(number - offset for number in blend) for blend in known if blend[0] // PACKED == bool(offset)]
        layers, chosen = cover(self.blends, self.natural, usable)
        blends = [tuple(layer + offset for layer in blend) for blend in layers]
        if self.face_blends is None or len(blends) == 1:
            return self._replace(blends=blends, face_blends=None)
        return self._replace(blends=blends, face_blends=np.array(chosen, np.int32)[self.face_blends])

    def packed_weights(self) -> dict[int, Array]:
        """The vectors of weights by their number, if the mesh has too many layers to do without."""
        vectors: dict[int, Array] = defaultdict(lambda: np.zeros((len(self.positions), LAYERS_PER_VECTOR), np.float32))
        if len(self.weights) > MAX_UNPACKED:
            for layer, values in self.weights.items():
                number, component = divmod(layer, LAYERS_PER_VECTOR)
                vectors[number][:, component] = values
        return vectors

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (*self, *self.weights.values()) if isinstance(part, np.ndarray))


@functools.lru_cache(maxsize=64)
def _swatches(style: VertexStyle, lod: int) -> Array:
    swatches = np.array(style.colours, np.float32)
    if style.lod_tint:
        swatches[:] = swatches * 0.3 + np.multiply(LOD_COLOURS[lod % len(LOD_COLOURS)], 0.7)
    return swatches


def layer_style(land: Landscape, style: VertexStyle, lod: int) -> LayerStyle:
    return LayerStyle(np.array(biome_layers(land), np.int64), _swatches(style, lod))


def buffers_of(meshes: Sequence[ChunkMesh], land: Landscape, style: VertexStyle, origin: Array = MIDDLE) -> MeshBuffers:
    packed = [pack_mesh(mesh) for mesh in meshes]
    addresses = np.array([words.ctypes.data for words in packed], np.int64)
    look = layer_style(land, style, meshes[0].lod)
    return unpack_buffers(join_chunks(addresses, np.array(origin, np.float64), look), land).with_few_blends()


def unpack_buffers(words: Array, land: Landscape) -> MeshBuffers:
    """Its arrays are views of what `join_chunks` gave."""
    *numbers, x, y, z, radius = _HEADER.unpack_from(words.data)
    header = JoinedHeader._make(numbers)
    vertices, count = header.vertices, header.corners

    def floats(at: int, *shape: int) -> Array:
        return np.ndarray(shape, np.float32, words, at)

    def ints(at: int, *shape: int) -> Array:
        return np.ndarray(shape, np.int32, words, at)

    corners = ints(header.corners_at, count)
    climate = floats(header.climate_at, CLIMATE_ROWS, vertices)
    weights = layers_of(header.layers, header.present, floats(header.shares_at, header.layers.bit_count(), vertices))
    return MeshBuffers(
        np.array([x, y, z]),
        header.lod,
        radius,
        floats(header.positions_at, vertices, 3),
        floats(header.places_at, vertices, 3),
        floats(header.normals_at, vertices, 3),
        corners,
        ints(header.edges_at, header.edges, 2),
        ints(header.corner_edges_at, count),
        floats(header.uvs_at, count, 2),
        floats(header.biomes_at, vertices, 4),
        climate[MOISTURE],
        climate[TEMPERATURE],
        floats(header.colours_at, vertices, 4),
        weights,
        natural_blend(land),
        *needed_blends(weights, corners.reshape(-1, 3)),
    )
