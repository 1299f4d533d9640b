"""Lists of a terrain whose entries have objects to stand for them.

Nothing points to the objects, so that deleting, duplicating and appending work as they do for any. Each is a child of
its terrain, and has the key of its entry in the list. The entry holds the values too, and does without an object.
"""

import functools
import secrets
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import bpy

from ..common import change_tracking
from ..common.keyframes import move_entry, remove_entry
from ..common.runtime_data import every_collection

_OWNER = "owner"
_PROCESS = secrets.token_hex(4)


def _token(terrain: Any) -> str:
    """The same after an undo, and another for a duplicate or in another file."""
    return f"{_PROCESS}/{terrain.session_uid}"


def _note_handle(item: Any) -> None:
    if not has_had_handle(item):
        item[_OWNER] = _token(item.id_data)


def has_had_handle(item: Any) -> bool:
    return item.get(_OWNER) == _token(item.id_data)


def add_beside(terrain: Any, handle: Any) -> None:
    """As its child, and in its collection."""
    handle.parent = terrain
    homes = [each for each in terrain.users_collection if not each.library]
    (homes[0] if homes else bpy.context.scene.collection).objects.link(handle)


def objects_marked(mark: str) -> list[Any]:
    """Those in a collection that have this custom property, oldest first."""
    # `users_collection` would search every collection for each.
    handles = {obj for home in every_collection() for obj in home.objects if isinstance(obj.get(mark), str)}
    return sorted(handles, key=lambda obj: obj.session_uid)


def remove_unparented(handles: list[Any]) -> None:
    """Remove those that a deleted terrain has left behind, unless something else uses them."""
    orphans = [obj for obj in handles if not (obj.parent or obj.library)]
    remove_handles([obj for obj in orphans if obj.users == len(obj.users_collection) and not obj.children])


def remove_handles(handles: list[Any]) -> None:
    if not handles:
        return
    curves = {handle.data for handle in handles if handle.data}
    bpy.data.batch_remove(handles)
    bpy.data.batch_remove([curve for curve in curves if not curve.users])


def handle_matrix(terrain: Any, handle: Any) -> Any:
    """In the terrain's space. Both are originals, or both are evaluated."""
    if handle.parent == terrain and not handle.constraints:
        return handle.matrix_parent_inverse @ handle.matrix_basis
    return terrain.matrix_world.inverted_safe() @ handle.matrix_world


def set_handle_matrix(terrain: Any, handle: Any, matrix: Any) -> None:
    if handle.parent == terrain:
        handle.matrix_basis = handle.matrix_parent_inverse.inverted_safe() @ matrix
    else:
        handle.matrix_world = terrain.matrix_world @ matrix


class HandleList:
    """`mark` names the custom property that holds the key, on entries and on objects."""

    def __init__(self, mark: str, entries_of: Callable[[Any], Any]) -> None:
        self.mark = mark
        self.entries_of = entries_of

    def link(self, item: Any, handle: Any) -> None:
        item[self.mark] = handle[self.mark] = secrets.token_hex(8)
        _note_handle(item)

    def handles_of(self, terrain: Any) -> dict[str, list[Any]]:
        """By their key, oldest first. One that was this terrain's and has been given another parent still counts."""
        found = self._by_owner()
        own = found[terrain]
        for item in self.entries_of(terrain) if found[None] else ():
            key = item.get(self.mark)
            if has_had_handle(item) and (strays := found[None].get(key)):
                own[key] = sorted(own.get(key, []) + strays, key=lambda obj: obj.session_uid)
        return own

    def handle_of(self, item: Any) -> Any:
        return next(iter(self.handles_of(item.id_data).get(item.get(self.mark), ())), None)

    def note_handles(self, terrains: list[Any]) -> None:
        """Mark the entries that have an object now, so that deleting it will remove them."""
        found = self._by_owner()
        for terrain in terrains:
            for item in self.entries_of(terrain):
                # A stray goes to the first terrain that knows it, and not to that one's duplicates.
                key = item.get(self.mark)
                if key in found[terrain] or found[None].pop(key, None) is not None:
                    _note_handle(item)

    def remove_orphans(self, terrains: list[Any]) -> None:
        keys = {key for terrain in terrains for key in self._keys_of(terrain)}
        remove_unparented([obj for obj in objects_marked(self.mark) if obj[self.mark] not in keys])

    def match(self, terrain: Any, most: int, copy: Callable[[Any, int], Any]) -> list[tuple[int, Any]]:
        """Give each duplicated object an entry, and drop those of deleted ones. Returns each object after its index."""
        items, mark = self.entries_of(terrain), self.mark
        handles = self.handles_of(terrain)
        for index in reversed(range(len(items))):
            objects = handles.get(items[index].get(mark), [])
            if objects:
                _note_handle(items[index])
            elif has_had_handle(items[index]):
                remove_entry(items, index)
                change_tracking.settings_changed(terrain)
            for twin in objects[1 : 1 + most - len(items)]:
                self.link(copy(terrain, index), twin)
                handles[twin[mark]] = [twin]
                move_entry(items, len(items) - 1, index + 1)
        return [(index, handles[item[mark]][0]) for index, item in enumerate(items) if item.get(mark) in handles]

    def _keys_of(self, obj: Any) -> set[str]:
        is_terrain = obj is not None and obj.karst.version
        return {item.get(self.mark) for item in self.entries_of(obj)} if is_terrain else set()

    def _by_owner(self) -> dict[Any, dict[str, list[Any]]]:
        """The objects of each terrain by their keys. Under None are the strays, whose parents have no such entry."""
        keys_of = functools.cache(self._keys_of)
        found: dict[Any, dict[str, list[Any]]] = defaultdict(dict)
        for obj in objects_marked(self.mark):
            owner = obj.parent if obj[self.mark] in keys_of(obj.parent) else None
            found[owner].setdefault(obj[self.mark], []).append(obj)
        return found
