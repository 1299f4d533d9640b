"""What all sidebar panels share."""

import textwrap
from collections.abc import Iterable
from typing import Any

import bpy

from ..operators.values import OWNER
from ..scene.properties.active import active_object
from ..scene.properties.generate import is_off, off_of

NOISE_CONTROLS = "seed", "scale", ("octaves", "persistence", "lacunarity"), ("offset_x", "offset_y")


class Panel(bpy.types.Panel):
    """Subclasses write `show`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Karst"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_object(context) is not None

    def draw(self, context: Any) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        self.show(self.layout, active_object(context))

    def show(self, layout: Any, obj: Any) -> None:
        raise NotImplementedError


def draw_properties(layout: Any, owner: Any, *runs: str | Iterable[str]) -> None:
    """Each run is a name, or several that are drawn close together."""
    for run in runs:
        column = layout.column(align=True)
        for name in [run] if isinstance(run, str) else run:
            draw_property(column, owner, name)


def draw_property(layout: Any, owner: Any, name: str) -> None:
    """A setting that can be off has a tick box, and shows a word in place of the number that stands for that."""
    if (off := off_of(owner, name)) is None:
        layout.prop(owner, name)
        return
    rna = owner.bl_rna.properties[name]
    row = labelled(layout, rna.name)
    if is_off(owner, name):
        draw_setter(row, owner, name, off.start, rna.description, text="", icon="CHECKBOX_DEHLT", emboss=False)
        row.label(text=f" {off.word}")
    else:
        draw_setter(row, owner, name, off.value, f"Set to {off.word}", text="", icon="CHECKBOX_HLT", emboss=False)
        row.prop(owner, name, text="")


def labelled(layout: Any, label: str) -> Any:
    """The right-hand part of a row that lines up with Blender's own fields."""
    split = layout.split(factor=0.4, align=True)
    split.use_property_split = False
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=f"{label} ")
    return split.row(align=True)


def draw_setter(layout: Any, owner: Any, name: str, value: float, tip: str, **look: Any) -> None:
    """A button that gives a property a value."""
    layout.context_pointer_set(OWNER, owner)
    button = layout.operator("karst.set_value", **look)
    button.name, button.value, button.tip = name, value, tip


def layer_name(obj: Any, number: int) -> str:
    return next((layer.name for layer in obj.karst.palette.layers if layer.number == number), "none")


def draw_layer_number(layout: Any, obj: Any, owner: Any) -> None:
    layout.prop(owner, "layer", text=f"Layer: {layer_name(obj, owner.layer)}", translate=False)


def draw_list(
    layout: Any, kind: str, items: tuple[Any, str], active: tuple[Any, str], noun: str, can_add: bool = False
) -> None:
    """A list, with the buttons of the operators that are named for its noun."""
    row = layout.row()
    row.template_list(kind, "", *items, *active, rows=4 if can_add else 3)
    buttons = row.column(align=True)
    if can_add:
        buttons.operator(f"karst.add_{noun}", text="", icon="ADD")
    buttons.operator(f"karst.remove_{noun}", text="", icon="REMOVE")
    for direction in "UP", "DOWN":
        buttons.operator(f"karst.move_{noun}", text="", icon=f"TRIA_{direction}").direction = direction


def draw_mask_toggle(layout: Any, obj: Any, mask: str, text: str = "Show on the Ground") -> None:
    layout.operator("karst.show_mask", text=text, depress=obj.karst.shown_mask == mask).mask = mask


def section(layout: Any, title: str, within: str = "") -> Any:
    """A folded part of a panel: its layout, or None while it is closed."""
    header, body = layout.panel(f"karst_{within}{title}", default_closed=True)
    header.label(text=title)
    return body


def draw_message(layout: Any, text: str, icon: str = "INFO") -> None:
    column = layout.column(align=True)
    column.alert = icon == "ERROR"
    width = max(int(bpy.context.region.width / (7.2 * (bpy.context.preferences.system.ui_scale or 1))) - 8, 16)
    for number, line in enumerate(textwrap.wrap(text, width)):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
