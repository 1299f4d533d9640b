"""Baking from the interface, with progress and Esc."""

import contextlib
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty

from ..core.base.errors import KarstError, printable
from ..export.folder import ForeignFileError, RegionClashError, safe_name
from ..export.options import HeightmapOptions, MeshOptions
from ..export.settings import options_of, region_box, region_of, region_of_box
from ..scene.properties.active import required_object, select_only
from ..scene.properties.level import level_bounds
from .base import TerrainOperator, active_stream, choose_file, path_property
from .fields import draw_property, greyed, labelled
from .progress import ProgressOperator

_OWN_BOX = "karst_region"  # a custom property of the boxes that Karst makes


class LastBake(NamedTuple):
    folder: str
    next_step: str


last_bakes: dict[int, LastBake] = {}  # by the terrain's session_uid


class KARST_OT_bake(ProgressOperator):
    """Write a region as a level for a game engine, or as heightmaps"""

    bl_idname = "karst.bake"
    bl_label = "Bake Terrain"
    bl_options: set[str] = set()
    directory: path_property("DIR_PATH")
    overwrite: BoolProperty(
        name="Overwrite",
        description="Replace tiles of another region or terrain, and files that Karst did not write",
        options={"SKIP_SAVE"},
    )

    own_folder: BoolProperty(
        name="Folder of Its Own",
        description="Within the folder that you choose, write into one that is named after the terrain and the engine",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self.interactive, self.directory = True, self.directory or required_object(context).karst_export.folder
        self.own_folder = self.own_folder or not self.properties.is_property_set("own_folder")
        return choose_file(self, context)

    def draw(self, context: Any) -> None:
        draw_main_settings(self.layout, required_object(context))
        draw_detailed_settings(self.layout, required_object(context))
        self.layout.prop(self, "own_folder")
        self.layout.prop(self, "overwrite")

    def steps(self, context: Any) -> Generator[float, None, str]:
        from ..export.bake import bake_tiles
        from ..export.heightmaps import bake_heightmaps
        from ..export.next_steps import next_step
        from ..export.sources import source_of

        obj = required_object(context)
        if not self.directory:
            raise KarstError("Choose a folder to bake to.")
        uid, options = obj.session_uid, options_of(obj)
        folder = Path(bpy.path.abspath(self.directory))
        if self.own_folder and folder.name != (name := f"{safe_name(obj.name)}_{options.engine}"):
            folder /= name
        source = source_of(obj)
        region = region_of(obj)
        obj.karst_export.folder = self.directory
        last_bakes.pop(uid, None)
        if isinstance(options, MeshOptions):
            work = bake_tiles(source, region, options, folder, self.overwrite)
        else:
            work = bake_heightmaps(source, region, options, folder, self.overwrite)
        notice = ""
        try:
            with contextlib.closing(work):
                for progress in work:
                    notice = progress.notice
                    yield progress.done / progress.total
        except RegionClashError as error:
            raise KarstError(
                f"{error} Use another folder, bake each region with World Grid, or tick Overwrite."
            ) from None
        except ForeignFileError as error:
            raise KarstError(f"{error} Use another folder, or tick Overwrite.") from None
        last_bakes[uid] = last = LastBake(
            printable(str(folder)), printable(f"{next_step(folder, options)} {notice}".strip())
        )
        return f"Baked to {last.folder}. {last.next_step}"


class KARST_OT_add_region_box(ProgressOperator):
    """Show the region as a box, which you can move and scale like any object"""

    bl_idname = "karst.add_region_box"
    bl_label = "Show as Box"

    def run(self, context: Any) -> None:
        import numpy as np

        obj = required_object(context)
        region = region_of(obj)
        heights = (
            active_stream(context)
            .current_field()
            .heights(np.linspace(region.x0, region.x1, 17)[:, None], np.linspace(region.y0, region.y1, 17))
        )
        low, high = np.array([[region.x0, region.y0, heights.min() - 10], [region.x1, region.y1, heights.max() + 10]])
        box = obj.karst_export.box = bpy.data.objects.new(f"{obj.name} Region", None)
        box.parent, box[_OWN_BOX] = obj, True
        box.location = (low + high) / 2
        box.scale = (high - low) / 2
        box.empty_display_type = "CUBE"
        box.show_in_front = True
        box.lock_rotation = (True, True, True)
        obj.users_collection[0].objects.link(box)
        select_only(context, box)


def _drop_box(obj: Any) -> None:
    """One that Karst made is deleted. An object of the user's stays in the scene."""
    box, obj.karst_export.box = region_box(obj), None
    if box and box.get(_OWN_BOX) and not box.children:
        bpy.data.objects.remove(box)


class KARST_OT_remove_region_box(TerrainOperator):
    """Keep the region, and take its box away"""

    bl_idname = "karst.remove_region_box"
    bl_label = "Hide Box"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        obj = required_object(context)
        area = region_of(obj).area
        obj.karst_export.low, obj.karst_export.high = area[:2], area[2:]
        _drop_box(obj)


class KARST_OT_region_to_level(TerrainOperator):
    """Make the level's bounds the region to bake"""

    bl_idname = "karst.region_to_level"
    bl_label = "Region to Whole Level"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        obj = required_object(context)
        obj.karst_export.low, obj.karst_export.high = level_bounds(obj)[:2], level_bounds(obj)[2:]
        _drop_box(obj)


def draw_main_settings(layout: Any, obj: Any) -> None:
    """The panel and the file browser show the same settings."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    settings = obj.karst_export
    layout.prop(settings, "engine")
    layout.row().prop(settings, "kind", expand=True)
    if region_box(obj) is None:
        for name, label in ("low", "South-West"), ("high", "North-East"):
            row = labelled(layout, label)
            for axis in 0, 1:
                row.prop(settings, name, index=axis, text="")
        return
    region = region_of_box(obj)
    labelled(layout, "Box").prop(settings, "box", text="")
    labelled(layout, "Size").label(text=f"{region[2] - region[0]:,.0f} by {region[3] - region[1]:,.0f} m")


def draw_detailed_settings(layout: Any, obj: Any) -> None:
    settings = obj.karst_export
    options = getattr(settings, settings.kind)
    is_textured = settings.kind == "tiles" and options.material == "textures"
    for name, _, _ in (MeshOptions if settings.kind == "tiles" else HeightmapOptions).declared():
        if name != "engine":
            draw_property(greyed(layout, not is_textured and name in ("texture_size", "unwrap")), options, name)


CLASSES = KARST_OT_bake, KARST_OT_add_region_box, KARST_OT_remove_region_box, KARST_OT_region_to_level
