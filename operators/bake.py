"""Baking from the interface, with progress and Esc."""

import contextlib
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty

from ..core.base.errors import KarstError, printable
from ..export.options import HeightmapOptions, MeshOptions
from ..export.output.folder import ForeignFileError, RegionClashError, safe_name
from ..export.settings import options_of, region_box, region_of, region_of_box
from ..scene.properties.active import required_object
from .common.base import choose_file, path_property
from .common.progress import ProgressOperator
from .widgets.fields import draw_property, greyed, labelled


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
        from ..export.heights.bake import bake_heightmaps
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
                    yield progress.done / (progress.total + 1)  # the shared files come last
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


CLASSES = (KARST_OT_bake,)
