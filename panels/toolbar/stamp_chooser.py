"""Choosing the Stamp brush's shape by its picture."""

import functools
from typing import Any

import bpy

from ...operators.sculpt.brushes import STAMP_SHAPES
from ...operators.widgets.pictures import pictures

_NAMES = [name for name, _, _ in STAMP_SHAPES]


@functools.cache
def _items() -> list[tuple[str, str, str, int, int]]:
    """Blender needs these kept alive."""
    return [(*shape, pictures.of_file(f"stamp_{shape[0]}.png"), number) for number, shape in enumerate(STAMP_SHAPES)]


def draw_stamp_chooser(layout: Any, context: Any, is_header: bool) -> Any:
    """The picture, which opens all the pictures, and the name. Returns the layout beside the picture."""
    manager = context.window_manager
    row = layout.row(align=True) if is_header else layout.split(factor=0.42)
    row.template_icon_view(manager, "karst_stamp", show_labels=True, scale=1 if is_header else 3.1, scale_popup=5)
    beside = row if is_header else row.column(align=True)
    beside.prop(manager.karst, "stamp_shape", text="")
    return layout if is_header else beside


def register() -> None:
    # The setting itself has fixed items, so that it can be stored and read without loading a picture.
    bpy.types.WindowManager.karst_stamp = bpy.props.EnumProperty(
        name="Stamp",
        description="What a click adds to the land",
        items=lambda _manager, _context: _items(),
        get=lambda manager: _NAMES.index(manager.karst.stamp_shape),
        set=lambda manager, number: setattr(manager.karst, "stamp_shape", _NAMES[number]),
    )


def unregister() -> None:
    del bpy.types.WindowManager.karst_stamp
    _items.cache_clear()
