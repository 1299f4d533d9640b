"""A terrain object's settings and stored world, as the core's immutable values."""

from typing import Any

import bpy

from ..core.errors import KarstError
from ..core.field.field import Field
from ..core.field.landscape import Landscape
from ..core.field.resolution import Resolution
from ..core.field.units import PALETTE_SIZE
from ..core.formats.records import DamagedError
from ..core.streaming.style import Style
from ..core.streaming.view import GpuUse, Pace, View
from . import properties, signals, transient
from .settings import Presentation, is_terrain
from .shape_list import ShapeList
from .storage import Storage, check_editable


class State:
    def __init__(self, obj: Any) -> None:
        self._uid, self._object = obj.session_uid, obj
        self.storage = Storage()
        self.shapes = ShapeList()
        self._stored: Field | None = None
        self.revision = -1
        self.unfinished: Field | None = None  # a stroke under way, shown in place of the stored field
        self.view, self.pace, self.presentation, self.style = View(), Pace(), Presentation(), Style()
        self.gpu_use = GpuUse()

    @property
    def object(self) -> Any:
        if not transient.is_alive(self._object):
            self._object = next((obj for obj in bpy.data.objects if obj.session_uid == self._uid), None)
        if not is_terrain(self._object):
            raise KarstError(
                "This terrain has been deleted, or its file closed; ask karst.terrains() for those that exist."
            )
        return self._object

    def let_go(self) -> None:
        """Hold no datablock through an undo."""
        self._object = self.unfinished = None

    @property
    def field(self) -> Field:
        """Reading this also brings the other values up to date."""
        if self._stored is None or self.revision != signals.revision(self.object):
            self._stored = self._read(self.object)
        return self.unfinished or self._stored

    def store(self, field: Field) -> None:
        """Its shapes are left out: those are the list's."""
        obj, self.unfinished = self.object, None
        check_editable(obj)
        before, settings = self.field, obj.karst
        self.storage.save_edits(settings, field.edits)
        if not field.same_ground(before):
            self.storage.save_elevation(settings, field.landscape.elevation)
            properties.write(settings.landscape, field.landscape)
            properties.write(settings, field.resolution)
        self._stored = field.with_edits(field.edits.with_shapes(self.shapes.shown))

    def animate(self, evaluated: Any) -> None:
        """Take the landscape as a render has it for this frame. A render leaves the object's own settings alone."""
        field = self.field
        landscape = properties.read(Landscape, evaluated.landscape, elevation=self.storage.elevation)
        self._stored = field.with_ground(landscape, properties.read(Resolution, evaluated))

    def reshaped(self) -> None:
        """Catch up with the shapes alone, which is far quicker than reading every setting."""
        field = self.field
        self.shapes.load(self.object.karst)
        if self._stored:
            self._stored = self._stored.with_edits(self._stored.edits.with_shapes(self.shapes.shown))
        if self.unfinished:
            self.unfinished = field.with_edits(field.edits.with_shapes(self.shapes.shown))

    def adopt(self, field: Field) -> None:
        """Take a whole world from a file, with its shapes."""
        self.shapes.adopt(self.object, field.edits.shapes)
        self.reshaped()
        self.store(field)

    def _read(self, obj: Any) -> Field:
        settings, storage, before = obj.karst, self.storage, self._stored
        try:
            storage.load(settings)
            self.shapes.load(settings)
        except DamagedError as error:
            raise KarstError(f"The world stored in {obj.name} {error}. It is left as it is.") from None
        landscape = properties.read(Landscape, settings.landscape, elevation=storage.elevation)
        resolution = properties.read(Resolution, settings)
        field = before.with_ground(landscape, resolution) if before else Field(landscape, resolution, storage.edits)
        self.view, self.pace = properties.read(View, settings), properties.read(Pace, settings)
        self.gpu_use = properties.read(GpuUse, settings)
        self.presentation = shown = properties.read(Presentation, settings)
        colours = {layer.number: tuple(layer.colour) for layer in settings.palette.layers}
        first = next(iter(colours.values()))
        self.style = Style(
            tuple(colours.get(n, first) for n in range(PALETTE_SIZE)), shown.lod_tint, shown.smooth_shading
        )
        self.revision = signals.revision(obj)
        edits, old = storage.edits.with_shapes(self.shapes.shown), field.edits
        same = all(getattr(edits, name) is getattr(old, name) for name in ("tiles", "bricks", "shapes"))
        return field if same and edits.brick_sizes == old.brick_sizes else field.with_edits(edits)
