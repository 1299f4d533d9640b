"""Copies of the shown chunk meshes on the GPU, since Blender does not lend its own."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import gpu
import numpy as np

from ...core.base.arrays import Array
from ...core.field.volume.section import SectionCut
from ...scene.display.object_pool import PooledObject

_CUT_TOLERANCE = 0.1  # cells


@dataclass
class ChunkCopy:
    corners: Array  # of its bounding box, as (8, 4) homogeneous points
    batch: Any = None  # until it has been in view


copies: dict[int, ChunkCopy] = {}  # by mesh version, which no two meshes share


def copy_of(slot: PooledObject) -> ChunkCopy:
    if slot.mesh_version not in copies:
        copies[slot.mesh_version] = ChunkCopy(np.column_stack([slot.obj.bound_box, np.ones(8)]))
    return copies[slot.mesh_version]


def keep_only(slots: Iterable[PooledObject]) -> None:
    for version in copies.keys() - {slot.mesh_version for slot in slots}:
        del copies[version]


def _vectors(items: Any) -> Array:
    values = np.empty((len(items), 3), np.float32)
    items.foreach_get("vector", values.reshape(-1))
    return values


def _is_ground(points: Array, cut: SectionCut | None, cell_size: float) -> Array:
    """False on the faces that section view has cut."""
    if cut is None:
        return np.ones(len(points), bool)
    outside = np.abs((points - cut.middle) @ np.transpose(cut.axes)) - cut.halves
    return outside.max(axis=1) > _CUT_TOLERANCE * cell_size


def batch_of(slot: PooledObject, cut: SectionCut | None, voxel_size: float) -> Any:
    mesh = slot.obj.data
    positions = _vectors(mesh.attributes["position"].data)
    smooth_normals = mesh.attributes.get("custom_normal")
    attributes = {
        "position": positions,
        "normal": _vectors(smooth_normals.data if smooth_normals else mesh.vertex_normals),
        "is_ground": _is_ground(positions + slot.origin, cut, voxel_size * 2**slot.lod).astype(np.float32),
    }
    vertex_format = gpu.types.GPUVertFormat()
    for name, values in attributes.items():
        vertex_format.attr_add(id=name, comp_type="F32", len=3 if values.ndim == 2 else 1, fetch_mode="FLOAT")
    vertices = gpu.types.GPUVertBuf(vertex_format, len(positions))
    for name, values in attributes.items():
        vertices.attr_fill(name, values)
    triangles = np.empty((slot.triangles, 3), np.int32)
    mesh.attributes[".corner_vert"].data.foreach_get("value", triangles.reshape(-1))
    return gpu.types.GPUBatch(type="TRIS", buf=vertices, elem=gpu.types.GPUIndexBuf(type="TRIS", seq=triangles))
