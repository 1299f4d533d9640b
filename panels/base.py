"""What all sidebar panels share."""

import textwrap
from collections.abc import Iterable
from typing import Any

import bpy

from ..scene.properties.active import active_object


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
            column.prop(owner, name)


def draw_layer_number(layout: Any, obj: Any, owner: Any) -> None:
    name = next((layer.name for layer in obj.karst.palette.layers if layer.number == owner.layer), "none")
    layout.prop(owner, "layer", text=f"Layer: {name}", translate=False)


def section(layout: Any, title: str) -> Any:
    """A folded part of a panel: its layout, or None while it is closed."""
    header, body = layout.panel(f"karst_{title}", default_closed=True)
    header.label(text=title)
    return body


def draw_message(layout: Any, text: str, icon: str = "INFO") -> None:
    column = layout.column(align=True)
    column.alert = icon == "ERROR"
    width = max(int(bpy.context.region.width / (7.2 * (bpy.context.preferences.system.ui_scale or 1))) - 8, 16)
    for number, line in enumerate(textwrap.wrap(text, width)):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
