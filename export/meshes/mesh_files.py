"""Blender's own exporters, each set up for terrain."""

import contextlib
import io
import logging
import re
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.base.files import with_retries
from ...core.base.memory import freeing_cycles
from ..options import MeshOptions
from .temp_scene import TempScene

SUFFIXES = {"glb": ".glb", "fbx": ".fbx", "obj": ".obj", "usd": ".usdc", "stl": ".stl"}
_FBX_SPACES: dict[str, dict[str, Any]] = {
    "unity": {"bake_space_transform": True, "apply_scale_options": "FBX_SCALE_ALL"},
    # Unreal's own axes, and centimetres in the vertices. No node then has a transform that its importer could drop.
    "unreal": {"bake_space_transform": True, "axis_forward": "Y", "axis_up": "Z"},
}
_HALF_TURN = np.array([-1, -1, 1], np.float32)


def _has_weights(objects: list[Any], options: MeshOptions) -> bool:
    return any(obj.data and weights_name(options, 0) in obj.data.attributes for obj in objects)


def _has_normal_map(objects: list[Any]) -> bool:
    trees = (
        each.node_tree for obj in objects if obj.data and obj.data.uv_layers for each in obj.data.materials if each
    )
    return any(node.type == "NORMAL_MAP" for tree in trees if tree for node in tree.nodes)


def _arguments(objects: list[Any], options: MeshOptions, linear: bool) -> tuple[Any, dict[str, Any]]:
    textured, weighted = _has_normal_map(objects), _has_weights(objects, options)
    match options.file_format:
        case "glb":
            colours = {
                "export_vertex_color": "NONE" if weighted else "MATERIAL",
                "export_all_vertex_colors": False,
                "export_attributes": weighted,
            }
            chosen = {"use_active_scene": True, "use_selection": True, "export_animations": False}
            return bpy.ops.export_scene.gltf, {"export_tangents": textured, **colours, **chosen}
        case "fbx":
            return bpy.ops.export_scene.fbx, {
                "use_selection": True,
                "bake_anim": False,
                "mesh_smooth_type": "FACE",
                "use_tspace": textured,
                "path_mode": "STRIP",
                "colors_type": "LINEAR" if weighted or linear else "SRGB",
                "prioritize_active_color": True,
                **_FBX_SPACES.get(options.engine, {}),
            }
        case "obj":
            return bpy.ops.wm.obj_export, {
                "export_selected_objects": True,
                "export_colors": not textured,
                "path_mode": "STRIP",
            }
        case "usd":
            modes = bpy.ops.wm.usd_export.get_rna_type().properties
            beside = {"export_textures_mode": "KEEP"} if "export_textures_mode" in modes else {"export_textures": False}
            return bpy.ops.wm.usd_export, {
                "selected_objects_only": True,
                "relative_paths": True,
                "convert_world_material": False,
                **beside,
            }
    return bpy.ops.wm.stl_export, {"export_selected_objects": True}


def _turn_for_unity(obj: Any) -> None:
    """Unity mirrors x as it imports, so half a turn puts east on +X and north on +Z, as its heightmaps have them.

    It is not left to the exporter, whose header would tell Unity to turn it back.
    """
    obj.location = _HALF_TURN * obj.location[:]
    for name in ("position", "custom_normal") if obj.data else ():
        if (attribute := obj.data.attributes.get(name)) and attribute.data_type == "FLOAT_VECTOR":
            vectors = np.empty((len(attribute.data), 3), np.float32)
            attribute.data.foreach_get("vector", vectors.reshape(-1))
            attribute.data.foreach_set("vector", (vectors * _HALF_TURN).reshape(-1))
            obj.data.update()


def write_meshes(temp: TempScene, objects: list[Any], path: Path, options: MeshOptions, linear: bool = False) -> None:
    """Each object can be written once. With `linear`, FBX holds its colours as they are, and not in sRGB."""
    for obj in objects if options.file_format == "fbx" else ():
        if options.engine == "unity":
            _turn_for_unity(obj)
        elif options.engine == "unreal":
            obj.location = (0, 0, 0)  # by default, Unreal would add its place to its vertices
    operator, arguments = _arguments(objects, options, linear)
    disabled = logging.root.manager.disable
    logging.disable(max(disabled, logging.WARNING))
    try:
        with contextlib.redirect_stdout(io.StringIO()), freeing_cycles():
            temp.run(operator, objects, filepath=str(path), **arguments)
    finally:
        logging.disable(disabled)
    if options.file_format == "glb" and _has_weights(objects, options):
        _rename_weights(path)


def files_in(folder: Path, options: MeshOptions) -> dict[str, bytes]:
    """What the exporters have written, and the images that those files do not hold themselves."""
    embedded = (".png",) if options.file_format == "glb" else ()
    files = (file for file in sorted(folder.iterdir()) if file.is_file() and file.suffix not in embedded)
    return {file.name: with_retries(file.read_bytes) for file in files}


def weights_name(options: MeshOptions, number: int) -> str:
    """Some glTF exporters whiten all colour sets but the last, so weights go out as custom attributes."""
    return f"_COLOR{number}" if options.file_format == "glb" else f"Weights{number}"


def _rename_weights(path: Path) -> None:
    """The names are equally long, so nothing else in the file moves."""
    data = with_retries(path.read_bytes)
    end = 20 + int.from_bytes(data[12:16], "little")
    with_retries(path.write_bytes, data[:20] + re.sub(rb'"_COLOR(\d)":', rb'"COLOR_\1":', data[20:end]) + data[end:])
