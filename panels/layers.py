"""Choosing a palette layer, by its name and its picture."""

from typing import Any

import bpy

from ..operators.widgets.fields import draw_setter, labelled
from ..operators.widgets.values import OWNER
from ..scene.materials.palette import active_layer
from ..scene.properties.active import active_object
from ..scene.properties.generate import is_off, off_of

_KEYS = "1234567890"


def layer_picture(layer: Any) -> int:
    """One that has no maps yet shows Blender's icon for a material."""
    if preview := layer and layer.packed_colour and layer.packed_colour.preview:
        return int(preview.icon_id)
    return int(bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items["MATERIAL"].value)


def layer_icon(layer: Any) -> dict[str, Any]:
    """Keywords for a button."""
    return {"icon_value": layer_picture(layer)}


def layer_numbered(obj: Any, number: int) -> Any:
    return next((layer for layer in obj.karst.palette.layers if layer.number == number), None)


def layer_name(obj: Any, number: int) -> str:
    layer = layer_numbered(obj, number)
    return layer.name if layer else "Removed Layer"


def with_key(index: int, name: str) -> str:
    """The first ten layers of the palette have the number keys."""
    return f"{_KEYS[index]} {name}" if index < len(_KEYS) else name


def draw_layer_menu(layout: Any, owner: Any) -> None:
    """For a rule or a shape, whose `layer` is a layer's number."""
    row = labelled(layout, "Layer")
    row.context_pointer_set(OWNER, owner)
    if is_off(owner, "layer"):
        row.menu("KARST_MT_set_layer", text="None", icon="X")
    else:
        name, layer = layer_name(owner.id_data, owner.layer), layer_numbered(owner.id_data, owner.layer)
        row.menu("KARST_MT_set_layer", text=name, translate=False, **layer_icon(layer))


def draw_active_layer_menu(layout: Any, obj: Any) -> None:
    layer = active_layer(obj)
    text = with_key(list(obj.karst.palette.layers).index(layer), layer.name)
    layout.menu("KARST_MT_layers", text=text, translate=False, **layer_icon(layer))


class KARST_MT_set_layer(bpy.types.Menu):
    """The layer of the palette that this lays down"""

    bl_label = "Layer"

    def draw(self, context: Any) -> None:
        if (owner := getattr(context, OWNER, None)) is None:
            return
        if off := off_of(owner, "layer"):
            draw_setter(self.layout, owner, "layer", off.value, "Lay no layer down", text=off.word, icon="X")
        for layer in owner.id_data.karst.palette.layers:
            look = {"text": layer.name, "translate": False, **layer_icon(layer)}
            draw_setter(self.layout, owner, "layer", layer.number, "Lay this layer down", **look)


class KARST_MT_layers(bpy.types.Menu):
    """The layer that brushes lay down. The number keys choose it too"""

    bl_label = "Layer"

    def draw(self, context: Any) -> None:
        for index, layer in enumerate(active_object(context).karst.palette.layers):
            # Blender adds each one's key.
            self.layout.operator(
                "karst.choose_layer", text=layer.name, translate=False, **layer_icon(layer)
            ).index = index


CLASSES = KARST_MT_set_layer, KARST_MT_layers
