"""Importing elevation data, and taking it away."""

import contextlib
from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from ...core.base.errors import printable
from ...core.base.progress import part, report
from ...core.base.steps import Steps, on_thread
from ...core.heightmaps.formats.suffixes import ARCHIVE_SUFFIXES, HEIGHTMAP_SUFFIXES, RAW_SUFFIXES
from ...core.heightmaps.options import SAMPLE_TYPES, Guess, ReadOptions
from ...core.settings.landscape import Landscape, Placement
from ...core.settings.presets.shaped import SHAPED_PRESETS
from ...scene.api.new_level import show_level
from ...scene.properties.active import active_object
from ...scene.properties.generate import property_of
from ...scene.properties.level import set_level
from ...scene.runtime import timer
from ..common.base import TerrainOperator, active_live_terrain, file_filter, invoked_property
from ..common.file_dialog import FileDialog, ViewportDrop
from ..common.progress import LongOperator
from ..terrain import add_and_frame
from . import heightmap_dialog
from .heightmap_preview import LivePreview

if TYPE_CHECKING:
    from ...core.heightmaps.dialog.choices import Choices

_OF_ONE_FILE = {"SKIP_SAVE"}  # the next file must not inherit them
_OPTIONAL = "height_scale", "nodata", "window", "resolution", "shape"
_VALUES = {"window": ("window_center", "window_size"), "shape": ("width", "height")}  # of options that have several
_FIRST_RAW_SIDE, _USUAL_VOID = 1025, -9999  # what the dialog shows while those options are off
_BY_MOUSE = {"erosion": 1.0, "detail": 1.0, "preset": "valley"}  # scripts count on the bare data
_PLAIN = "hills"
_READ = 0.7  # of the time, when the files have been


def _metres(name: str, description: str, default: float, **options: Any) -> Any:
    """Blender would show a length in the scene's units, and these are true metres."""
    return FloatProperty(name=f"{name} (m)", description=description, default=default, step=100, **options)


def _choice(name: str, description: str, *items: tuple[str, str, str]) -> Any:
    return EnumProperty(name=name, description=description, items=items, options=_OF_ONE_FILE)


def _switch(name: str, description: str) -> Any:
    return BoolProperty(name=name, description=description, options=_OF_ONE_FILE)


class KARST_OT_import_heightmap(FileDialog, LongOperator):
    """Use elevation data as the landscape of the active terrain, or of a new one. Edits are kept"""

    bl_idname = "karst.import_heightmap"
    bl_label = "Import Heightmap"
    bl_options = {"UNDO"}
    dialog_width = heightmap_dialog.WIDTH
    filter_glob: file_filter(*HEIGHTMAP_SUFFIXES)
    image: StringProperty(name="Image", description="An image in this file, in place of a path", options=_OF_ONE_FILE)
    set_scale: _switch("Set Scale", "Give the size and heights here, even if the file has its own")
    size: _metres("Size", "Length of the longer side of the whole file", 2000, min=1)
    low: _metres("Low", "Height of black, or of the least value", 0)
    high: _metres("High", "Height of white, or of the greatest value", 300)
    use_height_scale: _switch("Use Height Scale", "Say what unit the heights are in")
    height_scale: FloatProperty(
        name="Height Scale",
        description="Metres in one unit of the heights: 0.3048 for feet, and 0.01 for centimetres",
        default=1,
        precision=4,
        step=1,
        options=_OF_ONE_FILE,
    )
    use_window: _switch("Only a Window", "Read only a rectangle of the data, which becomes the middle of the terrain")
    window_center: FloatVectorProperty(
        name="Center (m)",
        description="How far east and north of the data's middle the window lies",
        size=2,
        subtype="XYZ",
        step=10_000,
        precision=0,
        options=_OF_ONE_FILE,
    )
    window_size: FloatVectorProperty(
        name="Extent (m)",
        description="The window's width and length",
        size=2,
        subtype="XYZ",
        default=(4000, 4000),
        min=0.01,
        step=10_000,
        precision=0,
        options=_OF_ONE_FILE,
    )
    use_resolution: _switch("Use Resolution", "Average the data down to fewer samples")
    resolution: _metres("Resolution", "About how far apart the samples should be", 10, min=0.001, options=_OF_ONE_FILE)
    encoding: _choice(
        "Encoding",
        "How a picture holds its heights",
        ("grey", "Grey", "One number for each sample"),
        ("terrain-rgb", "Terrain-RGB", "In red, green and blue, as Mapbox and MapTiler tiles do"),
        ("terrarium", "Terrarium", "In red, green and blue, as Mapzen and AWS tiles do"),
    )
    band: StringProperty(
        name="Band", description="The name or number of the band or EXR layer with the heights", options=_OF_ONE_FILE
    )
    map_units: _choice(
        "Map Units",
        "What the file's coordinates are in",
        ("auto", "From the File", "As its coordinate system says, or else a guess"),
        *((unit, unit.title(), f"They are in {unit}") for unit in ("metres", "feet", "degrees")),
    )
    use_nodata: _switch("Use Void Value", "Take only this value for missing data, beside what the file declares")
    nodata: FloatProperty(
        name="Void Value", description="The value that marks missing data", precision=0, step=100, options=_OF_ONE_FILE
    )
    tile_order: _choice(
        "First Tile Row",
        "Where the tiles with the lowest row number lie",
        ("auto", "Detect", "The side that makes the tiles' edges meet"),
        ("north", "North", "At the top"),
        ("south", "South", "At the bottom"),
    )
    flip_y: _switch("Flip North and South", "For a file whose first row is its south, as Unity's are")
    sample_type: _choice(
        "Sample Type",
        "Of a RAW file",
        ("auto", "Detect", "From its suffix and size"),
        *((kind, kind, f"Each sample is a {kind}") for kind in SAMPLE_TYPES),
    )
    byte_order: _choice(
        "Byte Order",
        "Of a RAW file",
        ("auto", "Detect", "The order that gives smooth ground"),
        ("little", "Little-endian", "Windows"),
        ("big", "Big-endian", "Mac"),
    )
    use_shape: _switch("RAW Size", "Give the width and height of a RAW file that is not square")
    width: IntProperty(name="RAW Width", description="Samples in a row", min=0, soft_min=2, options=_OF_ONE_FILE)
    height: IntProperty(name="RAW Height", description="Rows", min=0, soft_min=2, options=_OF_ONE_FILE)
    preset: EnumProperty(
        name="Ground and Plants",
        description="The preset whose layers, rock and plants cover a new terrain",
        items=[(_PLAIN, "Plain", "Grass, rock, sand and snow, with no plants")]
        + [(name, name.title(), f"Those of the {name} preset") for name in SHAPED_PRESETS],
    )
    erosion: property_of(0.0, Placement.spec_of("erosion"))
    detail: _metres("Bumps", "Height of small bumps, finer than the data", 0.5, min=0, max=100)
    edge: EnumProperty(
        name="Beyond the Edge",
        description="What the data blends out to",
        items=[
            ("land", "Land", "The terrain's own landscape, or for a new terrain hills"),
            ("level", "Level", "A plain"),
        ],
    )
    destep: BoolProperty(name="Smooth 8-bit Steps", description="Take the terraces out of 8-bit images", default=True)
    is_invoked: invoked_property()

    def has_source(self) -> bool:
        return bool(self.image) or super().has_source()

    def may_be_raw(self) -> bool:
        return any(
            path.lower().endswith((*RAW_SUFFIXES, *ARCHIVE_SUFFIXES, ".bil", "/", "\\")) for path in self.paths()
        )

    def open_dialog(self, context: Any) -> set[str]:
        self.is_invoked = True
        for name in _OPTIONAL:
            setattr(self, f"use_{name}", self._uses(name))
        self.width, self.height = self.width or _FIRST_RAW_SIDE, self.height or _FIRST_RAW_SIDE
        if not self.use_nodata:
            self.nodata = _USUAL_VOID
        for name, value in _BY_MOUSE.items():
            if not self.properties.is_property_set(name, ghost=True):
                setattr(self, name, value)
        self._live = LivePreview(self._source())
        return super().open_dialog(context)

    def draw_dialog(self, layout: Any, context: Any) -> None:
        if live := getattr(self, "_live", None):
            self.reporting(lambda: live.follow(self._choices(), context.region_popup))
            heightmap_dialog.draw_dialog(layout, self, live, is_new=active_object(context) is None)

    def cancel(self, context: Any) -> None:
        self._close_preview()
        super().cancel(context)

    def _close_preview(self) -> None:
        if live := getattr(self, "_live", None):
            del self._live
            live.close()

    def _reading(self) -> Steps[tuple[Landscape, str, list[Guess]]]:
        """The landscape, a summary of it, and what had to be guessed."""
        choices, around = self._choices(), Landscape.preset(self.preset)
        looks = self.destep, self.detail, self.edge, self.erosion

        def read() -> tuple[Landscape, str, list[Guess]]:
            from ...core.heightmaps.dataset import opened_dataset
            from ...core.settings.heightmap_import import placed  # on the thread, since it may have to load Numba

            with part(0, _READ), opened_dataset(source, choices.options) as dataset:
                data = choices.read(dataset, choices.part_of(dataset), report)
            guesses = choices.guesses(dataset, data)
            with part(_READ, 1):
                return *placed(data, around, choices.range_for(data), *looks), guesses

        with self._source() as source:
            return (yield from on_thread("import", read))

    def steps(self, context: Any) -> Steps[None]:
        self._close_preview()
        land, summary, guesses = yield from self._reading()
        from ...scene.api.heightmaps import suit_unit_scale, use_heightmap

        existing = active_object(context)
        obj = existing or add_and_frame(context, "flat" if self.preset == _PLAIN else self.preset)
        land, notes = use_heightmap(obj, land, None if existing else self.preset)
        if not existing and self.preset == _PLAIN:
            obj.karst.preset = ""
        notes += suit_unit_scale(obj, context.scene)
        if self.is_invoked:
            set_level(obj, land.placement.size_x, land.placement.size_y)
            show_level(obj)
        timer.to_frame.add(obj.session_uid)
        for guess in guesses:
            self.report({"INFO"}, heightmap_dialog.stated(self, guess))
        self.report({"INFO"}, printable("; ".join([summary, *notes])))
        if land.water and land.sea_level > max(land.placement.low, land.placement.high):
            self.report({"WARNING"}, "All of the heightmap lies under water; lower the Sea Level to see it")

    def _source(self) -> contextlib.AbstractContextManager[Any]:
        from ...scene.common.images import opened_blender_image

        return opened_blender_image(self.image) if self.image else contextlib.nullcontext(self.paths())

    def _uses(self, name: str) -> bool:
        """A script need only give the value."""
        if self.properties.is_property_set(f"use_{name}"):
            return bool(getattr(self, f"use_{name}"))
        return any(map(self.properties.is_property_set, _VALUES.get(name, [name])))

    def _choices(self) -> "Choices":
        from ...core.heightmaps.dialog.choices import Choices

        has_shape = self._uses("shape") and (self.width or self.height)
        options = ReadOptions(
            width=self.width if has_shape else None,
            height=self.height if has_shape else None,
            byte_order=self.byte_order,
            sample_type=None if self.sample_type == "auto" else self.sample_type,
            flip_y=self.flip_y,
            band=self.band.strip() or None,
            encoding=self.encoding,
            nodata=self.nodata if self._uses("nodata") else None,
            height_scale=self.height_scale if self._uses("height_scale") else None,
            map_units=self.map_units,
            tile_order=self.tile_order,
        )
        (x, y), (width, length) = self.window_center, self.window_size
        window = (x - width / 2, y - length / 2, x + width / 2, y + length / 2) if self._uses("window") else None
        resolution = self.resolution if self._uses("resolution") else None
        return Choices(options, self.size, (self.low, self.high), self.set_scale, window, resolution)


class KARST_OT_remove_heightmap(TerrainOperator):
    """Go back to the procedural landscape. Edits are kept"""

    bl_idname = "karst.remove_heightmap"
    bl_label = "Remove Heightmap"

    def run(self, context: Any) -> None:
        state = active_live_terrain(context).state
        state.store(state.field.with_landscape(state.field.landscape.replace(elevation=None), state.field.resolution))


class KARST_FH_heightmap(ViewportDrop):
    bl_label = "Karst Heightmap"
    bl_import_operator = KARST_OT_import_heightmap.bl_idname
    bl_file_extensions = ";".join(HEIGHTMAP_SUFFIXES)


CLASSES = KARST_OT_import_heightmap, KARST_OT_remove_heightmap, KARST_FH_heightmap
