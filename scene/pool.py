"""The pooled objects that chunks are shown in.

Linking or hiding an object rebuilds the whole depsgraph, so the pool grows in rare batches, and an
object is hidden by scaling it to nothing. Timers must not leave pointers that undo does not know of,
so `detach` takes them all out before an undo, and `attach` puts them back.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy

from ..core.streaming.batch import Batch
from ..core.streaming.style import LOD_COLOURS
from . import transient
from .materials import Blend
from .upload import set_materials, write_batch

CAPACITY = 399  # and one for water
_GROWTH = 57
_STAMP = "karst_stamp"
_stamps = itertools.count(1)


@dataclass(eq=False)
class Slot:
    obj: Any
    uid: int
    mesh_uid: int
    stamp: int = 0  # of what its mesh should hold; 0 for nothing
    origin: tuple[float, ...] = (0, 0, 0)
    lod: int = 0
    radius: float = 0
    triangles: int = 0
    nbytes: int = 0
    blends: list[Blend] = field(default_factory=list)
    properties: dict[str, tuple[float, ...]] = field(default_factory=dict)

    def show(self, sink: float = 0) -> None:
        self.obj.location, self.obj.scale = (*self.origin[:2], self.origin[2] - sink), (1, 1, 1)

    def hide(self) -> None:
        self.obj.scale = 0, 0, 0

    def set(self, name: str, value: tuple[float, ...]) -> None:
        """Give the shaders a value. One that is not tagged never arrives."""
        if self.properties.get(name, (0, 0, 0)) != value:
            self.obj[name] = self.properties[name] = tuple(map(float, value))
            self.obj.update_tag(refresh={"OBJECT"})


class Pool:
    def __init__(self, owner: Callable[[], Any]) -> None:
        self._owner = owner
        self._linked_in: list[tuple[int, int]] | None = None
        self._hidden, self._census = (False, False), b""
        self.slots: list[Slot] = []
        self.extras: dict[str, Slot] = {}
        self._free: list[Slot] = []
        self._retired: deque[Slot] = deque()

    @property
    def spare(self) -> int:
        """How many more slots can be taken within the capacity."""
        return max(CAPACITY - len(self.slots), 0) + len(self._free) + len(self._retired)

    def claims(self) -> Iterator[int]:
        for slot in self._every():
            yield from (slot.uid, slot.mesh_uid)

    def is_whole(self) -> bool:
        """Whether every object still exists, and is wherever the terrain is."""
        if self._linked_in is None:
            return False
        if self._census != (census := transient.census()):
            if not all(transient.is_alive(slot.obj) for slot in self._every()):
                return False
            self._census = census
        homes = self._homes()
        if self._linked_in != (linked_in := [(home.session_uid, len(home.objects)) for home in homes]):
            if [uid for uid, _ in linked_in] != [uid for uid, _ in self._linked_in]:
                return False
            if not all({slot.obj for slot in self._every()} <= set(home.objects) for home in homes):
                return False
            self._linked_in = linked_in
        return True

    def hide(self, in_views: bool, in_renders: bool) -> None:
        if self._hidden != (in_views, in_renders):
            self._hidden = in_views, in_renders
            for slot in self._every():
                slot.obj.hide_viewport, slot.obj.hide_render = self._hidden

    def take(self, batch: Batch, materials: list[Any], smooth: bool, tinted: bool) -> Slot:
        """A hidden slot that holds the batch."""
        if not (self._retired or self._free):
            self._grow(materials[0])
        # The retired go first, which saves clearing them. Matching materials save a depsgraph rebuild.
        waiting = [*self._retired, *reversed(self._free)]
        slot = next((each for each in waiting if each.blends[: len(batch.blends)] == batch.blends), waiting[0])
        (self._retired if slot.stamp else self._free).remove(slot)
        mesh = slot.obj.data
        write_batch(mesh, batch, smooth)
        set_materials(mesh, materials)
        mesh[_STAMP] = slot.stamp = next(_stamps)
        slot.origin, slot.lod, slot.blends = tuple(batch.origin), batch.lod, batch.blends
        slot.triangles, slot.nbytes, slot.radius = len(batch.corners) // 3, batch.nbytes, batch.radius
        colour = (*LOD_COLOURS[batch.lod % len(LOD_COLOURS)], 0.3) if tinted else (1, 1, 1, 1)
        if tinted or slot.obj.color[3] != 1:
            slot.obj.color = colour
        return slot

    def retire(self, slot: Slot) -> None:
        slot.hide()
        self._retired.append(slot)

    def clear_retired(self, most: int) -> bool:
        """Empty some retired meshes. True if more are waiting."""
        for _ in range(min(most, len(self._retired))):
            self._empty(self._retired.popleft())
        return bool(self._retired)

    def extra(self, name: str) -> Slot:
        """An object that is not for chunks."""
        if name not in self.extras:
            self.extras[name] = self._new_slot(name)
        return self.extras[name]

    def detach(self) -> None:
        for slot in self._every():
            if transient.is_alive(slot.obj):
                materials = slot.obj.data.materials
                for index in range(len(materials)):
                    materials[index] = None
        self._unlink()

    def attach(self, in_use: set[Slot]) -> set[Slot]:
        """Find the objects again. Returns the slots in use whose meshes are no longer what they were."""
        objects = transient.by_uid(bpy.data.objects)
        self._unlink()
        homes = self._homes()
        self._linked_in = [(home.session_uid, -1) for home in homes]
        lost, slots, self.slots, self.extras, self._free = set(), self.slots, [], {}, []
        self._retired.clear()
        owner = self._owner()
        for slot in slots:
            slot.obj = objects.get(slot.uid)
            kept = slot in in_use and slot.obj is not None and slot.obj.data.get(_STAMP) == slot.stamp
            if slot in in_use and not kept:
                lost.add(slot)
            if slot.obj is not None:
                self.slots.append(slot)
                self._link(slot.obj, homes)
                if slot.obj.parent != owner:
                    slot.obj.parent = owner
                # Undo may have put back any earlier state of the object.
                slot.properties = {name: tuple(value) for name, value in slot.obj.items() if hasattr(value, "to_list")}
                if kept:
                    slot.show()
                else:
                    slot.hide()
                    slot.blends = []
                    self._empty(slot)
        return lost

    def _every(self) -> list[Slot]:
        return [*self.slots, *self.extras.values()]

    def _homes(self) -> list[Any]:
        """The terrain's own collections, where the outliner folds its children away under it."""
        owner = self._owner()
        editable = [each for each in owner.users_collection if not (each.library or each.override_library)]
        return editable or [scene.collection for scene in owner.users_scene if not scene.library]

    def _link(self, obj: Any, homes: list[Any]) -> None:
        for home in homes:
            home.objects.link(obj)
        if (obj.hide_viewport, obj.hide_render) != self._hidden:
            obj.hide_viewport, obj.hide_render = self._hidden

    def _unlink(self) -> None:
        ours, self._linked_in = {slot.uid for slot in self._every()}, None
        for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
            for obj in [obj for obj in collection.objects if obj.session_uid in ours]:
                collection.objects.unlink(obj)

    def _empty(self, slot: Slot) -> None:
        if slot.obj.data.vertices:
            slot.obj.data.clear_geometry()
        slot.obj.data[_STAMP] = slot.stamp = slot.triangles = slot.nbytes = 0
        self._free.append(slot)

    def _new_slot(self, name: str) -> Slot:
        obj = transient.new_object(name)
        obj.parent = self._owner()
        self._link(obj, self._homes())
        return Slot(obj, obj.session_uid, obj.data.session_uid)

    def _grow(self, material: Any) -> None:
        room = CAPACITY - len(self.slots)
        for _ in range(min(_GROWTH, room) if room > 0 else 8):
            slot = self._new_slot(f"Karst Chunk {next(_stamps)}")
            slot.hide()
            slot.obj.data.materials.append(material)
            self.slots.append(slot)
            self._free.append(slot)
