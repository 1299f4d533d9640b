"""What an exported mesh wears: vertex colours, layer weights or baked textures."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import KarstError
from ..core.chunks.mesh_buffers import MeshBuffers
from ..scene.display.upload import COLOUR, UV_MAP, activate, set_attribute, set_materials, write_mesh
from ..scene.materials.materials import Materials
from ..scene.materials.owned_blocks import new_material
from ..scene.materials.palette import update_palette
from ..shaders.library import trees_within
from ..shaders.nodes import Node, building, call, inputs, new_group
from ..shaders.packing import pixels_of, to_srgb
from ..shaders.triplanar import POSITION
from .folder import safe_name
from .image_files import encoded, to_bytes
from .temp_scene import TempScene

_MARGIN_PIXELS = 4


def _material(stage: TempScene, name: str) -> Any:
    return stage.keep(new_material(name))


def assign_colours(stage: TempScene, mesh: Any, buffers: MeshBuffers, name: str) -> None:
    set_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", buffers.uvs)
    set_attribute(mesh, COLOUR, "FLOAT_COLOR", "POINT", buffers.colours)
    activate(mesh, COLOUR, COLOUR)
    _assign_plain(stage, mesh, name, coloured=True)


def assign_weights(stage: TempScene, mesh: Any, buffers: MeshBuffers, name: str, sets: list[str]) -> None:
    """Colour set n holds layers 4n to 4n + 3, in every tile."""
    set_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", buffers.uvs)
    absent = np.zeros(len(buffers.positions), np.float32)
    for number, attribute in enumerate(sets):
        weights = np.column_stack([buffers.weights.get(4 * number + channel, absent) for channel in range(4)])
        set_attribute(mesh, attribute, "FLOAT_COLOR", "POINT", np.clip(weights, 0, 1))
    activate(mesh, sets[0], sets[0])
    _assign_plain(stage, mesh, name, coloured=False)


def _assign_plain(stage: TempScene, mesh: Any, name: str, coloured: bool) -> None:
    if name not in stage.materials:
        stage.materials[name] = material = _material(stage, name)
        with building(material.node_tree):
            colour = Node("VertexColor", layer_name=COLOUR)["Color"] if coloured else 0.8
            Node("OutputMaterial", Node("BsdfPrincipled", named={"Base Color": colour, "Roughness": 0.9})[0])
    mesh.materials.append(stage.materials[name])


def _unwrap(stage: TempScene, obj: Any, size: int) -> None:
    stage.run(bpy.ops.object.mode_set, [obj], mode="EDIT")
    try:
        stage.run(bpy.ops.mesh.select_all, [obj], action="SELECT")
        margins = {"margin_method": "FRACTION", "island_margin": min(_MARGIN_PIXELS / size, 0.004)}
        stage.run(bpy.ops.uv.smart_project, [obj], angle_limit=math.radians(66), **margins)
    finally:
        stage.run(bpy.ops.object.mode_set, [obj], mode="OBJECT")


def _bake_maps(stage: TempScene, obj: Any, terrain: Any, buffers: MeshBuffers, size: int) -> dict[str, Array]:
    """Top row first."""
    target = stage.keep(bpy.data.images.new("Karst Bake", size, size, float_buffer=True, is_data=True))
    if custom := terrain.karst.material:
        materials = [stage.keep(_copy_to_bake(custom))] * len(buffers.blends)
    else:
        update_palette(terrain)
        materials = [stage.keep(Materials(terrain).starter(blend)) for blend in buffers.blends]
    for material in set(materials):
        nodes = material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image, nodes.active.select = target, True
    set_materials(obj.data, materials)
    stage.scene.render.engine = "CYCLES"
    stage.scene.cycles.samples = 2
    stage.scene.cycles.use_denoising = False

    def baked(kind: str, **extra: Any) -> Array:
        stage.run(bpy.ops.object.bake, [obj], type=kind, margin=4 * _MARGIN_PIXELS, margin_type="EXTEND", **extra)
        return pixels_of(target)[::-1, :, :3]

    normal, orm = baked("NORMAL"), baked("ROUGHNESS") * (0, 1, 0) + (1, 0, 0)  # occlusion is in the albedo already
    if custom and _show_metal_as_roughness(materials[0].node_tree):
        orm += baked("ROUGHNESS") * (0, 0, 1)
    return {"albedo": to_srgb(baked("DIFFUSE", pass_filter={"COLOR"})), "normal": normal, "orm": orm}


def _copy_to_bake(material: Any) -> Any:
    """A copy with nodes. One whose images are missing would bake magenta."""
    if material.node_tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        copy = new_material(material.name)
        copy.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = material.diffuse_color
        return copy
    for node in (node for tree in trees_within(material.node_tree) for node in tree.nodes):
        image = getattr(node, "image", None)
        if image and any(socket.is_linked for socket in node.outputs) and not image.size[0]:
            raise KarstError(f"The material {material.name} cannot be baked: its image {image.name} cannot be read.")
    return material.copy()


def _show_metal_as_roughness(tree: Any) -> bool:
    """Cycles has no pass for Metallic, and finds no diffuse colour in metal. False if there is none."""
    shaders = [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]
    pairs = [(node.inputs["Metallic"], node.inputs["Roughness"]) for node in shaders]
    if not any(metallic.is_linked or metallic.default_value for metallic, _ in pairs):
        return False
    for metallic, roughness in pairs:
        sources = [link.from_socket for link in metallic.links]
        for link in (*metallic.links, *roughness.links):
            tree.links.remove(link)
        for source in sources:
            tree.links.new(source, roughness)
        roughness.default_value = metallic.default_value
        metallic.default_value = 0
    return True


def assign_textures(
    stage: TempScene, obj: Any, terrain: Any, buffers: MeshBuffers, size: int, folder: Path, label: str
) -> None:
    """Bake the terrain's material into three images in `folder`, and give the object a material that shows them."""
    mesh = obj.data
    write_mesh(mesh, buffers)
    _unwrap(stage, obj, size)
    images = {}
    for name, pixels in _bake_maps(stage, obj, terrain, buffers, size).items():
        (path := folder / f"{label}_{name}.png").write_bytes(encoded(to_bytes(pixels), ".png"))
        images[name] = stage.keep(bpy.data.images.load(str(path)))
        images[name].colorspace_settings.name = "sRGB" if name == "albedo" else "Non-Color"
    for name in [POSITION, *(each.name for each in mesh.attributes if each.data_type in ("FLOAT", "FLOAT_COLOR"))]:
        mesh.attributes.remove(mesh.attributes[name])
    mesh.materials.clear()
    mesh.materials.append(_material(stage, label))
    # The glTF exporter takes occlusion only from a group of this name.
    with building(gltf_group := stage.keep(new_group("glTF Material Output"))):
        inputs({"Occlusion": 1.0})
    with building(mesh.materials[0].node_tree):
        albedo, normal, orm = (Node("TexImage", image=images[name])["Color"] for name in ("albedo", "normal", "orm"))
        occlusion, roughness, metallic = Node("SeparateColor", orm)
        call(gltf_group, occlusion)
        bumps = Node("NormalMap", named={"Color": normal})[0]
        sockets = {"Base Color": albedo, "Normal": bumps, "Roughness": roughness, "Metallic": metallic}
        Node("OutputMaterial", Node("BsdfPrincipled", named=sockets)[0])


def layer_files(layer: Any, prefix: str) -> dict[str, tuple[str, bytes]]:
    """A layer's maps under their usual meanings, with OpenGL normals: each one's file name and bytes."""
    maps: dict[str, Array] = {}
    if layer.packed_colour:
        pixels = pixels_of(layer.packed_colour)[::-1]
        maps |= {"albedo": pixels[..., :3]} | ({"height": pixels[..., 3]} if layer.has_heights else {})
    if layer.packed_surface:
        red, green, occlusion, roughness = pixels_of(layer.packed_surface)[::-1].transpose(2, 0, 1)
        green = 1 - green if layer.source == "images" and layer.normal_format == "directx" else green
        blue = np.sqrt(np.maximum(1 - (2 * red - 1) ** 2 - (2 * green - 1) ** 2, 0)) / 2 + 0.5
        maps |= {"normal": np.dstack([red, green, blue]), "orm": np.dstack([occlusion, roughness, 0 * red])}
    stem = f"{prefix}_layer{layer.number}_{safe_name(layer.name)}"
    return {name: (f"{stem}_{name}.png", encoded(to_bytes(pixels), ".png")) for name, pixels in maps.items()}
