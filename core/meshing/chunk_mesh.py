"""The mesh of one chunk."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array
from ..base.cached import cached_property


@dataclass(frozen=True, eq=False)
class ChunkMesh:
    """Triangles anticlockwise seen from the air. `origin + positions` is exact where chunks meet."""

    origin: Array  # (3,) float64
    positions: Array  # (n, 3) float32, from the origin
    normals: Array  # (n, 3) float32
    triangles: Array  # (m, 3) int32
    lod: int = 0
    # Grass, rock, sand, snow, moisture and temperature as (6, n). `mesh_volume` gives none.
    _climate: Array = field(default_factory=lambda: np.zeros((6, 0), np.float32), repr=False)
    _paint: dict[int, Array] = field(default_factory=dict, repr=False)

    @property
    def uvs(self) -> Array:
        """(n, 2): world x and y in metres."""
        return (self.origin[:2] + self.positions[:, :2]).astype(np.float32)

    @property
    def biomes(self) -> Array:
        """(n, 4): the weights of grass, rock, sand and snow, which sum to 1."""
        return self._climate[:4].T

    @property
    def moisture(self) -> Array:
        return self._climate[4]

    @property
    def temperature(self) -> Array:
        return self._climate[5]

    @cached_property
    def nbytes(self) -> int:
        arrays = self.positions, self.normals, self.triangles, self._climate, *self._paint.values()
        return sum(array.nbytes for array in arrays)


def join_meshes(meshes: Sequence[ChunkMesh], origin: Array) -> ChunkMesh:
    """One mesh from `origin`. Vertices are not welded."""
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)], dtype=np.int32)
    paint = {layer: np.zeros(starts[-1], np.float32) for mesh in meshes for layer in mesh._paint}
    for mesh, start in zip(meshes, starts, strict=False):
        for layer, weights in mesh._paint.items():
            paint[layer][start : start + len(weights)] = weights
    return ChunkMesh(
        origin,
        np.concatenate([mesh.positions + (mesh.origin - origin) for mesh in meshes], dtype=np.float32),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]),
        meshes[0].lod,
        np.concatenate([mesh._climate for mesh in meshes], axis=1),
        paint,
    )
