"""The toolbar's icons, and smaller copies of them for buttons."""

from pathlib import Path

import bpy

_HEADER_BYTES = 8
_TRIANGLE_BYTES = 6 + 12  # its three corners, and their colours
_SHRINK = 0.68
_small: dict[str, int] = {}


def icon_path(name: str) -> Path:
    """Without its suffix, as a tool gives it."""
    return Path(__file__).parents[1] / "icons" / name


def button_icon(name: str) -> int:
    """Blender draws an icon of triangles at the toolbar's size wherever it is, which would overflow a button."""
    if name not in _small:
        body = icon_path(name).with_suffix(".dat").read_bytes()[_HEADER_BYTES:]
        corner_bytes = 6 * (len(body) // _TRIANGLE_BYTES)
        corners = bytes(round(127.5 + (each - 127.5) * _SHRINK) for each in body[:corner_bytes])
        _small[name] = bpy.app.icons.new_triangles((255, 255), corners, body[corner_bytes:])
    return _small[name]


def remove_icons() -> None:
    while _small:
        bpy.app.icons.release(_small.popitem()[1])
