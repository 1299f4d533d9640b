"""The events that Karst takes anywhere in a window. Each tool has keys of its own besides."""

from typing import Any

import bpy

_items: list[tuple[Any, Any]] = []


def register() -> None:
    if config := bpy.context.window_manager.keyconfigs.addon:
        keymap = config.keymaps.new("Window")
        _items.append((keymap, keymap.keymap_items.new("karst.follow_mouse", "MOUSEMOVE", "ANY", any=True)))
        _items.append((keymap, keymap.keymap_items.new("karst.stop_stage", "ESC", "PRESS")))


def unregister() -> None:
    while _items:
        keymap, item = _items.pop()
        keymap.keymap_items.remove(item)
