"""The layout of the heightmap dialog: what the files hold on the left, and the options on the right."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.base.errors import printable
from ..widgets.fields import draw_message

if TYPE_CHECKING:
    from ...core.heightmaps.dialog.preview import Preview
    from ...core.heightmaps.options import Guess
    from .heightmap_preview import LivePreview

WIDTH = 720
_LETTERS = 54  # in a line of the left column
_PICTURE_ROWS = 13
_LABELS = {"height_range": "Low and High", "width": "RAW Size"}


def stated(operator: Any, guess: "Guess") -> str:
    """With the label of the option that overrides it."""
    label = _LABELS.get(guess.option) or operator.properties.bl_rna.properties[guess.option].name
    return printable(f"{guess.text}. Change it with {label.removesuffix(' (m)')}.")


def _length(metres: float) -> str:
    return f"{metres:,.0f}" if abs(metres) >= 100 else f"{metres:.3g}"


def _facts(preview: "Preview") -> list[str]:
    if preview.shape is None:
        return []
    (rows, columns), (east, north) = preview.shape, preview.cell_size
    cells = " by ".join(dict.fromkeys(map(_length, (east, north))))
    facts = [
        f"Size: {_length(east * (columns - 1))} by {_length(north * (rows - 1))} m",
        f"Samples: {columns:,} by {rows:,}, {cells} m apart",
    ]
    if preview.heights:
        low, high = map(_length, preview.heights)
        facts.insert(1, f"Heights: {'' if preview.is_exact else 'about '}{low} to {high} m")
    if preview.void_share:
        share = f"{preview.void_share:.1%}" if preview.void_share >= 0.001 else "under 0.1%"
        facts.append(f"Voids, in purple: {share}. They will be filled")
    return facts


def _draw_preview(layout: Any, operator: Any, live: "LivePreview") -> None:
    preview = live.latest
    name = preview.name or operator.image or Path(operator.paths()[0]).name
    layout.label(text=printable(name), icon="FILE_IMAGE", translate=False)
    frame = layout.box().column()
    if icon := live.icon:
        frame.template_icon(icon, scale=_PICTURE_ROWS)
    else:
        frame.scale_y = _PICTURE_ROWS
        frame.label(text="")
    facts = layout.column(align=True)
    facts.scale_y = 0.85
    for line in _facts(preview):
        facts.label(text=line, translate=False)
    if (share := live.share) is not None:
        layout.progress(factor=share, text="Reading")
    if preview.problem:
        draw_message(layout, printable(preview.problem), "ERROR", _LETTERS)
    for guess in preview.guesses:
        draw_message(layout, stated(operator, guess), "QUESTION", _LETTERS)


def _draw_optional(layout: Any, operator: Any, name: str) -> None:
    row = layout.row(align=True, heading=operator.properties.bl_rna.properties[name].name)
    row.prop(operator, f"use_{name}", text="")
    value = row.row()
    value.active = getattr(operator, f"use_{name}")
    value.prop(operator, name, text="")


def _draw_scale(layout: Any, operator: Any, preview: "Preview") -> None:
    layout.prop(operator, "set_scale")
    size = layout.column()
    size.active = operator.set_scale or not preview.has_scale
    size.prop(operator, "size")
    heights = layout.column(align=True)
    heights.active = (operator.set_scale or not preview.has_heights) and not operator.use_height_scale
    heights.prop(operator, "low")
    heights.prop(operator, "high")
    _draw_optional(layout, operator, "height_scale")


def _draw_part(layout: Any, operator: Any) -> None:
    layout.prop(operator, "use_window")
    window = layout.column()
    window.active = operator.use_window
    window.prop(operator, "window_center")
    window.prop(operator, "window_size")
    _draw_optional(layout, operator, "resolution")


def _draw_raw_size(layout: Any, operator: Any) -> None:
    row = layout.row(align=True, heading="RAW Size")
    row.prop(operator, "use_shape", text="" if operator.use_shape else "Not Square")
    if operator.use_shape:
        row.prop(operator, "width", text="")
        row.prop(operator, "height", text="")


def _draw_reading(layout: Any, operator: Any, preview: "Preview") -> None:
    for name in "encoding", "band", "map_units":
        layout.prop(operator, name, **{"placeholder": "Automatic"} if name == "band" else {})
    _draw_optional(layout, operator, "nodata")
    if operator.tile_order != "auto" or any(guess.option == "tile_order" for guess in preview.guesses):
        layout.prop(operator, "tile_order")
    if operator.may_be_raw():
        for name in "sample_type", "byte_order":
            layout.prop(operator, name)
        _draw_raw_size(layout, operator)
    layout.prop(operator, "flip_y")


def draw_dialog(layout: Any, operator: Any, live: "LivePreview", is_new: bool) -> None:
    halves = layout.split(factor=0.5)
    _draw_preview(halves.column(), operator, live)
    options, preview = halves.column(), live.latest
    _draw_scale(options, operator, preview)
    options.separator(type="LINE")
    _draw_part(options, operator)
    options.separator(type="LINE")
    _draw_reading(options, operator, preview)
    options.separator(type="LINE")
    for name in *["preset"] * is_new, "erosion", "detail", "edge", "destep":
        options.prop(operator, name)
