"""The built-in plants and rocks as files: one for each kind, with all its variants and LODs."""

import functools
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.files import scratch_folder
from ...core.models import library
from ...core.models.model import Model, Surface
from ...core.models.rocks import ROCK
from ...core.settings.scatter_kinds import LOD_STEP, LODS, SCATTER_KINDS
from ...scene.display.upload import COLOUR, UV_MAP, activate, set_attribute
from ...scene.materials.albedos import layer_albedos
from ...shaders import plants
from ...shaders.graph.nodes import Node, Socket, building
from ...shaders.ground_looks import LICHEN
from ..cache_keys import code_key, hash_parts
from ..jobs import Baked, Source
from ..meshes.mesh_files import SUFFIXES, files_in, write_meshes
from ..meshes.temp_scene import TempScene, temp_scene
from ..meshes.vertex_data import set_data_uvs, temp_material
from ..options import MeshOptions
from ..output.assets import Asset
from ..scenes.godot_imports import with_import_settings
from .model_textures import GAINS, TEXTURES, texture_file, texture_name


def model_file(name: str, model: str, options: MeshOptions) -> str:
    return f"{name}_model_{model}{SUFFIXES[options.file_format]}"


def _rock_shade(source: Source) -> list[float]:
    """What turns a rock's own colours into those of the landscape's rock."""
    number = source.field.landscape.biomes.rock.layer
    has_lichen = any(
        each.number == number and each.source == "limestone" for each in source.terrain.karst.palette.layers
    )
    return (np.divide(layer_albedos(source.terrain)[number], ROCK) * (LICHEN if has_lichen else 1)).tolist()


def model_asset(source: Source, name: str, kind: str, options: MeshOptions) -> Asset:
    shade = _rock_shade(source) if Surface.ROCK in library.surfaces_of(kind) else [1.0] * 3
    recipe = hash_parts(
        code_key(library), code_key(plants), SCATTER_KINDS[kind], LOD_STEP, options.engine, options.file_format, shade
    )
    make = functools.partial(_bake_kind, name, kind, shade, options)
    return Asset(f"model {kind}", recipe, [model_file(name, kind, options)], make)


def _product(a: Socket, b: Socket) -> Socket:
    """Multiply two colours with a Mix node, which is the only form that the glTF exporter recognises."""
    node = Node("Mix", data_type="RGBA", blend_type="MULTIPLY").raw
    node.inputs[0].default_value = 1
    for source, target in zip((a, b), node.inputs[6:8], strict=True):
        node.id_data.links.new(source.raw, target)
    return Socket(node.outputs[2])


def _material(temp: TempScene, name: str, surface: Surface, folder: Path, options: MeshOptions) -> Any:
    """The plain one that a file holds. The engines' scenes know it by its name, and put their own in its place."""
    material = temp_material(temp, f"Karst_{surface.name.title()}")
    material.use_backface_culling = surface in (Surface.BARK, Surface.ROCK, Surface.CALCITE)
    with building(material.node_tree):
        sockets: dict[str, Any] = {"Base Color": Node("VertexColor", layer_name=COLOUR)["Color"], "Roughness": 0.9}
        if surface in GAINS:
            path = folder / texture_name(name, TEXTURES[surface])
            path.write_bytes(texture_file(TEXTURES[surface]))
            texture = Node("TexImage", image=temp.own(bpy.data.images.load(str(path.absolute()))))
            is_linkable = options.file_format == "glb"  # the other exporters see an image only if nothing comes between
            sockets["Base Color"] = (
                _product(texture["Color"], sockets["Base Color"]) if is_linkable else texture["Color"]
            )
            if surface == Surface.CARDS:
                sockets["Alpha"] = (
                    Node("Math", texture["Alpha"], operation="ROUND")[0] if is_linkable else texture["Alpha"]
                )
        Node("OutputMaterial", Node("BsdfPrincipled", named=sockets)[0])
    return material


def _colours(model: Model, rock_shade: list[float]) -> Array:
    """Times its surface's texture, a vertex's colour is the albedo."""
    factors = np.ones((len(Surface), 3), np.float32)
    factors[list(GAINS)] = np.array(list(GAINS.values()))[:, None]
    factors[Surface.ROCK] = rock_shade
    surfaces = np.zeros(len(model.positions), np.int64)
    surfaces[model.triangles] = model.surfaces[:, None]
    return np.pad(np.minimum(model.colours * factors[surfaces], 1), ((0, 0), (0, 1)), constant_values=1)


def _mesh(temp: TempScene, node: str, model: Model, rock_shade: list[float], options: MeshOptions) -> Any:
    mesh = temp.triangle_mesh(node, model.positions, model.triangles)
    corners = model.triangles.ravel()
    set_attribute(mesh, "custom_normal", "FLOAT_VECTOR", "POINT", model.normals)
    set_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", model.uvs.take(corners, axis=0))
    set_data_uvs(mesh, corners, [model.sway], options)
    set_attribute(mesh, COLOUR, "FLOAT_COLOR", "POINT", _colours(model, rock_shade))
    activate(mesh, COLOUR, COLOUR)
    return mesh


def _bake_kind(name: str, kind: str, rock_shade: list[float], options: MeshOptions) -> Baked:
    file = model_file(name, kind, options)
    surfaces = library.surfaces_of(kind)
    objects, variants = [], []
    with scratch_folder() as folder, temp_scene() as temp:
        materials = {surface: _material(temp, name, surface, folder, options) for surface in surfaces}
        for variant, models in enumerate(library.models_of(kind)):
            lods = []
            for lod, model in enumerate(models):
                # A name that ended in _LOD0 would have Unity and Unreal make one group of all the variants.
                node = f"{kind}_L{lod}_V{variant}"
                objects.append(obj := temp.add(node, _mesh(temp, node, model, rock_shade, options)))
                worn, slots = np.unique(model.surfaces, return_inverse=True)
                set_attribute(obj.data, "material_index", "INT", "FACE", slots.astype(np.int32))
                for surface in worn:
                    obj.data.materials.append(materials[surface])
                lods.append({"node": node, "triangles": len(model.triangles)})
            variants.append({"lods": lods})
        write_meshes(temp, objects, folder / file, options, linear=True)
        files = {each: data for each, data in files_in(folder, options).items() if not each.endswith(".png")}
    info = {
        "name": kind,
        "file": file,
        "built_in": True,
        "height": SCATTER_KINDS[kind].height,
        "lod_distances": [SCATTER_KINDS[kind].finest * LOD_STEP**lod for lod in range(LODS - 1)],
        "materials": [f"Karst_{surface.name.title()}" for surface in surfaces],
        "variants": variants,
    }
    return with_import_settings(Baked(files, info), options, keeps_images=False)
