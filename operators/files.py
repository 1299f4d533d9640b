"""Importing heightmaps, and importing and exporting .karst files."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..core.base.errors import KarstError, brief, printable
from ..core.heightmaps.suffixes import HEIGHTMAP_SUFFIXES, RAW_SUFFIXES
from ..scene.api.creation import drop_preset_landforms, start_region
from ..scene.properties.active import active_object
from ..scene.runtime import registry, timer
from .base import Operator, TerrainOperator, active_stream, choose_file, file_filter, invoked_property, path_property
from .terrain import add_and_frame


def _length(name: str, description: str, default: float, **limits: float) -> Any:
    return FloatProperty(name=name, description=description, default=default, unit="LENGTH", **limits)


class KARST_OT_import_heightmap(Operator):
    """Use elevation data as the landscape of the active terrain, or of a new one. Edits are kept"""

    bl_idname = "karst.import_heightmap"
    bl_label = "Import Heightmap"
    bl_options = {"UNDO"}
    filepath: path_property()
    filter_glob: file_filter(*HEIGHTMAP_SUFFIXES)
    image: StringProperty(name="Image", description="An image in this file, in place of a path", options={"SKIP_SAVE"})
    set_scale: BoolProperty(
        name="Set Scale", description="Give the size and heights here, even if the file has its own"
    )
    size: _length("Size", "Length of the longer side", 2000, min=1)
    low: _length("Low", "Height of black, or of the least value", 0)
    high: _length("High", "Height of white, or of the greatest value", 300)
    destep: BoolProperty(name="Smooth 8-bit Steps", description="Take the terraces out of 8-bit images", default=True)
    detail: _length("Detail", "Height of noise added below the data's own resolution", 0.5, min=0, max=100)
    edge: EnumProperty(
        name="Beyond the Edge",
        description="What the data blends out to",
        items=[
            ("land", "Land", "The terrain's own landscape, or for a new terrain hills"),
            ("level", "Level", "A plain"),
        ],
    )
    width: IntProperty(name="Width", description="Samples in a row of a RAW file; 0 if it is square", min=0)
    height: IntProperty(name="Height", description="Rows in a RAW file; 0 if it is square", min=0)
    byte_order: EnumProperty(
        name="Byte Order",
        description="Of a RAW file",
        items=[
            ("auto", "Detect", "The order that gives smooth ground"),
            ("little", "Little-endian", "Windows"),
            ("big", "Big-endian", "Mac"),
        ],
    )
    is_invoked: invoked_property()

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self.is_invoked = True
        if self.filepath or self.image:
            return context.window_manager.invoke_props_dialog(self, confirm_text="Import")
        return choose_file(self, context)

    def draw(self, _context: Any) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.use_property_decorate = False
        layout.prop(self, "set_scale")
        scale = layout.column(align=True)
        scale.label(text="Used always:" if self.set_scale else "Used if the file has no scale:")
        for name in "size", "low", "high":
            scale.prop(self, name)
        for name in "destep", "detail", "edge":
            layout.prop(self, name)
        for name in ("width", "height", "byte_order") if self.filepath.lower().endswith(RAW_SUFFIXES) else ():
            layout.prop(self, name)

    def run(self, context: Any) -> None:
        from ..core.settings.heightmap_import import import_heightmap

        data = self._read()
        own_size = data.cell_size and not self.set_scale
        own_heights = data.is_in_metres() and not self.set_scale
        landscape, report = import_heightmap(
            data,
            size=None if own_size else self.size,
            height_range=None if own_heights else (self.low, self.high),
            destep=self.destep,
            detail=self.detail,
            edge=self.edge,
        )
        existing = active_object(context)
        obj = existing or add_and_frame(context, "flat")
        state = registry.live_terrain_of(obj).state
        if existing and drop_preset_landforms(obj):
            report += "; the preset's landforms and drainage were taken away"
        if existing:
            asked = {"placement": landscape.placement, "shaping": {"detail": self.detail}}
            landscape = state.field.landscape.replace(elevation=landscape.elevation, **asked)
        state.store(state.field.with_landscape(landscape, state.field.resolution))
        if self.is_invoked:
            start_region(obj, landscape.placement.size_x, landscape.placement.size_y)
        timer.to_frame.add(obj.session_uid)
        self.report({"INFO"}, printable(report))
        if landscape.water and landscape.sea_level > max(landscape.placement.low, landscape.placement.high):
            self.report({"WARNING"}, "All of the heightmap lies under water; lower the Sea Level to see it")

    def _read(self) -> Any:
        from ..core.heightmaps.read import read_heightmap
        from ..scene.common.images import heightmap_of

        if not self.image:
            shape = {"width": self.width, "height": self.height} if self.width or self.height else {}
            return read_heightmap(bpy.path.abspath(self.filepath), byte_order=self.byte_order, **shape)
        if self.image not in bpy.data.images:
            raise KarstError(f"This file has no image named {brief(self.image)}.")
        return heightmap_of(bpy.data.images[self.image])


class KARST_OT_remove_heightmap(TerrainOperator):
    """Go back to the procedural landscape. Edits are kept"""

    bl_idname = "karst.remove_heightmap"
    bl_label = "Remove Heightmap"

    def run(self, context: Any) -> None:
        state = active_stream(context).state
        state.store(state.field.with_landscape(state.field.landscape.replace(elevation=None), state.field.resolution))


class KARST_OT_import_world(Operator):
    """Add a terrain from a .karst file"""

    bl_idname = "karst.import_world"
    bl_label = "Import Karst World"
    bl_options = {"UNDO"}
    filepath: path_property()
    filter_glob: file_filter(".karst")

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return self.execute(context) if self.filepath else choose_file(self, context)

    def run(self, context: Any) -> None:
        from ..core.worldfile.world_file import load_field

        field = load_field(bpy.path.abspath(self.filepath))
        obj = add_and_frame(context, "flat")
        obj.name = printable(Path(self.filepath).stem)
        registry.live_terrain_of(obj).state.adopt(field)


class KARST_OT_export_world(TerrainOperator):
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

    def run(self, context: Any) -> None:
        from ..core.worldfile.world_file import save_field

        save_field(active_stream(context).current_field(), bpy.path.abspath(self.filepath))
        self.report({"INFO"}, printable(f"Saved {self.filepath}"))


class _Dropped(bpy.types.FileHandler):
    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D")


class KARST_FH_heightmap(_Dropped):
    bl_label = "Karst Heightmap"
    bl_import_operator = KARST_OT_import_heightmap.bl_idname
    bl_file_extensions = ";".join(HEIGHTMAP_SUFFIXES)


class KARST_FH_world(_Dropped):
    bl_label = "Karst World"
    bl_import_operator = KARST_OT_import_world.bl_idname
    bl_file_extensions = ".karst"


CLASSES = (
    KARST_OT_import_heightmap,
    KARST_OT_remove_heightmap,
    KARST_OT_import_world,
    KARST_OT_export_world,
    KARST_FH_heightmap,
    KARST_FH_world,
)
