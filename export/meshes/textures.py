"""Baking the terrain's material into images with Cycles."""

from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.colour import to_srgb
from ...core.base.errors import KarstError
from ...core.chunks.mesh_buffers import MeshBuffers, buffers_of
from ...core.heightmaps.images import encoded
from ...core.meshing.chunk_mesh import ChunkMesh
from ...core.meshing.welding import with_triangles
from ...scene.display.upload import UV_MAP, activate, set_attribute, set_materials, write_mesh
from ...scene.materials.materials import Materials
from ...scene.materials.owned_blocks import new_material
from ...scene.materials.palette import update_palette
from ...shaders.graph.library import trees_within
from ...shaders.graph.nodes import Node, building, call, inputs, new_group
from ...shaders.pixels import pixels_of
from ...shaders.triplanar import POSITION
from ..engines import has_directx_normals
from ..image_files import to_bytes
from ..jobs import Source, TileJob
from .photo_tint import photo_tint, with_photo
from .temp_scene import TempScene
from .unwrap import seams_of, seen_from_above
from .vertex_data import plain_material, temp_material

_MARGIN_PIXELS = 4
_FILLS_HOLES = bpy.app.version < (5, 3)  # in 5.3, filling a hole shrinks the ground around it to a few pixels


class TopMap(NamedTuple):
    """Textures that cover a tile from above."""

    material: Any
    size: int


class TextureBaker:
    """For one tile. Its images are written to a folder."""

    def __init__(self, temp: TempScene, source: Source, job: TileJob, folder: Path) -> None:
        self._temp, self._source, self._job, self._folder = temp, source, job, folder

    def from_above(self, surface: ChunkMesh, size: int, label: str) -> TopMap:
        upward = seen_from_above(surface)
        top = with_triangles(surface, upward) if len(upward) else surface
        field = self._source.field
        buffers = buffers_of([top], field.landscape, self._source.style, surface.origin)
        if self._job.options.material == "colours":
            buffers = with_photo(buffers, field, photo_tint(self._source.terrain, field.voxel_size))
        obj = self._temp.add("Karst Top", self._temp.own(bpy.data.meshes.new("Karst Top")))
        obj.location = buffers.origin
        write_mesh(obj.data, buffers)
        self._bake_uvs(obj.data, self._planar_uvs(buffers, size))
        return TopMap(self._baked_material(obj, buffers, size, label), size)

    def lay_from_above(self, mesh: Any, buffers: MeshBuffers, top: TopMap) -> None:
        set_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", self._planar_uvs(buffers, top.size))
        activate(mesh, "", "")
        mesh.materials.append(top.material)

    def lay_in_islands(self, obj: Any, buffers: MeshBuffers, size: int, label: str) -> None:
        mesh = obj.data
        write_mesh(mesh, buffers)
        self._bake_uvs(mesh, np.zeros_like(buffers.uvs))
        self._unwrap(obj, buffers, size)
        material = self._baked_material(obj, buffers, size, label)
        unwanted = (each.name for each in mesh.attributes if each.data_type in ("FLOAT", "FLOAT_COLOR"))
        for name in [POSITION, UV_MAP, *unwanted]:
            mesh.attributes.remove(mesh.attributes[name])
        mesh.uv_layers[0].name = UV_MAP
        mesh.uv_layers[0].active_render = True
        mesh.materials.clear()
        mesh.materials.append(material)

    @staticmethod
    def _bake_uvs(mesh: Any, uvs: Array) -> None:
        """They are a second set, since a Custom Material may read the first."""
        set_attribute(mesh, "Baked", "FLOAT2", "CORNER", uvs)
        mesh.uv_layers.active = mesh.uv_layers["Baked"]

    def _planar_uvs(self, buffers: MeshBuffers, size: int) -> Array:
        """The tile's borders run through the middles of the outermost pixels, so that its neighbours have the same."""
        low, high = np.reshape(self._job.tile.area(self._source.field.voxel_size), (2, 2)) - buffers.origin[:2]
        shares = (buffers.positions[:, :2] - low) / (high - low)
        return ((shares * (size - 1) + 0.5) / size).astype(np.float32).take(buffers.corners, axis=0)

    def _unwrap(self, obj: Any, buffers: MeshBuffers, size: int) -> None:
        temp = self._temp
        is_seam = np.zeros(len(buffers.edges), bool)
        is_seam[seams_of(buffers.positions, buffers.corners.reshape(-1, 3), buffers.corner_edges)] = True
        obj.data.edges.foreach_set("use_seam", is_seam)
        temp.scene.tool_settings.use_uv_select_sync = True
        # An exact margin would have Blender pack a dozen times over.
        packing = {"shape_method": "CONCAVE", "rotate_method": "AXIS_ALIGNED", "margin_method": "ADD"}
        temp.run(bpy.ops.object.mode_set, [obj], mode="EDIT")
        try:
            temp.run(bpy.ops.mesh.select_all, [obj], action="SELECT")
            temp.run(bpy.ops.uv.unwrap, [obj], method="ANGLE_BASED", fill_holes=_FILLS_HOLES, correct_aspect=False)
            temp.run(bpy.ops.uv.pack_islands, [obj], margin=min(_MARGIN_PIXELS / size, 0.008), **packing)
        finally:
            temp.run(bpy.ops.object.mode_set, [obj], mode="OBJECT")

    def _materials(self, buffers: MeshBuffers) -> list[Any]:
        temp, terrain = self._temp, self._source.terrain
        if self._job.options.material == "colours":  # a far map, which must look like the first LOD
            return [plain_material(temp, "Karst Colours", coloured=True)] * len(buffers.blends)
        if custom := self._custom:
            return [temp.own(_copy_to_bake(custom))] * len(buffers.blends)
        update_palette(terrain)
        return [temp.own(Materials(terrain).starter(blend)) for blend in buffers.blends]

    @property
    def _custom(self) -> Any:
        return self._source.terrain.karst.material if self._job.options.material == "textures" else None

    def _bake_maps(self, obj: Any, buffers: MeshBuffers, size: int) -> dict[str, Array]:
        """Top row first."""
        temp = self._temp
        target = temp.own(bpy.data.images.new("Karst Bake", size, size, float_buffer=True, is_data=True))
        materials = self._materials(buffers)
        for material in set(materials):
            nodes = material.node_tree.nodes
            nodes.active = nodes.new("ShaderNodeTexImage")
            nodes.active.image, nodes.active.select = target, True
        set_materials(obj.data, materials)
        temp.scene.render.engine = "CYCLES"
        temp.scene.cycles.samples = 2
        temp.scene.cycles.use_denoising = False

        def baked(kind: str, **extra: Any) -> Array:
            temp.run(bpy.ops.object.bake, [obj], type=kind, margin=4 * _MARGIN_PIXELS, margin_type="EXTEND", **extra)
            return pixels_of(target)[::-1, :, :3]

        normal = baked("NORMAL", uv_layer="Baked")
        orm = baked("ROUGHNESS") * (0, 1, 0) + (1, 0, 0)  # occlusion is in the albedo already
        if self._custom and _show_metal_as_roughness(materials[0].node_tree):
            orm += baked("ROUGHNESS") * (0, 0, 1)
        if has_directx_normals(self._job.options.engine, self._job.options.file_format):
            normal[..., 1] = 1 - normal[..., 1]
        return {"albedo": to_srgb(baked("DIFFUSE", pass_filter={"COLOR"})), "normal": normal, "orm": orm}

    def _baked_material(self, obj: Any, buffers: MeshBuffers, size: int, label: str) -> Any:
        temp = self._temp
        maps = self._bake_maps(obj, buffers, size)
        if self._job.options.file_format in ("fbx", "obj"):  # these can link whole images only, and not channels
            maps["roughness"] = maps["orm"][..., 1]
            maps |= {"metallic": maps["orm"][..., 2]} if maps["orm"][..., 2].any() else {}
        images = {}
        for name, pixels in maps.items():
            (path := self._folder / f"{label}_{name}.png").write_bytes(encoded(to_bytes(pixels), ".png"))
            images[name] = temp.own(bpy.data.images.load(str(path.absolute())))
            images[name].colorspace_settings.name = "sRGB" if name == "albedo" else "Non-Color"
        # The glTF exporter takes occlusion only from a group of this name.
        with building(gltf_group := temp.own(new_group("glTF Material Output"))):
            inputs({"Occlusion": 1.0})
        material = temp_material(temp, label)
        with building(material.node_tree):
            shown = {name: Node("TexImage", image=each, extension="EXTEND")["Color"] for name, each in images.items()}
            occlusion, roughness, metallic = Node("SeparateColor", shown["orm"])
            call(gltf_group, occlusion)
            sockets = {
                "Base Color": shown["albedo"],
                "Normal": Node("NormalMap", named={"Color": shown["normal"]})[0],
                "Roughness": shown.get("roughness", roughness),
                "Metallic": shown.get("metallic", metallic),
            }
            Node("OutputMaterial", Node("BsdfPrincipled", named=sockets)[0])
        return material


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
