"""What a terrain's points are instances of: an unlinked object for each built-in kind, and the user's own sources."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import bpy

from ...shaders import instancing
from ...shaders.graph.nodes import building
from ..common import runtime_data
from ..materials.plants import plant_materials
from .model_meshes import write_models
from .object_pool import clear_pointers
from .upload import set_materials

_RECIPE = "karst_recipe"
_INSTANCING, _SPLITTING = ".Karst Instancing", ".Karst Models"


class Sources(NamedTuple):
    kinds: tuple[str, ...] = ()
    own: tuple[tuple[int, str, Any], ...] = ()  # the number, the form, and the object or collection of each
    has_wind: bool = False


def use_nodes(obj: Any, group: Any) -> None:
    modifier = obj.modifiers[0] if obj.modifiers else obj.modifiers.new("Karst", "NODES")
    if modifier.node_group != group:
        modifier.node_group = group


def _source_sockets(group: Any) -> list[Any]:
    return [node.inputs[0] for node in group.nodes if node.type in ("OBJECT_INFO", "COLLECTION_INFO")]


class Models:
    """Its datablocks are found by their `session_uid`, since an undo may free or replace any of them."""

    def __init__(self, owner: Callable[[], Any]) -> None:
        self._owner = owner
        self._groups: dict[str, int] = {}
        self._objects: dict[str, tuple[int, int]] = {}  # by kind: the object and its mesh

    def claims(self) -> Iterator[int]:
        yield from self._groups.values()
        for uids in self._objects.values():
            yield from uids

    def provide(self, sources: Sources) -> Any:
        """The node group that instances some sources. Whatever is missing is made."""
        kinds, own, has_wind = sources
        splitting = self._group(_SPLITTING, has_wind, lambda: instancing.splitting_nodes(has_wind))
        forms = {number: form for number, form, _ in own}
        group = self._group(_INSTANCING, (kinds, forms), lambda: instancing.instancing_nodes(kinds, forms))
        objects = runtime_data.by_uid(bpy.data.objects)
        blocks: dict[int | str, Any] = {kind: self._object(kind, objects, splitting) for kind in kinds}
        for source, block in (blocks | {number: block for number, _, block in own}).items():
            socket = group.nodes[instancing.source_node(source)].inputs[0]
            if socket.default_value != block:
                socket.default_value = block
        return group

    def detach(self) -> None:
        if group := self._found(_INSTANCING):
            for socket in _source_sockets(group):
                socket.default_value = None
        objects = runtime_data.by_uid(bpy.data.objects) if self._objects else {}
        for uid, _ in self._objects.values():
            if uid in objects:
                clear_pointers(objects[uid])

    def permanent_copy(self, name: str) -> Any:
        """Of the node group and the models, to be saved."""
        group = runtime_data.permanent_copy(self._found(_INSTANCING), f"{name} Instancing")
        splitting = runtime_data.permanent_copy(self._found(_SPLITTING), f"{name} Models")
        kinds = {uid: kind for kind, (uid, _) in self._objects.items()}
        for socket in _source_sockets(group):
            if socket.default_value and (kind := kinds.get(socket.default_value.session_uid)):
                label = f"{name} {kind.title()}"
                copy = bpy.data.objects.new(label, runtime_data.permanent_copy(socket.default_value.data, label))
                use_nodes(copy, splitting)
                socket.default_value = copy
        return group

    def _found(self, name: str) -> Any:
        return runtime_data.by_uid(bpy.data.node_groups).get(self._groups[name]) if name in self._groups else None

    def _group(self, name: str, recipe: object, make_nodes: Callable[[], None]) -> Any:
        group = self._found(name) or runtime_data.new_geometry_group(name)
        self._groups[name] = group.session_uid
        if group.get(_RECIPE) != repr(recipe):
            with building(group):
                make_nodes()
            group[_RECIPE] = repr(recipe)
        return group

    def _object(self, kind: str, objects: Mapping[int, Any], splitting: Any) -> Any:
        obj = objects.get(self._objects.get(kind, (0, 0))[0])
        if obj is None:
            obj = runtime_data.new_object(f".Karst {kind.title()}")
            self._objects[kind] = obj.session_uid, obj.data.session_uid
        if not obj.data.polygons:
            write_models(obj.data, kind)
        set_materials(obj.data, plant_materials(self._owner(), kind))
        use_nodes(obj, splitting)
        return obj
