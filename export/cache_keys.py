"""Hashes of palettes, materials and code, for the recipes of a bake."""

import functools
import hashlib
import json
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy

from ..scene.materials.far_map_blocks import is_far_map_group
from ..scene.materials.photo_blocks import has_photo
from ..shaders.graph.library import trees_within
from ..shaders.pixels import pixels_of

BAKE_VERSION = 2  # raise this when the same world should give different files
_NODE_LAYOUT = {"rna_type", "node", "parent", "internal_links", "select", "location", "location_absolute", "dimensions"}


def hash_parts(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:24]


def _values(group: Any) -> list[Any]:
    """A palette's properties, with images by their content."""
    values: list[Any] = []
    for each in group.bl_rna.properties:
        value = getattr(group, each.identifier)
        if each.type == "COLLECTION":
            values.append([_values(item) for item in value])
        elif each.identifier.startswith("packed"):
            values.append(value and value.packed_file and hashlib.sha256(value.packed_file.data).hexdigest())
        elif each.type != "POINTER" and each.identifier != "active":
            values.append(list(value) if getattr(each, "is_array", False) else value)
    return values


def palette_key(terrain: Any) -> str:
    return hash_parts(_values(terrain.karst.palette))


def _image_values(image: Any) -> list[Any]:
    if image.packed_file and not image.is_dirty:
        return [hashlib.sha256(image.packed_file.data).hexdigest(), image.colorspace_settings.name]
    return [hashlib.sha256(pixels_of(image).data).hexdigest(), image.colorspace_settings.name]


def image_key(image: Any) -> str:
    return hash_parts(_image_values(image))


def photo_key(terrain: Any) -> str | None:
    photo = terrain.karst.photo
    return hash_parts(image_key(photo.image), _values(photo)) if has_photo(terrain) else None


def _node_values(struct: Any, depth: int = 4) -> list[Any]:
    """What a node, a socket, a ramp or a curve is set to."""
    values: list[Any] = []
    for each in struct.bl_rna.properties if depth else ():
        value = getattr(struct, each.identifier)
        if each.identifier in _NODE_LAYOUT or value is None:
            continue
        if isinstance(value, bpy.types.Image):
            values.append(_image_values(value))
        elif isinstance(value, bpy.types.ID):
            values.append([value.name, [list(row) for row in getattr(value, "matrix_world", ())]])
        elif each.type == "POINTER":
            values.append(_node_values(value, depth - 1))
        elif each.type == "COLLECTION":
            values.append([_node_values(item, depth - 1) for item in value])
        else:
            values.append(list(value) if getattr(each, "is_array", False) else value)
    return values


def material_key(material: Any) -> str:
    trees = trees_within(material.node_tree) if material.node_tree else []
    trees = [tree for tree in trees if not is_far_map_group(tree)]  # it follows the viewer, and no bake uses it
    nodes = [_node_values(node) for tree in trees for node in tree.nodes]
    links = [
        (link.from_socket.path_from_id(), link.to_socket.path_from_id(), link.is_muted)
        for tree in trees
        for link in tree.links
    ]
    return hash_parts(list(material.diffuse_color), nodes, links)


@functools.cache
def code_key(module: ModuleType) -> str:
    """A hash of the source in a module's folder, so that a release which changes it bakes its output again."""
    files = sorted(Path(str(module.__file__)).parent.rglob("*.py"))
    return hash_parts([file.read_text(encoding="utf-8") for file in files])
