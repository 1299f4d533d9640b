"""The user's own scattered objects and collections as files, with their modifiers applied."""

import hashlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.base.colour import to_srgb
from ...core.base.files import scratch_folder
from ...core.heightmaps.images import encoded
from ...scene.display.models import use_nodes
from ...scene.properties.scatter import own_source, source_form
from ...scene.sources.mesh_geometry import array_of
from ...shaders import instancing
from ...shaders.graph.nodes import building
from ...shaders.pixels import pixels_of
from ..cache_keys import hash_parts, material_key
from ..image_files import to_bytes
from ..jobs import Baked, Planting, Source
from ..meshes.mesh_files import files_in, write_meshes
from ..meshes.temp_scene import TempScene, temp_scene
from ..options import MeshOptions
from ..output.assets import Asset
from ..scenes.godot_imports import with_import_settings
from .models import model_file


def _variants(temp: TempScene, item: Any, planting: Planting) -> list[Any]:
    """An object for each. The nodes are those that show the instances, so each has the same shape and place."""
    holders = []
    for member in range(planting.variants):
        group = temp.own(bpy.data.node_groups.new("Karst Member", "GeometryNodeTree"))
        group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        with building(group):
            instancing.member_nodes(source_form(item), member)
        group.nodes[instancing.source_node(0)].inputs[0].default_value = own_source(item)
        holders.append(temp.add(f"Karst Member {member}", temp.own(bpy.data.meshes.new("Karst Member"))))
        use_nodes(holders[-1], group)
    depsgraph = temp.depsgraph()
    meshes = [
        bpy.data.meshes.new_from_object(
            each.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
        for each in holders
    ]
    nodes = (f"{planting.model}_L0_V{variant}" for variant in range(planting.variants))
    return [temp.add(node, temp.named(mesh, node)) for node, mesh in zip(nodes, meshes, strict=True)]


def _mesh_key(mesh: Any) -> list[Any]:
    arrays = [
        array_of(mesh.vertices, "co", 3, np.float32),
        array_of(mesh.loops, "vertex_index", 1, np.int32),
        array_of(mesh.corner_normals, "vector", 3, np.float32),
        array_of(mesh.polygons, "material_index", 1, np.int32),
        *(array_of(each.uv, "vector", 2, np.float32) for each in mesh.uv_layers),
        *(array_of(each.data, "color", 4, np.float32) for each in mesh.color_attributes),
    ]
    materials = [each and each.name for each in mesh.materials]
    return [hashlib.sha256(b"".join(each.tobytes() for each in arrays)).hexdigest(), materials]


def _bring_images(temp: TempScene, objects: list[Any], folder: Path, stem: str) -> None:
    """Give the objects copies of their materials, whose images lie beside the file."""
    materials = dict.fromkeys(each for obj in objects for each in obj.data.materials if each and each.node_tree)
    copies = {each: temp.named(each.copy(), each.name) for each in materials}
    images: dict[Any, Any] = {}
    for node in (node for copy in copies.values() for node in copy.node_tree.nodes if node.type == "TEX_IMAGE"):
        if (image := node.image) and image.size[0] and image not in images:
            pixels = pixels_of(image)[::-1]
            is_data = image.colorspace_settings.is_data
            if image.is_float and not is_data:
                pixels[..., :3] = to_srgb(pixels[..., :3])
            (path := folder / f"{stem}_image{len(images)}.png").write_bytes(encoded(to_bytes(pixels), ".png"))
            images[image] = temp.own(bpy.data.images.load(str(path.absolute())))
            images[image].colorspace_settings.is_data = is_data
        node.image = images.get(image)
    for obj in objects:
        for slot, material in enumerate(obj.data.materials):
            obj.data.materials[slot] = copies.get(material, material)


def own_model_asset(source: Source, name: str, planting: Planting, options: MeshOptions) -> Asset:
    item = source.terrain.karst.scatter_rules[planting.rule]
    file = model_file(name, planting.model, options)
    with temp_scene() as temp:
        meshes = [obj.data for obj in _variants(temp, item, planting)]
        materials = dict.fromkeys(each for mesh in meshes for each in mesh.materials if each)
        recipe = hash_parts(
            [*map(_mesh_key, meshes), *map(material_key, materials)], options.engine, options.file_format
        )

    def make() -> Baked:
        with scratch_folder() as folder, temp_scene() as temp:
            objects = _variants(temp, source.terrain.karst.scatter_rules[planting.rule], planting)
            info = {
                "name": planting.model,
                "file": file,
                "built_in": False,
                "height": max(max(corner[2] for corner in obj.bound_box) for obj in objects),
                "lod_distances": [],
                "materials": sorted({each.name for obj in objects for each in obj.data.materials if each}),
                "variants": [
                    {"lods": [{"node": obj.name, "triangles": len(obj.data.loop_triangles)}]} for obj in objects
                ],
            }
            if options.file_format != "glb":
                _bring_images(temp, objects, folder, Path(file).stem)
            write_meshes(temp, objects, folder / file, options)
            return with_import_settings(Baked(files_in(folder, options), info), options)

    return Asset(f"model {planting.model}", recipe, [file], make)
