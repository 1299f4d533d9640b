"""Blender's own exporters, each set up for terrain."""

import contextlib
import io
import logging
import re
from pathlib import Path
from typing import Any

import bpy

from ..core.base.files import with_retries
from .options import MeshOptions
from .temp_scene import TempScene

SUFFIXES = {"glb": ".glb", "fbx": ".fbx", "obj": ".obj", "usd": ".usdc", "stl": ".stl"}


def _arguments(options: MeshOptions) -> tuple[Any, dict[str, Any]]:
    textured, weighted = options.material == "textures", options.material == "weights"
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
            # Unity mirrors x as it imports, so this puts east on +X and north on +Z, as its heightmaps have them.
            unity = {"axis_forward": "Z", "bake_space_transform": True, "apply_scale_options": "FBX_SCALE_ALL"}
            return bpy.ops.export_scene.fbx, {
                "use_selection": True,
                "bake_anim": False,
                "mesh_smooth_type": "FACE",
                "use_tspace": textured,
                "path_mode": "STRIP",
                "colors_type": "LINEAR" if weighted else "SRGB",
                "prioritize_active_color": True,
                **(unity if options.engine == "unity" else {}),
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


def write_meshes(stage: TempScene, objects: list[Any], path: Path, options: MeshOptions) -> None:
    operator, arguments = _arguments(options)
    logging.disable(logging.WARNING)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            stage.run(operator, objects, filepath=str(path), **arguments)
    finally:
        logging.disable(logging.NOTSET)
    if options.file_format == "glb" and options.material == "weights":
        _rename_weights(path)


def weights_name(options: MeshOptions, number: int) -> str:
    """Some glTF exporters whiten all colour sets but the last, so weights go out as custom attributes."""
    return f"_COLOR{number}" if options.file_format == "glb" else f"Weights{number}"


def _rename_weights(path: Path) -> None:
    """The names are equally long, so nothing else in the file moves."""
    data = with_retries(path.read_bytes)
    end = 20 + int.from_bytes(data[12:16], "little")
    with_retries(path.write_bytes, data[:20] + re.sub(rb'"_COLOR(\d)":', rb'"COLOR_\1":', data[20:end]) + data[end:])
