"""Laying pictures over the ground: masks as paint or as the density of plants, and aerial photos."""

import contextlib
from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty

from ...core.base.errors import KarstError, printable
from ...core.base.steps import Steps, on_thread
from ...core.heightmaps.formats.suffixes import ARCHIVE_SUFFIXES, IMAGE_SUFFIXES
from ...core.heightmaps.options import CHANNELS
from ...scene.properties.active import active_object, required_object
from ...scene.properties.scatter import active_index
from ..common.base import TerrainOperator, active_live_terrain, file_filter
from ..common.file_dialog import FileDialog, ViewportDrop
from ..common.progress import LongOperator, ProgressOperator
from ..widgets.fields import draw_message

if TYPE_CHECKING:
    from ...core.heightmaps.overlay import Overlay

_SUFFIXES = (*IMAGE_SUFFIXES, *ARCHIVE_SUFFIXES)
_NO_LAYER = "none"
_LETTERS = 56
_layer_items: list[tuple[str, str, str, int]] = []  # Blender needs their strings kept alive


def _layers(_operator: Any, context: Any) -> list[tuple[str, str, str, int]]:
    obj = active_object(context) if context else None
    layers = obj.karst.palette.layers if obj else ()
    items = [(_NO_LAYER, "Nothing", "Leave this channel out", 0)]
    items += [(str(layer.number), layer.name, "Paint this layer", layer.number + 1) for layer in layers]
    if items != _layer_items:
        _layer_items[:] = items
    return _layer_items


def _layer_property(channel: str) -> Any:
    description = f"The layer that the {channel} channel paints"
    return EnumProperty(name=channel.title(), description=description, items=_layers, options={"SKIP_SAVE"})


class _OverGround(FileDialog):
    """Subclasses write `lay` and `draw_options`."""

    bl_options = {"UNDO"}
    is_mask = True
    advice = ""
    filter_glob: file_filter(*_SUFFIXES)
    use_bounds: BoolProperty(
        name="Place by Hand",
        description="Give the picture's place, rather than lay it by its georeferencing or over the heightmap",
        options={"SKIP_SAVE"},
    )
    center: FloatVectorProperty(
        name="Center (m)", description="Of the picture, on the terrain", size=2, subtype="XYZ", step=1000
    )
    size: FloatVectorProperty(
        name="Size (m)",
        description="The picture's width and length",
        size=2,
        subtype="XYZ",
        default=(1000, 1000),
        min=0.01,
        step=1000,
    )

    def _opened(self, context: Any, bounds: Any) -> contextlib.AbstractContextManager["Overlay"]:
        from ...core.heightmaps.overlay import opened_overlay
        from ...core.sculpt.image_masks import site_of

        return opened_overlay(
            self.paths(), site_of(active_live_terrain(context).state.field.landscape), bounds, self.is_mask
        )

    def _bounds(self, context: Any) -> tuple[float, ...] | None:
        if not self.use_bounds and required_object(context).karst.elevation:
            return None
        (x, y), (width, length) = self.center, self.size
        return x - width / 2, y - length / 2, x + width / 2, y + length / 2

    def open_dialog(self, context: Any) -> set[str]:
        obj = required_object(context)
        export = obj.karst_export
        box = (*export.low, *export.high)
        self._note = "There is no heightmap to lay it over, so it starts on the region to bake."
        with self._opened(context, box) as overlay:
            self._name, self._channel_count = overlay.name, overlay.channel_count
            self.prepare(obj, overlay)
        try:
            with self._opened(context, None) if obj.karst.elevation else contextlib.nullcontext() as placed:
                if placed:
                    box = placed.box
                    self._note = "It lies where its georeferencing says."
                    if not placed.is_georeferenced:
                        self._note = "It or the heightmap has no georeferencing, so it is stretched over the heightmap."
        except KarstError as error:
            self._note, self.use_bounds = str(error), True
        self.center = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        self.size = abs(box[2] - box[0]), abs(box[3] - box[1])
        return super().open_dialog(context)

    def prepare(self, obj: Any, overlay: "Overlay") -> None:
        """Set the options that the dialog starts with."""

    def draw_dialog(self, layout: Any, context: Any) -> None:
        has_heightmap = bool(required_object(context).karst.elevation)
        layout.label(text=printable(self._name), icon="FILE_IMAGE", translate=False)
        self.draw_options(layout, required_object(context))
        layout.separator(type="LINE")
        draw_message(layout, printable(self._note), "INFO", _LETTERS)
        if has_heightmap:
            layout.prop(self, "use_bounds")
        place = layout.column()
        place.active = self.use_bounds or not has_heightmap
        for name in "center", "size":
            place.prop(self, name)

    def draw_options(self, layout: Any, obj: Any) -> None:
        pass

    def steps(self, context: Any) -> Steps[str]:
        with self._opened(context, self._bounds(context)) as overlay:
            yield from self.lay(context, overlay)
        west, south, east, north = overlay.box
        return printable(f"{overlay.name} covers {east - west:,.0f} by {north - south:,.0f} m{self.advice}")

    def lay(self, context: Any, overlay: "Overlay") -> Steps[None]:
        raise NotImplementedError


class KARST_OT_paint_from_image(_OverGround, ProgressOperator):
    """Paint a layer where a mask is white, or a layer for each channel of a splat map"""

    bl_idname = "karst.paint_from_image"
    bl_label = "Paint from Image"
    confirm_text = "Paint"
    red: _layer_property("red")
    green: _layer_property("green")
    blue: _layer_property("blue")
    alpha: _layer_property("alpha")

    def prepare(self, obj: Any, overlay: "Overlay") -> None:
        palette = obj.karst.palette
        colours = overlay.used_channels()
        layers = palette.layers[:] if len(colours) > 1 else palette.layers[palette.active : palette.active + 1]
        for index, layer in zip(colours, layers, strict=False):
            setattr(self, CHANNELS[index], str(layer.number))

    def draw_options(self, layout: Any, _obj: Any) -> None:
        for channel in CHANNELS[: self._channel_count]:
            layout.prop(self, channel, text="White" if self._channel_count == 1 else None)

    def lay(self, context: Any, overlay: "Overlay") -> Steps[None]:
        from ...core.sculpt.image_masks import painted_from
        from ...scene.api.long_edits import editing

        chosen = [getattr(self, channel) for channel in CHANNELS]
        layers = [None if each == _NO_LAYER else int(each) for each in chosen]
        yield from editing(
            active_live_terrain(context).state, "paint", lambda field: painted_from(field, overlay, layers)
        )


class KARST_OT_scatter_from_image(_OverGround, ProgressOperator):
    """Thin a scatter rule by a mask: black is bare, and white is as dense as the rule"""

    bl_idname = "karst.scatter_from_image"
    bl_label = "Density from Image"
    confirm_text = "Apply"
    rule: IntProperty(
        name="Rule", description="Its place in the list. The default is the active one", options={"SKIP_SAVE"}
    )
    channel: EnumProperty(
        name="Channel",
        description="Of a colour picture",
        items=[(name, name.title(), f"The {name} channel") for name in CHANNELS],
        options={"SKIP_SAVE"},
    )
    use_density: BoolProperty(
        name="Use Density", description="Give white a density of its own, whatever the rule's limits"
    )
    density: FloatProperty(name="Density", description="Instances a hectare under white", default=100, min=0, max=1e5)

    @classmethod
    def poll(cls, context: Any) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Add a scatter rule first")
        return bool(active_object(context).karst.scatter_rules)

    def _index(self, obj: Any) -> int:
        return int(self.rule if self.properties.is_property_set("rule") else active_index(obj.karst))

    def draw_options(self, layout: Any, obj: Any) -> None:
        layout.label(text=f"For the rule {obj.karst.scatter_rules[self._index(obj)].name}", translate=False)
        if self._channel_count > 1:
            layout.prop(self, "channel")
        row = layout.row(align=True, heading="Density at White")
        row.prop(self, "use_density", text="")
        value = row.row()
        value.active = self.use_density
        value.prop(self, "density", text="")

    def lay(self, context: Any, overlay: "Overlay") -> Steps[None]:
        from ...core.scatter.rule_list import number_at
        from ...core.sculpt.image_masks import density_from
        from ...scene.api.long_edits import editing

        state = active_live_terrain(context).state
        number = number_at(state.field, self._index(state.object))
        density, channel = self.density if self.use_density else None, self.channel
        yield from editing(state, "density", lambda field: density_from(field, overlay, number, density, channel))


class KARST_OT_drape_photo(_OverGround, LongOperator, TerrainOperator):
    """Tint the ground with an aerial photo, in place of any that it has"""

    bl_idname = "karst.drape_photo"
    bl_label = "Drape Photo"
    confirm_text = "Drape"
    is_mask = False
    advice = "; it shows in Material Preview and renders, not in Solid view"

    def lay(self, context: Any, overlay: "Overlay") -> Steps[None]:
        from ...scene.common.linking import check_editable
        from ...scene.materials.photo import LARGEST_SIDE, drape_photo, encoded_photo

        obj = required_object(context)
        check_editable(obj)
        name = printable(overlay.name)
        pixels = yield from on_thread("photo", lambda: overlay.read_photo(LARGEST_SIDE), 0, 0.4)
        png = yield from on_thread("photo", lambda: encoded_photo(name, pixels, overlay.box), 0.4)
        drape_photo(obj, name, png, overlay.box)


class KARST_OT_remove_photo(TerrainOperator):
    """Take the aerial photo off the ground"""

    bl_idname = "karst.remove_photo"
    bl_label = "Remove Photo"

    def run(self, context: Any) -> None:
        from ...scene.materials.photo import remove_photo

        remove_photo(required_object(context))


class _TerrainDrop(ViewportDrop):
    bl_file_extensions = ";".join(IMAGE_SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return super().poll_drop(context) and active_object(context) is not None


class KARST_FH_paint(_TerrainDrop):
    bl_label = "Karst Paint Mask"
    bl_import_operator = KARST_OT_paint_from_image.bl_idname


class KARST_FH_photo(_TerrainDrop):
    bl_label = "Karst Aerial Photo"
    bl_import_operator = KARST_OT_drape_photo.bl_idname


CLASSES = (
    KARST_OT_paint_from_image,
    KARST_OT_scatter_from_image,
    KARST_OT_drape_photo,
    KARST_OT_remove_photo,
    KARST_FH_paint,
    KARST_FH_photo,
)
