"""Giving a terrain's collider the chunks near the viewer."""

from typing import Any

from mathutils import Matrix

from ...core.chunks.mesh_buffers import buffers_of
from ...core.meshing.chunk_mesh import ChunkMesh
from ...core.streaming.streamer import StreamInputs
from .upload import write_geometry


def fill_collider(collider: Any, meshes: list[ChunkMesh], inputs: StreamInputs) -> None:
    if meshes:
        buffers = buffers_of(meshes, inputs.field.landscape, inputs.style)
        write_geometry(collider.data, buffers)
        collider.matrix_parent_inverse = Matrix()
        collider.matrix_basis = Matrix.Translation(buffers.origin)
    else:
        collider.data.clear_geometry()
    collider.data.update()
