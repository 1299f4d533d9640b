"""Keeping keyframes and drivers with the entries of a list. Blender leaves them with the index."""

import re
from collections.abc import Sequence
from typing import Any

from bpy_extras.anim_utils import action_get_channelbag_for_slot


def follow_entries(block: Any, path: str, places: Sequence[int | None]) -> None:
    """`places` has the new index of each entry of the list at a path, or None for one that is removed."""
    animation = block.animation_data
    if not animation or all(place == index for index, place in enumerate(places)):
        return
    bag = animation.action and action_get_channelbag_for_slot(animation.action, animation.action_slot)
    entry = re.compile(re.escape(path) + r"\[(\d+)\]")
    for curves in [animation.drivers, bag.fcurves] if bag else [animation.drivers]:
        for curve in list(curves):
            if (found := entry.match(curve.data_path)) and int(found[1]) < len(places):
                if (place := places[int(found[1])]) is None:
                    curves.remove(curve)
                else:
                    curve.data_path = f"{path}[{place}]{curve.data_path[found.end() :]}"


def remove_entry(items: Any, index: int) -> None:
    if items.id_data.animation_data:
        places = [None if at == index else at - (at > index) for at in range(len(items))]
        follow_entries(items.id_data, items.path_from_id(), places)
    items.remove(index)


def move_entry(items: Any, index: int, to: int) -> None:
    if items.id_data.animation_data and index != to:
        places = list(range(len(items)))
        places.insert(index, places.pop(to))
        follow_entries(items.id_data, items.path_from_id(), places)
    items.move(index, to)
