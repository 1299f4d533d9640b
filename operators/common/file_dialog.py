"""Operators that take one file or several, from the file browser or a drop, and then show a dialog."""

import os
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty

from ..widgets.fields import draw_message
from .base import choose_file, path_property


class FileDialog:
    """Comes before the operator's class. Subclasses write `draw_dialog`, and may add to `open_dialog`."""

    dialog_width = 380
    confirm_text = "Import"
    filepath: path_property()
    directory: path_property("DIR_PATH")
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"SKIP_SAVE", "HIDDEN"})
    is_browsing: BoolProperty(options={"SKIP_SAVE", "HIDDEN"})

    def paths(self) -> list[str]:
        chosen = [os.path.join(self.directory, file.name) for file in self.files if file.name]
        # A name that was typed into the browser leaves the selection as it was.
        if self.filepath and (not chosen or os.path.basename(self.filepath) not in map(os.path.basename, chosen)):
            chosen = [self.filepath]
        return [bpy.path.abspath(path) for path in chosen or [self.directory]]

    def has_source(self) -> bool:
        return any(self.paths())

    def invoke(self, context: Any, _event: Any) -> set[str]:
        if self.has_source():
            return self.reporting(lambda: self.open_dialog(context))  # type: ignore[attr-defined]
        self.is_browsing = True
        return choose_file(self, context)

    def open_dialog(self, context: Any) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=self.dialog_width, confirm_text=self.confirm_text)

    def execute(self, context: Any) -> set[str]:
        if not self.is_browsing:
            return super().execute(context)  # type: ignore[misc]
        again = getattr(bpy.ops.karst, self.bl_idname.rpartition("_OT_")[2])  # type: ignore[attr-defined]
        files = [{"name": file.name} for file in self.files]
        try:
            again("INVOKE_DEFAULT", filepath=self.filepath, directory=self.directory, files=files)
        except RuntimeError as error:  # how Blender passes on the other's refusal
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())  # type: ignore[attr-defined]
        return {"CANCELLED"}

    def draw(self, context: Any) -> None:
        layout = self.layout  # type: ignore[attr-defined]
        if self.is_browsing:
            draw_message(layout, "Choose a file, several tiles, a zip or a folder. The options come next.", "INFO", 28)
            return
        layout.use_property_split = True
        layout.use_property_decorate = False
        self.draw_dialog(layout, context)

    def draw_dialog(self, layout: Any, context: Any) -> None:
        raise NotImplementedError


class ViewportDrop(bpy.types.FileHandler):
    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D")
