"""The pooled objects that chunks are shown in.

Linking or hiding an object rebuilds the whole depsgraph, so the pool grows in rare batches, and an
object is hidden by scaling it to nothing. Timers must not leave pointers that undo does not know of,
so `detach` takes them all out before an undo, and `attach` puts them back.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import bpy
from mathutils import Matrix

from ...core.chunks.style import LOD_COLOURS, Blend
from ..common import runtime_data
from ..common.runtime_data import every_collection
from .homes import Homes
from .upload import set_materials, write_mesh

if TYPE_CHECKING:
    from ...core.chunks.mesh_buffers import MeshBuffers

CAPACITY = 398  # chunk objects, which with two for water make 400. Fades are cut short before it grows past this
_LEAST_GROWTH, _MOST_GROWTH = 8, 57
ORIGIN = "karst_origin"  # where a chunk was put, which tells what has moved it since
_MESH_VERSION = "karst_stamp"
RAY_VISIBILITY = tuple(
    f"visible_{ray}" for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
)
_VISIBILITY = dict.fromkeys(RAY_VISIBILITY, True) | {"is_holdout": False, "is_shadow_catcher": False, "pass_index": 0}
_versions = itertools.count(1)


@dataclass(eq=False)
class PooledObject:
    obj: Any
    uid: int
    mesh_uid: int
    mesh_version: int = 0  # of what its mesh should hold; 0 for nothing
    origin: tuple[float, ...] = (0, 0, 0)
    lod: int = 0
    radius: float = 0
    triangles: int = 0
    nbytes: int = 0
    blends: list[Blend] = field(default_factory=list)
    properties: dict[str, tuple[float, ...]] = field(default_factory=dict)
    casts_shadows: bool = True

    def show(self, sink: float = 0) -> None:
        self.obj.location = self.obj[ORIGIN] = (*self.origin[:2], self.origin[2] - sink)
        self.obj.scale = 1, 1, 1

    def is_in_place(self) -> bool:
        wanted = Matrix.Translation(self.obj[ORIGIN])
        return bool(self.obj.matrix_basis == wanted and self.obj.matrix_parent_inverse == Matrix())

    def is_intact(self) -> bool:
        """Whether its mesh is the one that was written."""
        mesh = self.obj.data
        return mesh.get(_MESH_VERSION) == self.mesh_version and len(mesh.polygons) == self.triangles

    def mark_written(self) -> None:
        """Note that its mesh has just been written."""
        self.obj.data[_MESH_VERSION] = self.mesh_version = next(_versions)

    def hide(self) -> None:
        self.obj.scale = 0, 0, 0

    def set(self, name: str, value: tuple[float, ...]) -> None:
        """Set a custom property that shaders read. They see it only once the object is tagged for an update."""
        if self.properties.get(name, (0, 0, 0)) != value:
            self.obj[name] = self.properties[name] = tuple(map(float, value))
            self.obj.update_tag(refresh={"OBJECT"})


def clear_pointers(obj: Any) -> None:
    """Those to materials and node groups, which an undo may free."""
    materials = obj.data.materials
    for index in range(len(materials)):
        materials[index] = None
    for modifier in obj.modifiers:
        if modifier.type == "NODES":
            modifier.node_group = None


class ObjectPool:
    def __init__(self, owner: Callable[[], Any]) -> None:
        self.homes = Homes(owner)
        self._linked_in: list[tuple[int, int]] | None = None
        self._hidden = (False, False)
        self._census = b""
        self._visibility = _VISIBILITY
        self.slots: list[PooledObject] = []
        self.extras: dict[str, PooledObject] = {}
        self.point_slots: list[PooledObject] = []  # for instances; their display says what they hold
        self._free: list[PooledObject] = []
        self._retired: deque[PooledObject] = deque()

    @property
    def spare(self) -> int:
        """How many more slots can be taken within the capacity."""
        return max(CAPACITY - len(self.slots), 0) + len(self._free) + len(self._retired)

    def claims(self) -> Iterator[int]:
        yield self.homes.collection_uid
        for slot in self._every():
            yield from (slot.uid, slot.mesh_uid)

    def is_intact(self) -> bool:
        """Whether every object still exists, and is wherever the terrain is."""
        if self._linked_in is None:
            return False
        if self._census != (census := runtime_data.census()):
            if not all(runtime_data.is_alive(slot.obj) for slot in self._every()):
                return False
            self._census = census
        homes = self.homes.collections()
        if self._linked_in != (linked_in := [(home.session_uid, len(home.objects)) for home in homes]):
            if [uid for uid, _ in linked_in] != [uid for uid, _ in self._linked_in]:
                return False
            if not all({slot.obj for slot in self._every()} <= set(home.objects) for home in homes):
                return False
            self._linked_in = linked_in
        return True

    def is_untouched(self, in_use: Iterable[PooledObject]) -> bool:
        """Whether no script has changed a whole pool's objects. This looks at each, so it is not for every tick."""
        parent = self.homes.parent
        return all(
            slot.obj.parent == parent and (slot.obj.hide_viewport, slot.obj.hide_render) == self._hidden
            for slot in self._every()
        ) and all(slot.is_in_place() and slot.is_intact() for slot in in_use)

    def hide(self, in_views: bool | None = None, in_renders: bool | None = None) -> None:
        """None leaves one as it is."""
        hidden = (
            self._hidden[0] if in_views is None else in_views,
            self._hidden[1] if in_renders is None else in_renders,
        )
        if self._hidden != hidden:
            self._hidden = hidden
            for slot in self._every():
                if runtime_data.is_alive(slot.obj):
                    slot.obj.hide_viewport, slot.obj.hide_render = hidden

    def copy_visibility(self, terrain: Any) -> None:
        """Give the chunks the terrain's ray visibility, holdout, shadow catcher and pass index."""
        if self._visibility != (visibility := {name: getattr(terrain, name) for name in _VISIBILITY}):
            self._visibility = visibility
            for slot in self._every():
                self._set_visibility(slot)

    def reserve(self, material: Any) -> None:
        """Have a slot to take."""
        if not (self._retired or self._free):
            self._grow(material)

    def take(self, buffers: "MeshBuffers", materials: list[Any], smooth: bool, tinted: bool) -> PooledObject:
        """Write the buffers into a hidden slot, and return it."""
        self.reserve(materials[0])
        slot = self._slot_with(buffers.blends, materials)
        (self._retired if slot.mesh_version else self._free).remove(slot)
        mesh = slot.obj.data
        write_mesh(mesh, buffers, smooth)
        set_materials(mesh, materials)
        slot.mark_written()
        slot.origin = tuple(buffers.origin)
        slot.lod = buffers.lod
        slot.blends = buffers.blends
        slot.triangles = len(buffers.corners) // 3
        slot.nbytes = buffers.nbytes
        slot.radius = buffers.radius
        colour = (*LOD_COLOURS[buffers.lod % len(LOD_COLOURS)], 0.3) if tinted else (1, 1, 1, 1)
        if tinted or slot.obj.color[3] != 1:
            slot.obj.color = colour
        return slot

    def retire(self, slot: PooledObject) -> None:
        slot.hide()
        self._retired.append(slot)

    def clear_retired(self, most: int) -> bool:
        """Empty some retired meshes. True if more are waiting."""
        for _ in range(min(most, len(self._retired))):
            self._empty(self._retired.popleft())
        return bool(self._retired)

    def extra(self, name: str, casts_shadows: bool) -> PooledObject:
        """An object that is not for chunks."""
        if name not in self.extras:
            self.extras[name] = self._new_slot(name, self.homes.collections(), casts_shadows)
        return self.extras[name]

    def new_point_slot(self) -> PooledObject:
        self.point_slots.append(self._new_slot(f"Karst Scatter {next(_versions)}", self.homes.collections()))
        return self.point_slots[-1]

    def detach(self) -> None:
        for slot in self._every():
            if runtime_data.is_alive(slot.obj):
                clear_pointers(slot.obj)
        self._unlink()
        self.homes.forget()

    def attach(self, in_use: set[PooledObject]) -> set[PooledObject]:
        """Find the objects again. Returns the slots in use whose meshes are no longer what they were."""
        objects = runtime_data.by_uid(bpy.data.objects)
        self._unlink()
        homes = self.homes.collections()
        self._linked_in = [(home.session_uid, -1) for home in homes]
        lost = set()
        slots = self.slots
        self.slots = []
        self.extras = {}
        self._free = []
        self._retired.clear()
        self.point_slots = [slot for slot in self.point_slots if slot.uid in objects]
        for slot in self.point_slots:
            slot.obj = objects[slot.uid]
            self._put_back(slot, homes)
        for slot in slots:
            slot.obj = objects.get(slot.uid)
            kept = slot in in_use and slot.obj is not None and slot.is_intact()
            if slot in in_use and not kept:
                lost.add(slot)
            if slot.obj is not None:
                self.slots.append(slot)
                self._put_back(slot, homes)
                # Undo may have put back any earlier state of the object.
                slot.properties = {name: tuple(value) for name, value in slot.obj.items() if hasattr(value, "to_list")}
                if kept:
                    slot.show()
                else:
                    slot.hide()
                    slot.blends = []
                    self._empty(slot)
        return lost

    def _put_back(self, slot: PooledObject, homes: list[Any]) -> None:
        self._link(slot, homes)
        if slot.obj.parent != (parent := self.homes.parent):
            slot.obj.parent = parent
        slot.obj.matrix_parent_inverse = slot.obj.matrix_basis = Matrix()

    def _slot_with(self, blends: list[Blend], materials: list[Any]) -> PooledObject:
        """The retired go first, which saves clearing them. Matching materials save a depsgraph rebuild."""
        waiting = [*self._retired, *reversed(self._free)]
        if slot := next((each for each in waiting if each.blends[: len(blends)] == blends), None):
            return slot
        if len(blends) == 1:
            # One rebuild pays for any number of changes, and the neighbours of this group will want the same.
            for slot in waiting[::2]:
                set_materials(slot.obj.data, materials)
                slot.blends = blends
        return waiting[0]

    def _every(self) -> list[PooledObject]:
        return [*self.slots, *self.extras.values(), *self.point_slots]

    def _link(self, slot: PooledObject, homes: list[Any]) -> None:
        obj = slot.obj
        for home in homes:
            home.objects.link(obj)
        if (obj.hide_viewport, obj.hide_render) != self._hidden:
            obj.hide_viewport, obj.hide_render = self._hidden
        self._set_visibility(slot)

    def _set_visibility(self, slot: PooledObject) -> None:
        visibility = self._visibility if slot.casts_shadows else self._visibility | {"visible_shadow": False}
        for name, value in visibility.items():
            if getattr(slot.obj, name) != value:
                setattr(slot.obj, name, value)

    def _unlink(self) -> None:
        ours = {slot.uid for slot in self._every()}
        self._linked_in = None
        for collection in every_collection() if ours else ():
            for obj in [obj for obj in collection.objects if obj.session_uid in ours]:
                collection.objects.unlink(obj)

    def _empty(self, slot: PooledObject) -> None:
        if slot.obj.data.vertices:
            slot.obj.data.clear_geometry()
        slot.obj.data[_MESH_VERSION] = slot.mesh_version = slot.triangles = slot.nbytes = 0
        self._free.append(slot)

    def _new_slot(self, name: str, homes: list[Any], casts_shadows: bool = True) -> PooledObject:
        obj = runtime_data.new_object(name)
        obj.parent = self.homes.parent
        slot = PooledObject(obj, obj.session_uid, obj.data.session_uid, casts_shadows=casts_shadows)
        self._link(slot, homes)
        return slot

    def _grow(self, material: Any) -> None:
        room = CAPACITY - len(self.slots)
        growth = _MOST_GROWTH if self.slots else _LEAST_GROWTH  # a small terrain needs no more
        homes = self.homes.collections()
        for _ in range(min(growth, room) if room > 0 else _LEAST_GROWTH):
            slot = self._new_slot(f"Karst Chunk {next(_versions)}", homes)
            slot.hide()
            slot.obj.data.materials.append(material)
            self.slots.append(slot)
            self._free.append(slot)
