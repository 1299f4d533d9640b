"""Datablocks that Karst derives while it runs, and that are never saved."""

import array
from collections.abc import Container
from typing import Any

import bpy

_TAG = "karst_transient"


def _marked(block: Any) -> Any:
    block.is_runtime_data = True
    block[_TAG] = True
    return block


def new_object(name: str) -> Any:
    obj = _marked(bpy.data.objects.new(name, _marked(bpy.data.meshes.new(name))))
    obj.hide_select = True
    return obj


def new_collection(name: str) -> Any:
    return _marked(bpy.data.collections.new(name))


def new_geometry_group(name: str) -> Any:
    """With a geometry input and output, as a modifier needs."""
    group = _marked(bpy.data.node_groups.new(name, "GeometryNodeTree"))
    for direction in "INPUT", "OUTPUT":
        group.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    return group


def permanent_copy(block: Any, name: str) -> Any:
    """One that is saved, and that Karst leaves alone."""
    copy = block.copy()
    copy.name, copy.is_runtime_data = name, False
    copy.id_properties_clear()
    return copy


def is_transient(block: Any) -> bool:
    return _TAG in block


def is_alive(block: Any) -> bool:
    try:
        return block is not None and block.session_uid > 0
    except ReferenceError:
        return False


def census() -> bytes:
    """Changes whenever an object comes or goes. It is far quicker than asking each."""
    uids = array.array("i", bytes(4 * len(bpy.data.objects)))
    bpy.data.objects.foreach_get("session_uid", uids)
    return uids.tobytes()


def by_uid(blocks: Any) -> dict[int, Any]:
    return {block.session_uid: block for block in blocks if _TAG in block}


def remove_all_but(claimed: Container[int]) -> None:
    """Undo, and copies of a scene, bring back transient data that no terrain has a use for."""
    kinds = bpy.data.objects, bpy.data.meshes, bpy.data.collections, bpy.data.node_groups
    if strays := [block for blocks in kinds for uid, block in by_uid(blocks).items() if uid not in claimed]:
        bpy.data.batch_remove(strays)


def every_collection() -> list[Any]:
    return [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]
