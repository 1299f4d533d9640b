"""A progress bar in Blender's status bar."""

from typing import Any, NamedTuple

import bpy

from .work import Work

_BAR_WIDTH = 15  # in units of the interface


class Bar(NamedTuple):
    work: Work
    note: str = ""
    esc: str = ""  # what Esc does

    def draw(self, layout: Any) -> None:
        name, share = self.work
        row = layout.row()
        row.ui_units_x = _BAR_WIDTH
        row.progress(factor=share or 0.0, text=f"{name}..." if share is None else f"{name}: {share:.0%}")
        if self.note:
            layout.label(text=self.note)
        if self.esc:
            layout.label(text=f"   {self.esc}", icon="EVENT_ESC")  # the icon is wider than its place
        layout.separator(factor=2)


_bar: Bar | None = None
_drawn: Bar | None = None


def show_background_work(bar: Bar | None) -> None:
    """Put a bar before the keys and reports, or take it away."""
    global _bar, _drawn
    _bar = bar
    windows = bpy.context.window_manager.windows
    # The only way to redraw the status bar clears it, which would take a modal operator's keys away.
    if bar == _drawn or any(window.modal_operators for window in windows):
        return
    _drawn = bar
    header = bpy.types.STATUSBAR_HT_header
    header.remove(_draw)
    if bar:
        header.prepend(_draw)
    for window in windows:
        with bpy.context.temp_override(window=window):
            window.workspace.status_text_set_internal(None)


def _draw(header: Any, _context: Any) -> None:
    if _bar:
        _bar.draw(header.layout)
