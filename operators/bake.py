"""Baking from the interface, with progress and Esc."""

import contextlib
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty

from ..core.base.errors import KarstError, printable
from ..export.folder import ForeignFileError, RegionClashError
from ..export.options import HeightmapOptions, MeshOptions
from ..export.settings import region_box, region_of
from ..scene.properties import generate
from ..scene.properties.active import required_object, select_only
from .base import TerrainOperator, active_stream, choose_file, path_property
from .progress import ProgressOperator


class KARST_OT_bake(ProgressOperator):
    """Write a region of the terrain as mesh tiles or heightmaps"""

    bl_idname = "karst.bake"
    bl_label = "Bake Terrain"
    bl_options: set[str] = set()
    directory: path_property("DIR_PATH")
    overwrite: BoolProperty(
        name="Overwrite",
        description="Replace tiles of another region or terrain, and files that Karst did not write",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self.interactive, self.directory = True, self.directory or required_object(context).karst_export.folder
        return choose_file(self, context)

    def draw(self, context: Any) -> None:
        draw_bake_settings(self.layout, required_object(context))
        self.layout.prop(self, "overwrite")

    def steps(self, context: Any) -> Generator[float, None, str]:
        from ..export.bake import bake_tiles
        from ..export.heightmaps import bake_heightmaps
        from ..export.sources import source_of

        obj = required_object(context)
        if not self.directory:
            raise KarstError("Choose a folder to bake to.")
        settings = obj.karst_export
        folder = Path(bpy.path.abspath(self.directory))
        source = source_of(obj)
        region = region_of(obj)
        settings.folder = self.directory
        if settings.kind == "tiles":
            work = bake_tiles(
                source, region, generate.read_settings(MeshOptions, settings.tiles), folder, self.overwrite
            )
        else:
            work = bake_heightmaps(
                source, region, generate.read_settings(HeightmapOptions, settings.heightmaps), folder, self.overwrite
            )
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
        return printable(f"Baked to {folder}. {notice}" if notice else f"Baked to {folder}")


class KARST_OT_add_region_box(TerrainOperator):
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
        box.parent = obj
        box.location = (low + high) / 2
        box.scale = (high - low) / 2
        box.empty_display_type = "CUBE"
        box.show_in_front = True
        box.lock_rotation = (True, True, True)
        obj.users_collection[0].objects.link(box)
        select_only(context, box)


def draw_bake_settings(layout: Any, obj: Any) -> None:
    """The panel and the file browser show the same settings."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    settings = obj.karst_export
    layout.row().prop(settings, "kind", expand=True)
    for name in ("box",) if region_box(obj) else ("low", "high"):
        layout.prop(settings, name)
    options = getattr(settings, settings.kind)
    for name, _, _ in (MeshOptions if settings.kind == "tiles" else HeightmapOptions).declared():
        if name != "texture_size" or options.material == "textures":
            layout.prop(options, name)


CLASSES = KARST_OT_bake, KARST_OT_add_region_box
