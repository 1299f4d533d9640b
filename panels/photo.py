"""The settings of a terrain's aerial photo."""

from typing import Any

from ..scene.materials.photo_blocks import has_photo
from .base import draw_message, draw_properties, section


def draw_photo(layout: Any, obj: Any) -> None:
    """Draws nothing while the terrain has no photo."""
    photo = obj.karst.photo
    if photo.image is None:
        return
    layout.prop(photo, "image")
    if not has_photo(obj):
        draw_message(layout, f"Cannot read {photo.image.name}; its file may be missing.", "ERROR")
    draw_properties(layout, photo, ("strength", "brightness"), ("steepest", "edge_fade"), "center", "size")
    if body := section(layout, "Tinted Layers"):
        column = body.column(align=True)
        for layer in obj.karst.palette.layers:
            column.prop(photo, "layers", index=layer.number, text=layer.name, translate=False)
