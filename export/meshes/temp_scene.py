"""A scene that is not the user's, for Blender's exporters and baker to work on."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError
from ...core.base.quads import edges_of
from ...scene.display.upload import write_faces

_COLLECTIONS = {"OBJECT": "objects", "MESH": "meshes", "MATERIAL": "materials"}


class TempScene:
    def __init__(self) -> None:
        self.scene = bpy.data.scenes.new("Karst Export")
        self.materials: dict[str, Any] = {}
        self._made: list[Any] = []
        self._renamed: list[tuple[Any, str]] = []

    def own(self, block: Any) -> Any:
        """Remove this datablock when the scene closes."""
        self._made.append(block)
        return block

    def named(self, block: Any, name: str) -> Any:
        """Own a datablock and give it exactly this name. One of the user's with that name is renamed meanwhile."""
        if block.name != name and (namesake := getattr(bpy.data, _COLLECTIONS[block.id_type]).get((name, None))):
            self._renamed.append((namesake, name))
            block.rename(name, mode="ALWAYS")
        block.name = name
        return self.own(block)

    def add(self, name: str, mesh: Any = None) -> Any:
        obj = self.named(bpy.data.objects.new(name, mesh), name)
        self.scene.collection.objects.link(obj)
        return obj

    def triangle_mesh(self, name: str, positions: Array, triangles: Array) -> Any:
        mesh = self.named(bpy.data.meshes.new(name), name)
        edges, corner_edges = edges_of(triangles)
        write_faces(mesh, positions.astype(np.float32), edges, triangles.astype(np.int32).ravel(), corner_edges, 3)
        return mesh

    def depsgraph(self) -> Any:
        with bpy.context.temp_override(scene=self.scene, view_layer=self.scene.view_layers[0]):
            return bpy.context.evaluated_depsgraph_get()

    def run(self, operator: Any, objects: list[Any], **arguments: Any) -> None:
        """Run an operator as if just these objects were selected."""
        layer = self.scene.view_layers[0]
        layer.update()
        for obj in self.scene.objects:
            obj.select_set(obj in objects, view_layer=layer)
        layer.objects.active = first = objects[0]
        chosen = {
            "active_object": first,
            "object": first,
            "selected_objects": objects,
            "selected_editable_objects": objects,
        }
        if first.mode == "EDIT":
            chosen["edit_object"] = first
        try:
            with bpy.context.temp_override(scene=self.scene, view_layer=layer, **chosen):
                operator(**arguments)
        except RuntimeError as error:
            lines = [line for line in str(error).strip().splitlines() if not line.startswith("Location")]
            raise KarstError(f"Blender's {operator.idname_py()} failed: {lines[-1]}") from error

    def close(self) -> None:
        bpy.data.scenes.remove(self.scene)
        renamed = [(block, name) for block, name in self._renamed if block not in self._made]
        bpy.data.batch_remove(self._made)
        for block, name in renamed:
            block.name = name


@contextlib.contextmanager
def temp_scene() -> Iterator[TempScene]:
    temp = TempScene()
    try:
        yield temp
    finally:
        temp.close()
