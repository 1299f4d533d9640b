"""Which panels are open in each sidebar, so that the viewport can show what they act on."""

import functools
from typing import Any

import bpy

from ..scene.common.viewports import redraw_viewports
from .base import Panel

_open: dict[int, set[str]] = {}  # by area: what its sidebar showed open when it was last drawn


def begin_sidebar(area: Any) -> None:
    address = area.as_pointer()
    before, _open[address] = _open.get(address), set()
    bpy.app.timers.register(functools.partial(_follow_sidebar, address, before))


def _follow_sidebar(address: int, before: set[str] | None) -> None:
    """Opening or closing a panel redraws only the sidebar."""
    if _open.get(address) != before:
        redraw_viewports()


def note_open(name: str) -> None:
    """Call this while a panel is drawn."""
    _open.setdefault(bpy.context.area.as_pointer(), set()).add(name)


def open_in(area: Any) -> set[str]:
    sidebar = next(region for region in area.regions if region.type == "UI")
    is_on_tab = area.spaces.active.show_region_ui and sidebar.active_panel_category == Panel.bl_category
    return _open.get(area.as_pointer(), set()) if is_on_tab else set()


def forget() -> None:
    _open.clear()
