"""Importing and exporting .karst files."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty

from ..core.base.errors import printable
from ..core.base.steps import Steps, on_thread
from ..scene.properties.active import active_object
from ..scene.runtime import registry
from .common.base import active_live_terrain, choose_file, file_filter, path_property
from .common.file_dialog import ViewportDrop
from .common.progress import LongOperator, ProgressOperator
from .terrain import add_and_frame

if TYPE_CHECKING:
    from ..core.field.snapshot import Field


def _loaded(path: str) -> "Field":
    from ..core.worldfile.world_file import load_field  # on the thread, since it may be the first to load Numba

    return load_field(path)


class KARST_OT_import_world(LongOperator):
    """Add a terrain from a .karst file"""

    bl_idname = "karst.import_world"
    bl_label = "Import Karst World"
    bl_options = {"UNDO"}
    filepath: path_property()
    filter_glob: file_filter(".karst")

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return self.execute(context) if self.filepath else choose_file(self, context)

    def steps(self, context: Any) -> Steps[None]:
        field = yield from on_thread("world-file", functools.partial(_loaded, bpy.path.abspath(self.filepath)))
        obj = add_and_frame(context, "flat")
        obj.name, obj.karst.preset = printable(Path(self.filepath).stem), ""
        registry.live_terrain_of(obj).state.adopt(field)


class KARST_OT_export_world(ProgressOperator):
    """Write the active terrain's landscape and edits to a .karst file"""

    bl_idname = "karst.export_world"
    bl_label = "Export Karst World"
    bl_options: set[str] = set()
    filepath: path_property()
    filter_glob: file_filter(".karst")
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self.filepath = self.filepath or bpy.path.clean_name(active_object(context).name) + ".karst"
        return choose_file(self, context)

    def check(self, _context: Any) -> bool:
        before = self.filepath
        self.filepath = bpy.path.ensure_ext(self.filepath, ".karst")
        return bool(before != self.filepath)

    def steps(self, context: Any) -> Steps[str]:
        from ..core.worldfile.world_file import save_field

        field, path = active_live_terrain(context).current_field(), bpy.path.abspath(self.filepath)
        yield from on_thread("world-file", lambda: save_field(field, path))
        return printable(f"Saved {self.filepath}")


class KARST_FH_world(ViewportDrop):
    bl_label = "Karst World"
    bl_import_operator = KARST_OT_import_world.bl_idname
    bl_file_extensions = ".karst"


CLASSES = (
    KARST_OT_import_world,
    KARST_OT_export_world,
    KARST_FH_world,
)
