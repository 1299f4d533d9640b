"""What all sidebar panels share."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..operators.widgets.fields import draw_property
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
            draw_property(column, owner, name)


def draw_list(
    layout: Any, kind: str, items: tuple[Any, str], active: tuple[Any, str], noun: str, can_add: bool = False
) -> None:
    """A list, with the buttons of the operators that are named for its noun."""
    row = layout.row()
    row.template_list(kind, "", *items, *active, rows=4, maxrows=4)
    buttons = row.column(align=True)
    if can_add:
        buttons.operator(f"karst.add_{noun}", text="", icon="ADD")
    buttons.operator(f"karst.remove_{noun}", text="", icon="REMOVE")
    for direction in "UP", "DOWN":
        buttons.operator(f"karst.move_{noun}", text="", icon=f"TRIA_{direction}").direction = direction


def draw_mask_toggle(layout: Any, obj: Any, mask: str, text: str = "Show on the Ground") -> None:
    layout.operator("karst.show_mask", text=text, depress=obj.karst.shown_mask == mask).mask = mask


def section(layout: Any, title: str, within: str = "", is_open: bool = False) -> Any:
    """A folded part of a panel: its layout, or None while it is closed."""
    header, body = layout.panel(f"karst_{within}{title}", default_closed=not is_open)
    header.label(text=title)
    return body
