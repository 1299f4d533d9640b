"""The materials, node groups and images that belong to a terrain.

Each is found by a tag, never held, and is rebuilt only when its recipe changes.
"""

import functools
import secrets
from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np

from ...shaders.graph.copying import build_original, copy_original
from ...shaders.graph.library import has_lost_a_group
from ...shaders.graph.nodes import building, ensure_nodes, new_group

ROLE = "karst_role"
_OWNER = "karst_palette"
_RECIPE = "karst_recipe"
_BROKEN = "broken"
_COLLECTIONS = {"MATERIAL": "materials", "NODETREE": "node_groups", "IMAGE": "images"}
_owners: dict[int, str | None] = {}  # by session_uid. A block keeps its owner, and reading every tag is slow


def owned(key: str) -> list[Any]:
    """Materials first, then groups and images."""
    found = []
    for blocks in bpy.data.materials, bpy.data.node_groups, bpy.data.images:
        uids = np.empty(len(blocks), np.int32)
        blocks.foreach_get("session_uid", uids)
        for at, uid in enumerate(uids.tolist()):
            if uid not in _owners:
                _owners[uid] = blocks[at].get(_OWNER)
            if _owners[uid] == key and not blocks[at].library:
                found.append(blocks[at])
    return found


def remove_unused(key: str) -> None:
    while unused := [each for each in owned(key) if not each.users]:
        for each in unused:
            getattr(bpy.data, _COLLECTIONS[each.id_type]).remove(each)


def own_key(obj: Any) -> str:
    """The key that no other terrain has. A duplicate starts with its original's key."""
    key = obj.karst.key
    older = (each for each in bpy.data.objects if each.type == "EMPTY" and each.session_uid < obj.session_uid)
    if not key or any(each.karst.key == key for each in older):
        obj.karst.key = secrets.token_hex(8)
    return obj.karst.key


def new_material(name: str) -> Any:
    material = bpy.data.materials.new(name)
    ensure_nodes(material)
    material.surface_render_method = "DITHERED"
    material.use_transparent_shadow = False
    skip_light_sampling(material)
    material.roughness, material.specular_intensity = 1, 0  # for Solid view
    return material


def skip_light_sampling(material: Any) -> None:
    """Haze is emission, for which Cycles would make a lamp of every triangle."""
    if cycles := getattr(material, "cycles", None):  # it is an add-on, which may be off
        cycles.emission_sampling = "NONE"


def has_lost_a_part(material: Any) -> bool:
    tree = material.node_tree
    return has_lost_a_group(tree) or any(node.type == "TEX_IMAGE" and not node.image for node in tree.nodes)


def is_built_from(group: Any, recipe: object) -> bool:
    return bool(group.get(_RECIPE) == repr(recipe))


class OwnedBlocks:
    """Short-lived: make one for each piece of work."""

    def __init__(self, obj: Any) -> None:
        self._settings = obj.karst
        self._existing = {each[ROLE]: each for each in owned(own_key(obj))}

    def _mark_broken(self) -> list[str]:
        """The roles of the trees that have lost a part. Each is built again, in place, when it is next asked for."""
        roles = []
        for role, block in self._existing.items():
            kind = block.id_type
            if (kind == "NODETREE" and has_lost_a_group(block)) or (kind == "MATERIAL" and has_lost_a_part(block)):
                block[_RECIPE] = _BROKEN
                roles.append(role)
        return roles

    def _claim(self, role: str, block: Any) -> Any:
        block[_OWNER], block[ROLE] = self._settings.key, role
        self._existing[role] = block
        return block

    def _group(
        self, role: str, name: str, make_nodes: Callable[[], None], recipe: object = None, parts: Sequence[Any] = ()
    ) -> Any:
        """The recipe is all that its structure depends on, and the parts are the terrain's groups that it calls."""
        is_current = functools.partial(is_built_from, recipe=recipe)
        structure = name, repr(recipe)
        group = self._existing.get(role)
        if group is None:
            group = self._claim(role, copy_original(structure, parts, is_current) or new_group(name))
        if not is_current(group):
            build_original(group, structure, parts, make_nodes)
            group[_RECIPE] = repr(recipe)
        return group

    def has(self, role: str) -> bool:
        return role in self._existing

    def material(self, role: str, name: str, make_nodes: Callable[[], None]) -> Any:
        material = self._existing.get(role)
        if material is None or material.pop(_RECIPE, None) == _BROKEN:
            material = material or self._claim(role, new_material(name))
            with building(material.node_tree):
                make_nodes()
        return material
