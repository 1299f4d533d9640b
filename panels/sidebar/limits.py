"""The limits of a rule or a mask. Only those that it uses are shown, and a menu adds the others."""

from typing import Any

import bpy

from ...core.settings.declaration import NO_LIMIT
from ...operators.widgets.fields import draw_setter, labelled, start_of
from ...operators.widgets.values import OWNER
from ...scene.properties.generate import is_off, off_of
from ..base import draw_properties


def limits_of(rule: Any) -> list[str]:
    return [name for name in type(rule).__annotations__ if (off := off_of(rule, name)) and off.word == NO_LIMIT]


def used_limits(rule: Any) -> list[str]:
    return [name for name in limits_of(rule) if not is_off(rule, name)]


class KARST_MT_add_limit(bpy.types.Menu):
    """Keep it to certain ground, by slope, height, wetness and more"""

    bl_label = "Add Limit"

    def draw(self, context: Any) -> None:
        if (rule := getattr(context, OWNER, None)) is None:
            return
        row = self.layout.row()
        for ending in "_min", "_max":
            column = row.column()
            for name in (name for name in limits_of(rule) if name.endswith(ending)):
                entry, rna = column.row(), rule.bl_rna.properties[name]
                entry.enabled = is_off(rule, name)
                draw_setter(entry, rule, name, start_of(rule, name), rna.description, text=rna.name)


def draw_limits(layout: Any, rule: Any) -> None:
    """Draw this last, since it grows and shrinks."""
    adder = layout.row()
    adder.context_pointer_set(OWNER, rule)
    adder.menu("KARST_MT_add_limit", icon="ADD")
    used = used_limits(rule)
    column = layout.column(align=True)
    for name in used:
        off = off_of(rule, name)
        assert off
        row = labelled(column, rule.bl_rna.properties[name].name, share=0.5)
        row.prop(rule, name, text="")
        draw_setter(row, rule, name, off.value, "Take this limit away", text="", icon="X")
    kinds = {name.rpartition("_")[0] for name in used}
    edges = {"noise_scale": "noise" in kinds, "height_softness": "height" in kinds, "softness": kinds - {"height"}}
    draw_properties(layout, rule, [name for name, is_used in edges.items() if is_used])
