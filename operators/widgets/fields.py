"""Fields that panels and dialogs both draw."""

import functools
import math
import textwrap
from collections.abc import Callable
from typing import Any

import bpy

from ...scene.properties.generate import is_off, off_of
from .values import OWNER

_LETTER_PIXELS = 7.2


def draw_property(layout: Any, owner: Any, name: str) -> None:
    """A setting that can be off has a tick box, and shows a word in place of the number that stands for that."""
    if (off := off_of(owner, name)) is None:
        layout.prop(owner, name)
        return
    rna = owner.bl_rna.properties[name]
    row = labelled(layout, rna.name)
    if is_off(owner, name):
        draw_setter(
            row, owner, name, start_of(owner, name), rna.description, text="", icon="CHECKBOX_DEHLT", emboss=False
        )
        row.label(text=f" {off.word}")
    else:
        draw_setter(row, owner, name, off.value, f"Set to {off.word}", text="", icon="CHECKBOX_HLT", emboss=False)
        row.prop(owner, name, text="")


def start_of(owner: Any, name: str) -> float:
    """What turning a setting on gives. One end of a range leaves room between itself and the other."""
    off = off_of(owner, name)
    assert off
    stem, _, end = name.rpartition("_")
    other = {"min": f"{stem}_max", "max": f"{stem}_min"}.get(end)
    if other and off_of(owner, other):
        limit = getattr(owner, other)
        if off.start >= limit if end == "min" else off.start <= limit:
            step = min(abs(off.value - limit) / 2, max(abs(limit) / 2, abs(off.start)))
            return float(limit + math.copysign(step, off.value - limit))
    return off.start


def labelled(layout: Any, label: str, share: float = 0.4) -> Any:
    """The right-hand part of a row that lines up with Blender's own fields."""
    split = layout.split(factor=share, align=True)
    split.use_property_split = False
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=f"{label} ")
    return split.row(align=True)


def draw_setter(layout: Any, owner: Any, name: str, value: float, tip: str, **look: Any) -> None:
    """A button that gives a property a value."""
    layout.context_pointer_set(OWNER, owner)
    button = layout.operator("karst.set_value", **look)
    button.name, button.value, button.tip = name, str(value), tip


def setter(owner: Any, name: str, value: int, tip: str) -> Callable[..., None]:
    """What draws such a button, which is pressed while the property has that value."""
    is_chosen = getattr(owner, name) == value
    return functools.partial(draw_setter, owner=owner, name=name, value=value, tip=tip, depress=is_chosen)


def greyed(layout: Any, is_idle: bool) -> Any:
    """A place for what does nothing just now. It stays there, so that the rest does not move."""
    column = layout.column(align=True)
    column.enabled = not is_idle
    return column


def draw_message(layout: Any, text: str, icon: str = "INFO", letters: int | None = None) -> None:
    """Wrapped to the width of the region, or to so many letters."""
    if letters is None:
        letter_width = _LETTER_PIXELS * (bpy.context.preferences.system.ui_scale or 1)
        letters = max(int(bpy.context.region.width / letter_width) - 8, 16)
    column = layout.column(align=True)
    column.alert = icon == "ERROR"
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, letters)):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
