"""What a terrain's points are instances of: an unlinked object for each built-in kind, and the user's own sources."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import bpy

from ...shaders import instancing
from ...shaders.nodes import building
from ..common import runtime_data
from ..materials.plants import plant_materials
from .model_meshes import write_models
from .object_pool import clear_pointers
from .upload import set_materials

_RECIPE = "karst_recipe"
_INSTANCING, _SPLITTING = ".Karst Instancing", ".Karst Models"


class Source(NamedTuple):
    form: str  # one of those in `instancing`
    what: Any  # a built-in kind's name, an object or a collection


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

    def provide(self, sources: Mapping[int, Source], has_wind: bool) -> Any:
        """The node group that instances these sources, by their numbers. Whatever is missing is made."""
        splitting = self._group(_SPLITTING, has_wind, lambda: instancing.splitting_nodes(has_wind))
        forms = {number: source.form for number, source in sorted(sources.items())}
        group = self._group(_INSTANCING, forms, lambda: instancing.instancing_nodes(forms))
        objects = runtime_data.by_uid(bpy.data.objects)
        for number, (form, what) in sources.items():
            if form == instancing.BUILT_IN:
                what = self._object(what, objects)
                use_nodes(what, splitting)
            socket = group.nodes[instancing.source_node(number)].inputs[0]
            if socket.default_value != what:
                socket.default_value = what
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

    def _object(self, kind: str, objects: Mapping[int, Any]) -> Any:
        obj = objects.get(self._objects.get(kind, (0, 0))[0])
        if obj is None:
            obj = runtime_data.new_object(f".Karst {kind.title()}")
            self._objects[kind] = obj.session_uid, obj.data.session_uid
        if not obj.data.polygons:
            write_models(obj.data, kind)
        set_materials(obj.data, plant_materials(self._owner(), kind))
        return obj
