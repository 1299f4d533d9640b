"""A scene that is not the user's, for Blender's exporters and baker to work on."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy

from ..core.base.errors import KarstError


class TempScene:
    def __init__(self) -> None:
        self.scene = bpy.data.scenes.new("Karst Export")
        self.materials: dict[str, Any] = {}
        self._made: list[Any] = []

    def keep(self, block: Any) -> Any:
        """Have a datablock removed with the stage."""
        self._made.append(block)
        return block

    def add(self, name: str, mesh: Any = None) -> Any:
        obj = self.keep(bpy.data.objects.new(name, mesh))
        self.scene.collection.objects.link(obj)
        return obj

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

    def strike(self) -> None:
        bpy.data.scenes.remove(self.scene)
        bpy.data.batch_remove(self._made)


@contextlib.contextmanager
def temp_scene() -> Iterator[TempScene]:
    stage = TempScene()
    try:
        yield stage
    finally:
        stage.strike()
