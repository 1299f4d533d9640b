"""A terrain's shapes, as they are stored.

A shape's samples are custom properties of its entry in the list, so that the timer can rewrite them
without making a datablock, and a file opens as it was whether or not its sources can be evaluated.
"""

import secrets
from typing import Any

from ...core.field.edits.shape_stack import NO_SHAPES, Shape, Shapes, ShapeStage
from ...core.worldfile.shape_records import shape_from, shape_records
from ..common import change_tracking
from ..common.keyframes import remove_entry
from ..properties.shapes import ABSENT

SOURCE_HASH, RECORDS = "stamp", "records"


def new_item(obj: Any, name: str) -> Any:
    item = obj.karst.shapes.add()
    item.name = name
    item.key = secrets.token_hex(8)
    obj.karst.active_shape = len(obj.karst.shapes) - 1
    return item


def remove_item(obj: Any, item: Any) -> None:
    settings = obj.karst
    remove_entry(settings.shapes, settings.shapes[:].index(item))
    settings.active_shape = max(min(settings.active_shape, len(settings.shapes) - 1), 0)
    change_tracking.settings_changed(obj)


class ShapeList:
    def __init__(self) -> None:
        self.shown = NO_SHAPES
        self._by_hash: dict[str, Shape] = {}

    def load(self, settings: Any) -> None:
        """Catch up with the .blend. Raises `DamagedError`."""
        stored = [(hashed, item) for item in settings.shapes if (hashed := item.get(SOURCE_HASH)) is not None]
        known = self._by_hash
        self._by_hash = {
            hashed: known.get(hashed) or shape_from(dict(item.get(RECORDS, {}))) for hashed, item in stored
        }
        shapes = tuple(self._by_hash[hashed] for hashed, item in stored if item.enabled and not item.get(ABSENT))
        if shapes != self.shown.list:
            self.shown = Shapes(*shapes)

    def shape_of(self, item: Any) -> Shape | None:
        return self._by_hash.get(item.get(SOURCE_HASH))

    def put(self, item: Any, hashed: str, shape: Shape, records: dict[str, bytes]) -> None:
        item.pop(RECORDS, None)  # Blender cuts bytes short when they are assigned over older ones
        item[RECORDS], item[SOURCE_HASH] = records, hashed
        self._by_hash[hashed] = shape

    def remove_layer(self, settings: Any, number: int) -> None:
        """Take a layer out of the stored samples, which a shape that does not follow its source would keep."""
        for item in settings.shapes:
            if (shape := self.shape_of(item)) and shape.form.layer == number:
                bare = shape.without_layer()
                self.put(item, secrets.token_hex(12), bare, dict(shape_records(bare)))

    def adopt(self, obj: Any, shapes: Shapes) -> None:
        """Add shapes that have no source, as those of a .karst file."""
        for shape in shapes.list:
            item = new_item(obj, shape.name)
            item.frozen = True
            item.mode = shape.form.operation if shape.form.stage == ShapeStage.VOLUME else "project"
            self.put(item, item.key, shape, dict(shape_records(shape)))
