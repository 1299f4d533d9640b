"""Writing mesh buffers into a Blender mesh, a whole attribute at a time."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.base.arrays import Array
from ...shaders.layers import packed_attribute, weight_attribute
from ...shaders.triplanar import POSITION

if TYPE_CHECKING:
    from ...core.chunks.mesh_buffers import MeshBuffers

BIOMES, COLOUR, UV_MAP = "biome", "Color", "UVMap"
_FIELDS = {"FLOAT": "value", "INT": "value", "INT32_2D": "value", "QUATERNION": "value", "FLOAT_COLOR": "color"}


def set_attribute(mesh: Any, name: str, kind: str, domain: str, values: Array) -> None:
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    attribute.data.foreach_set(_FIELDS.get(kind, "vector"), values.reshape(-1))


def write_faces(mesh: Any, positions: Array, edges: Array, corners: Array, corner_edges: Array, sides: int) -> None:
    mesh.clear_geometry()
    mesh.vertices.add(len(positions))
    mesh.edges.add(len(edges))
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(corners) // sides)
    # Any type but the property's own, unsigned one is copied item by item, 100 times as slowly.
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), sides, dtype=np.uint32))
    set_attribute(mesh, "position", "FLOAT_VECTOR", "POINT", positions)
    set_attribute(mesh, ".edge_verts", "INT32_2D", "EDGE", edges)
    set_attribute(mesh, ".corner_vert", "INT", "CORNER", corners)
    set_attribute(mesh, ".corner_edge", "INT", "CORNER", corner_edges)


def write_geometry(mesh: Any, buffers: "MeshBuffers", smooth: bool = True) -> None:
    write_faces(mesh, buffers.positions, buffers.edges, buffers.corners, buffers.corner_edges, 3)
    if smooth:
        set_attribute(mesh, "custom_normal", "FLOAT_VECTOR", "POINT", buffers.normals)
    else:
        mesh.shade_flat()


def write_mesh(mesh: Any, buffers: "MeshBuffers", smooth: bool = True) -> None:
    write_geometry(mesh, buffers, smooth)
    set_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", buffers.uvs)
    set_attribute(mesh, POSITION, "FLOAT_VECTOR", "POINT", buffers.places)
    set_attribute(mesh, BIOMES, "FLOAT_COLOR", "POINT", buffers.biomes)
    set_attribute(mesh, COLOUR, "FLOAT_COLOR", "POINT", buffers.colours)
    set_attribute(mesh, "moisture", "FLOAT", "POINT", buffers.moisture)
    set_attribute(mesh, "temperature", "FLOAT", "POINT", buffers.temperature)
    for layer, weights in buffers.weights.items():
        set_attribute(mesh, weight_attribute(layer), "FLOAT", "POINT", weights)
    for number, vectors in buffers.packed_weights().items():
        set_attribute(mesh, packed_attribute(number), "FLOAT_VECTOR", "POINT", vectors)
    if buffers.face_blends is not None:
        set_attribute(mesh, "material_index", "INT", "FACE", buffers.face_blends)
    activate(mesh, COLOUR, BIOMES)


def activate(mesh: Any, shown: str, rendered: str) -> None:
    """Choose the colours that Solid view shows and those that shaders get by default, and the UV map."""
    mesh.attributes.active_color_name = shown
    mesh.attributes.default_color_name = rendered
    if mesh.uv_layers.active_index < 0:
        mesh.uv_layers.active_index = 0
        mesh.uv_layers[0].active_render = True
    mesh.update()


def set_materials(mesh: Any, materials: list[Any]) -> None:
    """Slots are only added and replaced, and only when they must be: each change rebuilds the depsgraph."""
    for index, material in enumerate(materials):
        if index == len(mesh.materials):
            mesh.materials.append(material)
        elif mesh.materials[index] != material:
            mesh.materials[index] = material
