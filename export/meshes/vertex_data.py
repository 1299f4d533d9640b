"""What the vertices of an exported mesh hold: colours, or the weights of layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.caves.daylight import daylight_shares
from ...core.chunks.mesh_buffers import MeshBuffers
from ...core.field.snapshot import Field
from ...scene.display.upload import COLOUR, UV_MAP, activate, set_attribute
from ...scene.materials.owned_blocks import new_material
from ...shaders.graph.nodes import Node, building
from ..jobs import TileJob
from ..layers import DAYLIGHT_CHANNEL, channels_of
from ..options import MeshOptions
from .mesh_files import weights_name
from .temp_scene import TempScene


def temp_material(temp: TempScene, name: str) -> Any:
    return temp.named(new_material(name), name)


def uv_origin(origin: Array, options: MeshOptions) -> Array:
    """Unity and Unreal store UVs in 16 bits, which metres from the terrain's origin would not survive."""
    return origin[:2] if options.engine in ("unity", "unreal") else np.zeros(2)


def _set_map_uvs(mesh: Any, buffers: MeshBuffers, options: MeshOptions) -> None:
    is_local = uv_origin(buffers.origin, options).any()
    uvs = buffers.positions[:, :2].take(buffers.corners, axis=0) if is_local else buffers.uvs
    set_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", uvs)


def set_data_uvs(mesh: Any, corners: Array, channels: Sequence[Array], options: MeshOptions) -> None:
    """Values of the vertices, two to each UV set after the first. A V that will be flipped is flipped here too."""
    is_flipped = options.file_format == "glb" or (options.engine, options.file_format) == ("unreal", "fbx")
    for at in range(0, len(channels), 2):
        u = channels[at]
        v = channels[at + 1] if at + 1 < len(channels) else np.zeros_like(u)
        uvs = np.column_stack([u, 1 - v if is_flipped else v]).astype(np.float32)
        set_attribute(mesh, f"Data{at // 2 + 1}", "FLOAT2", "CORNER", uvs.take(corners, axis=0))


def assign_colours(temp: TempScene, mesh: Any, buffers: MeshBuffers, job: TileJob) -> None:
    _set_map_uvs(mesh, buffers, job.options)
    set_attribute(mesh, COLOUR, "FLOAT_COLOR", "POINT", buffers.colours)
    activate(mesh, COLOUR, COLOUR)
    mesh.materials.append(plain_material(temp, f"{job.name}_Colours", coloured=True))


def assign_weights(temp: TempScene, mesh: Any, buffers: MeshBuffers, field: Field, job: TileJob) -> None:
    """Colour set n holds layers 4n to 4n + 3, in every tile. No engine reads a second, so UV sets repeat those."""
    _set_map_uvs(mesh, buffers, job.options)
    absent = np.zeros(len(buffers.positions), np.float32)
    weights = [np.clip(buffers.weights.get(layer, absent), 0, 1) for layer in range((max(job.layers) // 4 + 1) * 4)]
    for at in range(0, len(weights), 4):
        name = weights_name(job.options, at // 4)
        set_attribute(mesh, name, "FLOAT_COLOR", "POINT", np.column_stack(weights[at : at + 4]))
    later = [weights[layer] for layer, channel in channels_of(job.layers).items() if channel > DAYLIGHT_CHANNEL]
    daylight = daylight_shares(field, buffers.positions + buffers.origin, buffers.normals)
    set_data_uvs(mesh, buffers.corners, [daylight, *later], job.options)
    activate(mesh, *[weights_name(job.options, 0)] * 2)
    mesh.materials.append(plain_material(temp, f"{job.name}_Layers", coloured=False))


def plain_material(temp: TempScene, name: str, coloured: bool) -> Any:
    if name not in temp.materials:
        temp.materials[name] = material = temp_material(temp, name)
        with building(material.node_tree):
            colour = Node("VertexColor", layer_name=COLOUR)["Color"] if coloured else 0.8
            Node("OutputMaterial", Node("BsdfPrincipled", named={"Base Color": colour, "Roughness": 0.9})[0])
    return temp.materials[name]
