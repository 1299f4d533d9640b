"""Giving a terrain's collider the chunks near the viewer."""

from typing import Any

from mathutils import Matrix

from ...core.chunks.mesh_buffers import batch_of
from ...core.meshing.chunk_mesh import ChunkMesh
from ...core.streaming.streamer import Wish
from .upload import write_geometry


def fill_collider(collider: Any, meshes: list[ChunkMesh], wish: Wish) -> None:
    if meshes:
        batch = batch_of(meshes, wish.field.landscape, wish.style)
        write_geometry(collider.data, batch)
        collider.matrix_parent_inverse, collider.matrix_basis = Matrix(), Matrix.Translation(batch.origin)
    else:
        collider.data.clear_geometry()
    collider.data.update()
